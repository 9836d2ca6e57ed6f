package analysis

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/significance"
	"example.com/tracker/trainers/metrics"
)

// testScope holds the comparisons of one data set and target, at every horizon or
// number of factors. Its tests form two Holm families: the pairs that include
// the benchmark, and all other pairs. No filter changes a family's size.
type testScope struct {
	options     TestOptions
	comparisons []*groupComparison
	// adjustedTests holds the tests of the families that have been computed.
	adjustedTests map[pairKey]adjustedTest
}

type pairKey struct {
	comparison *groupComparison
	a, b       string // labels
}

// pairResult is the test of a pair, and the dates that it is on.
type pairResult struct {
	significance.Result
	sample *Sample
}

type adjustedTest struct {
	pairResult
	holmP      float64
	familySize int
}

// newTestScopes returns a scope for each data set and target of which the filter keeps a run.
// If defaultsToBenchmark is set, an empty options.Against means each group's benchmark.
func (set StudySet) newTestScopes(options TestOptions, defaultsToBenchmark bool) ([]*testScope, error) {
	options, err := set.normalizeTestOptions(options)
	if err != nil {
		return nil, err
	}
	keptRuns, err := options.Where.SelectComparableRuns(set.ListRuns())
	if err != nil {
		return nil, err
	}
	kept := newRunSet(keptRuns)
	keptDatasets := set.listKeptDatasets(kept)
	if keptDatasets == nil {
		return nil, usererror.Errorf(
			"%s has no finished run to test; run it, or loosen %s",
			set.FormatReferences(),
			whereOption,
		)
	}
	var scopes []*testScope
	var notes []string
	for _, groups := range keptDatasets {
		if !groups[0].HasSplit(domain.Test) {
			notes = append(
				notes,
				fmt.Sprintf("%s of %s is left out: it has no test period.", groups[0].Dataset.Name, groups[0].Study.Reference),
			)
			continue
		}
		scope, err := newTestScope(groups, kept, options, defaultsToBenchmark)
		if err != nil {
			return nil, err
		}
		scopes = append(scopes, scope)
	}
	if scopes == nil {
		return nil, keptDatasets[0][0].requireSplit(domain.Test)
	}
	shown := scopes[len(scopes)-1].listShown()
	lastComparison := shown[len(shown)-1].filteredComparison
	lastComparison.Notes = append(lastComparison.Notes, sliceutil.Deduplicate(notes)...)
	return scopes, nil
}

// listKeptDatasets returns all the groups of each data set and target that has a run in kept.
func (set StudySet) listKeptDatasets(kept runSet) (datasets [][]*Group) {
	getDataset := func(group *Group) domain.DatasetRef { return group.Dataset }
	hasKeptRun := func(group *Group) bool { return slices.ContainsFunc(group.Runs, kept.containsRun) }
	for _, study := range set {
		for _, groups := range sliceutil.GroupBy(study.GroupRuns(study.Runs), getDataset) {
			if slices.ContainsFunc(groups, hasKeptRun) {
				datasets = append(datasets, groups)
			}
		}
	}
	return datasets
}

func newTestScope(groups []*Group, kept runSet, options TestOptions, defaultsToBenchmark bool) (*testScope, error) {
	scope := &testScope{options: options, adjustedTests: map[pairKey]adjustedTest{}}
	for _, group := range groups {
		against := options.Against
		if against == "" && defaultsToBenchmark {
			against = group.GetBenchmarkLabel()
		}
		for _, part := range splitForTests(group, options) {
			comparison, err := newGroupComparison(part, kept, against, options)
			if err != nil {
				return nil, err
			}
			scope.comparisons = append(scope.comparisons, comparison)
		}
	}
	return scope, scope.setLoss(groups[0].Study.GetMetric())
}

// splitForTests splits a factor study's labels by number of factors, unless that leaves no two to compare.
func splitForTests(group *Group, options TestOptions) []*Group {
	parts := group.SplitByFactorCount()
	hasPair := slices.ContainsFunc(parts, func(part *Group) bool { return len(ListLabels(part.Runs)) > 1 })
	if len(options.By) > 0 || !hasPair {
		return []*Group{group}
	}
	return parts
}

