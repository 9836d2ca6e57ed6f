package backtest

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/metrics"
)

// forecastEvaluator collects and scores the forecasts of one run.
type forecastEvaluator struct {
	sample    *model.Sample
	horizon   *horizonData
	folds     *foldSchedule
	forecasts [len(domain.SplitNames)]domain.ForecastSeries
	features  domain.Features
}

func (s *ForecastStudy) newEvaluator(run *forecastRun) evaluator[model.Predictor] {
	result := &forecastEvaluator{sample: s.sample, horizon: s.getHorizonData(run.schedule.Horizon), folds: run.folds}
	fitDates := s.listFitDates(run)
	for split, scored := range run.folds.scoredRows {
		if scored.getLength() == 0 {
			continue
		}
		series := &result.forecasts[split]
		series.Origins = result.horizon.originRows[scored.startRow:scored.endRow]
		series.FitDates = fitDates[split]
		series.Values = allocateStaggered(scored.getLength(), run.spec.ID)
		if run.Requirements.PredictsSegments {
			series.Segments = make([]int, scored.getLength())
		}
	}
	return result
}

// allocateStaggered starts a long slice at a cache line that depends on the run. Long slices are
// page-aligned, so a batch that fills one for each run in step would evict its own writes.
func allocateStaggered(length int, id domain.RunID) []float64 {
	const valuesPerLine, linesPerPage = 8, 64
	offset := 0
	if length > 8*valuesPerLine*linesPerPage {
		offset = valuesPerLine * int(id%linesPerPage)
	}
	return make([]float64, offset+length)[offset:]
}

func (e *forecastEvaluator) evaluateFold(ctx context.Context, foldIndex int, predictor model.Predictor, buffers *foldBuffers) error {
	current := &e.folds.folds[foldIndex]
	for split := range current.scoredRows {
		scored := current.scoredRows[split]
		if scored.getLength() == 0 {
			continue
		}
		series := &e.forecasts[split]
		start := scored.startRow - e.folds.scoredRows[split].startRow
		end := start + scored.getLength()
		buffers.origins.SetRows(e.sample, series.Origins[start:end:end])
		buffers.forecasts.Values = series.Values[start:end:end]
		buffers.forecasts.Segments = nil
		if series.Segments != nil {
			buffers.forecasts.Segments = series.Segments[start:end:end]
		}
		if err := predictor.Predict(ctx, &buffers.origins, &buffers.forecasts); err != nil {
			return err
		}
	}
	if foldIndex < len(e.folds.folds)-1 {
		return nil
	}
	return e.collectFeatures(ctx, predictor)
}

// collectFeatures takes the last fold's predictor.
func (e *forecastEvaluator) collectFeatures(ctx context.Context, predictor model.Predictor) (err error) {
	if provider, isProvider := predictor.(model.FeatureProvider); isProvider {
		e.features, err = provider.ComputeFeatures(ctx, model.NewHistory(e.sample, len(e.sample.Target)))
	}
	return err
}

func (e *forecastEvaluator) completeResult(result *domain.Result) bool {
	result.Forecasts = e.forecasts
	result.Features = e.features
	for split, scored := range e.folds.scoredRows {
		originLevels := e.horizon.originLevels[scored.startRow:scored.endRow]
		if !scoreSplit(result, domain.Split(split), originLevels, e.horizon.actuals[scored.startRow:scored.endRow]) {
			return false
		}
	}
	return true
}

// ScoreForecasts sets a result's errors from its forecasts. It reports whether
// they are finite, and all for instances of the data set.
func ScoreForecasts(result *domain.Result, data *domain.Dataset) bool {
	for split, series := range result.Forecasts {
		actuals, areAllInstances := data.GetActuals(result.GetHorizon(), series.Origins)
		if !areAllInstances {
			return false
		}
		if !scoreSplit(
			result,
			domain.Split(split),
			sliceutil.GatherByIndex(data.Table.GetColumn(data.Settings.Target), series.Origins),
			actuals,
		) {
			return false
		}
	}
	return true
}

func scoreSplit(result *domain.Result, split domain.Split, originLevels, actuals []float64) (isFinite bool) {
	forecasts := result.Forecasts[split].Values
	if len(forecasts) == 0 {
		return true
	}
	result.Scores[split] = newScore(metrics.ComputeErrors(actuals, forecasts), metrics.ComputeHitRate(originLevels, actuals, forecasts))
	return detmath.IsFinite(result.Scores[split][domain.MSE])
}
