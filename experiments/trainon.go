package experiments

import (
	"fmt"
	"slices"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// trainOnResolver turns the param train_on of one data set's runs into the keys that their ids depend on.
type trainOnResolver struct {
	scoredData *PlannedData
	datasets   []*PlannedData
	cache      model.Cache
}

// addDependencies leaves a run without train_on as it is.
func (r *trainOnResolver) addDependencies(spec *domain.RunSpec) error {
	value, isSet := spec.Params.GetValue(model.TrainOnParam)
	if !isSet || r.scoredData.Data.Task != domain.FactorTask {
		return nil
	}
	keys, err := model.GetOrCompute(&r.cache, value.Text, func() ([]string, error) { return r.listKeys(model.DatasetNames(value.Text)) })
	if err != nil {
		return fmt.Errorf("train_on = %q: %w", value.Text, err)
	}
	var dependencies domain.Dependencies
	if spec.Dependencies != nil {
		dependencies = *spec.Dependencies
	}
	dependencies.DatasetKeys = keys
	spec.Dependencies = &dependencies
	return nil
}

func (r *trainOnResolver) listKeys(names model.DatasetNames) (keys []string, _ error) {
	var validNames []string
	for _, planned := range r.datasets {
		validNames = append(validNames, planned.Ref.Name)
	}
	isListed := map[*PlannedData]bool{}
	for _, name := range names.ListNames() {
		training := r.scoredData
		if index := slices.Index(validNames, name); index >= 0 {
			training = r.datasets[index]
		} else if name != model.OwnDataset {
			return nil, fmt.Errorf("the config has no data set %s; %s", name, usererror.SuggestName(name, validNames))
		}
		if err := backtest.CheckPoolable(r.scoredData.Data, training.Data); err != nil {
			return nil, fmt.Errorf("%s cannot be scored by a fit to %s: %w", r.scoredData.Ref.Name, training.Ref.Name, err)
		}
		if !isListed[training] {
			isListed[training] = true
			keys = append(keys, training.Ref.Key)
		}
	}
	return keys, nil
}

// findDatasetByKey is the plan's backtest.DatasetFinder.
func (p *Plan) findDatasetByKey(key string) (*domain.Dataset, error) {
	if planned := p.findDataset(key); planned != nil {
		return planned.Data, nil
	}
	return nil, fmt.Errorf("the plan has no data set %s", key)
}
