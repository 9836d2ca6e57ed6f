package html

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

const maxOverviewLabelCount = 24

// newOverview returns a heat map of ratios, with a row for each comparison and a column
// for each label. It returns nil unless several comparisons have results.
func (r *report) newOverview() (*tableView, error) {
	comparisons := sliceutil.Filter(r.comparisons, func(c *comparison) bool { return len(c.results) > 0 })
	if len(comparisons) < 2 {
		return nil, nil //nolint:nilnil // The template skips a nil overview.
	}
	var errorNames []string
	for _, c := range comparisons {
		errorNames = append(errorNames, fmt.Sprintf("%s %s relative to %s", c.sample.Split, c.metric, c.benchmarkLabel))
	}
	labels := listLabelsByMeanRatio(comparisons)
	t := table.Table{
		Title: "Each model's " + textformat.JoinNames(sliceutil.Deduplicate(errorNames)) + ": blue is better, and orange is worse",
		Notes: []string{starsNote},
	}
	if slices.ContainsFunc(comparisons, func(c *comparison) bool { return slices.ContainsFunc(c.results, c.isWinner) }) {
		t.Notes[0] += " Bold marks a model that is best on validation."
	}
	if len(labels) > maxOverviewLabelCount {
		t.Notes = append(
			t.Notes,
			fmt.Sprintf("These are the first %d of %d models; the CSV has all of them.", maxOverviewLabelCount, len(labels)),
		)
		labels = labels[:maxOverviewLabelCount]
	}
	headerNames := r.listOverviewHeaders(comparisons)
	t.Columns = table.NewColumns(slices.Concat(headerNames, labels, []string{"benchmark_error"})...)
	for _, c := range comparisons {
		t.Rows = append(t.Rows, c.buildOverviewRow(headerNames, labels))
	}
	layout := newTableLayout("overview", t)
	layout.stickyColumnCount = min(2, len(headerNames))
	layout.ShowsAllRows = true
	layout.Records = listRecords(dropEmptyColumns(buildBenchmarkTable(comparisons)))
	for i, c := range comparisons {
		r.annotateOverviewRow(&layout.Rows[i], c, len(headerNames), labels)
	}
	view, err := r.renderTable(layout, maxTableRowCount)
	return &view, err
}

// listLabelsByMeanRatio returns the results' labels, lowest mean ratio first, so that a narrow screen shows the best.
func listLabelsByMeanRatio(comparisons []*comparison) (labels []string) {
	ratiosByLabel := map[string][]float64{}
	for _, c := range comparisons {
		for _, result := range c.results {
			labels = append(labels, result.label)
			ratiosByLabel[result.label] = append(ratiosByLabel[result.label], result.ComputeRatio(c.metric))
		}
	}
	labels = sliceutil.Deduplicate(labels)
	slices.SortStableFunc(labels, func(a, b string) int {
		return cmp.Compare(stat.Mean(ratiosByLabel[a], nil), stat.Mean(ratiosByLabel[b], nil))
	})
	return labels
}

// listOverviewHeaders returns the keys that distinguish the comparisons.
func (r *report) listOverviewHeaders(comparisons []*comparison) []string {
	factorKey := "factors"
	if r.isBottleneckFactorCount() {
		factorKey = "bottleneck"
	}
	return sliceutil.Filter([]string{"dataset", "target", "horizon", factorKey}, func(key string) bool {
		return len(sliceutil.DeduplicateBy(comparisons, func(c *comparison) string { return c.newHeaderCell(key).String() })) > 1
	})
}

func (c *comparison) newHeaderCell(key string) table.Cell {
	if slices.Contains(analysis.GroupKeys, key) {
		return resulttable.NewKeyCell(c.group.Runs[0], key)
	}
	return table.NewIntCell(c.group.FactorCount)
}

func (c *comparison) buildOverviewRow(headerNames, labels []string) []table.Cell {
	row := make([]table.Cell, len(headerNames)+len(labels))
	for i, name := range headerNames {
		row[i] = c.newHeaderCell(name)
	}
	for _, result := range c.results {
		if index := slices.Index(labels, result.label); index >= 0 {
			row[len(headerNames)+index] = c.newRatioCell(result)
		}
	}
	return append(row, table.NewFloatCell(c.getError(c.scoredBenchmark)))
}

// annotateOverviewRow shades a row's ratios, and links it to its group's results.
func (r *report) annotateOverviewRow(row *rowData, c *comparison, headerCount int, labels []string) {
	row.GroupIndex = new(slices.IndexFunc(r.rankings, func(ranking *analysis.Ranking) bool {
		return getRankingKey(ranking.Sample.Group) == getRankingKey(c.group)
	}))
	row.Keys = map[string]jsonScalar{}
	for _, key := range analysis.GroupKeys {
		if value, ok := c.group.Runs[0].GetValue(key); ok {
			row.Keys[key] = convertValue(value)
		}
	}
	row.addFactorCount(c.group.FactorCount)
	for i := range labels {
		row.setClass(headerCount+i, "heat")
	}
	for _, result := range c.results {
		if index := slices.Index(labels, result.label); index >= 0 {
			class := chooseHeatClass(result.ComputeRatio(c.metric))
			if c.isWinner(result) {
				class += " best"
			}
			row.setClass(headerCount+index, class)
		}
	}
}
