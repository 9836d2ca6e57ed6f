package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
)

// SelectionCriterion is the error by which aggregates are ordered.
type SelectionCriterion struct {
	Split  domain.Split
	Metric domain.Metric
}

// newCriterion returns the criterion of a split and a metric, resolved against the runs' scores.
func newCriterion(split domain.Split, metric domain.Metric, runs []*domain.ExperimentRun) SelectionCriterion {
	hasZeroActual := slices.ContainsFunc(runs, func(run *domain.ExperimentRun) bool {
		return run.Scores.HasSplit(split) && math.IsNaN(run.Scores[split][domain.MAPE])
	})
	return SelectionCriterion{Split: split, Metric: resolveMetric(metric, hasZeroActual)}
}

// resolveMetric returns metric, or rmse if it is mape and an actual value of 0 leaves that undefined.
func resolveMetric(metric domain.Metric, hasZeroActual bool) domain.Metric {
	if metric == domain.MAPE && hasZeroActual {
		return domain.RMSE
	}
	return metric
}

// GetDisplayCriterion returns the criterion of a selection that only decides what
// is drawn or suggested, among runs on one data set: the validation error if
// there is one, and otherwise the training error. It is never the test error.
func (s *Study) GetDisplayCriterion(runs []*domain.ExperimentRun) SelectionCriterion {
	if hasScores(runs, domain.Validation) {
		return newCriterion(domain.Validation, s.GetMetric(), runs)
	}
	return newCriterion(domain.Train, s.GetMetric(), runs)
}

func hasScores(runs []*domain.ExperimentRun, split domain.Split) bool {
	return slices.ContainsFunc(runs, func(run *domain.ExperimentRun) bool { return run.Scores.HasSplit(split) })
}

func (c SelectionCriterion) String() string { return fmt.Sprintf("%s %s", c.Split, c.Metric) }

// ComputeMean returns an aggregate's mean error, or NaN.
func (c SelectionCriterion) ComputeMean(aggregate *RunAggregate) float64 {
	return aggregate.SummarizeMetric(c.Split, c.Metric).Mean
}

// Compare orders aggregates from best to worst. One with a diverged or failed run
// comes last, after those whose mean is undefined.
func (c SelectionCriterion) Compare(a, b *RunAggregate) int {
	return c.computeSortKey(a).compareTo(c.computeSortKey(b))
}

// sortKey is an aggregate's position in the order of a criterion.
type sortKey struct {
	hasFailedRun bool
	cost         float64 // lower is better
}

func (c SelectionCriterion) computeSortKey(aggregate *RunAggregate) sortKey {
	key := sortKey{hasFailedRun: aggregate.hasFailedRun(), cost: c.ComputeMean(aggregate)}
	switch {
	case math.IsNaN(key.cost):
		key.cost = math.Inf(1)
	case c.Metric == domain.HitRate:
		key.cost = -key.cost
	}
	return key
}

func (k sortKey) compareTo(other sortKey) int {
	switch {
	case k.hasFailedRun == other.hasFailedRun:
		return cmp.Compare(k.cost, other.cost)
	case k.hasFailedRun:
		return 1
	}
	return -1
}
