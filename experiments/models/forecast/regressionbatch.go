package forecast

import (
	"context"
	"errors"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/neuralnet"
)

// linearCostPerRow is the cost of a run that trains no net.
const linearCostPerRow = 100

func (f *regressionForecaster) GetBatchKey() model.BatchKey {
	type regressionGroup struct {
		params   InputParams
		usesNets bool
		lstm     lstmRegressor
	}
	return model.BatchKey{Group: regressionGroup{params: f.params, usesNets: f.usesNets, lstm: f.getLSTM()}}
}

// getLSTM returns the zero value, whose specs are dense, for any other regressor.
func (f *regressionForecaster) getLSTM() lstmRegressor {
	lstm, _ := f.regressor.(lstmRegressor)
	return lstm
}

// groupIndices returns the indices of the forecasters, grouped by a key in order of appearance.
func groupIndices[F any, K comparable](forecasters []F, getKey func(F) K) [][]int {
	return sliceutil.GroupBy(listIndices(len(forecasters)), func(i int) K { return getKey(forecasters[i]) })
}

func listIndices(count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func getNetParams(f *regressionForecaster) model.NetParams { return f.netParams }

func getRegressor(f *regressionForecaster) regressor { return f.regressor }

// PlanBatches gives each batch one block of SIMD lanes, and every run that uses
// those lanes: a hybrid's runs under all classifiers and segment counts share their nets.
func (f *regressionForecaster) PlanBatches(estimators []model.Forecaster) []model.Batch {
	forecasters := model.CastEstimators[*regressionForecaster](estimators)
	lanes := groupIndices(forecasters, getNetParams)
	if f.netParams == (model.NetParams{}) {
		return []model.Batch{{Indices: lanes[0], CostPerRow: linearCostPerRow * int64(len(forecasters))}}
	}
	specs := make([]neuralnet.Spec, len(lanes))
	for i, lane := range lanes {
		specs[i] = f.getLSTM().newSpec(forecasters[lane[0]].netParams, f.params.countInputs(f.setup.Settings))
	}
	var batches []model.Batch
	for _, block := range neuralnet.PartitionIntoBlocks(specs) {
		indices := slices.Concat(sliceutil.GatherByIndex(lanes, block)...)
		passCount := len(sliceutil.DeduplicateBy(sliceutil.GatherByIndex(forecasters, indices), getTrainingPassKey))
		cost := neuralnet.EstimateCost(sliceutil.GatherByIndex(specs, block)) * passCount
		batches = append(batches, model.Batch{Indices: indices, CostPerRow: int64(cost)})
	}
	return batches
}

// getTrainingPassKey is equal for runs whose nets take about one shared pass over the training rows.
func getTrainingPassKey(f *regressionForecaster) hybridRegressor {
	hybrid, _ := f.regressor.(hybridRegressor)
	if hybrid.Classifier != netClassifier {
		return hybridRegressor{SegmentationParams: hybrid.SegmentationParams}
	}
	return hybrid
}

func (f *regressionForecaster) NewBatchFitter(estimators []model.Forecaster) model.BatchFitter[*model.TrainingWindow, model.Predictor] {
	forecasters := model.CastEstimators[*regressionForecaster](estimators)
	fitter := &regressionFitter{
		forecasters: forecasters,
		laneIndices: make([]int, len(forecasters)),
		variants:    groupIndices(forecasters, getRegressor),
	}
	for laneIndex, lane := range groupIndices(forecasters, getNetParams) {
		fitter.laneParams = append(fitter.laneParams, forecasters[lane[0]].netParams)
		fitter.laneFactorModels = append(fitter.laneFactorModels, forecasters[lane[0]].factorModel)
		for _, i := range lane {
			fitter.laneIndices[i] = laneIndex
		}
	}
	return fitter
}

// regressionFitter fits runs with equal InputParams. A lane is one value of their NetParams.
type regressionFitter struct {
	forecasters      []*regressionForecaster
	laneIndices      []int // of each forecaster
	laneParams       []model.NetParams
	laneFactorModels []model.FactorModel
	// variants groups the forecasters by regressor. A variant's runs need the same
	// blocks of nets, so variants are the unit that is computed concurrently.
	variants [][]int
}

func (f *regressionFitter) FitBatch(
	ctx context.Context,
	windows []*model.TrainingWindow,
	results []model.FitResult[model.Predictor],
) error {
	problems, err := f.buildProblems(ctx, windows[0])
	if err != nil {
		return err
	}
	return workerpool.FromContext(ctx).RunEach(ctx, len(f.variants), func(variantIndex int) error {
		for _, i := range f.variants[variantIndex] {
			problem := problems[f.laneIndices[i]]
			if results[i].Err = problem.Err; problem.Err == nil {
				results[i].FittedModel, results[i].Err = fitPredictor(ctx, f.forecasters[i].regressor, problem.FittedModel)
			}
		}
		return ctx.Err()
	})
}

func fitPredictor(ctx context.Context, method regressor, problem regressionProblem) (model.Predictor, error) {
	fitted, err := method.fitRegression(ctx, problem)
	if divergence, isDivergence := errors.AsType[*model.DivergenceError](err); isDivergence {
		divergence.Nets = slices.Concat(problem.getState().Nets, divergence.Nets)
	}
	return &regressionPredictor{design: problem.design, regression: fitted, netParams: problem.nets.laneParams[problem.laneIndex]}, err
}

// buildProblems returns each lane's problem. All share one design, unless each has its own autoencoder.
func (f *regressionFitter) buildProblems(ctx context.Context, window *model.TrainingWindow) ([]model.FitResult[regressionProblem], error) {
	first := f.forecasters[0]
	if first.params.Factors == autoencoderFactors {
		return f.buildAutoencoderProblems(ctx, window)
	}
	var codec model.Codec
	if first.factorModel != nil {
		var err error
		if codec, err = first.factorModel.Fit(ctx, first.gatherTrainingCurves(window)); err != nil {
			return nil, err
		}
	}
	matrix, err := first.newDesign(codec).fitMatrix(ctx, window, first.usesNets)
	if err != nil {
		return nil, err
	}
	nets := newNetBlock(matrix, f.laneParams, first.setup.Schedule.Horizon)
	problems := make([]model.FitResult[regressionProblem], len(f.laneParams))
	for laneIndex := range problems {
		problems[laneIndex].FittedModel = regressionProblem{
			designMatrix: matrix,
			nets:         nets,
			laneIndex:    laneIndex,
			cache:        first.setup.Cache,
		}
	}
	return problems, nil
}

func (f *regressionFitter) buildAutoencoderProblems(
	ctx context.Context,
	window *model.TrainingWindow,
) ([]model.FitResult[regressionProblem], error) {
	first := f.forecasters[0]
	codecs := make([]model.FitResult[model.Codec], len(f.laneParams))
	curveWindows := slices.Repeat([][]model.Curves{first.gatherTrainingCurves(window)}, len(codecs))
	fitter := first.factorModel.(model.Batcher[[]model.Curves, model.Codec]).NewBatchFitter(f.laneFactorModels)
	if err := fitter.FitBatch(ctx, curveWindows, codecs); err != nil {
		return nil, err
	}
	problems := make([]model.FitResult[regressionProblem], len(codecs))
	for laneIndex, codec := range codecs {
		laneDesign := first.newDesign(codec.FittedModel)
		if problems[laneIndex].Err = model.CheckDivergence(laneDesign.factors.getState().Nets); codec.Err != nil {
			continue
		}
		matrix, err := laneDesign.fitMatrix(ctx, window, first.usesNets)
		if err != nil {
			return nil, err
		}
		nets := newNetBlock(matrix, f.laneParams[laneIndex:laneIndex+1], first.setup.Schedule.Horizon)
		problems[laneIndex].FittedModel = regressionProblem{designMatrix: matrix, nets: nets, cache: new(model.Cache)}
	}
	return problems, nil
}
