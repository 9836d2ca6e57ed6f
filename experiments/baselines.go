package experiments

import (
	"maps"
	"slices"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// inheritedParams are what a baseline takes from a block, so that it meets the block's models on equal terms.
var inheritedParams = []string{"horizon", "refit_every", "window", "target_transform"}

// addBaselines plans the reference models of a forecast study, at each horizon that
// lacks them. A baseline follows the first block at its horizon that fits another kind of model.
func (g *grid) addBaselines(blocks []config.GridBlock, descriptors []model.Descriptor) error {
	study, isForecast := g.study.(*backtest.ForecastStudy)
	if !isForecast {
		return nil
	}
	leadingBlocks := slices.DeleteFunc(slices.Clone(blocks), func(block config.GridBlock) bool {
		return !slices.ContainsFunc(block.Models, isRefittedChallenger)
	})
	for _, block := range slices.Concat(leadingBlocks, blocks) {
		block.Axes = maps.Clone(block.Axes)
		maps.DeleteFunc(block.Axes, func(name string, _ config.Axis) bool { return !slices.Contains(inheritedParams, name) })
		for _, descriptor := range descriptors {
			if descriptor.Role == "" {
				continue
			}
			baseline, err := newSweep(block, descriptor, study.GetData())
			if err != nil {
				return err
			}
			err = g.addSweep(baseline, func(key nameAtHorizon) bool {
				return !g.isCovered[key] && shouldJoinStudy(descriptor.Role, study, key.horizon)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func isRefittedChallenger(descriptor model.Descriptor) bool {
	return descriptor.Role == "" && slices.ContainsFunc(descriptor.Params, func(param model.Param) bool {
		return param.Name == "refit_every" && param.Condition == nil
	})
}

// shouldJoinStudy reports whether a reference model is planned without being listed.
// Beside the no-change benchmark, the mean joins where it is the harder one to beat.
func shouldJoinStudy(role domain.Role, study *backtest.ForecastStudy, horizon int) bool {
	if study.GetData().Settings.Benchmark == domain.RoleHistoricalMean {
		return role == domain.RoleHistoricalMean
	}
	return role != domain.RoleHistoricalMean || study.IsMeanBetterThanNoChange(horizon)
}
