package analysis

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/significance"
	"example.com/tracker/trainers/metrics"
)

// ModelComparison is one configuration for each label of a group.
type ModelComparison struct {
	// Sample holds the test dates that any of the models covers. A pair is compared on the
	// dates that its two models share, so that no other model, and no filter, changes its test.
	Sample     *Sample
	Loss       metrics.Loss
	Variance   significance.VarianceEstimator
	Candidates []*Candidate // reference models last
	// UndecidedLabels are the labels that are not tested, because none of their configurations can be selected.
	UndecidedLabels []UndecidedLabel
	// Against is the label that each candidate is tested against, or "" if all pairs are.
	Against string
	Tests   []*PairTest
	Notes   []string // on labels that are left out

	lossesByLabel map[string][]float64
}

// Candidate is the configuration that represents a label in tests.
type Candidate struct {
	Selection
	// Configurations are the label's configurations, with any that the filter left out.
	Configurations []*RunAggregate
}

// GetGroup returns the group whose runs are compared.
func (c *ModelComparison) GetGroup() *Group { return c.Sample.Group }

// GetMetric returns the metric that averages the comparison's loss.
func (c *ModelComparison) GetMetric() domain.Metric { return metricByLoss[c.Loss] }

// FindCandidate returns the candidate with a label, or nil.
func (c *ModelComparison) FindCandidate(label string) *Candidate {
	for _, candidate := range c.Candidates {
		if candidate.Label == label {
			return candidate
		}
	}
	return nil
}

// CountDates returns how many dates of the sample every run of a configuration covers.
func (c *ModelComparison) CountDates(configuration *RunAggregate) int {
	return len(c.Sample.selectCommonDates(configuration).Dates)
}

// computeLosses returns a candidate's loss on each date of a subset of the sample, averaged over seeds.
func (c *ModelComparison) computeLosses(candidate *Candidate, subset *Sample) ([]float64, error) {
	losses, isCached := c.lossesByLabel[candidate.Label]
	if !isCached {
		var err error
		if losses, err = c.Sample.ComputeLosses(candidate.DoneRuns, c.Loss); err != nil {
			return nil, err
		}
		c.lossesByLabel[candidate.Label] = losses
	}
	return c.Sample.gatherByDate(losses, subset), nil
}

// requirePair returns a user error if undecided labels leave fewer than two candidates.
func (c *ModelComparison) requirePair() error {
	if len(c.Candidates) < 2 && c.UndecidedLabels != nil {
		return c.UndecidedLabels[0].newError(c.GetGroup())
	}
	return nil
}

// labelEntry is a label of a group, whether or not the filter keeps it.
type labelEntry struct {
	selectionOutcome
	label          string
	configurations []*RunAggregate
	isShown        bool
}

// groupComparison is a group's part in the families of tests.
type groupComparison struct {
	entries []labelEntry
	// benchmarkLabel is the default benchmark, whose tests form the first family.
	benchmarkLabel string
	// fullComparison holds every label, and shown those that the filter keeps. shown is nil if it keeps no run of the group.
	fullComparison     *ModelComparison
	filteredComparison *ModelComparison
}

// newGroupComparison selects a candidate for each label of group, which is unfiltered. against is
// the label that is shown whatever the filter keeps, or "". The caller sets the loss.
func newGroupComparison(group *Group, kept runSet, against string, options TestOptions) (*groupComparison, error) {
	comparison := &groupComparison{benchmarkLabel: group.GetBenchmarkLabel()}
	keptGroup := group.FilterRuns(kept.containsRun)
	err := comparison.addEntries(group, kept, against, options.getLabelKeys())
	if err != nil {
		return nil, err
	}
	if comparison.fullComparison, err = newModelComparison(keptGroup, comparison.entries, against, options); err != nil {
		return nil, err
	}
	shownEntries := slices.DeleteFunc(slices.Clone(comparison.entries), func(entry labelEntry) bool { return !entry.isShown })
	switch {
	case keptGroup.Runs == nil:
		return comparison, nil
	case len(shownEntries) == len(comparison.entries):
		comparison.filteredComparison = comparison.fullComparison
	default:
		if comparison.filteredComparison, err = newModelComparison(keptGroup, shownEntries, against, options); err != nil {
			return nil, err
		}
	}
	return comparison, comparison.filteredComparison.Sample.requireDates()
}

// addEntries selects each label's configuration from those that the filter keeps or, if it keeps none, from all.
func (c *groupComparison) addEntries(group *Group, kept runSet, against string, keys []string) error {
	getEntryLabel := func(run *domain.ExperimentRun) string {
		if run.Traits.Label == against {
			return against
		}
		return DescribeRun(run, keys)
	}
	for _, runs := range sliceutil.GroupBy(group.Runs, getEntryLabel) {
		entry := labelEntry{label: getEntryLabel(runs[0]), configurations: AggregateByConfiguration(runs)}
		if entry.label == "" {
			continue
		}
		configurations := AggregateByConfiguration(filterRuns(runs, kept.containsRun))
		entry.isShown = configurations != nil || entry.label == against
		if configurations == nil {
			configurations = entry.configurations
		}
		rule := selectionRule{
			metric:              group.Study.GetMetric(),
			allowsTrainingError: entry.label == against || entry.label == c.benchmarkLabel,
		}
		var err error
		if entry.selectionOutcome, err = group.selectConfiguration(entry.label, configurations, rule); err != nil {
			return err
		}
		if entry.selection != nil && !entry.selection.FirstRun.Scores.HasSplit(domain.Test) {
			entry.selection = nil
			entry.notes = append(entry.notes, entry.label+" is left out: it has no test forecasts.")
		}
		c.entries = append(c.entries, entry)
	}
	slices.SortStableFunc(c.entries, func(a, b labelEntry) int {
		return group.Study.compareRunsByKeys(a.configurations[0].FirstRun, b.configurations[0].FirstRun, keys)
	})
	return nil
}

func newModelComparison(group *Group, entries []labelEntry, against string, options TestOptions) (*ModelComparison, error) {
	comparison := &ModelComparison{
		Variance:      options.newVarianceEstimator(group),
		Against:       against,
		lossesByLabel: map[string][]float64{},
	}
	var runs []*domain.ExperimentRun
	for _, entry := range entries {
		comparison.Notes = append(comparison.Notes, entry.notes...)
		switch {
		case entry.selection != nil:
			comparison.Candidates = append(
				comparison.Candidates,
				&Candidate{Selection: *entry.selection, Configurations: entry.configurations},
			)
			runs = append(runs, entry.selection.DoneRuns...)
		case entry.undecidedLabel != nil:
			comparison.UndecidedLabels = append(comparison.UndecidedLabels, *entry.undecidedLabel)
			runs = append(runs, listDoneRuns(entry.undecidedLabel.Configurations)...)
		}
	}
	mixesFactorCounts := !group.IsForecast() && len(sliceutil.DeduplicateBy(runs, getFactorCount)) > 1
	if mixesFactorCounts && !slices.Contains(options.By, "bottleneck") {
		comparison.Notes = append(
			comparison.Notes,
			"The models differ in their number of factors, which favours the larger ones.",
		)
	}
	var err error
	period := getValueOrDefault(options.Period, timeseries.UnboundedRange)
	comparison.Sample, err = group.collectUnionSample(domain.Test, period, runs)
	return comparison, err
}

func getFactorCount(run *domain.ExperimentRun) int { return run.Traits.FactorCount }
