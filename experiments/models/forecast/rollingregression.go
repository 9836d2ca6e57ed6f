package forecast

import (
	"context"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/linear"
	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/scale"
)

// rollingForecaster is a linear regressionForecaster that is fitted from running
// moments. It stores and restores the same state as the one that it embeds.
type rollingForecaster struct {
	*regressionForecaster
	method linearRegressor
}

// momentsKey is equal for the runs of a batch that share running moments.
type momentsKey struct {
	halfLife   float64
	isFactored bool
}

func (f *rollingForecaster) getMomentsKey() momentsKey {
	return momentsKey{halfLife: f.method.halfLife, isFactored: f.method.penalty.NeedsFactor()}
}

func (f *rollingForecaster) Fit(ctx context.Context, window *model.TrainingWindow) (model.Predictor, error) {
	return model.FitSingle(ctx, f, window)
}

// GetScratchEstimator implements model.ScratchFitter.
func (f *rollingForecaster) GetScratchEstimator() model.Forecaster {
	fromScratch := *f.regressionForecaster
	if components, isPCA := f.factorModel.(*factor.PCA); isPCA {
		fromScratch.factorModel = lapackPCA{components}
	}
	return &fromScratch
}

func (f *rollingForecaster) GetBatchKey() model.BatchKey {
	type rollingGroup struct{ params InputParams }
	return model.BatchKey{Group: rollingGroup{params: f.params}, IsIncremental: true, SpansTargets: true}
}

// PlanBatches gives each batch one set of running moments, or several if a panel's components, which they share, cost more.
func (f *rollingForecaster) PlanBatches(estimators []model.Forecaster) []model.Batch {
	const maxBatchSize = 256 // bounds the memory of a batch's forecasts
	forecasters := model.CastEstimators[*rollingForecaster](estimators)
	groups := groupIndices(forecasters, (*rollingForecaster).getMomentsKey)
	inputCount := int64(f.params.countInputs(f.setup.Settings))
	if f.params.PanelComponents > 0 {
		groups = [][]int{slices.Concat(groups...)}
		inputCount = maxRollingPanelSeries / 2
	}
	var batches []model.Batch
	for _, group := range groups {
		for indices := range slices.Chunk(group, maxBatchSize) {
			cost := 500 + inputCount*inputCount*(inputCount+4*int64(len(indices)))
			batches = append(batches, model.Batch{Indices: indices, CostPerFold: cost})
		}
	}
	return batches
}

func (f *rollingForecaster) NewBatchFitter(
	estimators []model.Forecaster,
) model.BatchFitter[*model.TrainingWindow, model.Predictor] {
	return &rollingFitter{forecasters: model.CastEstimators[*rollingForecaster](estimators)}
}

// rollingFitter is a model.BatchPredictor. All of its runs share their inputs, those
// with one momentsKey their moments, and those with one penalty their factorization.
type rollingFitter struct {
	forecasters []*rollingForecaster
	transform   model.TargetTransform
	inputs      *rollingInputs
	targetRuns  []int // a run of each target
	windows     []*model.TrainingWindow
	systems     []*rollingSystem

	// Buffers for one origin.
	encodedInputs      []float64
	standardisedInputs []float64
	outputs            []float64
	originLevels       []float64
}

// rollingSystem is the regression of every target of a batch under one momentsKey.
type rollingSystem struct {
	moments   *moments.Window
	projector moments.Projector
	problem   linear.Problem
	solutions []*rollingSolution
}

// rollingSolution is a system's solution under one penalty.
type rollingSolution struct {
	solver linear.Solver
	runs   []runTarget
}

// runTarget is the index of a run in its batch, and that of its target.
type runTarget struct{ run, target int }

// buildSystems groups the runs. Those with the same window have the same target.
func (f *rollingFitter) buildSystems(windows []*model.TrainingWindow) (err error) {
	first := f.forecasters[0]
	f.transform = first.params.TargetTransform
	if f.inputs, err = newRollingInputs(first.params, first.setup, windows[0]); err != nil {
		return err
	}
	runs := make([]runTarget, len(windows))
	for run, window := range windows {
		if !slices.Contains(f.windows, window) {
			f.windows = append(f.windows, window)
			f.targetRuns = append(f.targetRuns, run)
		}
		runs[run] = runTarget{run: run, target: slices.Index(f.windows, window)}
	}
	f.outputs = make([]float64, len(f.windows))
	f.originLevels = make([]float64, len(f.windows))
	getKey := func(r runTarget) momentsKey { return f.forecasters[r.run].getMomentsKey() }
	getPenalty := func(r runTarget) linear.Penalty { return f.forecasters[r.run].method.penalty }
	for _, systemRuns := range sliceutil.GroupBy(runs, getKey) {
		key := getKey(systemRuns[0])
		layout := moments.Layout{InputCount: f.inputs.rawCount, TargetCount: len(f.windows), IsFactored: key.isFactored}
		system := &rollingSystem{moments: moments.NewWindow(layout, key.halfLife, f.readTrainingRow)}
		for _, solutionRuns := range sliceutil.GroupBy(systemRuns, getPenalty) {
			system.solutions = append(
				system.solutions,
				&rollingSolution{solver: linear.Solver{Penalty: getPenalty(solutionRuns[0])}, runs: solutionRuns},
			)
		}
		f.systems = append(f.systems, system)
	}
	return nil
}

