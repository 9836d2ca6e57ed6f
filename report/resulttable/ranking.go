package resulttable

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// RenderRankings returns a table for each ranking, or one without rows that says why there is none.
func RenderRankings(
	studies analysis.StudySet, rankings []*analysis.Ranking, options analysis.RankingOptions, format table.Format,
) []table.Table {
	layout := rankingLayout{studies: studies, options: options, isForMachines: format.IsMachineReadable()}
	if layout.isForMachines {
		layout.allParams = analysis.ListVaryingParams(studies.ListRuns())
	}
	if rankings == nil {
		return finishTables([]table.Table{layout.newEmptyTable()}, studies, format)
	}
	tables := make([]table.Table, len(rankings))
	for i, ranking := range rankings {
		tables[i] = layout.newTable(ranking)
	}
	return finishTables(tables, studies, format)
}

type rankingLayout struct {
	studies       analysis.StudySet
	options       analysis.RankingOptions
	isForMachines bool
	allParams     []string // that vary in any ranking, so that machine-readable tables share their columns
}

type rankingBuilder = columnBuilder[analysis.RankingRow]

func getFirstRun(row analysis.RankingRow) *domain.ExperimentRun { return row.FirstRun }

func (l rankingLayout) newEmptyTable() table.Table {
	t := table.Table{}
	if l.isForMachines {
		t = l.buildColumns(&analysis.Ranking{}, false).buildTable()
	}
	t.Title = l.studies.FormatReferences()
	t.Notes = []string{describeNoRows(l.studies)}
	return t
}

func describeNoRows(studies analysis.StudySet) string {
	labels := analysis.ListLabels(studies.ListRuns())
	if labels == nil {
		return "No run has finished yet."
	}
	return fmt.Sprintf("No run meets the filter's conditions. The values of label are %s.", textformat.JoinNames(labels))
}

func (l rankingLayout) newTable(ranking *analysis.Ranking) table.Table {
	group := ranking.Sample.Group
	hasRatios := group.IsForecast() || l.options.Against != ""
	builder := l.buildColumns(ranking, hasRatios)
	t := builder.buildTable()
	t.Title = fmt.Sprintf(
		"%s: %s, errors on the %s",
		listStudies(ranking).FormatReferences(),
		group.FormatTitle(),
		ranking.Sample,
	)
	t.Label = formatLabel("compare", group)
	t.Notes = []string{l.describeOrder(ranking) + " " + describeUnits(ranking, builder)}
	if hasRatios {
		t.Notes = append(t.Notes, describeBenchmarks(ranking)...)
	}
	t.Notes = slices.Concat(t.Notes, ranking.Notes, ranking.Sample.ListNotes(true))
	return t
}

func listStudies(rankings ...*analysis.Ranking) (studies analysis.StudySet) {
	for _, ranking := range rankings {
		for _, group := range ranking.Groups {
			studies = append(studies, group.Study)
		}
	}
	return sliceutil.Deduplicate(studies)
}

func (l rankingLayout) buildColumns(ranking *analysis.Ranking, hasRatios bool) *rankingBuilder {
	builder := &rankingBuilder{records: ranking.Rows, omitsEmptyColumns: !l.isForMachines}
	builder.addRankColumn()
	if len(l.studies) > 1 {
		builder.addColumn(table.Column{Name: "experiment"}, func(row analysis.RankingRow) table.Cell {
			return table.NewTextCell(row.Group.Study.Reference)
		})
	}
	if l.isForMachines {
		builder.addKeyColumns(getFirstRun, "dataset", "horizon")
	}
	builder.addKeyColumns(getFirstRun, "model")
	builder.addKeyColumns(getFirstRun, l.listKeys(ranking.Groups)...)
	if l.options.ListsRuns {
		builder.addKeyColumns(getFirstRun, "run", "seed")
	}
	l.addCountColumns(builder)
	if l.isForMachines || ranking.Sample.Split != domain.Validation {
		builder.addColumn(table.Column{Name: "validation"}, func(row analysis.RankingRow) table.Cell {
			return table.NewFloatCell(row.SummarizeMetric(domain.Validation, ranking.Criterion.Metric).Mean)
		})
	}
	errorColumns := errorColumnBuilder{rankingBuilder: builder, ranking: ranking, hasRatios: hasRatios}
	if !l.isForMachines {
		errorColumns.addByMetric()
		return builder
	}
	errorColumns.addByStatistic()
	if hasTask(l.studies, domain.ForecastTask) {
		builder.addKeyColumns(getFirstRun, "target")
	}
	return builder
}

// listKeys returns the keys that distinguish the rows of the groups.
func (l rankingLayout) listKeys(groups []*analysis.Group) []string {
	switch {
	case l.options.By != nil:
		return removeGroupKeys(l.options.By)
	case l.isForMachines:
		return l.allParams
	}
	var runs []*domain.ExperimentRun
	for _, group := range groups {
		runs = append(runs, group.Runs...)
	}
	return analysis.ListVaryingParams(runs)
}

func removeGroupKeys(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(analysis.GroupKeys, key) })
}

func (l rankingLayout) addCountColumns(builder *rankingBuilder) {
	builder.addColumn(table.Column{Name: "n"}, func(row analysis.RankingRow) table.Cell {
		return table.NewIntCell(len(row.DoneRuns))
	})
	hasFailedRun := func(row analysis.RankingRow) bool { return row.FailedCount > 0 }
	if l.isForMachines || slices.ContainsFunc(builder.records, hasFailedRun) {
		builder.addColumn(table.Column{Name: "failed"}, func(row analysis.RankingRow) table.Cell {
			return table.NewIntCell(row.FailedCount)
		})
	}
}

func (l rankingLayout) describeOrder(ranking *analysis.Ranking) string {
	text := "Ranked by " + ranking.Criterion.String()
	if !l.options.ListsRuns {
		text += ", the mean of n runs"
	}
	text += "; " + textformat.FormatCount(ranking.TriedCount, "configuration") + " tried"
	if ranking.KeptCount < ranking.TriedCount {
		text += fmt.Sprintf(", of which the filter keeps %d", ranking.KeptCount)
	}
	return text + "."
}

func describeUnits(ranking *analysis.Ranking, builder *rankingBuilder) string {
	text := "Errors are in the data's units"
	if builder.hasColumn(domain.MAPE.String()) {
		text += ", mape in percent"
	}
	if !ranking.Sample.Group.IsForecast() && builder.hasColumn(domain.MSE.String()) {
		text += ", mse on the standardised scale"
	}
	return text + "."
}

// describeBenchmarks says what the ratios refer to.
func describeBenchmarks(ranking *analysis.Ranking) []string {
	var names []string
	for _, benchmark := range ranking.Benchmarks {
		name := benchmark.Label
		if benchmark.CandidateCount > 1 {
			name += fmt.Sprintf(" (its best configuration by %s)", benchmark.Criterion)
		}
		names = append(names, name)
	}
	if names == nil {
		return []string{"There are no ratios, because the benchmark has no results here."}
	}
	text := "A ratio below 1, or an r2_oos (in percent) above 0, beats " + joinAlternatives(names)
	if !ranking.Sample.Group.IsForecast() {
		text += " with as many factors"
	}
	notes := []string{text + "."}
	hasPerfectBenchmark := func(row analysis.RankingRow) bool { return ranking.GetRelativeErrors(row).HasPerfectBenchmark() }
	if slices.ContainsFunc(ranking.Rows, hasPerfectBenchmark) {
		notes = append(notes, perfectBenchmarkNote)
	}
	return notes
}
