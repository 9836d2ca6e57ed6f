package backtest

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

type forecastBatch = batchComputation[*model.TrainingWindow, model.Predictor]

// batchForecast computes a batch through a model.BatchPredictor. Unless a fold's fits
// are stored, the engine then does work for each data set, and none for each run.
type batchForecast struct {
	*forecastBatch
	predictor model.BatchPredictor
	// firstRuns holds the index of the first run on each data set.
	firstRuns []int

	// These have an element for each run.
	evaluators []*forecastEvaluator
	windows    []*model.TrainingWindow
	origins    []*model.Origins
	values     [len(domain.SplitNames)][][]float64
}

func newBatchForecast(batch *forecastBatch, predictor model.BatchPredictor) *batchForecast {
	b := &batchForecast{forecastBatch: batch, predictor: predictor}
	firstRuns := map[*ForecastStudy]int{}
	for i, run := range batch.runs {
		evaluator := run.evaluator.(*forecastEvaluator)
		b.evaluators = append(b.evaluators, evaluator)
		for split := range b.values {
			b.values[split] = append(b.values[split], evaluator.forecasts[split].Values)
		}
		study := getRunStudy(run.preparedRun)
		if first, isSeen := firstRuns[study]; isSeen {
			b.windows = append(b.windows, b.windows[first])
			b.origins = append(b.origins, b.origins[first])
			continue
		}
		firstRuns[study] = i
		b.firstRuns = append(b.firstRuns, i)
		b.windows = append(b.windows, new(model.TrainingWindow))
		b.origins = append(b.origins, new(model.Origins))
	}
	return b
}

func (b *batchForecast) computeFolds(ctx context.Context) error {
	for foldIndex := range b.folds {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := b.fitFold(ctx, foldIndex); err != nil {
			return err
		}
		if err := b.predictFold(ctx, &b.folds[foldIndex]); err != nil {
			return err
		}
	}
	return nil
}

func (b *batchForecast) fitFold(ctx context.Context, foldIndex int) error {
	current := &b.folds[foldIndex]
	for _, i := range b.firstRuns {
		b.runs[i].setWindow(current, &b.windows[i])
	}
	if !current.storesParameters {
		return b.predictor.UpdateBatch(ctx, b.windows)
	}
	results := make([]model.FitResult[model.Predictor], len(b.runs))
	if err := b.fitter.FitBatch(ctx, b.windows, results); err != nil {
		return err
	}
	for i, run := range b.runs {
		err := results[i].Err
		if err == nil && foldIndex == len(b.folds)-1 {
			err = b.evaluators[i].collectFeatures(ctx, results[i].FittedModel)
		}
		if err != nil {
			b.recordError(run, foldIndex, err)
			continue
		}
		run.recordState(foldIndex, results[i].FittedModel.GetState())
	}
	return nil
}

func (b *batchForecast) predictFold(ctx context.Context, current *fold) error {
	for split := range current.scoredRows {
		scored := current.scoredRows[split]
		if scored.getLength() == 0 {
			continue
		}
		rows := b.evaluators[0].horizon.originRows[scored.startRow:scored.endRow:scored.endRow]
		for _, i := range b.firstRuns {
			b.origins[i].SetRows(b.evaluators[i].sample, rows)
		}
		offset := scored.startRow - b.evaluators[0].folds.scoredRows[split].startRow
		if err := b.predictor.PredictBatch(ctx, b.origins, b.values[split], offset); err != nil {
			return err
		}
	}
	return nil
}
