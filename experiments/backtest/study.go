// Package backtest is the walk-forward engine of both tasks. It divides a data
// set into folds, fits each run on each fold, and scores the results.
package backtest

import (
	"context"
	"fmt"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Study is a data set, prepared for the runs of its task. It is a *ForecastStudy or a *FactorStudy.
type Study interface {
	// GetData returns the data set.
	GetData() *domain.Dataset
	// InspectRun checks that the data can serve a run, whatever its seed. It is not safe for concurrent use.
	InspectRun(run domain.RunSpec) (RunInfo, error)
}

// RunInfo is what is known of a run before it is computed.
type RunInfo struct {
	AlgorithmVersion int
	Traits           domain.Traits
	// MemberLabels is set for a run that combines the runs with those labels.
	MemberLabels []string
	// PlanningError is set for a run that a grid must not ask for, although a stored one can be computed again.
	PlanningError error
}

// NewStudy prepares a data set. For a forecast it fills in what the data set
// derives from its table, and InspectRun adds the instances of each horizon.
func NewStudy(data *domain.Dataset, registry model.Registry, findDataset DatasetFinder) (Study, error) {
	if data.Task == domain.FactorTask {
		return NewFactorStudy(data, registry, findDataset), nil
	}
	return NewForecastStudy(data, registry)
}

// taskStudy is what the engine needs of a task whose windows are W and whose fitted models are F.
type taskStudy[W any, F model.StateProvider] interface {
	Study
	getEntries() model.EntryList[W, F]
	getFoldSchedule(model.Schedule) (*foldSchedule, error)
	newSetup(model.Schedule, *model.Cache) model.Setup
	// newWindowSetter returns a function that points a window at a fold, allocating it if it is zero.
	newWindowSetter(*preparedRun[W, F]) func(*fold, *W)
	getFitDate(model.Schedule, *fold) timeseries.Date
	// countOutputBytes returns the size of a run's forecasts or features.
	countOutputBytes(*preparedRun[W, F]) int64
	newEvaluator(*preparedRun[W, F]) evaluator[F]
}

// evaluator scores the fits of one run.
type evaluator[F any] interface {
	// evaluateFold may be called concurrently for different folds, each call with its own buffers.
	evaluateFold(ctx context.Context, foldIndex int, fitted F, buffers *foldBuffers) error
	// completeResult adds the outputs and scores, and reports whether those are finite.
	completeResult(result *domain.Result) bool
}

var (
	_ taskStudy[*model.TrainingWindow, model.Predictor] = (*ForecastStudy)(nil)
	_ taskStudy[[]model.Curves, model.Codec]            = (*FactorStudy)(nil)
	_ evaluator[model.Predictor]                        = (*forecastEvaluator)(nil)
	_ evaluator[model.Codec]                            = (*factorEvaluator)(nil)
)

// preparedRun is a run with its model and folds.
type preparedRun[W any, F model.StateProvider] struct {
	model.Instance[W, F]
	spec     domain.RunSpec
	study    taskStudy[W, F]
	schedule model.Schedule
	folds    *foldSchedule

	entry          *model.Entry[W, F]
	setup          model.Setup
	completeParams domain.Params
}

func prepareRun[W any, F model.StateProvider](study taskStudy[W, F], spec domain.RunSpec, cache *model.Cache) (*preparedRun[W, F], error) {
	entry := study.getEntries().FindRunEntry(spec)
	if entry == nil {
		return nil, newUnknownAlgorithmError(spec)
	}
	run := &preparedRun[W, F]{spec: spec, study: study, schedule: model.DecodeSchedule(spec)}
	var err error
	if run.folds, err = study.getFoldSchedule(run.schedule); err != nil {
		return nil, err
	}
	run.entry = entry
	run.setup = study.newSetup(run.schedule, cache)
	run.setup.GetUnit = study.GetData().GetUnit
	run.completeParams = entry.CompleteParams(spec.Params)
	if err := run.instantiateModel(spec); err != nil {
		return nil, err
	}
	if selector, hasSubsets := study.(subsetSelector[W, F]); hasSubsets {
		if subset := selector.selectSubset(run.Requirements); subset != nil {
			return prepareRun(subset, run.spec, cache)
		}
	}
	return run, nil
}

// instantiateModel makes r the run of a spec that differs from its own at most in the seed.
func (r *preparedRun[W, F]) instantiateModel(spec domain.RunSpec) (err error) {
	r.spec = spec
	spec.Params = r.completeParams
	r.Instance, err = r.entry.Instantiate(spec, r.setup)
	return err
}

// subsetSelector is an optional interface of a taskStudy whose observations not every model can use.
type subsetSelector[W any, F model.StateProvider] interface {
	// selectSubset returns the study of the observations that meet the requirements, or nil if all do.
	selectSubset(model.Requirements) taskStudy[W, F]
}

// prepareStoredRun refuses a run whose algorithm this program does not have.
func prepareStoredRun[W any, F model.StateProvider](study taskStudy[W, F], spec domain.RunSpec) (*preparedRun[W, F], error) {
	if spec.AlgorithmVersion == domain.ImportedAlgorithmVersion {
		return nil, usererror.Errorf("run %s holds imported forecasts, not a model; choose another run", spec.ID)
	}
	run, err := prepareRun(study, spec, new(model.Cache))
	if err == nil && run.AlgorithmVersion != spec.AlgorithmVersion {
		return nil, newUnknownAlgorithmError(spec)
	}
	return run, err
}

func newUnknownAlgorithmError(spec domain.RunSpec) error {
	return usererror.Errorf("run %s was made by algorithm version %d of %s, which this tracker does not have; "+
		"run its config again, or use the version that `tracker show %s` names", spec.ID, spec.AlgorithmVersion, spec.Model, spec.ID)
}

// estimateMinimumBytes returns a lower bound on what the run adds to the tracker file.
func (r *preparedRun[W, F]) estimateMinimumBytes() int64 {
	const resultRowBytes = 200
	lossBytes := r.Requirements.BytesPerFit * int64(len(r.folds.folds))
	return resultRowBytes + r.study.countOutputBytes(r) + lossBytes + r.Requirements.ParameterBytes
}

// findStoredState returns the state that a result holds of a fold, and whether it has the parameters.
func (r *preparedRun[W, F]) findStoredState(result *domain.Result, foldIndex int) (state domain.Fit, isComplete bool) {
	current := &r.folds.folds[foldIndex]
	state = result.FindFit(r.study.getFitDate(r.schedule, current))
	return state, current.storesParameters || state.HasParameters()
}

// restoreFold returns a fold's fitted model from a stored result. It fits the
// model again only if the result lacks that fold's parameters.
func (r *preparedRun[W, F]) restoreFold(ctx context.Context, result *domain.Result, foldIndex int) (F, error) {
	var window W
	r.study.newWindowSetter(r)(&r.folds.folds[foldIndex], &window)
	state, isComplete := r.findStoredState(result, foldIndex)
	if !isComplete {
		return r.Estimator.Fit(ctx, window)
	}
	fitted, err := r.Estimator.Restore(ctx, window, state)
	if err != nil {
		return fitted, fmt.Errorf("run %s: %w", result.ID, err)
	}
	return fitted, nil
}
