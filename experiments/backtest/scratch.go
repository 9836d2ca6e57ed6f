package backtest

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// PlanScratchJob returns a job that computes a run from scratch in each fold, and
// reports whether that differs from its usual job: see model.ScratchFitter.
func PlanScratchJob(spec *domain.RunSpec, study Study) (Job, bool) {
	forecastStudy, isForecast := study.(*ForecastStudy)
	if !isForecast {
		return Job{}, false
	}
	run, err := prepareRun(forecastStudy, *spec, new(model.Cache))
	if err != nil {
		return Job{}, false
	}
	fitter, isScratchFitter := run.Estimator.(model.ScratchFitter)
	if !isScratchFitter {
		return Job{}, false
	}
	run.Estimator = fitter.GetScratchEstimator()
	compute := func(ctx context.Context, _ ResultReader) ([]domain.Result, error) {
		return computeBatch(ctx, []*forecastRun{run})
	}
	return Job{Runs: []*domain.RunSpec{spec}, computeResults: compute}, true
}
