package backtest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
)

// maxFoldChunks bounds how many tasks the folds of a batch give the worker pool.
const maxFoldChunks = 256

// foldBuffers is the memory that one goroutine reuses from fold to fold.
type foldBuffers struct {
	origins   model.Origins
	forecasts model.Forecasts

	features      []float64
	reconstructed []float64
	columnSums    []float64
}

// batchComputation fits and scores runs that have the same folds.
type batchComputation[W any, F model.StateProvider] struct {
	runs          []*runProgress[W, F]
	folds         []fold
	fitter        model.BatchFitter[W, F]
	isIncremental bool
	failedCount   atomic.Int64
}

// runProgress is what the folds of one run have given so far.
type runProgress[W any, F model.StateProvider] struct {
	*preparedRun[W, F]
	evaluator evaluator[F]
	setWindow func(*fold, *W)

	mutex       sync.Mutex
	fits        []domain.Fit
	failure     error
	divergence  foldMessage // of the earliest fold that has one
	remark      foldMessage // of the latest fold that has one
	environment string      // of a model.RemoteModel
}

type foldMessage struct {
	foldIndex int
	text      string
}

// singleFitter is the BatchFitter of an estimator that is not a model.Batcher.
type singleFitter[W, F any] struct{ estimator model.Estimator[W, F] }

func (s singleFitter[W, F]) FitBatch(ctx context.Context, windows []W, results []model.FitResult[F]) error {
	results[0].FittedModel, results[0].Err = s.estimator.Fit(ctx, windows[0])
	return nil
}

// computeBatch returns a result for each run, in order.
func computeBatch[W any, F model.StateProvider](ctx context.Context, runs []*preparedRun[W, F]) ([]domain.Result, error) {
	batch := &batchComputation[W, F]{folds: runs[0].folds.folds, fitter: singleFitter[W, F]{runs[0].Estimator}}
	if batcher, isBatcher := runs[0].Estimator.(model.Batcher[W, F]); isBatcher {
		batch.fitter = batcher.NewBatchFitter(listEstimators(runs))
		batch.isIncremental = batcher.GetBatchKey().IsIncremental
	}
	for _, run := range runs {
		batch.runs = append(batch.runs, &runProgress[W, F]{
			preparedRun: run,
			evaluator:   run.study.newEvaluator(run),
			setWindow:   run.study.newWindowSetter(run),
		})
	}
	chunkCount := min(len(batch.folds), maxFoldChunks)
	if batch.isIncremental {
		chunkCount = 1
	}
	pool := workerpool.FromContext(ctx)
	err := pool.RunEach(ctx, chunkCount, func(chunk int) error {
		if predictor, predictsBatch := batch.fitter.(model.BatchPredictor); predictsBatch {
			return newBatchForecast(any(batch).(*forecastBatch), predictor).computeFolds(ctx)
		}
		return batch.computeFolds(
			ctx,
			rowSpan{startRow: chunk * len(batch.folds) / chunkCount, endRow: (chunk + 1) * len(batch.folds) / chunkCount},
		)
	})
	if err != nil {
		return nil, err
	}
	results := make([]domain.Result, len(runs))
	for i, run := range batch.runs {
		results[i] = run.buildResult()
	}
	return results, ctx.Err()
}

func (b *batchComputation[W, F]) computeFolds(ctx context.Context, foldIndices rowSpan) error {
	windows := make([]W, len(b.runs))
	results := make([]model.FitResult[F], len(b.runs))
	buffers := new(foldBuffers)
	for foldIndex := foldIndices.startRow; foldIndex < foldIndices.endRow; foldIndex++ {
		if err := ctx.Err(); err != nil || b.failedCount.Load() == int64(len(b.runs)) {
			return err
		}
		current := &b.folds[foldIndex]
		for i, run := range b.runs {
			run.setWindow(current, &windows[i])
		}
		clear(results)
		if err := b.fitter.FitBatch(ctx, windows, results); err != nil {
			return err
		}
		for i, run := range b.runs {
			fitted, err := results[i].FittedModel, results[i].Err
			if err == nil {
				err = run.evaluator.evaluateFold(ctx, foldIndex, fitted, buffers)
			}
			switch {
			case err != nil:
				b.recordError(run, foldIndex, err)
			case current.storesParameters || !b.isIncremental:
				run.recordState(foldIndex, fitted.GetState())
				run.recordRemark(foldIndex, fitted)
			}
			run.releaseFitted(fitted)
		}
	}
	return nil
}

// recordError lets a diverged run go on to its other folds, so that the stored
// loss curves do not depend on the order in which folds are computed.
func (b *batchComputation[W, F]) recordError(run *runProgress[W, F], foldIndex int, err error) {
	divergence, isDivergence := errors.AsType[*model.DivergenceError](err)
	if isDivergence {
		run.recordState(foldIndex, domain.Fit{Nets: divergence.Nets})
	}
	run.mutex.Lock()
	defer run.mutex.Unlock()
	switch {
	case isDivergence && (run.divergence.text == "" || foldIndex < run.divergence.foldIndex):
		run.divergence = foldMessage{foldIndex: foldIndex, text: divergence.Reason}
	case !isDivergence && run.failure == nil:
		run.failure = err
		b.failedCount.Add(1)
	}
}

func (r *runProgress[W, F]) recordState(foldIndex int, state domain.Fit) {
	current := &r.folds.folds[foldIndex]
	if !current.storesParameters {
		state = dropParameters(state)
	}
	if len(state.Nets)+len(state.Coefficients)+len(state.Segments) == 0 {
		return
	}
	state.LastDate = r.study.getFitDate(r.schedule, current)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fits = append(r.fits, state)
}

func dropParameters(state domain.Fit) domain.Fit {
	state.Coefficients = nil
	state.Nets = slices.Clone(state.Nets)
	for i := range state.Nets {
		state.Nets[i].Weights = nil
	}
	return state
}

func (r *runProgress[W, F]) recordRemark(foldIndex int, fitted model.StateProvider) {
	provider, isProvider := fitted.(model.RemarkProvider)
	if !isProvider {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if text := provider.GetRemark(); text != "" && foldIndex >= r.remark.foldIndex {
		r.remark = foldMessage{foldIndex: foldIndex, text: text}
	}
}

// releaseFitted records the environment of a model in another process, and frees that process.
func (r *runProgress[W, F]) releaseFitted(fitted model.StateProvider) {
	if remote, isRemote := fitted.(model.RemoteModel); isRemote {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.environment = remote.GetEnvironment()
		remote.ReleaseWorker()
	}
}

func (r *runProgress[W, F]) buildResult() domain.Result {
	result := NewResult(r.spec, r.Traits)
	result.Reason = r.remark.text
	result.Fits = r.fits
	slices.SortFunc(result.Fits, func(a, b domain.Fit) int { return cmp.Compare(a.LastDate, b.LastDate) })
	switch {
	case r.failure != nil:
		markFailed(&result, r.failure)
	case r.divergence.text != "":
		markDiverged(&result, r.divergence.text)
	case !r.evaluator.completeResult(&result):
		markDiverged(&result, getNonFiniteReason(r.spec))
	}
	result.Build.AddEnvironment(r.environment)
	return result
}
