package domain

import (
	"maps"
	"slices"
)

// builtinKeys are the keys that every run has, besides its params.
var builtinKeys = []string{"dataset", "label", "model", "run", "seed", "status", "target"}

// GetValue returns the value under a key that runs are filtered or grouped by: a
// param or one of dataset, label, model, run, seed, status and target.
func (m *ExperimentRun) GetValue(key string) (Value, bool) {
	switch key {
	case "dataset":
		return NewStringValue(m.DatasetName), true
	case "label":
		return NewStringValue(m.Traits.Label), true
	case "model":
		return NewStringValue(m.Model), true
	case "run":
		return NewStringValue(m.ID.String()), true
	case "seed":
		return NewNumberValue(float64(m.Seed)), m.Seed != NoSeed
	case "target":
		return NewStringValue(m.Target), m.Target != ""
	case "status":
		return NewStringValue(string(m.Status)), true
	}
	return m.Params.GetValue(key)
}

// ListKeys returns, in order, the keys for which GetValue has a value in any of the runs.
func ListKeys(runs []*ExperimentRun) []string {
	keys := map[string]bool{}
	for _, key := range builtinKeys {
		keys[key] = true
	}
	for i, run := range runs {
		if i == 0 || run.Params.json != runs[i-1].Params.json {
			for _, p := range run.Params.entries {
				keys[p.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
