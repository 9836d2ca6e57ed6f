package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/linear"
	"example.com/tracker/trainers/nelsonsiegel"
)

var dieboldLiDefinition = model.ForecastDefinition[dieboldLiParams]{
	Name:             "dns",
	Help:             "Diebold-Li: an autoregression of the Nelson-Siegel betas",
	AlgorithmVersion: 1,
	New:              newDieboldLi,
	GetTraits: func(params dieboldLiParams) domain.Traits {
		if params.Dynamics == vectorDynamics {
			return domain.Traits{Label: "dns_var"}
		}
		return domain.Traits{}
	},
	GetRequirements: func(params dieboldLiParams, _ model.Setup) model.Requirements {
		return model.Requirements{UsesCurve: true, CoefficientCount: 1 + params.countRegressors()}
	},
}

const vectorDynamics = "var"

type dieboldLiParams struct {
	factor.FixedDecayParams
	Dynamics string `param:"dynamics" default:"ar" choices:"ar,var" implicit:"true" help:"ar regresses each beta on itself, and var on all three"`
	WeightParams
}

// countRegressors returns on how many betas each beta is regressed.
func (p dieboldLiParams) countRegressors() int {
	if p.Dynamics == vectorDynamics {
		return betaCount
	}
	return 1
}

// dieboldLi regresses the Nelson-Siegel betas on their values a horizon before,
// and evaluates the curve of the forecast betas at the target's maturity.
type dieboldLi struct {
	fitter   betaFitter
	halfLife float64
	// blockSize is the number of consecutive betas that are regressed on each other.
	blockSize int
	loadings  [betaCount]float64 // of the target's maturity
}

func newDieboldLi(params dieboldLiParams, setup model.Setup) (model.Forecaster, error) {
	settings := setup.Settings
	if !timeseries.IsMaturity(settings.Target) || settings.TargetExpression != "" {
		return nil, fmt.Errorf(
			"it forecasts a point of the curve, and %s is not a maturity such as 10Y; remove dns",
			settings.Target,
		)
	}
	if settings.Curve == nil {
		return nil, errNoCurve
	}
	for _, delay := range settings.Delays {
		if slices.Contains(settings.Curve, delay.Series) {
			return nil, fmt.Errorf("it would forecast %s as last published, not at the horizon; "+
				"drop that maturity from curve, or remove dns", delay.Series)
		}
	}
	fitter, err := newBetaFitter(settings.Curve, params.Decay)
	result := &dieboldLi{fitter: fitter, halfLife: params.HalfLife, blockSize: params.countRegressors()}
	for j := range betaCount {
		unitCurve := nelsonsiegel.Curve{Betas: make([]float64, betaCount), Decays: []float64{params.Decay}}
		unitCurve.Betas[j] = 1
		result.loadings[j] = unitCurve.ComputeYields(timeseries.ParseMaturities([]string{settings.Target}))[0]
	}
	return incrementalForecaster{restorableModel: result}, err
}

// readTrainingRow sets values to the block of betas from firstBeta at an instance's
// origin and then at its target, and reports whether the curve is complete at both.
func (d *dieboldLi) readTrainingRow(
	window *model.TrainingWindow,
	betas *betaCache,
	firstBeta, index int,
	values []float64,
) bool {
	instance := window.GetInstance(index)
	copy(values[:d.blockSize], betas.getBetas(&window.History, instance.Origin)[firstBeta:])
	copy(values[d.blockSize:], betas.getBetas(&window.History, instance.Target)[firstBeta:])
	return !math.IsNaN(values[d.blockSize])
}

