package model

import (
	"context"

	"example.com/tracker/internal/domain"
)

// Forecaster is an estimator of the forecast task.
type Forecaster = Estimator[*TrainingWindow, Predictor]

// ForecastDefinition defines a forecaster whose params are P.
type ForecastDefinition[P any] = Definition[P, *TrainingWindow, Predictor]

// Predictor is a fitted forecaster.
type Predictor interface {
	StateProvider
	// Predict writes the target's forecast level for each origin. A forecast
	// depends on no row after its own origin.
	Predict(ctx context.Context, origins *Origins, forecasts *Forecasts) error
}

// BatchPredictor is an optional interface of an incremental BatchFitter that forecasts
// for all of its runs at once, as their Predictors would but for rounding. Each slice has
// an element for each run, and the runs on one data set share their window and origins.
type BatchPredictor interface {
	// UpdateBatch is FitBatch for a fold whose fits are not stored.
	UpdateBatch(ctx context.Context, windows []*TrainingWindow) error
	// PredictBatch writes the latest fits' forecasts to each run's slice, from offset on.
	PredictBatch(ctx context.Context, origins []*Origins, forecasts [][]float64, offset int) error
}

// ScratchFitter is an optional interface of a Forecaster that refits from running sums.
// Files of format 1 hold runs that were fitted from scratch, and on degenerate data,
// such as nearly collinear inputs, the two ways of fitting round differently.
type ScratchFitter interface {
	// GetScratchEstimator returns the same model, fitted from each window's rows.
	GetScratchEstimator() Forecaster
}

// Forecasts is the output of a Predictor, with one element for each origin.
type Forecasts struct {
	Values   []float64
	Segments []int // from 1; nil unless Requirements.PredictsSegments is set
}

// FeatureProvider is an optional interface of a Predictor that derives features from the curve.
type FeatureProvider interface {
	// ComputeFeatures returns the features on every row of the history, if there are any.
	ComputeFeatures(ctx context.Context, history History) (domain.Features, error)
}

// RemarkProvider is an optional interface of a Predictor that can fall short of its params.
type RemarkProvider interface {
	// GetRemark says how it does, or is empty.
	GetRemark() string
}

// Combiner is an optional interface of a Forecaster that is computed from the
// forecasts of other runs, and is never fitted.
type Combiner interface {
	// GetMemberLabels returns the labels of the runs that it combines.
	GetMemberLabels() []string
	// NewAccumulator returns an empty combination of so many forecasts.
	NewAccumulator(forecastCount int) Accumulator
}

// Accumulator combines the members' forecasts, which it receives in order of model, params and seed.
type Accumulator interface {
	AddMember(forecasts []float64)
	GetForecasts() []float64
}
