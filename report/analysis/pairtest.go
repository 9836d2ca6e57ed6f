package analysis

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/significance"
)

// PairTest is a test of A against B. A negative statistic means that A is better.
type PairTest struct {
	Comparison *ModelComparison
	A, B       *Candidate
	Sample     *Sample // the dates that A and B share
	significance.Result
	HolmP      float64 // P adjusted over the family; NaN if P is
	FamilySize int     // the tests that HolmP allows for, shown or not
	// IncludesBenchmark is set if the family is that of the tests against the default benchmark.
	IncludesBenchmark bool

	usesRawP bool
}

// GetDecisiveP returns the p-value by which significance is judged: HolmP, unless TestOptions.UsesRawP.
func (t *PairTest) GetDecisiveP() float64 {
	if t.usesRawP {
		return t.P
	}
	return t.HolmP
}

// FormatStars returns "**" for significance at 1%, "*" at 5%, and otherwise "".
func (t *PairTest) FormatStars() string { return significance.FormatStars(t.GetDecisiveP()) }

// IsSignificant reports whether the models differ at 5%.
func (t *PairTest) IsSignificant() bool { return t.FormatStars() != "" }

// FavorsA reports whether A is significantly better than B.
func (t *PairTest) FavorsA() bool { return t.IsSignificant() && t.Statistic < 0 }

// TestPairs tests every pair of labels in each group or, if options.Against is set, each label
// against that one. Clark-West tests are against the benchmark by default.
func (set StudySet) TestPairs(options TestOptions) ([]*ModelComparison, error) {
	scopes, err := set.newTestScopes(options, options.UsesClarkWest)
	if err != nil {
		return nil, err
	}
	needsBenchmark := options.Against != "" || options.UsesClarkWest
	if needsBenchmark {
		if err := set.requireBenchmark(scopes); err != nil {
			return nil, err
		}
	}
	var comparisons []*ModelComparison
	for _, scope := range scopes {
		for _, comparison := range scope.listShown() {
			if err := comparison.filteredComparison.requirePair(); err != nil {
				return nil, err
			}
			if err := scope.addTests(comparison, needsBenchmark); err != nil {
				return nil, err
			}
			comparisons = append(comparisons, comparison.filteredComparison)
		}
	}
	return comparisons, nil
}

// addTests sets the Tests of the shown comparison: all pairs, or each candidate against the one named by Against.
func (s *testScope) addTests(comparison *groupComparison, needsBenchmark bool) error {
	shown := comparison.filteredComparison
	benchmark := shown.FindCandidate(shown.Against)
	if needsBenchmark && benchmark == nil {
		shown.Notes = append(shown.Notes, shown.describeMissingBenchmark())
		return nil
	}
	for i, candidate := range shown.Candidates {
		opponents := shown.Candidates[i+1:]
		if needsBenchmark {
			opponents = []*Candidate{benchmark}
		}
		for _, opponent := range opponents {
			if candidate == opponent || s.options.UsesClarkWest && !canNestAnother(candidate.FirstRun) {
				continue
			}
			test, err := s.testPair(comparison, candidate, opponent)
			if err != nil {
				return err
			}
			shown.Tests = append(shown.Tests, test)
		}
	}
	return nil
}

func (c *ModelComparison) describeMissingBenchmark() string {
	benchmark := c.Against
	if benchmark == "" {
		benchmark = "benchmark"
	}
	return fmt.Sprintf("%s is left out: it has no %s to compare against.", c.GetGroup().FormatTitle(), benchmark)
}

// requireBenchmark returns a user error unless some comparison has the candidate named by its Against.
func (set StudySet) requireBenchmark(scopes []*testScope) error {
	var labels []string
	against := ""
	for _, scope := range scopes {
		for _, comparison := range scope.listShown() {
			shown := comparison.filteredComparison
			if shown.FindCandidate(shown.Against) != nil {
				return nil
			}
			for _, entry := range comparison.entries {
				labels = append(labels, entry.label)
			}
			against = max(against, shown.Against)
		}
	}
	labels = sliceutil.Deduplicate(labels)
	references := set.FormatReferences()
	if against == "" {
		return usererror.Errorf("%s has no run of its benchmark; add one to its grid, or name another label with %s (%s)",
			references, againstOption, usererror.SuggestName("", labels))
	}
	if err := checkLabel(references, against, labels); err != nil {
		return err
	}
	return usererror.Errorf("%s: %s has no configuration with test results that can be selected; name another label with %s",
		references, against, againstOption)
}

// canNestAnother reports whether a model can be the larger one of a Clark-West test.
// The no-change forecast and the historical mean have no input whose coefficient could be 0.
func canNestAnother(run *domain.ExperimentRun) bool {
	return run.Traits.Role != domain.RoleNoChange && run.Traits.Role != domain.RoleHistoricalMean
}

// testCandidates tests a against b on the dates that they share.
func (c *ModelComparison) testCandidates(a, b *Candidate, usesClarkWest bool) (pairResult, error) {
	sample := c.Sample.selectCommonDates(a.RunAggregate, b.RunAggregate)
	lossesA, err := c.computeLosses(a, sample)
	if err != nil {
		return pairResult{}, err
	}
	lossesB, err := c.computeLosses(b, sample)
	if err != nil {
		return pairResult{}, err
	}
	result := pairResult{Result: significance.ComputeDieboldMariano(lossesA, lossesB, c.Variance), sample: sample}
	if !usesClarkWest || result.Outcome == significance.Identical {
		return result, nil
	}
	adjustedLosses, err := c.computeAdjustedLosses(a, b)
	if err != nil {
		return pairResult{}, err
	}
	result.Result = significance.ComputeClarkWest(c.Sample.gatherByDate(adjustedLosses, sample), lossesB, c.Variance)
	return result, nil
}

// computeAdjustedLosses returns Clark and West's loss of larger, adjusted for each seed and
// then averaged. If both candidates have several seeds, their runs are paired by seed.
func (c *ModelComparison) computeAdjustedLosses(larger, nested *Candidate) ([]float64, error) {
	isSameSeed := func(a, b *domain.ExperimentRun) bool { return a.Seed == b.Seed }
	haveSameSeeds := slices.EqualFunc(larger.DoneRuns, nested.DoneRuns, isSameSeed)
	if len(larger.DoneRuns) > 1 && len(nested.DoneRuns) > 1 && !haveSameSeeds {
		return nil, usererror.Errorf("%s pairs runs by seed, and %s and %s have different seeds; keep the common ones with %s",
			testOption.WithValue("cw"), larger.Label, nested.Label, whereOption)
	}
	largerForecasts, err := c.readPredictions(larger)
	if err != nil {
		return nil, err
	}
	nestedForecasts, err := c.readPredictions(nested)
	if err != nil {
		return nil, err
	}
	pairCount := max(len(largerForecasts), len(nestedForecasts))
	meanLosses := make([]float64, len(c.Sample.Actual))
	for i := range pairCount {
		losses := significance.ComputeAdjustedLoss(c.Sample.Actual,
			largerForecasts[i%len(largerForecasts)], nestedForecasts[i%len(nestedForecasts)])
		for date, loss := range losses {
			meanLosses[date] += loss / float64(pairCount)
		}
	}
	return meanLosses, nil
}

// readPredictions returns the predictions of each of a candidate's runs.
func (c *ModelComparison) readPredictions(candidate *Candidate) (predictions [][]float64, err error) {
	err = c.Sample.VisitPredictions(candidate.DoneRuns, func(_ *domain.ExperimentRun, values []float64) {
		predictions = append(predictions, values)
	})
	return predictions, err
}
