package forecast

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

var randomWalkDefinition = model.ForecastDefinition[struct{}]{
	Name:             "random_walk",
	Help:             "no change from the origin",
	AlgorithmVersion: 1,
	Role:             domain.RoleNoChange,
	IgnoresRefits:    true,
	New:              func(struct{}, model.Setup) (model.Forecaster, error) { return randomWalk{}, nil },
	GetRequirements:  func(struct{}, model.Setup) model.Requirements { return model.Requirements{UsesOriginTarget: true} },
}

// randomWalk has nothing to fit, so it is its own predictor.
type randomWalk struct{}

func (r randomWalk) Fit(context.Context, *model.TrainingWindow) (model.Predictor, error) {
	return r, nil
}

func (r randomWalk) Restore(context.Context, *model.TrainingWindow, domain.Fit) (model.Predictor, error) {
	return r, nil
}

func (randomWalk) GetState() domain.Fit { return domain.Fit{} }

func (randomWalk) Predict(_ context.Context, origins *model.Origins, forecasts *model.Forecasts) error {
	levels := origins.GetTarget()
	for i, row := range origins.Rows {
		forecasts.Values[i] = levels[row]
	}
	return nil
}