// setLoss gives every comparison of the scope the same loss: the one that was asked for, or the metric's.
func (s *testScope) setLoss(metric domain.Metric) error {
	loss := s.options.Loss
	if loss == "" {
		for _, comparison := range s.comparisons {
			metric = comparison.fullComparison.Sample.ResolveMetric(metric)
		}
		loss = GetLoss(metric)
	}
	for _, comparison := range s.comparisons {
		comparison.fullComparison.Loss = loss
		shown := comparison.filteredComparison
		if shown == nil {
			continue
		}
		shown.Loss = loss
		if zeroActual := shown.Sample.describeZeroActual(); zeroActual != "" && loss == metrics.Percent {
			return usererror.Errorf("%s: percentage errors are undefined, because %s; use %s",
				shown.GetGroup().FormatTitle(), zeroActual, lossOption.WithValue("ae"))
		}
	}
	return nil
}

// listShown returns the comparisons of the groups of which the filter keeps a run.
func (s *testScope) listShown() []*groupComparison {
	return slices.DeleteFunc(
		slices.Clone(s.comparisons),
		func(comparison *groupComparison) bool { return comparison.filteredComparison == nil },
	)
}

// testPair returns the test of two shown candidates, adjusted within its family.
func (s *testScope) testPair(comparison *groupComparison, a, b *Candidate) (*PairTest, error) {
	key := pairKey{comparison: comparison, a: a.Label, b: b.Label}
	if _, isComputed := s.adjustedTests[key]; !isComputed {
		if err := s.computeFamily(s.listFamily(key)); err != nil {
			return nil, err
		}
	}
	test := s.adjustedTests[key]
	return &PairTest{
		Comparison:        comparison.filteredComparison,
		A:                 a,
		B:                 b,
		Sample:            test.sample,
		Result:            test.Result,
		HolmP:             test.holmP,
		FamilySize:        test.familySize,
		IncludesBenchmark: key.includesBenchmark(),
		usesRawP:          s.options.UsesRawP,
	}, nil
}

func (k pairKey) includesBenchmark() bool {
	return k.a == k.comparison.benchmarkLabel || k.b == k.comparison.benchmarkLabel
}

// listFamily returns the pairs of member's family. A Clark-West test has a
// direction, so its family is the tests against the same label.
func (s *testScope) listFamily(member pairKey) (family []pairKey) {
	for _, comparison := range s.comparisons {
		for i, first := range comparison.entries {
			for j, second := range comparison.entries {
				key := pairKey{comparison: comparison, a: first.label, b: second.label}
				isMember := i < j && key.includesBenchmark() == member.includesBenchmark()
				if s.options.UsesClarkWest {
					isMember = i != j && key.b == member.b && canNestAnother(first.configurations[0].FirstRun)
				}
				if isMember {
					family = append(family, key)
				}
			}
		}
	}
	return family
}

// computeFamily tests the pairs and adjusts their p-values. A pair that cannot be tested counts as p = 1.
func (s *testScope) computeFamily(family []pairKey) error {
	results := make([]pairResult, len(family))
	pValues := make([]float64, len(family))
	for i, key := range family {
		var err error
		if results[i], err = key.computeResult(s.options); err != nil {
			return err
		}
		pValues[i] = 1
		if results[i].Outcome == significance.Tested {
			pValues[i] = results[i].P
		}
	}
	for i, holmP := range significance.AdjustHolm(pValues) {
		key := family[i]
		test := adjustedTest{pairResult: results[i], holmP: holmP, familySize: len(family)}
		if test.Outcome != significance.Tested {
			test.holmP = math.NaN()
		}
		s.adjustedTests[key] = test
		if !s.options.UsesClarkWest {
			test.Result = test.SwapModels()
			s.adjustedTests[pairKey{comparison: key.comparison, a: key.b, b: key.a}] = test
		}
	}
	return nil
}

// computeResult tests a pair, whether or not the filter keeps it. The result has no Outcome if a label has no candidate.
func (k pairKey) computeResult(options TestOptions) (pairResult, error) {
	comparison := k.comparison.fullComparison
	a := comparison.FindCandidate(k.a)
	b := comparison.FindCandidate(k.b)
	if a == nil || b == nil {
		return pairResult{}, nil
	}
	return comparison.testCandidates(a, b, options.UsesClarkWest)
}
