package analysis

import (
	"cmp"
	"maps"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
)

// Group is runs on one data set, target and horizon: the only runs that are comparable.
type Group struct {
	Study   *Study
	Dataset domain.DatasetRef
	Data    *domain.Dataset
	Horizon int // in rows; set only if IsForecast
	// FactorCount is set by SplitByFactorCount, and is otherwise 0.
	FactorCount int
	Runs        []*domain.ExperimentRun
}

type groupKey struct {
	datasetName string
	datasetKey  string
	horizon     int
}

func indexRunsByGroup(runs []*domain.ExperimentRun) map[groupKey][]*domain.ExperimentRun {
	index := map[groupKey][]*domain.ExperimentRun{}
	for _, run := range runs {
		key := groupKey{datasetName: run.DatasetName, datasetKey: run.DatasetKey, horizon: run.GetHorizon()}
		index[key] = append(index[key], run)
	}
	return index
}

// GroupRuns splits some of the study's runs into groups, in order of data set,
// of the config's targets, and of horizon.
func (s *Study) GroupRuns(runs []*domain.ExperimentRun) (groups []*Group) {
	index := indexRunsByGroup(runs)
	keys := slices.SortedFunc(maps.Keys(index), func(a, b groupKey) int { return cmp.Compare(a.horizon, b.horizon) })
	for _, dataset := range s.Datasets {
		for _, key := range keys {
			if key.datasetName == dataset.Name && key.datasetKey == dataset.Key {
				group := s.NewGroup(dataset)
				group.Horizon = key.horizon
				group.Runs = index[key]
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// NewGroup returns a group without runs on one of the study's data sets.
func (s *Study) NewGroup(dataset domain.DatasetRef) *Group {
	return &Group{Study: s, Dataset: dataset, Data: s.GetData(dataset.Key)}
}

func (g *Group) getKey() groupKey {
	return groupKey{datasetName: g.Dataset.Name, datasetKey: g.Dataset.Key, horizon: g.Horizon}
}

// IsForecast reports whether the group's runs forecast a target. Otherwise they reconstruct curves.
func (g *Group) IsForecast() bool { return g.Data.Task == domain.ForecastTask }

// GetTarget returns the name of the series that is forecast, or "" in a factor study.
func (g *Group) GetTarget() string { return g.Data.Settings.Target }

// FilterRuns returns a group of the runs that satisfy predicate.
func (g *Group) FilterRuns(predicate func(*domain.ExperimentRun) bool) *Group {
	filtered := *g
	filtered.Runs = filterRuns(g.Runs, predicate)
	return &filtered
}

// ListAllRuns returns the group's runs together with those that a filter left out.
// The caller must not modify the slice.
func (g *Group) ListAllRuns() []*domain.ExperimentRun {
	runs := g.Study.runsByGroup[g.getKey()]
	if g.FactorCount == 0 {
		return runs
	}
	return filterRuns(runs, func(run *domain.ExperimentRun) bool { return run.Traits.FactorCount == g.FactorCount })
}

// SplitByFactorCount splits a factor study's group by number of factors, fewest
// first, since more factors always reconstruct a curve better. A forecast study's group stays whole.
func (g *Group) SplitByFactorCount() (groups []*Group) {
	if g.IsForecast() {
		return []*Group{g}
	}
	runsByCount := map[int][]*domain.ExperimentRun{}
	for _, run := range g.Runs {
		runsByCount[run.Traits.FactorCount] = append(runsByCount[run.Traits.FactorCount], run)
	}
	for _, count := range slices.Sorted(maps.Keys(runsByCount)) {
		part := *g
		part.FactorCount = count
		part.Runs = runsByCount[count]
		groups = append(groups, &part)
	}
	return groups
}

// FormatDataName names the data set and, if it has several targets, the target: "us" or "us 10Y".
func (g *Group) FormatDataName() string {
	if g.Study.HasSeveralTargets(g.Dataset.Name) {
		return g.Dataset.Name + " " + g.GetTarget()
	}
	return g.Dataset.Name
}

// FormatScope returns the horizon or the factor count, as in "3 months" or "2 factors". It is "" if there is neither.
func (g *Group) FormatScope() string {
	switch {
	case g.IsForecast():
		return g.Data.Table.Frequency.FormatRowCount(g.Horizon)
	case g.FactorCount > 0:
		return textformat.FormatCount(g.FactorCount, "factor")
	}
	return ""
}

// FormatTitle names the group, as in "us, 3 months ahead" or "us, 2 factors".
func (g *Group) FormatTitle() string {
	switch {
	case g.IsForecast():
		return g.FormatDataName() + ", " + g.FormatScope() + " ahead"
	case g.FactorCount > 0:
		return g.FormatDataName() + ", " + g.FormatScope()
	}
	return g.FormatDataName()
}

// HasSplit reports whether the group's data set has a split.
func (g *Group) HasSplit(split domain.Split) bool {
	switch split {
	case domain.Validation:
		return g.Data.Settings.ValidationFrom != nil
	case domain.Test:
		return g.Data.Settings.TestFrom != nil
	default:
		return true
	}
}

// GetLastSplit returns the split whose errors tables show by default.
func (g *Group) GetLastSplit() domain.Split {
	split := domain.Test
	for !g.HasSplit(split) {
		split--
	}
	return split
}

// requireSplit returns a user error if the group's data set lacks a split.
func (g *Group) requireSplit(split domain.Split) error {
	if g.HasSplit(split) {
		return nil
	}
	return usererror.Errorf("%s has no %s period; add %s_from to the config's [data.%s]",
		g.Study.Name, split, split, g.Dataset.Name)
}
