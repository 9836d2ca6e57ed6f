package backtest

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// LinearFit is the last fit of a run that consists of linear regressions.
type LinearFit struct {
	Date      timeseries.Date // of its last training target
	Transform model.TargetTransform
	Equations []model.Equation
}

// RestoreLinearFit returns nil for a run of any other model, and then does not call readResult.
func (s *ForecastStudy) RestoreLinearFit(
	ctx context.Context,
	spec domain.RunSpec,
	readResult func() (*domain.Result, error),
) (*LinearFit, error) {
	if spec.AlgorithmVersion == domain.ImportedAlgorithmVersion || s.entries.FindEntry(spec.Model) == nil {
		return nil, nil
	}
	run, err := prepareRun(s, spec, new(model.Cache))
	if err != nil {
		return nil, err
	}
	provider, isProvider := run.Estimator.(model.EquationProvider)
	if !isProvider || !provider.IsLinear() {
		return nil, nil
	}
	if run.AlgorithmVersion != spec.AlgorithmVersion {
		return nil, newUnknownAlgorithmError(spec)
	}
	result, err := readResult()
	if err != nil {
		return nil, err
	}
	lastFold := &run.folds.folds[len(run.folds.folds)-1]
	var window *model.TrainingWindow
	run.study.newWindowSetter(run)(lastFold, &window)
	fit := &LinearFit{Date: run.study.getFitDate(run.schedule, lastFold), Transform: run.Requirements.TargetTransform}
	fit.Equations, err = provider.RestoreEquations(ctx, window, result.FindFit(fit.Date))
	return fit, err
}
