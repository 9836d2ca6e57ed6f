package plots

import (
	"cmp"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// selectGroups returns the runs to draw, by data set, target and horizon.
func (o Options) selectGroups(study *analysis.Study) ([]*analysis.Group, error) {
	if o.Group != nil {
		return []*analysis.Group{o.Group}, nil
	}
	runs, err := o.Where.SelectComparableRuns(study.Runs)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, usererror.Errorf("%s has no finished run to plot; run it, or loosen %s", study.Reference, whereOption)
	}
	validKeys := slices.DeleteFunc(domain.ListKeys(runs), func(key string) bool {
		return slices.Contains([]string{"dataset", "target", "run", "seed", "status"}, key)
	})
	if o.By != "" && !slices.Contains(validKeys, o.By) {
		return nil, usererror.Errorf(
			"%s is not a param of these runs; %s",
			byOption.WithValue(o.By),
			usererror.SuggestName(o.By, validKeys),
		)
	}
	return study.GroupRuns(runs), nil
}

// filterGroups keeps the runs that satisfy predicate, and the groups that have any.
// If there is none, the error names the requirement, such as "net".
func filterGroups(groups []*analysis.Group, requirement string, predicate func(*domain.ExperimentRun) bool) ([]*analysis.Group, error) {
	var filtered []*analysis.Group
	for _, group := range groups {
		if group = group.FilterRuns(predicate); len(group.Runs) > 0 {
			filtered = append(filtered, group)
		}
	}
	if filtered == nil {
		return nil, usererror.Errorf(
			"%s has no %s to plot; add one to its grid, or loosen %s",
			groups[0].Study.Reference,
			requirement,
			whereOption,
		)
	}
	return filtered, nil
}

func (o Options) getBenchmarkLabel(group *analysis.Group) string {
	return cmp.Or(o.Against, group.GetBenchmarkLabel())
}

func (o Options) isBenchmark(group *analysis.Group, selection analysis.Selection) bool {
	return selection.FirstRun.Traits.Label == o.getBenchmarkLabel(group)
}

// restoreBenchmark returns the group with the benchmark's runs, if the filter removed them.
func (o Options) restoreBenchmark(group *analysis.Group) *analysis.Group {
	label := o.getBenchmarkLabel(group)
	factorCounts := map[int]bool{}
	for _, run := range group.Runs {
		if run.Traits.Label == label {
			return group
		}
		factorCounts[run.Traits.FactorCount] = true
	}
	restored := *group
	restored.Runs = slices.Concat(group.Runs, sliceutil.Filter(group.ListAllRuns(), func(run *domain.ExperimentRun) bool {
		return run.Traits.Label == label && factorCounts[run.Traits.FactorCount]
	}))
	return &restored
}

// describeSelection returns a suffix for a title if any configuration was selected
// by training error, for lack of a validation period. Otherwise it returns "".
func describeSelection(selections []analysis.Selection) string {
	if slices.ContainsFunc(selections, func(selection analysis.Selection) bool { return selection.Criterion.Split == domain.Train }) {
		return ", settings chosen on training error"
	}
	return ""
}

// maxLineCount is how many lines a figure can draw in distinct styles.
const maxLineCount = 30

// selectLines selects a configuration for each label, and for each value of By.
func (o Options) selectLines(group *analysis.Group) ([]analysis.Selection, error) {
	selections, err := group.SelectForDisplay(slices.Compact([]string{"label", o.By}))
	switch {
	case err != nil:
		return nil, err
	case len(selections) == 0:
		return nil, newNoConfigurationError(group)
	case len(selections) > maxLineCount:
		return nil, usererror.Errorf("%s would have %d lines, and only %d can be told apart; narrow it with %s",
			group.FormatTitle(), len(selections), maxLineCount, whereOption)
	}
	return selections, nil
}

func newNoConfigurationError(group *analysis.Group) error {
	return usererror.Errorf("%s has no configuration whose runs all finished; `tracker compare` says why", group.FormatTitle())
}

// findWinner returns the label of the best selection on validation, or "" if there is no validation period.
func findWinner(group *analysis.Group, selections []analysis.Selection) string {
	if !group.HasSplit(domain.Validation) || len(selections) < 2 {
		return ""
	}
	criterion := group.Study.GetDisplayCriterion(group.Runs)
	return slices.MinFunc(
		selections,
		func(a, b analysis.Selection) int { return criterion.Compare(a.RunAggregate, b.RunAggregate) },
	).Label
}

// buildSample returns the dates to draw, and the selections that have results on them.
func (o Options) buildSample(group *analysis.Group, selections []analysis.Selection) (*analysis.Sample, []analysis.Selection, error) {
	split := *cmp.Or(o.Split, new(group.GetLastSplit()))
	selections = sliceutil.Filter(
		selections,
		func(selection analysis.Selection) bool { return selection.FirstRun.Scores.HasSplit(split) },
	)
	var runs []*domain.ExperimentRun
	for _, selection := range selections {
		runs = append(runs, selection.DoneRuns...)
	}
	sample, err := group.BuildSample(split, *cmp.Or(o.Period, &timeseries.UnboundedRange), runs)
	if err == nil && len(selections) == 0 {
		err = newNoConfigurationError(group)
	}
	return sample, selections, err
}

// resolveMetric returns the metric to draw. If an actual of 0 leaves the study's own mape undefined, that is rmse.
func (o Options) resolveMetric(sample *analysis.Sample) (domain.Metric, error) {
	metric := *cmp.Or(o.Metric, new(sample.Group.Study.GetMetric()))
	if resolved := sample.ResolveMetric(metric); resolved == metric || o.Metric == nil {
		return resolved, nil
	}
	return metric, usererror.Errorf("%s: mape is undefined, because an actual value is 0; use %s",
		sample.Group.FormatTitle(), metricOption.WithValue("mae"))
}

func hasKey(run *domain.ExperimentRun, key string) bool {
	_, ok := run.GetValue(key)
	return ok
}
