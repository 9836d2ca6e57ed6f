package html

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
)

// comparison is the models that are comparable: those of one data set and target, and
// of one horizon or number of factors.
type comparison struct {
	ranking        *analysis.Ranking
	group          *analysis.Group
	sample         *analysis.Sample // of the results' errors
	metric         domain.Metric    // of the results' errors
	benchmarkLabel string
	// benchmark and challenger are the best configurations of the benchmark and of all other labels, by
	// the ranking's criterion. Either may be nil. A configuration with a failed run is neither.
	benchmark  *analysis.RunAggregate
	challenger *modelResult
	results    []*modelResult // every label but the benchmark's
	// scoredBenchmark is the benchmark of the result with the most dates. It is nil without results.
	scoredBenchmark *analysis.RunAggregate
	names           configurationNamer
}

// modelResult is a configuration's error relative to the benchmark's.
type modelResult struct {
	analysis.RelativeErrors
	label string
	test  *analysis.PairTest // nil if it was not tested
	// referenceTests are against the no-change and the mean forecast, where the group has both.
	// They exclude the benchmark, and the model itself.
	referenceTests []*analysis.PairTest
}

// compareModels sets the report's comparisons.
func (r *report) compareModels() (err error) {
	rankings := r.rankings
	if r.study.Task == domain.FactorTask {
		options := r.getRankingOptions()
		options.SplitsByFactorCount = true
		if rankings, err = (analysis.StudySet{r.filtered}).RankRuns(options); err != nil {
			return err
		}
	}
	if r.benchmarkResults, err = r.testAgainst(r.Against); err != nil {
		return err
	}
	rowsByGroup := indexByGroup(r.benchmarkResults.Rows)
	for _, ranking := range rankings {
		r.comparisons = append(r.comparisons, newComparison(ranking, r.Against, rowsByGroup[getGroupKey(ranking.Sample.Group)]))
	}
	return r.addReferenceTests()
}

// testAgainst tests every label against one. If the study allows no tests, the results are empty.
func (r *report) testAgainst(label string) (analysis.BenchmarkResults, error) {
	options := r.getTestOptions()
	options.Against = label
	results, err := analysis.StudySet{r.study}.CompareWithBenchmark(options)
	if err != nil {
		return analysis.BenchmarkResults{}, ignoreUserError(err)
	}
	return results, nil
}

func indexByGroup(rows []analysis.BenchmarkComparison) map[groupKey][]analysis.BenchmarkComparison {
	index := map[groupKey][]analysis.BenchmarkComparison{}
	for _, row := range rows {
		key := getGroupKey(row.Comparison.GetGroup())
		index[key] = append(index[key], row)
	}
	return index
}

// newComparison takes its results from testedRows or, if there are none, from the ranking.
func newComparison(ranking *analysis.Ranking, against string, testedRows []analysis.BenchmarkComparison) *comparison {
	group := ranking.Sample.Group
	c := &comparison{
		ranking:        ranking,
		group:          group,
		sample:         ranking.Sample,
		metric:         ranking.Sample.ResolveMetric(ranking.GetRatioMetric()),
		benchmarkLabel: cmp.Or(against, group.GetBenchmarkLabel(), "benchmark"),
		names:          newConfigurationNamer(group.ListAllRuns()),
	}
	for _, row := range testedRows {
		c.sample = row.Comparison.Sample
		c.metric = row.Comparison.GetMetric()
		c.results = append(c.results, &modelResult{RelativeErrors: row.RelativeErrors, label: row.Label, test: row.Test})
	}
	if testedRows != nil {
		c.scoredBenchmark = analysis.FindRowWithMostDates(testedRows).Benchmark
	}
	finishedRows := sliceutil.Filter(ranking.Rows, func(row analysis.RankingRow) bool {
		return row.FailedCount == 0 && !math.IsNaN(ranking.Criterion.ComputeMean(row.RunAggregate))
	})
	for _, row := range sliceutil.DeduplicateBy(finishedRows, func(row analysis.RankingRow) string { return row.FirstRun.Traits.Label }) {
		c.benchmark = cmp.Or(c.benchmark, row.Benchmark)
		if row.FirstRun.Traits.Label == c.benchmarkLabel {
			c.benchmark = row.RunAggregate
			continue
		}
		result := c.findResult(row.FirstRun)
		if result == nil {
			result = &modelResult{RelativeErrors: ranking.GetRelativeErrors(row), label: row.FirstRun.Traits.Label}
		}
		if testedRows == nil && row.Benchmark != nil {
			c.results = append(c.results, result)
			c.scoredBenchmark = cmp.Or(c.scoredBenchmark, result.Benchmark)
		}
		c.challenger = cmp.Or(c.challenger, result)
	}
	return c
}