func (f *rollingFitter) readTrainingRow(index int, values []float64) bool {
	f.inputs.readTrainingRow(index, values)
	targets := values[f.inputs.rawCount:]
	for k, window := range f.windows {
		targets[k] = window.ComputeTarget(f.transform, index)
	}
	return true
}

// UpdateBatch implements model.BatchPredictor.
func (f *rollingFitter) UpdateBatch(ctx context.Context, windows []*model.TrainingWindow) error {
	if f.inputs == nil {
		if err := f.buildSystems(windows); err != nil {
			return err
		}
	}
	if err := f.inputs.refitBases(ctx); err != nil {
		return err
	}
	for _, system := range f.systems {
		current, err := windows[0].ComputeMoments(ctx, system.moments)
		if err != nil {
			return err
		}
		if !f.inputs.isDirect() {
			current = system.projector.ProjectInputs(current, f.inputs.combinations)
		}
		system.problem.LoadMoments(current)
		for _, solution := range system.solutions {
			if err := solution.solver.SolveProblem(ctx, &system.problem); err != nil {
				return err
			}
		}
	}
	return nil
}

// PredictBatch implements model.BatchPredictor.
func (f *rollingFitter) PredictBatch(_ context.Context, origins []*model.Origins, forecasts [][]float64, offset int) error {
	for i, row := range origins[0].Rows {
		f.encodedInputs = f.inputs.encodeRow(f.encodedInputs[:0], &origins[0].History, row)
		for k, run := range f.targetRuns {
			f.originLevels[k] = origins[run].GetTargetAt(row)
		}
		for _, system := range f.systems {
			f.predictOrigin(system, forecasts, offset+i)
		}
	}
	return nil
}

func (f *rollingFitter) predictOrigin(system *rollingSystem, forecasts [][]float64, index int) {
	mean, sd := system.problem.Scaler.Mean, system.problem.Scaler.SD
	f.standardisedInputs = f.standardisedInputs[:0]
	for j, value := range f.encodedInputs {
		f.standardisedInputs = append(f.standardisedInputs, (value-mean[j])/sd[j])
	}
	targetMean := mean[len(f.encodedInputs):]
	targetSD := sd[len(f.encodedInputs):]
	for _, solution := range system.solutions {
		solution.solver.PredictTargets(&system.problem, f.standardisedInputs, f.outputs)
		for _, r := range solution.runs {
			transformed := float64(f.outputs[r.target]*targetSD[r.target]) + targetMean[r.target]
			forecasts[r.run][index] = f.transform.InverseTransform(f.originLevels[r.target], transformed)
		}
	}
}

// FitBatch implements model.BatchFitter. Its predictors share no memory with the fitter.
func (f *rollingFitter) FitBatch(
	ctx context.Context,
	windows []*model.TrainingWindow,
	results []model.FitResult[model.Predictor],
) error {
	if err := f.UpdateBatch(ctx, windows); err != nil {
		return err
	}
	factors, err := f.copyCurveFactors(ctx)
	if err != nil {
		return err
	}
	var panels []panelBasis
	for _, panel := range f.inputs.panels {
		basis := panel.basis
		basis.Basis = basis.Clone()
		panels = append(panels, basis)
	}
	for _, system := range f.systems {
		problem := &system.problem
		inputScaler := copyScalerColumns(problem.Scaler, 0, problem.InputCount)
		for _, solution := range system.solutions {
			for _, r := range solution.runs {
				forecaster := f.forecasters[r.run]
				column := problem.InputCount + r.target
				results[r.run].FittedModel = &regressionPredictor{
					design: &design{
						params:       forecaster.params,
						factors:      factors,
						panels:       panels,
						inputScaler:  inputScaler,
						targetScaler: copyScalerColumns(problem.Scaler, column, column+1),
					},
					regression: linearRegression{
						Model: solution.solver.ComputeModel(problem, r.target),
						name:  forecaster.method.name,
					},
				}
			}
		}
	}
	return nil
}

func copyScalerColumns(scaler scale.Scaler, start, end int) scale.Scaler {
	return scale.Scaler{Mean: slices.Clone(scaler.Mean[start:end]), SD: slices.Clone(scaler.SD[start:end])}
}

// copyCurveFactors returns the current fit's curve factors, or nil if the runs have none.
func (f *rollingFitter) copyCurveFactors(ctx context.Context) (*curveFactors, error) {
	first := f.forecasters[0]
	if first.factorModel == nil {
		return nil, nil
	}
	var codec model.Codec
	var err error
	curves := first.gatherTrainingCurves(f.windows[0])
	if f.inputs.curve == nil {
		codec, err = first.factorModel.Fit(ctx, curves)
	} else {
		codec, err = first.factorModel.Restore(ctx, curves, factor.StoreBasis(f.inputs.curve.basis))
	}
	return first.newDesign(codec).factors, err
}
