package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/store"
	"example.com/tracker/trainers/metrics"
)

// VisitPredictions calls visit with each finished run's predictions of Actual.
// A date that a run did not forecast is NaN.
func (s *Sample) VisitPredictions(runs []*domain.ExperimentRun, visit func(*domain.ExperimentRun, []float64)) error {
	study := s.Group.Study
	if s.Group.IsForecast() {
		return study.DB.VisitResults(runs, func(run *domain.ExperimentRun, result *domain.Result) error {
			visit(run, s.alignForecasts(result.Forecasts[s.Split]))
			return nil
		}, store.ForecastKind)
	}
	return study.DB.VisitResults(runs, func(run *domain.ExperimentRun, result *domain.Result) error {
		residuals, err := study.ComputeResiduals(s.Group.Data, result, s.Split)
		if err == nil {
			visit(run, s.subtractResiduals(residuals))
		}
		return err
	}, store.WeightKind, store.CoefficientKind)
}

// alignForecasts returns the forecast from each of the sample's origins. Both lists of origins ascend.
func (s *Sample) alignForecasts(series domain.ForecastSeries) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(s.Rows))
	next := 0
	for i, row := range s.Rows {
		for next < len(series.Origins) && series.Origins[next] < row {
			next++
		}
		if next < len(series.Origins) && series.Origins[next] == row {
			values[i] = series.Values[next]
		}
	}
	return values
}

func (s *Sample) subtractResiduals(residuals *mat.Dense) []float64 {
	start, _ := s.Group.Data.GetSplitRows(s.Split)
	values := make([]float64, 0, len(s.Actual))
	for _, row := range s.Rows {
		for _, residual := range residuals.RawRowView(row - start) {
			values = append(values, s.Actual[len(values)]-residual)
		}
	}
	return values
}

// ComputeLosses returns each date's loss, averaged over the runs and over a curve's observed maturities.
func (s *Sample) ComputeLosses(runs []*domain.ExperimentRun, loss metrics.Loss) ([]float64, error) {
	losses := make([]float64, len(s.Dates))
	valuesPerDate := len(s.Actual) / max(1, len(s.Dates))
	runCount := 0.0
	err := s.VisitPredictions(runs, func(_ *domain.ExperimentRun, predictions []float64) {
		runCount++
		for date := range losses {
			sum := 0.0
			observedCount := 0.0
			for i := date * valuesPerDate; i < (date+1)*valuesPerDate; i++ {
				if !math.IsNaN(s.Actual[i]) {
					sum += loss.ComputeLoss(s.Actual[i], predictions[i])
					observedCount++
				}
			}
			// A running mean, unlike a sum, gives seeds that agree their exact loss.
			losses[date] += (sum/observedCount - losses[date]) / runCount
		}
	})
	return losses, err
}

// RescoreRuns returns the runs with their scores for the split computed on this sample.
// A factor run's mse, which is on the standardised scale, is then undefined.
func (s *Sample) RescoreRuns(runs []*domain.ExperimentRun) ([]*domain.ExperimentRun, error) {
	if !s.IsPartial {
		return runs, nil
	}
	copies := make([]*domain.ExperimentRun, len(runs))
	for i, run := range runs {
		copies[i] = new(*run)
	}
	var originValues []float64
	if s.Group.IsForecast() {
		originValues = sliceutil.GatherByIndex(s.Group.Data.Table.GetColumn(s.Group.GetTarget()), s.Rows)
	}
	scoredRuns := filterRuns(copies, func(run *domain.ExperimentRun) bool { return run.Scores.HasSplit(s.Split) })
	err := s.VisitPredictions(scoredRuns, func(run *domain.ExperimentRun, predictions []float64) {
		errors := metrics.ComputeErrors(metrics.RemoveGaps(s.Actual, predictions))
		score := domain.Score{
			domain.RMSE: errors.RMSE, domain.MAE: errors.MAE, domain.MAPE: errors.MAPE,
			domain.MSE: math.NaN(), domain.HitRate: math.NaN(),
		}
		if s.Group.IsForecast() {
			score[domain.MSE] = errors.MSE
			score[domain.HitRate] = metrics.ComputeHitRate(originValues, s.Actual, predictions)
		}
		run.Scores[s.Split] = score
	})
	return copies, err
}

// RescoreAggregates is RescoreRuns for the DoneRuns of each aggregate.
func (s *Sample) RescoreAggregates(aggregates []*RunAggregate) ([]*RunAggregate, error) {
	if !s.IsPartial {
		return aggregates, nil
	}
	runs, err := s.RescoreRuns(listDoneRuns(aggregates))
	if err != nil {
		return nil, err
	}
	rescored := make([]*RunAggregate, len(aggregates))
	for i, aggregate := range aggregates {
		runCount := len(aggregate.DoneRuns)
		rescored[i] = new(*aggregate)
		rescored[i].DoneRuns = runs[:runCount:runCount]
		runs = runs[runCount:]
	}
	return rescored, nil
}
