package analysis

import (
	"math"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/detmath"
)

// RunAggregate is runs that a table shows as one row. Usually it is a
// configuration: runs that differ only in seed.
type RunAggregate struct {
	FirstRun    *domain.ExperimentRun   // represents what the runs have in common
	DoneRuns    []*domain.ExperimentRun // those that have results
	FailedCount int                     // how many diverged or failed
}

// MetricSummary is a mean and a standard deviation (with n-1) over runs. Either may be NaN.
type MetricSummary struct{ Mean, SD float64 }

// SummarizeMetric summarises one metric over the runs that have results.
func (a *RunAggregate) SummarizeMetric(split domain.Split, metric domain.Metric) MetricSummary {
	switch len(a.DoneRuns) {
	case 0:
		return MetricSummary{Mean: math.NaN(), SD: math.NaN()}
	case 1:
		return MetricSummary{Mean: a.DoneRuns[0].Scores[split][metric], SD: math.NaN()}
	}
	values := make([]float64, len(a.DoneRuns))
	for i, run := range a.DoneRuns {
		values[i] = run.Scores[split][metric]
	}
	mean, sd := detmath.MeanSD(values)
	return MetricSummary{Mean: mean, SD: sd}
}

func (a *RunAggregate) hasFailedRun() bool { return a.FailedCount > 0 }

// computeMeanSquaredError returns the mean of rmse² over runs. Unlike a factor
// run's mse, it is in the data's units.
func (a *RunAggregate) computeMeanSquaredError(split domain.Split) float64 {
	sum := 0.0
	for _, run := range a.DoneRuns {
		rmse := run.Scores[split][domain.RMSE]
		sum += float64(rmse * rmse)
	}
	return sum / float64(len(a.DoneRuns))
}

// configurationKey is equal for runs that differ only in seed.
type configurationKey struct {
	model  string
	params string
	// importID keeps two imports of one name apart, since they are not each other's seeds.
	importID domain.RunID
}

// AggregateByConfiguration pools a group's runs over their seeds.
func AggregateByConfiguration(runs []*domain.ExperimentRun) []*RunAggregate {
	return aggregateBy(runs, func(run *domain.ExperimentRun) configurationKey {
		key := configurationKey{model: run.Model, params: run.Params.GetJSON()}
		if isImported(run) && run.Seed == domain.NoSeed {
			key.importID = run.ID
		}
		return key
	})
}

func aggregateBy[K comparable](runs []*domain.ExperimentRun, getKey func(*domain.ExperimentRun) K) []*RunAggregate {
	var aggregates []*RunAggregate
	for _, members := range sliceutil.GroupBy(runs, getKey) {
		aggregate := &RunAggregate{FirstRun: members[0], DoneRuns: filterRuns(members, IsDone)}
		aggregate.FailedCount = len(members) - len(aggregate.DoneRuns)
		aggregates = append(aggregates, aggregate)
	}
	return aggregates
}

// ListFirstRuns returns the FirstRun of each aggregate.
func ListFirstRuns(aggregates []*RunAggregate) []*domain.ExperimentRun {
	runs := make([]*domain.ExperimentRun, len(aggregates))
	for i, aggregate := range aggregates {
		runs[i] = aggregate.FirstRun
	}
	return runs
}

func listDoneRuns(aggregates []*RunAggregate) (runs []*domain.ExperimentRun) {
	for _, aggregate := range aggregates {
		runs = append(runs, aggregate.DoneRuns...)
	}
	return runs
}
