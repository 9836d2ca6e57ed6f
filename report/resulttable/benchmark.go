package resulttable

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// RenderBenchmarkResults returns the tables for a paper: errors relative to the benchmark's, with stars.
// One study has a table for each data set, with all its targets. Several studies share a table.
// A machine-readable format gets a row for each cell.
func RenderBenchmarkResults(
	studies analysis.StudySet, results analysis.BenchmarkResults, options analysis.TestOptions, format table.Format,
) []table.Table {
	getTableKey := func(row analysis.BenchmarkComparison) string {
		group := row.Comparison.GetGroup()
		if len(studies) > 1 {
			return string(group.Data.Task)
		}
		return group.Dataset.Name
	}
	var tables []table.Table
	for _, rows := range sliceutil.GroupBy(results.Rows, getTableKey) {
		var t table.Table
		if format.IsMachineReadable() {
			t = newBenchmarkRecords(studies, rows)
		} else {
			t = newBenchmarkGrid(rows, len(studies) > 1)
		}
		subject := formatBenchmarkSubject(rows)
		t.Title = fmt.Sprintf("%s%s, test %s relative to %s", subject, formatSharedHorizon(rows),
			joinDistinct(rows, func(row analysis.BenchmarkComparison) string { return row.Comparison.GetMetric().String() }),
			joinDistinct(rows, getBenchmarkLabel))
		t.Label = subject
		t.Notes = listBenchmarkNotes(rows, options)
		tables = append(tables, t)
	}
	lastTable := &tables[len(tables)-1]
	lastTable.Notes = append(lastTable.Notes, describeOmittedGroups(results)...)
	return finishTables(tables, studies, format)
}

func getBenchmarkLabel(row analysis.BenchmarkComparison) string { return row.Comparison.Against }

// joinDistinct joins the distinct texts of some items, as in "a, b and c".
func joinDistinct[T any](items []T, getText func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, getText(item))
	}
	return textformat.JoinNames(sliceutil.Deduplicate(texts))
}

// formatBenchmarkSubject names the studies and the data sets of a table, as in "regimes: us".
func formatBenchmarkSubject(rows []analysis.BenchmarkComparison) string {
	references := joinDistinct(
		rows,
		func(row analysis.BenchmarkComparison) string { return row.Comparison.GetGroup().Study.Reference },
	)
	getDataName := func(row analysis.BenchmarkComparison) string { return row.Comparison.GetGroup().FormatDataName() }
	if len(sliceutil.DeduplicateBy(rows, getDataName)) > 1 {
		getDataName = func(row analysis.BenchmarkComparison) string { return row.Comparison.GetGroup().Dataset.Name }
	}
	return references + ": " + joinDistinct(rows, getDataName)
}

// formatSharedHorizon returns ", 12 months ahead" if rows of several targets have that one horizon,
// which the grid then does not show. Otherwise it returns "".
func formatSharedHorizon(rows []analysis.BenchmarkComparison) string {
	group := rows[0].Comparison.GetGroup()
	getScope := func(row analysis.BenchmarkComparison) string { return formatScope(row.Comparison) }
	getTarget := func(row analysis.BenchmarkComparison) string { return row.Comparison.GetGroup().GetTarget() }
	if len(sliceutil.DeduplicateBy(rows, getScope)) > 1 || len(sliceutil.DeduplicateBy(rows, getTarget)) == 1 {
		return ""
	}
	return ", " + group.FormatScope() + " ahead"
}

// describeOmittedGroups returns the notes of the groups that have no row.
func describeOmittedGroups(results analysis.BenchmarkResults) (notes []string) {
	hasRow := map[*analysis.ModelComparison]bool{}
	for _, row := range results.Rows {
		hasRow[row.Comparison] = true
	}
	for _, comparison := range results.Groups {
		if !hasRow[comparison] {
			notes = append(notes, comparison.Notes...)
		}
	}
	return sliceutil.Deduplicate(notes)
}

