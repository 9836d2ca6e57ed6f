package experiments

import (
	"cmp"
	"maps"
	"slices"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// grid collects the distinct runs of one data set.
type grid struct {
	study   backtest.Study
	trainOn *trainOnResolver
	runs    []domain.RunSpec

	isPlanned map[domain.RunID]bool
	// isCovered holds the models that are planned with no implicit param set.
	isCovered map[nameAtHorizon]bool
	// labelRanges holds the indices in runs of each label's runs.
	labelRanges  map[nameAtHorizon][]indexRange
	combinations []pendingCombination
}

// nameAtHorizon is a model or a label at a horizon.
type nameAtHorizon struct {
	name    string
	horizon int
}

type indexRange struct{ startIndex, endIndex int }

// pendingCombination is a run whose members are resolved once all other runs are planned.
type pendingCombination struct {
	location config.SourceLocation
	spec     domain.RunSpec
	runInfo  backtest.RunInfo
}

// expandGrid returns the runs of the blocks that use a data set, and its
// baselines at each horizon that lacks them. It takes their count from remainingRuns.
func expandGrid(
	blocks []config.GridBlock, descriptors []model.Descriptor, study backtest.Study,
	trainOn *trainOnResolver, remainingRuns *int,
) (*grid, error) {
	var sweeps []sweep
	runCount := 0
	for _, block := range blocks {
		for _, descriptor := range block.Models {
			requested, err := newSweep(block, descriptor, study.GetData())
			if err != nil {
				return nil, err
			}
			requested.visitCombinations(func(_, seeds []*domain.Param) bool {
				runCount += len(seeds)
				return runCount <= *remainingRuns
			})
			if runCount > *remainingRuns {
				return nil, block.Errorf(
					"the grid has more than the limit of %d runs; shorten its lists, or run it in parts",
					config.MaxRuns,
				)
			}
			sweeps = append(sweeps, requested)
		}
	}
	*remainingRuns -= runCount

	const baselineCapacity = 256
	result := &grid{
		study:       study,
		trainOn:     trainOn,
		runs:        make([]domain.RunSpec, 0, runCount+baselineCapacity),
		isPlanned:   make(map[domain.RunID]bool, runCount),
		isCovered:   map[nameAtHorizon]bool{},
		labelRanges: map[nameAtHorizon][]indexRange{},
	}
	for _, requested := range sweeps {
		if err := result.addSweep(requested, func(nameAtHorizon) bool { return true }); err != nil {
			return nil, err
		}
	}
	if err := result.addBaselines(blocks, descriptors); err != nil {
		return nil, err
	}
	return result, result.addCombinations()
}

// addSweep plans a sweep's runs at the horizons that isIncluded accepts.
func (g *grid) addSweep(s sweep, isIncluded func(nameAtHorizon) bool) (err error) {
	newlyCovered := map[nameAtHorizon]bool{}
	s.visitCombinations(func(chosen, seeds []*domain.Param) bool {
		params, hasOnlyImplicitDefaults := s.newParams(chosen)
		spec := domain.RunSpec{
			DatasetKey:   g.study.GetData().Key,
			Model:        s.model.Name,
			Params:       params,
			Seed:         int64(seeds[0].Number),
			Dependencies: s.model.Dependencies,
		}
		key := nameAtHorizon{name: spec.Model, horizon: spec.GetHorizon()}
		if !isIncluded(key) {
			return true
		}
		if hasOnlyImplicitDefaults {
			newlyCovered[key] = true
		}
		var info backtest.RunInfo
		if err = g.trainOn.addDependencies(&spec); err == nil {
			info, err = g.study.InspectRun(spec)
		}
		if err = cmp.Or(err, info.PlanningError); err != nil {
			err = s.location.Errorf("%s: %w", g.describeModel(spec.Model), err)
			return false
		}
		spec.AlgorithmVersion = info.AlgorithmVersion
		if info.MemberLabels != nil {
			g.combinations = append(g.combinations, pendingCombination{location: s.location, spec: spec, runInfo: info})
			return true
		}
		start := len(g.runs)
		for _, seed := range seeds {
			spec.Seed = int64(seed.Number)
			g.addRun(spec)
		}
		g.addLabelRange(nameAtHorizon{name: info.Traits.Label, horizon: key.horizon}, indexRange{startIndex: start, endIndex: len(g.runs)})
		return true
	})
	maps.Copy(g.isCovered, newlyCovered)
	return err
}

func (g *grid) addRun(spec domain.RunSpec) {
	spec.ID = ComputeRunID(spec)
	if !g.isPlanned[spec.ID] {
		g.isPlanned[spec.ID] = true
		g.runs = append(g.runs, spec)
	}
}

func (g *grid) addLabelRange(label nameAtHorizon, indices indexRange) {
	ranges := g.labelRanges[label]
	if last := len(ranges) - 1; last >= 0 && ranges[last].endIndex == indices.startIndex {
		ranges[last].endIndex = indices.endIndex
		return
	}
	g.labelRanges[label] = append(ranges, indices)
}

// addCombinations plans each run that combines others, with the ids of its members.
func (g *grid) addCombinations() error {
	for _, pending := range g.combinations {
		horizon := pending.spec.GetHorizon()
		var members []domain.RunSpec
		for _, label := range pending.runInfo.MemberLabels {
			ranges := g.labelRanges[nameAtHorizon{name: label, horizon: horizon}]
			if ranges == nil {
				return pending.location.Errorf("%s: members names %q, and no run of this config has that label at horizon %d; %s",
					pending.spec.Model, label, horizon, usererror.SuggestName(label, g.listLabels(horizon)))
			}
			for _, indices := range ranges {
				members = append(members, g.runs[indices.startIndex:indices.endIndex]...)
			}
		}
		// An order by id would make the rounding of a sum depend on all the data, which ids hash.
		slices.SortFunc(members, func(a, b domain.RunSpec) int {
			return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Params.GetJSON(), b.Params.GetJSON()), cmp.Compare(a.Seed, b.Seed))
		})
		dependencies := &domain.Dependencies{}
		for _, member := range members {
			dependencies.Runs = append(dependencies.Runs, member.ID)
		}
		pending.spec.Dependencies = dependencies
		g.addRun(pending.spec)
	}
	return nil
}

func (g *grid) listLabels(horizon int) (labels []string) {
	for label := range g.labelRanges {
		if label.horizon == horizon {
			labels = append(labels, label.name)
		}
	}
	slices.Sort(labels)
	return labels
}

// describeModel names a model in an error, with the data set if the config has several.
func (g *grid) describeModel(name string) string {
	if len(g.trainOn.datasets) > 1 {
		return name + " on " + g.trainOn.scoredData.Ref.Name
	}
	return name
}
