package analysis

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// BenchmarkComparison is a configuration's test error relative to the benchmark's, and the test of the two.
type BenchmarkComparison struct {
	RelativeErrors         // scored on Sample
	Sample         *Sample // the dates that the model and the benchmark share
	Comparison     *ModelComparison
	// Label is the candidate's. A configuration of an undecided label adds the params that distinguish it.
	Label string
	// Test is nil for a configuration of an undecided label, and for a model that Clark-West cannot test.
	Test *PairTest
	// MeanTest is the test against the historical mean, where that is in a study with the
	// no-change benchmark. It is nil otherwise, and for the mean itself.
	MeanTest *PairTest
}

// GetError returns the model's error by the comparison's metric, as a mean over seeds.
func (c BenchmarkComparison) GetError() float64 {
	return c.Model.SummarizeMetric(c.Split, c.Comparison.GetMetric()).Mean
}

// GetBenchmarkError is GetError for the benchmark.
func (c BenchmarkComparison) GetBenchmarkError() float64 {
	return c.Benchmark.SummarizeMetric(c.Split, c.Comparison.GetMetric()).Mean
}

// GetRatio returns GetError over GetBenchmarkError, or NaN.
func (c BenchmarkComparison) GetRatio() float64 { return c.ComputeRatio(c.Comparison.GetMetric()) }

// FormatStars returns the stars of Test, or "".
func (c BenchmarkComparison) FormatStars() string {
	if c.Test == nil {
		return ""
	}
	return c.Test.FormatStars()
}

// BenchmarkResults holds the comparisons of every group with its benchmark.
type BenchmarkResults struct {
	// Groups has the groups in order. One without a benchmark has no rows, and a note that says so.
	Groups []*ModelComparison
	Rows   []BenchmarkComparison // in order of group, then of label
}

// CompareWithBenchmark relates every label of every group to options.Against or, by default,
// to the benchmark. Each configuration of an undecided label has a row of its own, without a test.
func (set StudySet) CompareWithBenchmark(options TestOptions) (BenchmarkResults, error) {
	var results BenchmarkResults
	scopes, err := set.newTestScopes(options, true)
	if err != nil {
		return results, err
	}
	if err := set.requireBenchmark(scopes); err != nil {
		return results, err
	}
	for _, scope := range scopes {
		for _, comparison := range scope.listShown() {
			rows, err := scope.compareWithBenchmark(comparison)
			if err != nil {
				return results, err
			}
			results.Groups = append(results.Groups, comparison.filteredComparison)
			results.Rows = append(results.Rows, rows...)
		}
	}
	if results.Rows == nil {
		return results, usererror.Errorf("%s has no model to compare against %s; add one to its grid, or loosen %s",
			set.FormatReferences(), results.Groups[0].Against, whereOption)
	}
	return results, nil
}

func (s *testScope) compareWithBenchmark(comparison *groupComparison) ([]BenchmarkComparison, error) {
	shown := comparison.filteredComparison
	if err := s.addTests(comparison, true); err != nil {
		return nil, err
	}
	benchmark := shown.FindCandidate(shown.Against)
	if benchmark == nil {
		return nil, nil
	}
	var rows []BenchmarkComparison
	for _, entry := range comparison.entries {
		switch {
		case !entry.isShown || entry.label == benchmark.Label:
		case entry.undecidedLabel != nil:
			rows = append(rows, shown.GetGroup().Study.listUntestedRows(*entry.undecidedLabel)...)
		case entry.selection != nil:
			row, err := s.newTestedRow(comparison, shown.FindCandidate(entry.label))
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, shown.scoreRows(rows, benchmark.RunAggregate)
}

// scoreRows scores each row's model and the benchmark on the dates that the two share.
func (c *ModelComparison) scoreRows(rows []BenchmarkComparison, benchmark *RunAggregate) error {
	rowPointers := make([]*BenchmarkComparison, len(rows))
	for i := range rows {
		rows[i].Comparison = c
		rows[i].Sample = c.Sample.selectCommonDates(rows[i].Model, benchmark)
		rowPointers[i] = &rows[i]
	}
	for _, sameSample := range sliceutil.GroupBy(rowPointers, func(row *BenchmarkComparison) *Sample { return row.Sample }) {
		aggregates := []*RunAggregate{benchmark}
		for _, row := range sameSample {
			aggregates = append(aggregates, row.Model)
		}
		rescored, err := sameSample[0].Sample.RescoreAggregates(aggregates)
		if err != nil {
			return err
		}
		for i, row := range sameSample {
			row.RelativeErrors = RelativeErrors{Model: rescored[i+1], Benchmark: rescored[0], Split: domain.Test}
		}
	}
	return nil
}

// FindRowWithMostDates returns the first of a group's rows with the most dates, whose
// benchmark error stands for the group's.
func FindRowWithMostDates(rows []BenchmarkComparison) BenchmarkComparison {
	return slices.MaxFunc(rows, func(a, b BenchmarkComparison) int { return len(a.Sample.Dates) - len(b.Sample.Dates) })
}

func (s *Study) listUntestedRows(undecided UndecidedLabel) (rows []BenchmarkComparison) {
	keys := ListDistinguishingKeys(undecided.Configurations)
	if keys == nil {
		keys = []string{"run"}
	}
	configurations := slices.SortedStableFunc(slices.Values(undecided.Configurations), func(a, b *RunAggregate) int {
		return s.compareRunsByKeys(a.FirstRun, b.FirstRun, keys)
	})
	for _, configuration := range configurations {
		row := BenchmarkComparison{Label: undecided.Label + " " + DescribeRun(configuration.FirstRun, keys)}
		row.Model = configuration
		rows = append(rows, row)
	}
	return rows
}

func (s *testScope) newTestedRow(comparison *groupComparison, candidate *Candidate) (BenchmarkComparison, error) {
	shown := comparison.filteredComparison
	row := BenchmarkComparison{Label: candidate.Label}
	row.Model = candidate.RunAggregate
	index := slices.IndexFunc(shown.Tests, func(test *PairTest) bool { return test.A == candidate })
	if index < 0 {
		return row, nil
	}
	row.Test = shown.Tests[index]
	mean := comparison.findSecondBenchmark()
	if mean == nil || mean.Label == candidate.Label {
		return row, nil
	}
	var err error
	row.MeanTest, err = s.testPair(comparison, candidate, mean)
	return row, err
}

// findSecondBenchmark returns the historical mean if the tests are against the
// no-change benchmark and the group has both, whatever the filter keeps. Otherwise it returns nil.
func (c *groupComparison) findSecondBenchmark() *Candidate {
	group := c.filteredComparison.GetGroup()
	if group.GetBenchmarkRole() != domain.RoleNoChange || c.filteredComparison.Against != c.benchmarkLabel {
		return nil
	}
	return c.fullComparison.FindCandidate(group.findLabelByRole(domain.RoleHistoricalMean))
}
