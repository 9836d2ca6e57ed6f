package resulttable

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// RenderRankingSummaries returns a table for each summary, or one without rows that says why there is none.
func RenderRankingSummaries(
	studies analysis.StudySet, summaries []*analysis.RankingSummary, options analysis.RankingOptions, format table.Format,
) []table.Table {
	layout := rankingLayout{studies: studies, options: options, isForMachines: format.IsMachineReadable()}
	layout.allParams = analysis.ListVaryingParams(studies.ListRuns())
	var tables []table.Table
	for _, summary := range summaries {
		t := layout.buildSummaryColumns(summary).buildTable()
		t.Title = formatSummaryTitle(summary)
		t.Label = "compare " + studies.FormatReferences() + " across " + summary.AcrossKey
		t.Notes = listSummaryNotes(summary)
		tables = append(tables, t)
	}
	if tables == nil {
		t := layout.buildSummaryColumns(&analysis.RankingSummary{}).buildTable()
		t.Title = studies.FormatReferences()
		t.Notes = []string{describeNoRows(studies)}
		tables = append(tables, t)
	}
	return finishTables(tables, studies, format)
}

func listGroups(rankings []*analysis.Ranking) (groups []*analysis.Group) {
	for _, ranking := range rankings {
		groups = append(groups, ranking.Groups...)
	}
	return groups
}

// listSharedKeys returns the group keys, other than Across, that have one value in the summary.
func listSharedKeys(summary *analysis.RankingSummary) (keys []string) {
	groups := listGroups(summary.Rankings)
	for _, key := range analysis.GroupKeys {
		values := sliceutil.DeduplicateBy(
			groups,
			func(group *analysis.Group) table.Cell { return NewKeyCell(group.Runs[0], key) },
		)
		if key != summary.AcrossKey && len(values) == 1 {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l rankingLayout) buildSummaryColumns(summary *analysis.RankingSummary) *columnBuilder[analysis.SummaryRow] {
	builder := &columnBuilder[analysis.SummaryRow]{records: summary.Rows, omitsEmptyColumns: !l.isForMachines}
	getRun := func(row analysis.SummaryRow) *domain.ExperimentRun { return row.FirstRun }
	builder.addRankColumn()
	if len(l.studies) > 1 {
		builder.addColumn(table.Column{Name: "experiment"}, func(row analysis.SummaryRow) table.Cell {
			var references []string
			for _, study := range row.Studies {
				references = append(references, study.Reference)
			}
			return table.NewTextCell(strings.Join(references, " "))
		})
	}
	if l.isForMachines {
		builder.addKeyColumns(getRun, listSharedKeys(summary)...)
	}
	if l.options.BestPer != nil {
		builder.addKeyColumns(getRun, removeGroupKeys(l.options.BestPer)...)
	} else {
		builder.addKeyColumns(getRun, "model")
		builder.addKeyColumns(getRun, l.listKeys(listGroups(summary.Rankings))...)
	}
	builder.addColumn(table.Column{Name: "n"}, func(row analysis.SummaryRow) table.Cell {
		return table.NewIntCell(row.RankingCount)
	})
	builder.addColumn(table.Column{Name: "mean_rank", Digits: 2}, func(row analysis.SummaryRow) table.Cell {
		return table.NewFloatCell(row.MeanRank)
	})
	builder.addColumn(table.Column{Name: "mean_ratio", Digits: 3}, func(row analysis.SummaryRow) table.Cell {
		return table.NewFloatCell(row.MeanRatio)
	})
	return builder
}

func formatSummaryTitle(summary *analysis.RankingSummary) string {
	noun := strings.Replace(summary.AcrossKey, "dataset", "data set", 1)
	title := fmt.Sprintf("%s: across %s", listStudies(summary.Rankings...).FormatReferences(),
		textformat.FormatCount(len(summary.Rankings), noun))
	if shared := analysis.DescribeRun(summary.Rankings[0].Groups[0].Runs[0], listSharedKeys(summary)); shared != "" {
		title += ", with " + shared
	}
	return title
}

func listSummaryNotes(summary *analysis.RankingSummary) []string {
	var criteria, ratios, otherNotes []string
	for _, ranking := range summary.Rankings {
		criteria = append(criteria, ranking.Criterion.String())
		for _, benchmark := range ranking.Benchmarks {
			ratios = append(
				ratios,
				fmt.Sprintf("%s %s over that of %s", ranking.Sample.Split, ranking.GetRatioMetric(), benchmark.Label),
			)
		}
		otherNotes = slices.Concat(otherNotes, ranking.Notes, ranking.Sample.ListNotes(ranking.GetRatioMetric() == domain.MAPE))
	}
	notes := []string{
		fmt.Sprintf(
			"mean_rank is the mean of a configuration's rank by %s in n separate rankings.",
			joinAlternatives(criteria),
		),
	}
	if ratios != nil {
		notes = append(notes, fmt.Sprintf("mean_ratio is the mean of its %s.", joinAlternatives(ratios)))
	}
	isIncomplete := func(row analysis.SummaryRow) bool { return row.RankingCount < len(summary.Rankings) }
	if slices.ContainsFunc(summary.Rows, isIncomplete) {
		notes = append(notes, "Configurations that some rankings lack come last, since their means are not comparable.")
	}
	return append(notes, sliceutil.Deduplicate(otherNotes)...)
}

func joinAlternatives(texts []string) string {
	return strings.Join(sliceutil.Deduplicate(texts), " or ")
}