func (c *comparison) findResult(run *domain.ExperimentRun) *modelResult {
	for _, result := range c.results {
		if result.Model.FirstRun.ID == run.ID {
			return result
		}
	}
	return nil
}

// listReferenceLabels returns the labels of the no-change and the mean forecast, other than
// the benchmark's, if the group has both. Otherwise it returns nil.
func (c *comparison) listReferenceLabels() (labels []string) {
	runs := c.group.ListAllRuns()
	for _, role := range []domain.Role{domain.RoleNoChange, domain.RoleHistoricalMean} {
		index := slices.IndexFunc(runs, func(run *domain.ExperimentRun) bool { return run.Traits.Role == role })
		if index < 0 {
			return nil
		}
		if label := runs[index].Traits.Label; label != c.benchmarkLabel {
			labels = append(labels, label)
		}
	}
	return labels
}

func (r *report) addReferenceTests() error {
	rowsByLabel := map[string]map[groupKey][]analysis.BenchmarkComparison{}
	for _, c := range r.comparisons {
		for _, label := range c.listReferenceLabels() {
			if rowsByLabel[label] == nil {
				results, err := r.testAgainst(label)
				if err != nil {
					return err
				}
				rowsByLabel[label] = indexByGroup(results.Rows)
			}
			for _, row := range rowsByLabel[label][getGroupKey(c.group)] {
				if row.Test == nil {
					continue
				}
				if result := c.findResult(row.Model.FirstRun); result != nil {
					result.referenceTests = append(result.referenceTests, row.Test)
				}
			}
		}
	}
	return nil
}

// findFailedReferenceTest returns a test in which the model does not significantly beat a reference model, or nil.
func (m *modelResult) findFailedReferenceTest() *analysis.PairTest {
	for _, test := range m.referenceTests {
		if !test.FavorsA() {
			return test
		}
	}
	return nil
}

func (m *modelResult) isSignificantlyBetter() bool {
	return m.test != nil && m.test.FavorsA() && m.findFailedReferenceTest() == nil
}

func (m *modelResult) formatStars() string {
	if m.test == nil {
		return ""
	}
	return m.test.FormatStars()
}

// getError returns an aggregate's mean error on the comparison's split.
func (c *comparison) getError(aggregate *analysis.RunAggregate) float64 {
	return aggregate.SummarizeMetric(c.sample.Split, c.metric).Mean
}

// hasOnlyBenchmark reports whether the benchmark has results, and no other model was run.
func (c *comparison) hasOnlyBenchmark() bool {
	return c.benchmark != nil &&
		!slices.ContainsFunc(c.group.Runs, func(run *domain.ExperimentRun) bool { return run.Traits.Label != c.benchmarkLabel })
}

// isBenchmarkBest reports whether the benchmark ranks first. It needs a benchmark and a challenger.
func (c *comparison) isBenchmarkBest() bool {
	for _, row := range c.ranking.Rows {
		if row.FirstRun.ID == c.challenger.Model.FirstRun.ID {
			return c.ranking.Criterion.ComputeMean(c.benchmark) <= c.ranking.Criterion.ComputeMean(row.RunAggregate)
		}
	}
	return true
}

// isWinner reports whether a result was selected on validation, ahead of the benchmark and of every other.
func (c *comparison) isWinner(result *modelResult) bool {
	return result == c.challenger && c.ranking.Criterion.Split == domain.Validation && c.benchmark != nil && !c.isBenchmarkBest()
}

func groupByData(comparisons []*comparison) [][]*comparison {
	return sliceutil.GroupBy(comparisons, func(c *comparison) domain.DatasetRef { return c.group.Dataset })
}

// configurationNamer holds, by label, the params that distinguish its configurations.
type configurationNamer map[string][]string

func newConfigurationNamer(runs []*domain.ExperimentRun) configurationNamer {
	namer := configurationNamer{}
	for _, labelRuns := range sliceutil.GroupBy(runs, func(run *domain.ExperimentRun) string { return run.Traits.Label }) {
		namer[labelRuns[0].Traits.Label] = analysis.ListVaryingParams(labelRuns)
	}
	return namer
}

// formatName names a configuration, as in "mda_nn (segments=4 epochs=10)".
func (n configurationNamer) formatName(run *domain.ExperimentRun) string {
	if params := analysis.DescribeRun(run, n[run.Traits.Label]); params != "" {
		return run.Traits.Label + " (" + params + ")"
	}
	return run.Traits.Label
}
