package forecast

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/linear"
)

// maxRollingPanelSeries is the number of panel series above which a fit from
// scratch, whose cost is bounded by its rows, is faster than one from running moments.
const maxRollingPanelSeries = 256

// WeightParams are the params of a model that can favour recent training rows.
type WeightParams struct {
	HalfLife float64 `param:"half_life" default:"0" range:"[0,10000000]" implicit:"true" help:"rows over which a training row's weight halves; 0 is equal weights"`
}

// linearParams are the params that ols, ridge and lasso share.
type linearParams struct {
	InputParams
	WeightParams
	Autoencoder model.NetParams `when:"factors=ae"`
}

// linearParamsProvider is the params of a linear model.
type linearParamsProvider interface {
	getLinearParams() linearParams
}

func (p linearParams) getLinearParams() linearParams { return p }

// newLinearDefinition defines a linear regression on the selected inputs.
func newLinearDefinition[P linearParamsProvider](
	name, help string,
	getPenalty func(P) linear.Penalty,
) model.ForecastDefinition[P] {
	return model.ForecastDefinition[P]{
		Name:             name,
		Help:             help,
		AlgorithmVersion: 1,
		New: func(params P, setup model.Setup) (model.Forecaster, error) {
			shared := params.getLinearParams()
			return newLinearForecaster(
				linearRegressor{name: name, penalty: getPenalty(params), halfLife: shared.HalfLife},
				shared,
				setup,
			)
		},
		GetTraits: func(params P) domain.Traits { return params.getLinearParams().getTraits(name, false) },
		GetAlgorithmVersion: func(params P, setup model.Setup) int {
			return params.getLinearParams().getAlgorithmVersion(setup, false)
		},
		GetRequirements: func(params P, setup model.Setup) model.Requirements {
			shared := params.getLinearParams()
			requirements := shared.getRequirements()
			if getPenalty(params).Strength == 0 {
				requirements.CoefficientCount = 1 + shared.countInputs(setup.Settings)
			}
			return requirements
		},
	}
}

// newLinearForecaster refits from running moments, unless the inputs rule that out.
func newLinearForecaster(method linearRegressor, params linearParams, setup model.Setup) (model.Forecaster, error) {
	fromScratch, err := newRegressionForecaster(method, params.InputParams, params.Autoencoder, false, setup)
	if err != nil || !params.canRefitIncrementally(setup.Settings) {
		return fromScratch, err
	}
	return &rollingForecaster{regressionForecaster: fromScratch.(*regressionForecaster), method: method}, nil
}

// canRefitIncrementally reports whether rollingInputs serves these inputs.
func (p InputParams) canRefitIncrementally(settings domain.DatasetSettings) bool {
	seriesCount := 0
	for _, panel := range p.listPanels(settings) {
		seriesCount += len(panel.Series)
	}
	hasNonlinearFactors := p.Factors == autoencoderFactors || p.Factors == shadowPCAFactors
	return !hasNonlinearFactors && seriesCount <= maxRollingPanelSeries
}

// linearRegressor is least squares, ridge or lasso.
type linearRegressor struct {
	name     string // of the model, and of its stored coefficients
	penalty  linear.Penalty
	halfLife float64
}

func (r linearRegressor) fitRegression(ctx context.Context, problem regressionProblem) (regression, error) {
	fitted, err := linear.FitPenalized(ctx, problem.inputs, problem.targets, r.penalty, r.halfLife)
	return linearRegression{Model: fitted, name: r.name}, err
}

func (r linearRegressor) restoreRegression(problem regressionProblem, state domain.Fit) (regression, error) {
	coefficients, err := model.RestoreCoefficients(state, r.name, 1+countColumns(problem.inputs))
	return linearRegression{Model: linear.Model{Coefficients: coefficients}, name: r.name}, err
}

type linearRegression struct {
	linear.Model
	name string
}

func (r linearRegression) GetState() domain.Fit {
	return domain.Fit{Coefficients: []domain.Coefficients{{Name: r.name, Values: r.Coefficients}}}
}

func (r linearRegression) predictStandardised(
	_ context.Context,
	_ *model.Origins,
	inputs *mat.Dense,
	forecasts *model.Forecasts,
) error {
	for i := range forecasts.Values {
		forecasts.Values[i] = r.Predict(getRow(inputs, i))
	}
	return nil
}
