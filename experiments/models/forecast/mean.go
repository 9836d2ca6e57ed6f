package forecast

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/moments"
)

var meanDefinition = model.ForecastDefinition[historicalMean]{
	Name:             "mean",
	Help:             "the mean level of the training targets",
	AlgorithmVersion: 1,
	Role:             domain.RoleHistoricalMean,
	New: func(params historicalMean, _ model.Setup) (model.Forecaster, error) {
		return incrementalForecaster{restorableModel: params}, nil
	},
}

type historicalMean struct{ WeightParams }

func (h historicalMean) newUpdater(window *model.TrainingWindow, _ bool) updater {
	return &meanUpdater{
		window:  window,
		moments: moments.NewWindow(moments.Layout{TargetCount: 1}, h.HalfLife, newTargetReader(window)),
	}
}

func newTargetReader(window *model.TrainingWindow) moments.RowReader {
	return func(index int, values []float64) bool {
		values[0] = window.GetInstance(index).Actual
		return true
	}
}

func (h historicalMean) RestoreEquations(
	_ context.Context,
	window *model.TrainingWindow,
	state domain.Fit,
) (_ []model.Equation, err error) {
	equation := newEquation(window, nil, h.HalfLife, 1, 0, newTargetReader(window))
	equation.Coefficients, err = model.RestoreCoefficients(state, "mean", 1)
	return []model.Equation{equation}, err
}

func (historicalMean) Restore(_ context.Context, _ *model.TrainingWindow, state domain.Fit) (model.Predictor, error) {
	values, err := model.RestoreCoefficients(state, "mean", 1)
	if err != nil {
		return nil, err
	}
	return &meanPredictor{mean: values[0]}, nil
}

type meanUpdater struct {
	window    *model.TrainingWindow
	moments   *moments.Window
	predictor meanPredictor
}

func (u *meanUpdater) updateFit(ctx context.Context) (model.Predictor, error) {
	current, err := u.window.ComputeMoments(ctx, u.moments)
	if err != nil {
		return nil, err
	}
	u.predictor.mean = current.GetMean(0)
	return &u.predictor, nil
}

type meanPredictor struct{ mean float64 }

func (p *meanPredictor) GetState() domain.Fit {
	return domain.Fit{Coefficients: []domain.Coefficients{{Name: "mean", Values: []float64{p.mean}}}}
}

func (p *meanPredictor) Predict(_ context.Context, _ *model.Origins, forecasts *model.Forecasts) error {
	for i := range forecasts.Values {
		forecasts.Values[i] = p.mean
	}
	return nil
}
