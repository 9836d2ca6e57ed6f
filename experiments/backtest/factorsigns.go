package backtest

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/trainers/detmath"
)

// signTracker finds, for each fit of a walk-forward run, the sign that makes each
// feature point the way that it did in the fit before. The first fit keeps its own signs.
// It is safe for concurrent use.
type signTracker struct {
	mutex            sync.Mutex
	factorCount      int
	isNegated        []bool // by fold, then feature; for the folds that have been aligned
	previousLoadings [][]float64
	pendingLoadings  map[int][][]float64 // the loadings of folds that finished before an earlier one
}

func newSignTracker(factorCount, foldCount int) *signTracker {
	return &signTracker{
		factorCount:      factorCount,
		isNegated:        make([]bool, 0, factorCount*foldCount),
		previousLoadings: make([][]float64, factorCount),
		pendingLoadings:  map[int][][]float64{},
	}
}

// addFold takes the loadings of a fold's fit, and keeps no reference to them.
func (t *signTracker) addFold(foldIndex int, loadings [][]float64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if foldIndex*t.factorCount != len(t.isNegated) {
		for _, vector := range loadings {
			t.pendingLoadings[foldIndex] = append(t.pendingLoadings[foldIndex], slices.Clone(vector))
		}
		return
	}
	t.alignNextFold(loadings)
	for next := foldIndex + 1; len(t.pendingLoadings) > 0 && t.pendingLoadings[next] != nil; next++ {
		t.alignNextFold(t.pendingLoadings[next])
		delete(t.pendingLoadings, next)
	}
}

func (t *signTracker) alignNextFold(loadings [][]float64) {
	for k, vector := range loadings {
		isNegated := false
		if t.previousLoadings[k] == nil {
			t.previousLoadings[k] = make([]float64, len(vector))
		} else {
			wasNegated := t.isNegated[len(t.isNegated)-t.factorCount]
			isNegated = wasNegated != (detmath.ComputeDotProduct(vector, t.previousLoadings[k]) < 0)
		}
		t.isNegated = append(t.isNegated, isNegated)
		copy(t.previousLoadings[k], vector)
	}
}

// getNegations says which of a fold's features are negated. All folds must have been added.
func (t *signTracker) getNegations(foldIndex int) []bool {
	return t.isNegated[foldIndex*t.factorCount:][:t.factorCount]
}

// negateFeatures negates some columns of row-major features.
func negateFeatures[T float32 | float64](features []T, isNegated []bool) {
	for k := range isNegated {
		for i := k; isNegated[k] && i < len(features); i += len(isNegated) {
			features[i] = 0 - features[i] // unlike -x, this gives no -0
		}
	}
}

// encodeCurves returns the features of some curves, without decoding them if the codec allows that.
func encodeCurves(ctx context.Context, codec model.Codec, curves model.Curves, factorCount int) (*mat.Dense, error) {
	if encoder, isEncoder := codec.(model.Encoder); isEncoder {
		features := mat.NewDense(curves.GetRowCount(), factorCount, nil)
		return features, encoder.EncodeCurves(ctx, curves, features.RawMatrix().Data)
	}
	features, _, err := transformCurves(ctx, codec, curves, factorCount)
	return features, err
}

// computeLoadings returns the direction of each of a codec's features. Unless the codec
// has loadings, that is the feature's covariance with each series on the latest training curves.
func computeLoadings(ctx context.Context, codec model.Codec, training model.Curves, factorCount int) ([][]float64, error) {
	const maxRowCount = 504
	if provider, isProvider := codec.(model.LoadingsProvider); isProvider {
		return provider.GetLoadings(), nil
	}
	training.Start = max(training.Start, training.GetEnd()-maxRowCount)
	features, err := encodeCurves(ctx, codec, training, factorCount)
	if err != nil {
		return nil, err
	}
	loadings := make([][]float64, factorCount)
	for k := range loadings {
		loadings[k] = make([]float64, training.GetColumnCount())
		feature := mat.Col(nil, k, features)
		mean := detmath.ComputeMean(feature)
		for i, value := range feature {
			detmath.AddScaled(loadings[k], value-mean, training.GetRow(i))
		}
	}
	return loadings, nil
}
