package forecast

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// updater fits one run to a window that moves forwards. A predictor is valid until the next call.
type updater interface {
	updateFit(ctx context.Context) (model.Predictor, error)
}

// restorableModel is a linear forecaster that is refitted incrementally, and shares no work with other runs.
type restorableModel interface {
	// newUpdater takes the window that the engine moves from fold to fold.
	newUpdater(window *model.TrainingWindow, fromScratch bool) updater
	Restore(ctx context.Context, window *model.TrainingWindow, state domain.Fit) (model.Predictor, error)
	RestoreEquations(ctx context.Context, window *model.TrainingWindow, state domain.Fit) ([]model.Equation, error)
}

// incrementalForecaster makes a model.Forecaster of a restorableModel.
type incrementalForecaster struct {
	restorableModel
	fromScratch bool
}

// GetScratchEstimator implements model.ScratchFitter.
func (f incrementalForecaster) GetScratchEstimator() model.Forecaster {
	f.fromScratch = true
	return f
}

func (f incrementalForecaster) Fit(ctx context.Context, window *model.TrainingWindow) (model.Predictor, error) {
	return f.newUpdater(window, f.fromScratch).updateFit(ctx)
}

func (incrementalForecaster) GetBatchKey() model.BatchKey {
	type incrementalGroup struct{}
	return model.BatchKey{Group: incrementalGroup{}, IsIncremental: true}
}

func (incrementalForecaster) PlanBatches(estimators []model.Forecaster) []model.Batch {
	const costPerFold = 500
	batches := make([]model.Batch, len(estimators))
	for i := range batches {
		batches[i] = model.Batch{Indices: []int{i}, CostPerFold: costPerFold}
	}
	return batches
}

func (incrementalForecaster) NewBatchFitter(
	estimators []model.Forecaster,
) model.BatchFitter[*model.TrainingWindow, model.Predictor] {
	return &incrementalFitter{forecaster: model.CastEstimators[incrementalForecaster](estimators)[0]}
}

type incrementalFitter struct {
	forecaster incrementalForecaster
	updater    updater
}

func (f *incrementalFitter) FitBatch(
	ctx context.Context,
	windows []*model.TrainingWindow,
	results []model.FitResult[model.Predictor],
) error {
	if f.updater == nil {
		f.updater = f.forecaster.newUpdater(windows[0], f.forecaster.fromScratch)
	}
	results[0].FittedModel, results[0].Err = f.updater.updateFit(ctx)
	return nil
}
