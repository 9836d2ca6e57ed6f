package forecast

import (
	"context"
	"fmt"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/linear"
)

var autoregressionDefinition = model.ForecastDefinition[autoregression]{
	Name:             "ar",
	Help:             "autoregression of the transformed target",
	AlgorithmVersion: 1,
	Role:             domain.RoleBaseline,
	New: func(params autoregression, setup model.Setup) (model.Forecaster, error) {
		if size := setup.Schedule.GetWindowSize(); size != 0 && size <= params.LagCount {
			return nil, fmt.Errorf(
				"a window of %d rows cannot fit %d lags and an intercept; lower lags, or widen window",
				size,
				params.LagCount,
			)
		}
		return incrementalForecaster{restorableModel: params}, nil
	},
	GetRequirements: func(params autoregression, _ model.Setup) model.Requirements {
		return model.Requirements{
			TargetTransform:  params.TargetTransform,
			LookbackRows:     params.LagCount,
			UsesOriginTarget: true,
		}
	},
}

// autoregression regresses the transformed target on its latest one-row values,
// with an intercept. Where a gap or the start of the data hides some of them, it
// uses the longest autoregression that the origin allows, so that it is scored on
// the same dates as every other model.
type autoregression struct {
	model.TransformParams
	LagCount int `param:"lags" default:"1" range:"[1,400]" help:"past values used"`
	WeightParams
}

func (a autoregression) newUpdater(window *model.TrainingWindow, fromScratch bool) updater {
	predictor := a.newPredictor(window)
	predictor.fromScratch = fromScratch
	return predictor
}

func (a autoregression) Restore(_ context.Context, window *model.TrainingWindow, state domain.Fit) (model.Predictor, error) {
	coefficients, err := model.RestoreCoefficients(state, "ar", 1+a.LagCount)
	predictor := a.newPredictor(window)
	predictor.orders[a.LagCount] = &fittedOrder{window: window.GetKey(), Model: linear.Model{Coefficients: coefficients}}
	return predictor, err
}

func (a autoregression) RestoreEquations(
	_ context.Context,
	window *model.TrainingWindow,
	state domain.Fit,
) (_ []model.Equation, err error) {
	readRow := func(index int, values []float64) bool { return a.readTrainingRow(window, index, values) }
	equation := newEquation(window, listNumberedTerms("lag", a.LagCount), a.HalfLife, a.LagCount+1, a.LagCount, readRow)
	equation.Coefficients, err = model.RestoreCoefficients(state, "ar", 1+a.LagCount)
	return []model.Equation{equation}, err
}

func (a autoregression) newPredictor(window *model.TrainingWindow) *autoregressionPredictor {
	return &autoregressionPredictor{
		params: a,
		window: window,
		orders: make([]*fittedOrder, a.LagCount+1),
		lags:   make([]float64, a.LagCount),
	}
}

// readLags fills lags with the transformed target's values, latest first, and returns how many exist.
func (a autoregression) readLags(lags []float64, history *model.History, origin int) (lagCount int) {
	row := origin
	for ; row >= 0 && lagCount < len(lags); lagCount++ {
		previousRow := history.FindEarlierRow(row, 1)
		lag := history.GetTargetAt(row)
		if a.TargetTransform != model.TransformLevel {
			if previousRow < 0 {
				break
			}
			lag = a.TargetTransform.Transform(history.GetTargetAt(previousRow), lag)
		}
		if !detmath.IsFinite(lag) {
			break
		}
		lags[lagCount] = lag
		row = previousRow
	}
	return lagCount
}

// readTrainingRow sets values to an instance's lags and then its target, and reports whether it has all those lags.
func (a autoregression) readTrainingRow(window *model.TrainingWindow, index int, values []float64) bool {
	order := len(values) - 1
	values[order] = window.ComputeTarget(a.TargetTransform, index)
	return a.readLags(values[:order], &window.History, window.GetInstance(index).Origin) == order
}

// autoregressionPredictor is its own updater.
type autoregressionPredictor struct {
	params autoregression
	window *model.TrainingWindow
	orders []*fittedOrder // by number of lags; a shorter one is fitted when an origin needs it
	lags   []float64

	fromScratch bool
}

// fittedOrder is the autoregression of one order.
type fittedOrder struct {
	linear.Model
	rolling  *linear.RollingLeastSquares
	window   model.WindowKey // that Model was fitted to
	rowCount int
}

func (p *autoregressionPredictor) fitOrder(ctx context.Context, order int) (_ *fittedOrder, err error) {
	if p.orders[order] == nil {
		readRow := func(index int, values []float64) bool { return p.params.readTrainingRow(p.window, index, values) }
		p.orders[order] = &fittedOrder{
			Model:   linear.Model{Coefficients: make([]float64, 1+order)},
			rolling: linear.NewRollingLeastSquares(order, 1, p.params.HalfLife, readRow),
		}
		p.orders[order].rolling.FromScratch = p.fromScratch
	}
	fitted := p.orders[order]
	if key := p.window.GetKey(); fitted.window != key {
		start, end := p.window.GetIndexRange()
		fitted.window = key
		fitted.rowCount, err = fitted.rolling.FitRange(ctx, start, end, fitted.Coefficients)
	}
	return fitted, err
}

func (p *autoregressionPredictor) updateFit(ctx context.Context) (model.Predictor, error) {
	lagCount := p.params.LagCount
	fitted, err := p.fitOrder(ctx, lagCount)
	if err != nil {
		return nil, err
	}
	if fitted.rowCount <= lagCount {
		return nil, fmt.Errorf("too few training rows have %d lags; lower lags, or train on more rows", lagCount)
	}
	return p, nil
}

func (p *autoregressionPredictor) GetState() domain.Fit {
	return domain.Fit{
		Coefficients: []domain.Coefficients{{Name: "ar", Values: slices.Clone(p.orders[p.params.LagCount].Coefficients)}},
	}
}

func (p *autoregressionPredictor) Predict(ctx context.Context, origins *model.Origins, forecasts *model.Forecasts) error {
	for i, row := range origins.Rows {
		lagCount := p.params.readLags(p.lags, &origins.History, row)
		fitted, err := p.fitOrder(ctx, lagCount)
		if err != nil {
			return err
		}
		forecasts.Values[i] = fitted.Predict(p.lags[:lagCount])
	}
	origins.ConvertToLevels(p.params.TargetTransform, forecasts.Values)
	return nil
}
