package analysis

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// BestRun is the run that an experiment and a filter resolve to, in one group.
type BestRun struct {
	Group *Group
	Run   *domain.ExperimentRun
	// Reason says why the run was selected, as in "the best of 24 runs by validation rmse".
	Reason string
}

// SelectBestRuns returns the best run on validation among those that the filter keeps,
// for each data set, target and horizon. A run is never selected if another seed of
// its configuration diverged or failed. Without a validation period nothing can be chosen, so it
// returns the first seed of every label but a forecast study's baselines; each must have one configuration.
func (s *Study) SelectBestRuns(filter domain.Filter) ([]BestRun, error) {
	runs, err := filter.SelectRuns(s.Runs)
	if err != nil {
		return nil, err
	}
	var bestRuns []BestRun
	for _, group := range s.GroupRuns(runs) {
		best, err := group.selectBestRuns()
		if err != nil {
			return nil, err
		}
		bestRuns = append(bestRuns, best...)
	}
	if bestRuns == nil {
		return nil, usererror.Errorf("%s has no matching configuration whose runs all finished; run it, or loosen %s",
			s.Reference, whereOption)
	}
	return bestRuns, nil
}

func (g *Group) selectBestRuns() ([]BestRun, error) {
	configurations := slices.DeleteFunc(AggregateByConfiguration(g.Runs), (*RunAggregate).hasFailedRun)
	runs := listDoneRuns(configurations)
	switch {
	case runs == nil:
		return nil, nil
	case len(runs) == 1:
		return []BestRun{{Group: g, Run: runs[0], Reason: "the only matching run"}}, nil
	case !hasScores(runs, domain.Validation):
		return g.selectSoleConfigurations(configurations)
	}
	singleRuns := aggregateBy(runs, func(run *domain.ExperimentRun) domain.RunID { return run.ID })
	outcome, err := g.selectConfiguration(g.Study.Reference, singleRuns, selectionRule{metric: g.Study.GetMetric()})
	if err != nil {
		return nil, err
	}
	reason := fmt.Sprintf("the best of %d runs by %s", len(runs), outcome.selection.Criterion)
	return []BestRun{{Group: g, Run: outcome.selection.FirstRun, Reason: reason}}, nil
}

func (g *Group) selectSoleConfigurations(configurations []*RunAggregate) (bestRuns []BestRun, _ error) {
	if len(configurations) == 1 {
		return []BestRun{{Group: g, Run: configurations[0].FirstRun, Reason: "the first seed of the only configuration"}}, nil
	}
	challengers := sliceutil.Filter(configurations, func(configuration *RunAggregate) bool {
		return !g.IsForecast() || configuration.FirstRun.Traits.Role == ""
	})
	if len(challengers) == 1 {
		return []BestRun{{Group: g, Run: challengers[0].FirstRun, Reason: "the only configuration that is not a baseline"}}, nil
	}
	getLabel := func(configuration *RunAggregate) string { return configuration.FirstRun.Traits.Label }
	if len(challengers) == 0 || len(sliceutil.DeduplicateBy(challengers, getLabel)) < len(challengers) {
		return nil, UndecidedLabel{Label: g.Study.Reference, Configurations: configurations}.newError(g)
	}
	for _, challenger := range challengers {
		bestRuns = append(bestRuns, BestRun{Group: g, Run: challenger.FirstRun, Reason: "its label's only configuration"})
	}
	return bestRuns, nil
}
