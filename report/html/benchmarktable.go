package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/significance"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/detmath"
)

const starsNote = "A ratio below 1 beats the benchmark. Stars mark a significant difference in either direction, " +
	"by the Diebold-Mariano test after Holm's adjustment: * at 5%, ** at 1%."

// buildBenchmarkTable returns a row for each result of the comparisons, with every column.
// The benchmark's error is a column, so that sorting never ranks it among the ratios.
func buildBenchmarkTable(comparisons []*comparison) table.Table {
	t := table.Table{Columns: table.NewColumns("dataset", "target", "horizon", "factors", "label", "n",
		"error", "benchmark_error", "ratio", "statistic", "p", "p_holm", "stars", "r2_oos")}
	t.Columns[findColumn(t, "statistic")].Digits = 2
	t.Columns[findColumn(t, "r2_oos")].Digits = 2
	for _, c := range comparisons {
		factorCount := table.NewNullCell()
		if !c.group.IsForecast() {
			factorCount = table.NewIntCell(c.group.FactorCount)
		}
		for _, result := range c.results {
			run := result.Model.FirstRun
			test := cmp.Or(result.test, &undefinedTest)
			t.Rows = append(t.Rows, []table.Cell{
				table.NewTextCell(c.group.Dataset.Name),
				resulttable.NewKeyCell(run, "target"),
				resulttable.NewKeyCell(run, "horizon"),
				factorCount,
				table.NewTextCell(result.label),
				table.NewIntCell(len(result.Model.DoneRuns)),
				table.NewFloatCell(c.getError(result.Model)),
				table.NewFloatCell(c.getError(result.Benchmark)),
				c.newRatioCell(result),
				table.NewFloatCell(test.Statistic),
				resulttable.NewPValueCell(test.P),
				resulttable.NewPValueCell(test.HolmP),
				table.NewTextCell(result.formatStars()),
				table.NewFloatCell(result.ComputeR2()),
			})
		}
	}
	return t
}

// undefinedTest supplies the empty cells of a result that was not tested.
var undefinedTest = analysis.PairTest{Result: significance.Result{Statistic: math.NaN(), P: math.NaN()}, HolmP: math.NaN()}

func (c *comparison) newRatioCell(result *modelResult) table.Cell {
	ratio := result.ComputeRatio(c.metric)
	if !detmath.IsFinite(ratio) {
		return table.NewNullCell()
	}
	format := "%.3f%s"
	if ratio >= 1000 {
		format = "%.3g%s"
	}
	return table.NewFloatCell(ratio).WithDisplayText(fmt.Sprintf(format, ratio, result.formatStars()))
}

// heatThresholds are the sizes of a ratio's logarithm at which its cell takes the next shade.
var heatThresholds = []float64{0.005, 0.03, 0.08, 0.2}

// chooseHeatClass returns the CSS classes of a ratio's cell.
func chooseHeatClass(ratio float64) string {
	shade, _ := slices.BinarySearch(heatThresholds, math.Abs(math.Log(ratio)))
	switch {
	case shade == 0 || math.IsNaN(ratio):
		return "heat"
	case ratio < 1:
		return fmt.Sprint("heat better-", shade)
	}
	return fmt.Sprint("heat worse-", shade)
}

func formatBenchmarkTitle(c *comparison) string {
	return fmt.Sprintf("%s, %s relative to %s on the %s", c.group.FormatDataName(), c.metric, c.benchmarkLabel, c.sample)
}

// listBenchmarkNotes returns the notes of `table` for some comparisons or, if they have no tests, a description of their rows.
func (r *report) listBenchmarkNotes(comparisons []*comparison) []string {
	results := analysis.BenchmarkResults{Rows: sliceutil.Filter(r.benchmarkResults.Rows, func(row analysis.BenchmarkComparison) bool {
		key := getGroupKey(row.Comparison.GetGroup())
		return slices.ContainsFunc(comparisons, func(c *comparison) bool { return getGroupKey(c.group) == key })
	})}
	if len(results.Rows) > 0 {
		return resulttable.RenderBenchmarkResults(analysis.StudySet{r.study}, results, r.getTestOptions(), table.CSV)[0].Notes
	}
	return []string{fmt.Sprintf("Each label is its best configuration by %s. A ratio below 1 beats %s. Nothing is tested.",
		comparisons[0].ranking.Criterion, comparisons[0].benchmarkLabel)}
}

// newBenchmarkSection returns the results of one ranking's comparisons, or nil if they have none.
func (r *report) newBenchmarkSection(comparisons []*comparison) (*sectionView, error) {
	t := buildBenchmarkTable(comparisons)
	if len(t.Rows) == 0 {
		return nil, nil //nolint:nilnil // The template skips a nil section.
	}
	first := comparisons[0]
	columnNames := []string{"label", "ratio", "error", "benchmark_error", "r2_oos", "statistic", "p", "p_holm", "n"}
	stickyColumnCount := 1
	if !first.group.IsForecast() {
		columnNames = []string{"factors", "label", "ratio", "error", "benchmark_error", "statistic", "p", "p_holm", "n"}
		stickyColumnCount++
	}
	t = selectColumns(t, columnNames)
	t.Title = formatBenchmarkTitle(first)
	t.Notes = r.listBenchmarkNotes(comparisons)
	layout := newTableLayout("benchmark", t)
	layout.stickyColumnCount = stickyColumnCount
	if column := findColumn(t, "error"); column >= 0 {
		layout.Columns[column] = first.metric.String()
	}
	if column := findColumn(t, "ratio"); column >= 0 {
		layout.Columns[column] = first.metric.String() + "_ratio"
	}
	if !first.group.IsForecast() && r.isBottleneckFactorCount() {
		layout.Columns[0] = "bottleneck"
	}
	rows := layout.Rows
	for _, c := range comparisons {
		for _, result := range c.results {
			rows[0].addConfiguration(result.Model)
			rows[0].IsBest = c.isWinner(result)
			if column := findColumn(t, "ratio"); column >= 0 {
				rows[0].setClass(column, chooseHeatClass(result.ComputeRatio(c.metric)))
			}
			rows = rows[1:]
		}
	}
	view, err := r.renderTable(layout, maxTableRowCount)
	return &sectionView{Name: "benchmark", Title: "Against the benchmark", Tables: []tableView{view}}, err
}

// isBottleneckFactorCount reports whether every run's number of factors is its bottleneck param,
// so that the page can use that one name.
func (r *report) isBottleneckFactorCount() bool {
	return !slices.ContainsFunc(r.filtered.Runs, func(run *domain.ExperimentRun) bool {
		return run.Params.GetInt("bottleneck") != run.Traits.FactorCount
	})
}
