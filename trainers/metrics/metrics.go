// Package metrics measures the errors of predictions, to the same bits on every
// machine. Its functions panic when given slices of different lengths.
package metrics

import "math"

// Errors summarises predicted - actual. RMSE and MAE are in the data's units,
// MSE in their square, and MAPE in percent of |actual|.
type Errors struct{ RMSE, MAE, MAPE, MSE float64 }

// ComputeErrors returns the mean errors. MAPE is NaN if an actual is zero, and all are
// NaN if there are no values.
func ComputeErrors(actual, predicted []float64) Errors {
	requireEqualLengths(actual, predicted)
	var squared, absolute, percent float64
	for i, a := range actual {
		residual := predicted[i] - a
		squared += float64(residual * residual)
		absolute += math.Abs(residual)
		percent += computePercentError(residual, a)
	}
	n := float64(len(actual))
	return Errors{RMSE: math.Sqrt(squared / n), MAE: absolute / n, MAPE: percent / n, MSE: squared / n}
}

// RemoveGaps returns copies of actual and predicted without the positions at which actual is NaN.
func RemoveGaps(actual, predicted []float64) (observed, matched []float64) {
	requireEqualLengths(actual, predicted)
	observed = make([]float64, 0, len(actual))
	matched = make([]float64, 0, len(actual))
	for i, value := range actual {
		if !math.IsNaN(value) {
			observed = append(observed, value)
			matched = append(matched, predicted[i])
		}
	}
	return observed, matched
}

// Loss names the cost of a single error.
type Loss string

// The losses whose means are MSE, MAE and MAPE.
const (
	Squared  Loss = "se"
	Absolute Loss = "ae"
	Percent  Loss = "ape"
)

// ComputeLoss returns the loss of one prediction. Percent is NaN if actual is zero.
// It panics if l is not one of the three losses.
func (l Loss) ComputeLoss(actual, predicted float64) float64 {
	residual := predicted - actual
	switch l {
	case Squared:
		return float64(residual * residual)
	case Absolute:
		return math.Abs(residual)
	case Percent:
		return computePercentError(residual, actual)
	}
	panic("metrics: unknown loss " + l)
}

func computePercentError(residual, actual float64) float64 {
	if actual == 0 {
		return math.NaN()
	}
	return math.Abs(100 * residual / actual)
}

// ComputeHitRate returns the percentage of dates on which predicted moves from base
// in the direction that actual did. Dates on which actual did not move, or that
// have no base, are left out, and a prediction of no change on any other is a miss. The rate is NaN if
// actual never moves, or if predicted never does, as with a random walk.
func ComputeHitRate(base, actual, predicted []float64) float64 {
	requireEqualLengths(actual, base)
	requireEqualLengths(actual, predicted)
	var hitCount, moveCount int
	predictsChange := false
	for i, start := range base {
		actualChange := actual[i] - start
		predictedChange := predicted[i] - start
		predictsChange = predictsChange || math.Abs(predictedChange) > 0
		moveCount += countIf(math.Abs(actualChange) > 0)
		hitCount += countIf(actualChange*predictedChange > 0)
	}
	if !predictsChange {
		return math.NaN()
	}
	return 100 * float64(hitCount) / float64(moveCount)
}

// countIf compiles without a branch, which random conditions would mispredict.
func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// HasNearZeroValue reports whether some |actual| is zero or under a tenth of the mean
// |actual|. An error on that date then weighs over ten times as much in MAPE as
// the same error on a typical one, and a few such dates can decide a ranking.
func HasNearZeroValue(actual []float64) bool {
	sum, minimum := 0.0, math.Inf(1)
	for _, a := range actual {
		size := math.Abs(a)
		sum += size
		if size < minimum {
			minimum = size
		}
	}
	return minimum == 0 || minimum < sum/float64(10*len(actual))
}

func requireEqualLengths(a, b []float64) {
	if len(a) != len(b) {
		panic("metrics: lengths differ")
	}
}
