package forecast

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

type programParams struct {
	InputParams
	external.SeedParams
}

// NewProgramEntry makes a user's program a forecaster. It has no autoencoder factors and a
// fixed Nelson-Siegel decay, which leaves names such as epochs and decay to the program.
func NewProgramEntry(runner *external.Runner, userParams []model.Param) *model.Entry[*model.TrainingWindow, model.Predictor] {
	decayParam := model.ListParams[factor.FixedDecayParams]()[0]
	entry := external.NewEntry(runner, func(settings external.FitSettings) model.ForecastDefinition[programParams] {
		return model.ForecastDefinition[programParams]{
			GetTraits: func(params programParams) domain.Traits {
				return params.getTraits(runner.GetProgram().Model, false)
			},
			GetRequirements: func(params programParams, _ model.Setup) model.Requirements { return params.getRequirements() },
			New: func(params programParams, setup model.Setup) (model.Forecaster, error) {
				params.NelsonSiegel.Decay = domain.ParseValue(decayParam.Default).Number
				return newProgramForecaster(runner, settings, params.InputParams, setup)
			},
		}
	})
	entry.Params = slices.DeleteFunc(entry.Params, func(param model.Param) bool { return param.Name == decayParam.Name })
	entry.FindParam("factors").Parse = model.NewChoiceParser(
		string(noFactors),
		string(pcaFactors),
		string(shadowPCAFactors),
		string(nelsonSiegelFactors),
	)
	entry.Params = append(entry.Params, userParams...)
	return entry
}

type programForecaster struct {
	runner      *external.Runner
	settings    external.FitSettings
	params      InputParams
	setup       model.Setup
	factorModel model.FactorModel // nil if the run has no curve factors
	maturities  []float64
	rowCaches   sync.Pool // of *trainingRowCache
}

func newProgramForecaster(
	runner *external.Runner, settings external.FitSettings, params InputParams, setup model.Setup,
) (model.Forecaster, error) {
	factorModel, err := newFactorModel(params, model.NetParams{}, setup, false)
	return &programForecaster{
		runner:      runner,
		settings:    settings,
		params:      params,
		setup:       setup,
		factorModel: factorModel,
		maturities:  timeseries.ParseMaturities(setup.Settings.Curve),
	}, cmp.Or(err, checkPanels(params, setup))
}

func (f *programForecaster) Fit(ctx context.Context, window *model.TrainingWindow) (model.Predictor, error) {
	predictor := &programPredictor{design: &design{params: f.params}, rowCaches: &f.rowCaches}
	fitDesign := f.fitDesignFromScratch
	if f.params.canRefitIncrementally(f.setup.Settings) {
		fitDesign = f.fitDesignIncrementally
	}
	training, err := fitDesign(ctx, window, predictor)
	if err != nil {
		return nil, err
	}
	if predictor.Fitted, err = f.runner.Fit(ctx, f.settings, training); err != nil {
		return nil, err
	}
	return predictor, nil
}

// fitDesignFromScratch fits the predictor's curve factors and panels, and returns the program's training rows.
func (f *programForecaster) fitDesignFromScratch(
	ctx context.Context, window *model.TrainingWindow, predictor *programPredictor,
) (external.TrainingSet, error) {
	rows := window.ListOriginRows()
	if f.factorModel != nil {
		codec, err := f.factorModel.Fit(ctx, []model.Curves{gatherCurves(window.History, rows, f.maturities)})
		if err != nil {
			return external.TrainingSet{}, err
		}
		predictor.design.factors = f.newCurveFactors(codec)
	}
	if err := predictor.design.fitPanels(ctx, window); err != nil {
		return external.TrainingSet{}, err
	}
	inputs, err := predictor.design.gatherInputs(ctx, window.History, rows)
	return external.TrainingSet{
		Inputs:     convertToArray(inputs, len(rows)),
		Targets:    external.NewVector(window.ComputeTargets(f.params.TargetTransform)),
		FirstIndex: window.FirstIndex,
	}, err
}

// fitDesignIncrementally is fitDesignFromScratch from running moments. The predictor shares memory with its rowCache.
func (f *programForecaster) fitDesignIncrementally(
	ctx context.Context, window *model.TrainingWindow, predictor *programPredictor,
) (training external.TrainingSet, err error) {
	cache, isCached := f.rowCaches.Get().(*trainingRowCache)
	if !isCached || !cache.canAdvanceTo(window) {
		if cache, err = newTrainingRowCache(f.params, f.setup, window); err != nil {
			return training, err
		}
	}
	predictor.rowCache = cache
	if training, err = cache.advanceTo(ctx, window); err != nil {
		return training, err
	}
	for _, panel := range cache.inputs.panels {
		predictor.design.panels = append(predictor.design.panels, panel.basis)
	}
	if f.factorModel == nil {
		return training, nil
	}
	var state domain.Fit // Nelson-Siegel has none
	if curve := cache.inputs.curve; curve != nil {
		state = factor.StoreBasis(curve.basis)
	}
	// Restore reads only the number of maturities, so one curve is enough.
	firstCurve := gatherCurves(window.History, []int{window.Instances[0].Origin}, f.maturities)
	codec, err := f.factorModel.Restore(ctx, []model.Curves{firstCurve}, state)
	predictor.design.factors = f.newCurveFactors(codec)
	return training, err
}

func (f *programForecaster) newCurveFactors(codec model.Codec) *curveFactors {
	return &curveFactors{codec: codec, factorCount: f.params.getFactorCount(), maturities: f.maturities}
}

// Restore fits the model again, since its parameters are not stored.
func (f *programForecaster) Restore(ctx context.Context, window *model.TrainingWindow, _ domain.Fit) (model.Predictor, error) {
	return f.Fit(ctx, window)
}

// convertToArray takes nil to have no columns.
func convertToArray(inputs *mat.Dense, rowCount int) external.Array {
	if inputs == nil {
		return external.NewMatrix(rowCount, 0, nil)
	}
	return external.NewMatrix(rowCount, countColumns(inputs), inputs.RawMatrix().Data)
}

type programPredictor struct {
	*external.Fitted
	design    *design
	rowCache  *trainingRowCache // nil if the design was fitted from scratch
	rowCaches *sync.Pool
}

// ReleaseWorker implements model.RemoteModel.
func (p *programPredictor) ReleaseWorker() {
	p.Fitted.ReleaseWorker()
	if p.rowCache != nil {
		p.rowCaches.Put(p.rowCache)
	}
}

func (p *programPredictor) Predict(ctx context.Context, origins *model.Origins, forecasts *model.Forecasts) error {
	inputs, err := p.design.gatherInputs(ctx, origins.History, origins.Rows)
	if err != nil {
		return err
	}
	output := external.NewVector(forecasts.Values)
	err = p.ComputeFinite(ctx, external.MethodPredict, convertToArray(inputs, len(origins.Rows)), output)
	origins.ConvertToLevels(p.design.params.TargetTransform, forecasts.Values)
	return err
}

func (p *programPredictor) ComputeFeatures(ctx context.Context, history model.History) (domain.Features, error) {
	return p.design.computeFeatures(ctx, history)
}
