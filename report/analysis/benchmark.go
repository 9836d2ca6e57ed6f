package analysis

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// GetBenchmarkRole returns the role of the model that ratios and tests refer to by default.
func (g *Group) GetBenchmarkRole() domain.Role {
	if !g.IsForecast() {
		return domain.RoleLinearFactors
	}
	return cmp.Or(g.Data.Settings.Benchmark, domain.RoleNoChange)
}

// GetBenchmarkLabel returns the label of the default benchmark, or "" if the group has no run of it.
func (g *Group) GetBenchmarkLabel() string { return g.findLabelByRole(g.GetBenchmarkRole()) }

func (g *Group) findLabelByRole(role domain.Role) string {
	for _, run := range g.ListAllRuns() {
		if run.Traits.Role == role {
			return run.Traits.Label
		}
	}
	return ""
}

// SelectBenchmark returns the configuration that represents a benchmark's label, or
// nil if none can. A filter narrows the benchmark's configurations, but never removes it.
func (g *Group) SelectBenchmark(label string) (*Selection, error) {
	runs := filterRuns(g.Runs, matchLabel(label))
	if runs == nil {
		runs = filterRuns(g.ListAllRuns(), matchLabel(label))
	}
	outcome, err := g.selectConfiguration(label, AggregateByConfiguration(runs), selectionRule{
		metric:              g.Study.GetMetric(),
		allowsTrainingError: true,
	})
	return outcome.selection, err
}

// CheckLabel returns a user error unless some run of the studies has the label.
func (set StudySet) CheckLabel(label string) error {
	return checkLabel(set.FormatReferences(), label, ListLabels(set.ListRuns()))
}

func checkLabel(scope, label string, labels []string) error {
	if slices.Contains(labels, label) {
		return nil
	}
	return usererror.Errorf("%s has no label %q to compare against; %s", scope, label, usererror.SuggestName(label, labels))
}

// ListLabels returns the distinct labels of the runs, in alphabetical order.
func ListLabels(runs []*domain.ExperimentRun) (labels []string) {
	for _, run := range sliceutil.DeduplicateBy(runs, getLabel) {
		labels = append(labels, getLabel(run))
	}
	slices.Sort(labels)
	return labels
}

// RelativeErrors relates a model's errors on a split to a benchmark's. Both must be scored on the same dates.
type RelativeErrors struct {
	Model     *RunAggregate
	Benchmark *RunAggregate // nil if there is none
	Split     domain.Split
}

// ComputeRatio returns the model's mean error over the benchmark's. It is NaN
// if there is no benchmark, or if the benchmark's error is 0.
func (e RelativeErrors) ComputeRatio(metric domain.Metric) float64 {
	return e.computeQuotient(func(aggregate *RunAggregate) float64 { return aggregate.SummarizeMetric(e.Split, metric).Mean })
}

// ComputeR2 returns the out-of-sample R² in percent, 100·(1 - MSE / the benchmark's MSE),
// where an MSE is the mean of rmse² over seeds. It is NaN where ComputeRatio is.
func (e RelativeErrors) ComputeR2() float64 {
	computeMSE := func(aggregate *RunAggregate) float64 { return aggregate.computeMeanSquaredError(e.Split) }
	return 100 * (1 - e.computeQuotient(computeMSE))
}

// HasPerfectBenchmark reports whether the benchmark's error is 0, or only rounding error
// beside the model's, as for a PCA with every component. Ratios are then undefined.
func (e RelativeErrors) HasPerfectBenchmark() bool {
	const roundingRatio = 1e-12
	if e.Benchmark == nil {
		return false
	}
	benchmarkRMSE := e.Benchmark.SummarizeMetric(e.Split, domain.RMSE).Mean
	if e.Benchmark.FirstRun.Task == domain.FactorTask {
		return benchmarkRMSE <= roundingRatio*e.Model.SummarizeMetric(e.Split, domain.RMSE).Mean
	}
	return benchmarkRMSE == 0
}

func (e RelativeErrors) computeQuotient(measureError func(*RunAggregate) float64) float64 {
	if e.Benchmark == nil || e.HasPerfectBenchmark() {
		return math.NaN()
	}
	return measureError(e.Model) / measureError(e.Benchmark)
}
