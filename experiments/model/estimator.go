package model

import (
	"context"
	"errors"

	"example.com/tracker/internal/domain"
)

// Estimator is a model with its params set. It holds no fitted state, and its
// methods may be called concurrently.
type Estimator[W, F any] interface {
	// Fit fits the model to a window, which holds no future row.
	Fit(ctx context.Context, window W) (F, error)
	// Restore returns the model that Fit gave for the window, from its stored state.
	Restore(ctx context.Context, window W, state domain.Fit) (F, error)
}

// StateProvider is a fitted model.
type StateProvider interface {
	// GetState returns what is stored of the fit, without its date. Loss curves and
	// segments are stored for every fit, and the rest for each split's last fit.
	GetState() domain.Fit
}

// RemoteModel is an optional interface of a fitted model that occupies another process.
type RemoteModel interface {
	// GetEnvironment returns the versions of the process's interpreter and libraries.
	GetEnvironment() string
	// ReleaseWorker frees the process for another fit.
	ReleaseWorker()
}

// ReleaseFitted must follow the last use of every fitted model.
func ReleaseFitted(fitted StateProvider) {
	if remote, isRemote := fitted.(RemoteModel); isRemote {
		remote.ReleaseWorker()
	}
}

// Batcher is an optional interface of an Estimator whose runs share work: SIMD
// lanes, a factorisation, or running sums between folds. A batch never changes a result.
type Batcher[W, F any] interface {
	// GetBatchKey is equal for the estimators that may share a batch. It does not depend on the seed.
	GetBatchKey() BatchKey
	// PlanBatches partitions estimators that have the receiver's key.
	PlanBatches(estimators []Estimator[W, F]) []Batch
	// NewBatchFitter returns the fitter of one of those batches.
	NewBatchFitter(estimators []Estimator[W, F]) BatchFitter[W, F]
}

// BatchKey says which runs of one schedule may share a batch, and how it is called.
type BatchKey struct {
	// Group is a comparable value of a type that is private to the model.
	Group any
	// IsIncremental is set if the fitter updates its state from fold to fold. It
	// then receives the folds in order, a forecaster's always through the same
	// *TrainingWindow. Each fitted model is used only until the next call, and GetState
	// is called only for each split's last fit. Otherwise the folds are fitted concurrently.
	IsIncremental bool
	// SpansTargets is set if a batch may hold runs on several data sets, whose
	// origins and inputs are identical and whose targets differ.
	SpansTargets bool
}

// Batch is a set of estimators that are fitted together. Costs are rough, in processor cycles.
type Batch struct {
	Indices     []int
	CostPerRow  int64 // for each training row of each fold
	CostPerFold int64
}

// BatchFitter fits the estimators of a batch.
type BatchFitter[W, F any] interface {
	// FitBatch sets results[i] from windows[i]. An error fails every run of the batch.
	FitBatch(ctx context.Context, windows []W, results []FitResult[F]) error
}

// FitResult is a fitted model, or the error that affects only its run.
type FitResult[F any] struct {
	FittedModel F
	Err         error
}

// FitSingle implements Estimator.Fit for a Batcher, as a batch of one.
func FitSingle[W, F any](ctx context.Context, estimator interface {
	Estimator[W, F]
	Batcher[W, F]
}, window W) (F, error) {
	results := make([]FitResult[F], 1)
	fitter := estimator.NewBatchFitter([]Estimator[W, F]{estimator})
	if err := fitter.FitBatch(ctx, []W{window}, results); err != nil {
		return results[0].FittedModel, err
	}
	return results[0].FittedModel, results[0].Err
}

// CastEstimators returns the estimators of a batch as their concrete type T.
func CastEstimators[T, W, F any](estimators []Estimator[W, F]) []T {
	concrete := make([]T, len(estimators))
	for i, estimator := range estimators {
		concrete[i] = estimator.(T) // equal batch keys imply equal types
	}
	return concrete
}

// DivergenceError reports a fit whose loss or weights became non-finite.
type DivergenceError struct {
	Reason string
	Nets   []domain.Net // with the loss curves that show the divergence
}

func (e *DivergenceError) Error() string { return e.Reason }

// ErrInvalidState is the error of Restore for a state that the model cannot have stored.
var ErrInvalidState = errors.New("the stored weights do not match the run's model; check the file with `tracker verify`")
