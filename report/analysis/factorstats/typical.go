package factorstats

import (
	"cmp"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
)

// TypicalFactorCount is the number of features that is shown unless another is requested.
const TypicalFactorCount = 3

// getModelPriority is lowest for the models whose features a study is usually about.
func getModelPriority(run *domain.ExperimentRun) int {
	switch {
	case HasSeededFeatures(run):
		return 0
	case IsPCA(run):
		return 1
	}
	return 2
}

// selectTypicalConfiguration returns the configuration that represents some runs of
// one data set, of which one must be done: among those whose runs all finished, an
// autoencoder or else PCA, with the bottleneck nearest to TypicalFactorCount, and then the best.
func selectTypicalConfiguration(study *analysis.Study, runs []*domain.ExperimentRun) *analysis.RunAggregate {
	criterion := study.GetDisplayCriterion(runs)
	measureDistance := func(aggregate *analysis.RunAggregate) int {
		difference := GetBottleneck(aggregate.FirstRun) - TypicalFactorCount
		return max(difference, -difference)
	}
	candidates := sliceutil.Filter(analysis.AggregateByConfiguration(runs), func(aggregate *analysis.RunAggregate) bool {
		return len(aggregate.DoneRuns) > 0
	})
	return slices.MinFunc(candidates, func(a, b *analysis.RunAggregate) int {
		return cmp.Or(
			cmp.Compare(min(a.FailedCount, 1), min(b.FailedCount, 1)),
			cmp.Compare(getModelPriority(a.FirstRun), getModelPriority(b.FirstRun)),
			cmp.Compare(measureDistance(a), measureDistance(b)),
			criterion.Compare(a, b))
	})
}

// SelectTypicalRun returns the lowest seed of the typical configuration, on the
// first data set of some finished runs.
func SelectTypicalRun(study *analysis.Study, runs []*domain.ExperimentRun) *domain.ExperimentRun {
	return selectTypicalConfiguration(study, study.GroupRuns(runs)[0].Runs).DoneRuns[0]
}

// SelectComparableTypicalRuns returns a typical run for each group of finished runs. They all have one
// configuration if the groups share any, since a param such as scaling changes the unit of the features.
func SelectComparableTypicalRuns(study *analysis.Study, groups []*analysis.Group) []*domain.ExperimentRun {
	findConfiguration := func(group *analysis.Group, run *domain.ExperimentRun) []*domain.ExperimentRun {
		return sliceutil.Filter(group.Runs, func(other *domain.ExperimentRun) bool {
			return other.Model == run.Model && other.Params.GetJSON() == run.Params.GetJSON()
		})
	}
	shared := sliceutil.Filter(groups[0].Runs, func(run *domain.ExperimentRun) bool {
		return !slices.ContainsFunc(groups, func(group *analysis.Group) bool { return len(findConfiguration(group, run)) == 0 })
	})
	var runs []*domain.ExperimentRun
	for _, group := range groups {
		candidates := group.Runs
		if len(shared) > 0 {
			candidates = findConfiguration(group, SelectTypicalRun(study, shared))
		}
		runs = append(runs, SelectTypicalRun(study, candidates))
	}
	return runs
}

// SelectTypicalPair returns the pair of the typical run of side A with its
// typical partner, which is on the same data set if any partner is.
func SelectTypicalPair(study *analysis.Study, pairs []RunPair) RunPair {
	var runsA, partners []*domain.ExperimentRun
	for _, pair := range pairs {
		runsA = append(runsA, pair.A)
	}
	a := SelectTypicalRun(study, sliceutil.Deduplicate(runsA))
	for _, pair := range pairs {
		if pair.A == a {
			partners = append(partners, pair.B)
		}
	}
	sharesDataset := func(run *domain.ExperimentRun) bool { return run.DatasetName == a.DatasetName }
	if slices.ContainsFunc(partners, sharesDataset) {
		partners = sliceutil.Filter(partners, sharesDataset)
	}
	return RunPair{A: a, B: SelectTypicalRun(study, partners)}
}