func (d *dieboldLi) newUpdater(window *model.TrainingWindow, fromScratch bool) updater {
	result := &dieboldLiUpdater{window: window}
	result.predictor = dieboldLiPredictor{dieboldLi: d, coefficients: make([]float64, betaCount*(1+d.blockSize))}
	betas := &betaCache{fitter: d.fitter}
	for firstBeta := 0; firstBeta < betaCount; firstBeta += d.blockSize {
		readRow := func(index int, values []float64) bool {
			return d.readTrainingRow(window, betas, firstBeta, index, values)
		}
		block := linear.NewRollingLeastSquares(d.blockSize, d.blockSize, d.halfLife, readRow)
		block.FromScratch = fromScratch
		result.blocks = append(result.blocks, block)
	}
	return result
}

func (d *dieboldLi) Restore(_ context.Context, _ *model.TrainingWindow, state domain.Fit) (model.Predictor, error) {
	return d.restorePredictor(state)
}

func (d *dieboldLi) restorePredictor(state domain.Fit) (*dieboldLiPredictor, error) {
	coefficients, err := model.RestoreCoefficients(state, "dns", betaCount*(1+d.blockSize))
	return &dieboldLiPredictor{dieboldLi: d, coefficients: coefficients}, err
}

func (d *dieboldLi) RestoreEquations(
	_ context.Context,
	window *model.TrainingWindow,
	state domain.Fit,
) ([]model.Equation, error) {
	predictor, err := d.restorePredictor(state)
	if err != nil {
		return nil, err
	}
	betas := &betaCache{fitter: d.fitter}
	equations := make([]model.Equation, betaCount)
	for j := range equations {
		regression, firstBeta := predictor.getRegression(j)
		readRow := func(index int, values []float64) bool {
			return d.readTrainingRow(window, betas, firstBeta, index, values)
		}
		equations[j] = newEquation(
			window,
			betaNames[firstBeta:][:d.blockSize],
			d.halfLife,
			2*d.blockSize,
			d.blockSize+j-firstBeta,
			readRow,
		)
		equations[j].Name = betaNames[j]
		equations[j].Coefficients = regression.Coefficients
	}
	return equations, nil
}

type dieboldLiUpdater struct {
	window    *model.TrainingWindow
	blocks    []*linear.RollingLeastSquares
	predictor dieboldLiPredictor
}

func (u *dieboldLiUpdater) updateFit(ctx context.Context) (model.Predictor, error) {
	start, end := u.window.GetIndexRange()
	blockSize := u.predictor.blockSize
	for i, block := range u.blocks {
		rowCount, err := block.FitRange(ctx, start, end, u.predictor.coefficients[i*blockSize*(1+blockSize):])
		if err != nil {
			return nil, err
		}
		if rowCount <= blockSize {
			return nil, errors.New("too few training rows have the whole curve; drop a maturity with gaps from curve")
		}
	}
	return &u.predictor, nil
}

type dieboldLiPredictor struct {
	*dieboldLi
	coefficients []float64 // each beta's intercept and slopes
}

func (p *dieboldLiPredictor) GetState() domain.Fit {
	return domain.Fit{Coefficients: []domain.Coefficients{{Name: "dns", Values: slices.Clone(p.coefficients)}}}
}

// getRegression returns the regression of a beta, and the first of the betas that it is regressed on.
func (p *dieboldLiPredictor) getRegression(beta int) (regression linear.Model, firstRegressor int) {
	return linear.Model{Coefficients: p.coefficients[beta*(1+p.blockSize):][:1+p.blockSize]}, beta - beta%p.blockSize
}

func (p *dieboldLiPredictor) Predict(_ context.Context, origins *model.Origins, forecasts *model.Forecasts) error {
	for i, row := range origins.Rows {
		betas := p.fitter.fitBetas(&origins.History, row)
		var forecastBetas [betaCount]float64
		for j := range forecastBetas {
			regression, firstRegressor := p.getRegression(j)
			forecastBetas[j] = regression.Predict(betas[firstRegressor:][:p.blockSize])
		}
		forecasts.Values[i] = detmath.ComputeDotProduct(forecastBetas[:], p.loadings[:])
	}
	return nil
}