func newBenchmarkRecords(studies analysis.StudySet, rows []analysis.BenchmarkComparison) table.Table {
	identifiers := groupColumns{studies: studies}
	t := table.Table{Columns: identifiers.wrapNames(
		"label", "n", "metric", "error", "ratio", "statistic", "p", "p_holm", "stars", "r2_oos")}
	for _, row := range rows {
		testCells := make([]table.Cell, 3)
		if test := row.Test; test != nil {
			testCells = []table.Cell{
				table.NewFloatCell(test.Statistic),
				table.NewFloatCell(test.P),
				table.NewFloatCell(test.HolmP),
			}
		}
		errorCells := []table.Cell{
			table.NewTextCell(row.Label),
			table.NewIntCell(len(row.Sample.Dates)),
			table.NewTextCell(row.Comparison.GetMetric().String()),
			table.NewFloatCell(row.GetError()),
			table.NewFloatCell(row.GetRatio()),
		}
		lastCells := []table.Cell{table.NewTextCell(row.FormatStars()), table.NewFloatCell(row.ComputeR2())}
		t.Rows = append(
			t.Rows,
			identifiers.wrapCells(row.Comparison.GetGroup(), slices.Concat(errorCells, testCells, lastCells)...),
		)
	}
	return t
}

// showsR2 reports whether a reader expects the out-of-sample R², as is usual beside the historical mean.
func showsR2(row analysis.BenchmarkComparison) bool {
	return row.Benchmark.FirstRun.Traits.Role == domain.RoleHistoricalMean
}

// newBenchmarkGrid lays out each ratio, each r2_oos if showsR2, and each benchmark's error.
func newBenchmarkGrid(rows []analysis.BenchmarkComparison, showsExperiment bool) table.Table {
	var cells []pivotCell
	getComparison := func(row analysis.BenchmarkComparison) *analysis.ModelComparison { return row.Comparison }
	for _, groupRows := range sliceutil.GroupBy(rows, getComparison) {
		first := groupRows[0]
		addCell := func(model string, section int, cell table.Cell) {
			cells = append(
				cells,
				pivotCell{coordinates: locateCell(first.Comparison.GetGroup(), model), section: section, cell: cell},
			)
		}
		for _, row := range groupRows {
			addCell(row.Label, ratioSection, newStarredCell(row.GetRatio(), "%.3f", row.FormatStars()))
			if showsR2(row) && !math.IsNaN(row.ComputeR2()) {
				addCell(row.Label+" (r2_oos)", r2Section, newStarredCell(row.ComputeR2(), "%.2f", ""))
			}
		}
		benchmarkName := fmt.Sprintf("%s (%s)", first.Comparison.Against, first.Comparison.GetMetric())
		benchmarkError := analysis.FindRowWithMostDates(groupRows).GetBenchmarkError()
		addCell(benchmarkName, benchmarkSection, newStarredCell(benchmarkError, chooseErrorFormat(benchmarkError), ""))
	}
	return newPivot(cells, rows[0].Comparison.GetGroup().IsForecast(), showsExperiment).buildTable()
}

// chooseErrorFormat gives an error at least three significant digits, and an exponent only if it
// is very small. From 0.1 to 10 it has three decimals, as the ratios above it do.
func chooseErrorFormat(value float64) string {
	switch {
	case value >= 100 || value == 0:
		return "%.0f"
	case value >= 0.1 && value < 10:
		return "%.3f"
	}
	return "%#.3g"
}

// The sections of a panel of the grid, in order.
const (
	ratioSection = iota
	r2Section
	benchmarkSection
)

func locateCell(group *analysis.Group, model string) coordinates {
	return coordinates{
		experimentDimension: group.Study.Reference,
		datasetDimension:    group.Dataset.Name,
		targetDimension:     group.GetTarget(),
		scopeDimension:      group.FormatScope(),
		modelDimension:      model,
	}
}
