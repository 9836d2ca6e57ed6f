package analysis

import (
	"cmp"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// The options that errors refer to. The command spells them as its flags.
const (
	acrossOption  usererror.Option = "across"
	againstOption usererror.Option = "against"
	bestPerOption usererror.Option = "best_per"
	byOption      usererror.Option = "by"
	fromOption    usererror.Option = "from"
	lossOption    usererror.Option = "loss"
	metricOption  usererror.Option = "metric"
	runsOption    usererror.Option = "runs"
	testOption    usererror.Option = "test"
	toOption      usererror.Option = "to"
	whereOption   usererror.Option = "where"
)

// GroupKeys are the keys whose values all the runs of a group share.
var GroupKeys = []string{"dataset", "target", "horizon"}

// runKeys are the keys that tell the runs of one configuration apart.
var runKeys = []string{"run", "seed", "status"}

// DescribeRun formats a run's values under the keys that it has, as in
// "hybrid segments=2". The model and the label appear without their key.
func DescribeRun(run *domain.ExperimentRun, keys []string) string {
	var words []string
	for _, key := range keys {
		switch value, ok := run.GetValue(key); {
		case !ok:
		case isNameKey(key):
			words = append(words, value.Text)
		default:
			words = append(words, key+"="+value.Text)
		}
	}
	return strings.Join(words, " ")
}

func isNameKey(key string) bool { return key == "model" || key == "label" }

// leadingParams come first in tables, in this order, since they are the most informative.
var leadingParams = []string{"classifier", "segments", "bottleneck", "factors", "n_factors", "inputs"}

// ListVaryingParams returns the params, other than horizon, that have several values among the runs.
func ListVaryingParams(runs []*domain.ExperimentRun) []string {
	firstValues := map[string]domain.Value{}
	var names []string
	for i, run := range runs {
		if i > 0 && run.Params.GetJSON() == runs[i-1].Params.GetJSON() {
			continue
		}
		for _, param := range run.Params.GetList() {
			firstValue, isSeen := firstValues[param.Name]
			if !isSeen {
				firstValues[param.Name] = param.Value
			} else if firstValue != param.Value && param.Name != "horizon" && !slices.Contains(names, param.Name) {
				names = append(names, param.Name)
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(compareByList(leadingParams, a, b), strings.Compare(a, b)) })
	return names
}

// compareByList orders values as list does, ahead of those that it lacks.
func compareByList[T comparable](list []T, a, b T) int {
	// As a uint, the index -1 of an absent value is the greatest.
	return cmp.Compare(uint(slices.Index(list, a)), uint(slices.Index(list, b)))
}

// ListDistinguishingKeys returns the keys that tell configurations apart: the
// label if it varies, and the params that vary.
func ListDistinguishingKeys(configurations []*RunAggregate) []string {
	runs := ListFirstRuns(configurations)
	keys := ListVaryingParams(runs)
	if len(ListLabels(runs)) > 1 {
		keys = slices.Insert(keys, 0, "label")
	}
	return keys
}

// checkKeys rejects a key that no run has. Unless allowsRunKeys, it also rejects runKeys.
func (set StudySet) checkKeys(option usererror.Option, keys []string, allowsRunKeys bool) error {
	runs := set.ListRuns()
	if len(keys) == 0 || len(runs) == 0 {
		return nil
	}
	validKeys := domain.ListKeys(runs)
	for _, key := range keys {
		switch {
		case !slices.Contains(validKeys, key):
			return usererror.Errorf("%s: no run has the key %q; %s", option, key, usererror.SuggestName(key, validKeys))
		case !allowsRunKeys && slices.Contains(runKeys, key):
			return usererror.Errorf("%s %s: seeds are repeats of one configuration, and are pooled; use %s to select runs",
				option, key, whereOption)
		}
	}
	return nil
}
