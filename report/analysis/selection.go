package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Selection is the configuration that represents a label.
type Selection struct {
	Label string
	*RunAggregate
	CandidateCount int                // the configurations that it was selected from
	Criterion      SelectionCriterion // by which it was selected
}

// UndecidedLabel has several configurations, and no validation errors to select one by.
type UndecidedLabel struct {
	Label          string
	Configurations []*RunAggregate
}

func (u UndecidedLabel) newError(group *Group) error {
	hint := ""
	if keys := ListDistinguishingKeys(u.Configurations); keys != nil {
		hint = " (these vary: " + strings.Join(keys, ", ") + ")"
	}
	return usererror.Errorf("%s: %q has %d configurations, and choosing on the test period would bias its error "+
		"optimistically; add validation_from to the config, or leave one with %s%s",
		group.FormatTitle(), u.Label, len(u.Configurations), whereOption, hint)
}

// selectionRule says how a label's configuration is selected.
type selectionRule struct {
	metric domain.Metric
	// allowsTrainingError selects by training error if there is no validation error.
	allowsTrainingError bool
}

// selectionOutcome holds a selection, or an undecided label, or neither if every configuration has a failed run.
type selectionOutcome struct {
	selection      *Selection
	undecidedLabel *UndecidedLabel
	notes          []string
}

// selectConfiguration selects the best of a label's configurations. It never uses
// the test period, and never selects a configuration with a diverged or failed run.
func (g *Group) selectConfiguration(
	label string,
	configurations []*RunAggregate,
	rule selectionRule,
) (selectionOutcome, error) {
	candidates := slices.DeleteFunc(slices.Clone(configurations), (*RunAggregate).hasFailedRun)
	if len(candidates) == 0 {
		note := label + " is left out: each of its configurations has a run that diverged or failed."
		return selectionOutcome{notes: []string{note}}, nil
	}
	firstRuns := ListFirstRuns(candidates)
	split := domain.Validation
	if len(candidates) > 1 && !hasScores(firstRuns, split) {
		if split = domain.Train; !rule.allowsTrainingError || !hasScores(firstRuns, split) {
			return selectionOutcome{undecidedLabel: &UndecidedLabel{Label: label, Configurations: candidates}}, nil
		}
	}
	rescored, err := g.rescoreOnCommonValidationDates(candidates)
	if err != nil {
		return selectionOutcome{}, err
	}
	criterion := newCriterion(split, rule.metric, firstRuns)
	bestIndex := slices.Index(rescored, slices.MinFunc(rescored, criterion.Compare))
	selection := &Selection{
		Label:          label,
		RunAggregate:   candidates[bestIndex],
		CandidateCount: len(configurations),
		Criterion:      criterion,
	}
	return selectionOutcome{selection: selection, notes: describeUnevenSeeds(label, candidates)}, nil
}

// selectPerKey selects an aggregate for each value of the keys. An undecided value is a user error.
func (g *Group) selectPerKey(aggregates []*RunAggregate, keys []string, rule selectionRule) ([]Selection, []string, error) {
	describe := func(aggregate *RunAggregate) string { return DescribeRun(aggregate.FirstRun, keys) }
	var selections []Selection
	var notes []string
	for _, candidates := range sliceutil.GroupBy(aggregates, describe) {
		outcome, err := g.selectConfiguration(describe(candidates[0]), candidates, rule)
		if err != nil {
			return nil, nil, err
		}
		if outcome.undecidedLabel != nil {
			return nil, nil, outcome.undecidedLabel.newError(g)
		}
		if outcome.selection != nil {
			selections = append(selections, *outcome.selection)
		}
		notes = append(notes, outcome.notes...)
	}
	return selections, notes, nil
}

// SelectForDisplay selects a configuration for each value of the keys, in the order of
// tables, and omits the models that have none of the keys. Without a validation
// period it selects by training error, which suits a figure but not a test.
func (g *Group) SelectForDisplay(keys []string) ([]Selection, error) {
	keyed := filterRuns(g.Runs, func(run *domain.ExperimentRun) bool { return DescribeRun(run, keys) != "" })
	rule := selectionRule{metric: g.Study.GetMetric(), allowsTrainingError: true}
	selections, _, err := g.selectPerKey(AggregateByConfiguration(keyed), keys, rule)
	slices.SortStableFunc(
		selections,
		func(a, b Selection) int { return g.Study.compareRunsByKeys(a.FirstRun, b.FirstRun, keys) },
	)
	return selections, err
}

// roleOrder lists roles in the order of tables: reference models come last.
var roleOrder = []domain.Role{
	"",
	domain.RoleLinearFactors,
	domain.RoleBaseline,
	domain.RoleHistoricalMean,
	domain.RoleNoChange,
}

// compareRunsByKeys orders runs by their values under the keys, as tables list them.
func (s *Study) compareRunsByKeys(a, b *domain.ExperimentRun, keys []string) int {
	for _, key := range keys {
		valueA, _ := a.GetValue(key)
		valueB, _ := b.GetValue(key)
		if valueA == valueB {
			continue
		}
		order := 0
		if isNameKey(key) {
			order = cmp.Or(
				compareByList(s.LeadingLabels, valueA.Text, valueB.Text),
				compareByList(roleOrder, a.Traits.Role, b.Traits.Role),
			)
		}
		return cmp.Or(order, valueA.Compare(valueB))
	}
	return 0
}

// describeUnevenSeeds warns of a selection among means over different numbers of seeds.
func describeUnevenSeeds(label string, candidates []*RunAggregate) []string {
	var seedCounts []int
	for _, candidate := range candidates {
		if candidate.FirstRun.Seed != domain.NoSeed {
			seedCounts = append(seedCounts, len(candidate.DoneRuns))
		}
	}
	if seedCounts == nil || slices.Min(seedCounts) == slices.Max(seedCounts) {
		return nil
	}
	return []string{fmt.Sprintf("The configurations of %s have from %d to %d runs, and one with few can win by chance; "+
		"run the same seeds for all, or filter on the common ones.",
		cmp.Or(label, "the other models"), slices.Min(seedCounts), slices.Max(seedCounts))}
}

// rescoreOnCommonValidationDates returns the aggregates as scored on the validation
// dates that they share, which are all of them unless one is imported.
func (g *Group) rescoreOnCommonValidationDates(aggregates []*RunAggregate) ([]*RunAggregate, error) {
	if len(aggregates) == 1 {
		return aggregates, nil
	}
	importedRuns := filterRuns(listDoneRuns(aggregates), isImported)
	if !hasScores(importedRuns, domain.Validation) {
		return aggregates, nil
	}
	sample, err := g.BuildSample(domain.Validation, timeseries.UnboundedRange, importedRuns)
	if err != nil {
		return nil, err
	}
	return sample.RescoreAggregates(aggregates)
}
