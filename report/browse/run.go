package browse

import (
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
	"example.com/tracker/trainers/detmath"
)

// DescribeRun describes one run. Losses and segments are those of its last fit.
// A machine-readable format gets a single table with the columns section, name and value.
func DescribeRun(db *store.DB, run *domain.ExperimentRun, format table.Format) ([]table.Table, error) {
	origin, err := readProvenance(db, run)
	if err != nil {
		return nil, err
	}
	var lastFit domain.Fit
	err = db.VisitResults([]*domain.ExperimentRun{run}, func(_ *domain.ExperimentRun, result *domain.Result) error {
		lastFit = result.GetLastFit()
		return nil
	}, store.LossKind, store.HoldoutLossKind, store.SegmentKind)
	if err != nil {
		return nil, err
	}

	var properties propertyList
	properties.addText("run", "id", run.ID.String())
	properties.addSpec(run)
	properties.addData("data", origin.datasetRef, origin.data)
	for _, usage := range origin.usages {
		cell := table.NewTextCell(usage.Dataset.Name).WithDisplayText("as data set " + usage.Dataset.Name)
		properties.addCell("experiments", usage.Experiment.GetVersionedReference(), cell)
	}
	properties.addBuild(run)
	for _, tag := range run.Tags {
		properties.addCell("tags", tag.Name, table.NewTextCell(tag.Note).WithDisplayText(strings.ReplaceAll(tag.Note, "\n", " | ")))
	}
	if format.IsMachineReadable() {
		properties.addMetrics(run)
		properties.addRows("losses", buildLossTable(lastFit), "curve")
		properties.addRows("segments", buildSegmentTable(lastFit), "")
		return []table.Table{properties.buildTable()}, nil
	}
	tables := []table.Table{properties.buildTable(), buildMetricTable(run), buildLossTable(lastFit), buildSegmentTable(lastFit)}
	return slices.DeleteFunc(tables, func(candidate table.Table) bool { return len(candidate.Rows) == 0 }), nil
}

// addRows adds the cells of t, except skippedColumn, under names such as
// main.last: the row's first cell, then the column.
func (l *propertyList) addRows(section string, t table.Table, skippedColumn string) {
	for _, row := range t.Rows {
		for j, column := range t.Columns {
			if j > 0 && column.Name != skippedColumn {
				l.addCell(section, row[0].String()+"."+column.Name, row[j])
			}
		}
	}
}

func buildMetricTable(run *domain.ExperimentRun) table.Table {
	metrics := domain.MetricNames[:]
	if run.Task == domain.FactorTask {
		metrics = metrics[:domain.HitRate]
	}
	t := table.Table{Title: "Metrics", Columns: table.NewColumns(slices.Concat([]string{"split"}, metrics)...)}
	for split := domain.Train; split <= domain.Test; split++ {
		if !run.Scores.HasSplit(split) {
			continue
		}
		row := []table.Cell{table.NewTextCell(split.String())}
		for _, value := range run.Scores[split][:len(metrics)] {
			row = append(row, table.NewFloatCell(value))
		}
		t.Rows = append(t.Rows, row)
		if math.IsNaN(run.Scores[split][domain.MAPE]) {
			t.Notes = []string{"mape is undefined where an actual value is zero."}
		}
	}
	return t
}

func buildLossTable(fit domain.Fit) table.Table {
	t := table.Table{
		Title:   "Training loss of the fit up to " + fit.LastDate.String(),
		Columns: table.NewColumns("net", "epochs", "first", "last", "curve"),
	}
	hasHoldout := slices.ContainsFunc(fit.Nets, func(net domain.Net) bool { return len(net.HoldoutLosses) > 0 })
	if hasHoldout {
		t.Columns = append(t.Columns, table.NewColumns("best_epoch", "holdout_loss")...)
		t.Notes = []string{"The run keeps the weights of best_epoch, which has the lowest holdout_loss."}
	}
	for _, net := range fit.Nets {
		epochCount := len(net.Losses)
		if epochCount == 0 {
			continue
		}
		row := []table.Cell{
			table.NewTextCell(net.Name),
			table.NewIntCell(epochCount),
			newRoundedCell(float64(net.Losses[0])),
			newRoundedCell(float64(net.Losses[epochCount-1])),
			table.NewTextCell(drawSparkline(net.Losses)),
		}
		if hasHoldout {
			row = append(row, buildBestEpochCells(net.HoldoutLosses)...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// buildBestEpochCells returns the first epoch with the lowest holdout loss, and that loss.
// Both are null for a net that has no holdout or that diverged.
func buildBestEpochCells(holdoutLosses []float32) []table.Cell {
	if len(holdoutLosses) == 0 || math.IsNaN(float64(slices.Min(holdoutLosses))) {
		return []table.Cell{table.NewNullCell(), table.NewNullCell()}
	}
	lowestLoss := slices.Min(holdoutLosses)
	return []table.Cell{table.NewIntCell(slices.Index(holdoutLosses, lowestLoss) + 1), newRoundedCell(float64(lowestLoss))}
}

// drawSparkline draws at most 40 evenly spaced losses, the first and last among
// them, on a logarithmic scale. A loss that is not finite is a cross.
func drawSparkline(losses []float32) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	heights := make([]float64, min(len(losses), 40))
	low, high := math.Inf(1), math.Inf(-1)
	for i := range heights {
		loss := float64(losses[i*(len(losses)-1)/max(1, len(heights)-1)])
		if heights[i] = math.Log(max(loss, math.SmallestNonzeroFloat32)); detmath.IsFinite(heights[i]) {
			low = min(low, heights[i])
			high = max(high, heights[i])
		}
	}
	line := make([]rune, len(heights))
	for i, height := range heights {
		switch {
		case !detmath.IsFinite(height):
			line[i] = '×'
		case low == high:
			line[i] = bars[0]
		default:
			line[i] = bars[int(math.Round((height-low)/(high-low)*float64(len(bars)-1)))]
		}
	}
	return string(line)
}

func buildSegmentTable(fit domain.Fit) table.Table {
	t := table.Table{
		Title:   "Segments of the fit up to " + fit.LastDate.String(),
		Columns: table.NewFixedColumns(table.ExactDigits, "segment", "first", "last", "k", "p"),
	}
	for i, s := range fit.Segments {
		t.Rows = append(
			t.Rows,
			[]table.Cell{table.NewIntCell(i + 1), newDateCell(s.First), newDateCell(s.Last), table.NewFloatCell(s.K), NewPValueCell(s.P)},
		)
	}
	return t
}
