package html

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

// maxRankingRowCount bounds the rows of all rankings together, which holds their size to about 1.5 MB.
const maxRankingRowCount = 12_000

// layOutRanking returns the table of `compare`, arranged for the page: it names models
// by label, as the figures do, and the errors precede the params, so that a phone shows them.
func (r *report) layOutRanking(ranking *analysis.Ranking) *tableLayout {
	t := resulttable.RenderRankings(analysis.StudySet{r.filtered}, []*analysis.Ranking{ranking}, r.getRankingOptions(), pageFormat)[0]
	if column := findColumn(t, "r2_oos"); column >= 0 {
		t.Columns[column].DropPriority = 0
	}
	t = t.DropColumns(resulttable.DetailPriority)
	modelColumn := findColumn(t, "model")
	t.Columns[modelColumn].Name = "label"
	for i, row := range ranking.Rows {
		t.Rows[i][modelColumn] = table.NewTextCell(row.FirstRun.Traits.Label)
	}
	metric := ranking.Criterion.Metric.String()
	t = selectColumns(
		t,
		slices.Concat([]string{"rank", "label", "validation", metric, metric + "_ratio", "r2_oos"}, listColumnNames(t)),
	)
	layout := newTableLayout("ranking", t)
	group := ranking.Sample.Group
	names := newConfigurationNamer(group.Runs)
	for i, row := range ranking.Rows {
		layout.Rows[i].Name = names.formatName(row.FirstRun)
		layout.Rows[i].addConfiguration(row.RunAggregate)
	}
	layout.Rows[0].IsBest = ranking.Criterion.Split == domain.Validation && ranking.Rows[0].FailedCount == 0
	addFailedRuns(layout, ranking)
	return layout
}

// addFailedRuns adds the runs that diverged or failed to their configurations' rows, so that the filter finds them by status.
func addFailedRuns(layout *tableLayout, ranking *analysis.Ranking) {
	getKey := func(run *domain.ExperimentRun) [2]string { return [2]string{run.Model, run.Params.GetJSON()} }
	rowIndexByKey := map[[2]string]int{}
	for i, row := range ranking.Rows {
		if row.FailedCount > 0 {
			rowIndexByKey[getKey(row.FirstRun)] = i
		}
	}
	for _, run := range ranking.Sample.Group.Runs {
		if index, ok := rowIndexByKey[getKey(run)]; ok && run.Status != domain.StatusDone {
			layout.Rows[index].addRun(run)
		}
	}
}
