package browse

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
	"example.com/tracker/trainers/detmath"
)

func (x *exporter) writeRuns() error {
	for _, run := range x.runs {
		x.writeRow(
			table.NewTextCell(run.ID.String()),
			table.NewTextCell(x.experiment.Name),
			table.NewTextCell(string(x.experiment.Task)),
			table.NewTextCell(run.DatasetName),
			table.NewTextCell(run.Model),
			resulttable.NewKeyCell(run, "seed"),
			table.NewTextCell(run.Params.GetJSON()),
			table.NewTextCell(string(run.Status)),
			resulttable.NewKeyCell(run, "target"))
	}
	return nil
}

func (x *exporter) writeMetrics() error {
	for _, run := range x.listDistinctRuns() {
		id := table.NewTextCell(run.ID.String())
		for split, metric := range iterateMetrics(run) {
			value := table.NewFloatCell(run.Scores[split][metric])
			x.writeRow(id, table.NewTextCell(split.String()), table.NewTextCell(metric.String()), value)
		}
	}
	return nil
}

func (x *exporter) writeLosses() error {
	return x.visitResults(func(id table.Cell, result *domain.Result) error {
		for _, fit := range result.Fits {
			for _, net := range fit.Nets {
				x.writeLossCurve(id, x.getDateCell(fit.LastDate), net)
			}
		}
		return nil
	}, store.LossKind, store.HoldoutLossKind)
}

func (x *exporter) writeLossCurve(id, fitDate table.Cell, net domain.Net) {
	for i, loss := range net.Losses {
		holdoutLoss := table.NewNullCell()
		if i < len(net.HoldoutLosses) {
			holdoutLoss = newArrayCell(float64(net.HoldoutLosses[i]))
		}
		x.writeRow(id, fitDate, table.NewTextCell(net.Name), table.NewIntCell(i+1), newArrayCell(float64(loss)), holdoutLoss)
	}
}

func (x *exporter) writeFeatures() error {
	return x.visitResults(func(id table.Cell, result *domain.Result) error {
		factorCount := result.Features.FactorCount
		if len(result.Features.Values) > factorCount*len(x.dates) {
			return x.newDateMismatchError(result)
		}
		for i, value := range result.Features.Values {
			if detmath.IsFinite(float64(value)) {
				x.writeRow(id, x.dates[i/factorCount], table.NewIntCell(i%factorCount+1), newArrayCell(float64(value)))
			}
		}
		return nil
	}, store.FeatureKind)
}

func (x *exporter) newDateMismatchError(result *domain.Result) error {
	return fmt.Errorf("%s: run %s does not match the dates of its data; check the file with `tracker verify`", x.db.GetPath(), result.ID)
}

func (x *exporter) writeInputs() error {
	for _, run := range x.listDistinctRuns() {
		if err := cmp.Or(x.err, x.loadDataset(run.DatasetKey)); err != nil {
			return err
		}
		id := table.NewTextCell(run.ID.String())
		inputs := x.data.Settings.Inputs
		for _, instance := range x.data.Instances[run.GetHorizon()] {
			for j := range min(len(inputs), len(x.data.Inputs)) {
				value := newArrayCell(x.data.Inputs[j][instance.Origin])
				x.writeRow(id, x.dates[instance.Origin], table.NewTextCell(inputs[j].Name), value)
			}
		}
	}
	return nil
}

func (x *exporter) writeForecasts() error {
	return x.visitResults(func(id table.Cell, result *domain.Result) error {
		for split := range result.Forecasts {
			if err := x.writeForecastSeries(id, result, domain.Split(split)); err != nil {
				return err
			}
		}
		return nil
	}, store.ForecastKind, store.SegmentKind)
}

func (x *exporter) writeForecastSeries(id table.Cell, result *domain.Result, split domain.Split) error {
	series := result.Forecasts[split]
	horizon := result.GetHorizon()
	for i, origin := range series.Origins {
		instance, isFound := x.data.FindInstance(horizon, origin)
		if !isFound {
			return x.newDateMismatchError(result)
		}
		segment := table.NewNullCell()
		if series.Segments != nil {
			segment = table.NewIntCell(series.Segments[i])
		}
		if detmath.IsFinite(series.Values[i]) {
			x.writeRow(id, table.NewTextCell(split.String()), x.getDateCell(series.FitDates[i]), x.dates[origin],
				x.dates[instance.Target], newArrayCell(instance.Actual), newArrayCell(series.Values[i]), segment)
		}
	}
	return nil
}

func (x *exporter) writeSegments() error {
	return x.visitResults(func(id table.Cell, result *domain.Result) error {
		for _, fit := range result.Fits {
			for i, segment := range fit.Segments {
				x.writeRow(id, x.getDateCell(fit.LastDate), table.NewIntCell(i+1), x.getDateCell(segment.First),
					x.getDateCell(segment.Last), table.NewFloatCell(segment.K), table.NewFloatCell(segment.P))
			}
		}
		return nil
	}, store.SegmentKind)
}

// writeObservations applies a filter by writing the data sets of the runs that pass it.
func (x *exporter) writeObservations() error {
	for _, targets := range x.experiment.GroupDatasetsByName() {
		var writtenTables []timeseries.Table
		for _, ref := range targets {
			isOnDataset := func(run *domain.ExperimentRun) bool { return run.DatasetName == ref.Name && run.DatasetKey == ref.Key }
			if x.isFiltered && !slices.ContainsFunc(x.runs, isOnDataset) {
				continue
			}
			if err := x.loadDataset(ref.Key); err != nil {
				return err
			}
			x.writeNewObservations(ref.Name, writtenTables)
			writtenTables = append(writtenTables, x.data.Table)
		}
	}
	return nil
}

// writeNewObservations writes the values of the loaded data set that no other target's table has.
func (x *exporter) writeNewObservations(datasetName string, writtenTables []timeseries.Table) {
	current := x.data.Table
	isDuplicate := make([][]bool, len(current.Names))
	for j := range current.Names {
		isDuplicate[j] = markDuplicates(current, j, writtenTables)
	}
	for row, date := range x.dates {
		for j, name := range current.Names {
			if value := current.Columns[j][row]; detmath.IsFinite(value) && !isDuplicate[j][row] {
				x.writeRow(
					table.NewTextCell(x.experiment.Name),
					table.NewTextCell(datasetName),
					date,
					table.NewTextCell(name),
					newArrayCell(value),
				)
			}
		}
	}
}

// markDuplicates reports, for each row of a column, whether another table has that series, date and value.
func markDuplicates(current timeseries.Table, columnIndex int, others []timeseries.Table) []bool {
	isDuplicate := make([]bool, len(current.Dates))
	for _, other := range others {
		otherColumn := other.GetColumn(current.Names[columnIndex])
		for otherRow, value := range otherColumn {
			if row, isFound := slices.BinarySearch(
				current.Dates,
				other.Dates[otherRow],
			); isFound &&
				current.Columns[columnIndex][row] == value {
				isDuplicate[row] = true
			}
		}
	}
	return isDuplicate
}
