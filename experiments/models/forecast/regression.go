package forecast

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
)

// regressor is a method that fits a standardised target to standardised inputs.
// Its values are comparable, and equal for runs that differ only in their nets' params.
type regressor interface {
	fitRegression(ctx context.Context, problem regressionProblem) (regression, error)
	restoreRegression(problem regressionProblem, state domain.Fit) (regression, error)
}

// regression is a fitted regressor.
type regression interface {
	model.StateProvider
	// predictStandardised writes the standardised target for each row of inputs, which is nil if there are no columns.
	predictStandardised(ctx context.Context, origins *model.Origins, inputs *mat.Dense, forecasts *model.Forecasts) error
}

// regressionProblem is one run's share of a fold.
type regressionProblem struct {
	*designMatrix
	nets      *netBlock
	laneIndex int // of the run in nets
	// cache is shared by all batches. A key must identify the design and the window.
	cache *model.Cache
}

// regressionForecaster is the forecaster of any regressor. It selects and
// standardises the inputs, fits the curve factors, and batches runs into SIMD lanes.
type regressionForecaster struct {
	regressor   regressor
	params      InputParams
	netParams   model.NetParams // zero if the run trains no net
	usesNets    bool            // whether the regressor does
	factorModel model.FactorModel
	setup       model.Setup
}

func newRegressionForecaster(
	method regressor,
	params InputParams,
	netParams model.NetParams,
	usesNets bool,
	setup model.Setup,
) (model.Forecaster, error) {
	factorModel, err := newFactorModel(params, netParams, setup, usesNets)
	return &regressionForecaster{
		regressor:   method,
		params:      params,
		netParams:   netParams,
		usesNets:    usesNets,
		factorModel: factorModel,
		setup:       setup,
	}, cmp.Or(err, checkPanels(params, setup))
}

func (f *regressionForecaster) Fit(ctx context.Context, window *model.TrainingWindow) (model.Predictor, error) {
	return model.FitSingle(ctx, f, window)
}

func (f *regressionForecaster) Restore(ctx context.Context, window *model.TrainingWindow, state domain.Fit) (model.Predictor, error) {
	var codec model.Codec
	if f.factorModel != nil {
		var err error
		codec, err = f.factorModel.Restore(ctx, f.gatherTrainingCurves(window), renameArrays(state, restoredFactorNames))
		if err != nil {
			return nil, err
		}
	}
	matrix, err := f.newDesign(codec).restoreMatrix(ctx, window, state)
	if err != nil {
		return nil, err
	}
	problem := regressionProblem{
		designMatrix: matrix,
		nets:         newNetBlock(matrix, []model.NetParams{f.netParams}, f.setup.Schedule.Horizon),
		cache:        f.setup.Cache,
	}
	restored, err := f.regressor.restoreRegression(problem, state)
	return &regressionPredictor{design: matrix.design, regression: restored}, err
}

func (f *regressionForecaster) gatherTrainingCurves(window *model.TrainingWindow) []model.Curves {
	maturities := timeseries.ParseMaturities(f.setup.Settings.Curve)
	return []model.Curves{gatherCurves(window.History, window.ListOriginRows(), maturities)}
}

// newDesign takes a nil codec if the run has no curve factors.
func (f *regressionForecaster) newDesign(codec model.Codec) *design {
	result := &design{params: f.params}
	if codec != nil {
		maturities := timeseries.ParseMaturities(f.setup.Settings.Curve)
		result.factors = &curveFactors{codec: codec, factorCount: f.params.getFactorCount(), maturities: maturities}
	}
	return result
}

type regressionPredictor struct {
	design     *design
	regression regression
	netParams  model.NetParams // zero if restored
}

func (p *regressionPredictor) GetState() domain.Fit {
	designState := p.design.getState()
	state := p.regression.GetState()
	state.Nets = slices.Concat(designState.Nets, state.Nets)
	state.Coefficients = slices.Concat(designState.Coefficients, state.Coefficients)
	return state
}

func (p *regressionPredictor) Predict(ctx context.Context, origins *model.Origins, forecasts *model.Forecasts) error {
	inputs, err := p.design.standardiseOrigins(ctx, origins)
	if err != nil {
		return err
	}
	if err := p.regression.predictStandardised(ctx, origins, inputs, forecasts); err != nil {
		return err
	}
	model.InverseTransform(p.design.targetScaler, forecasts.Values)
	origins.ConvertToLevels(p.design.params.TargetTransform, forecasts.Values)
	return nil
}

func (p *regressionPredictor) ComputeFeatures(ctx context.Context, history model.History) (domain.Features, error) {
	return p.design.computeFeatures(ctx, history)
}

func (p *regressionPredictor) GetRemark() string {
	remarks := []string{describeMissingHoldout(p.netParams, p.regression)}
	if provider, isProvider := p.regression.(model.RemarkProvider); isProvider {
		remarks = append(remarks, provider.GetRemark())
	}
	return strings.Join(sliceutil.Filter(remarks, func(remark string) bool { return remark != "" }), "; ")
}
