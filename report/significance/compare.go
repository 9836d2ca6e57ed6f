// Package significance tests whether models differ in their losses, paired by
// date: Diebold-Mariano, Clark-West, Holm's adjustment and the model confidence
// set. Losses run oldest first, and slices of different lengths cause a panic.
package significance

import (
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// Outcome says whether a test could be made and, if not, why. Its text is
// worded for a note under a table.
type Outcome string

// The outcomes of a test. Only Tested comes with a statistic and a p-value.
const (
	Tested      Outcome = "tested"
	Identical   Outcome = "the losses are identical"
	Constant    Outcome = "the losses differ by the same amount on every date"
	TooFewDates Outcome = "there are too few dates"
	NotFinite   Outcome = "a loss is undefined or infinite"
)

// Result is a test of model a against model b.
type Result struct {
	Outcome   Outcome
	Mean      float64 // of a's loss less b's
	Statistic float64 // negative when a is better; NaN unless Tested
	P         float64 // NaN unless Tested
}

// SwapModels returns the result of a two-sided test of b against a.
func (r Result) SwapModels() Result {
	r.Mean = -r.Mean
	r.Statistic = -r.Statistic
	return r
}

// roundingTolerance is the share of the mean loss below which a difference is taken to
// come from arithmetic. A test has no scale, so it could find such rounding error significant.
const roundingTolerance = 1e-12

// ComputeDieboldMariano tests whether losses a and b have the same expectation.
//
//	d = a - b,  statistic = mean(d) / its standard error under v
//
// P is two-sided, and keeps its relative accuracy far into the tail.
func ComputeDieboldMariano(a, b []float64, v VarianceEstimator) Result {
	requireEqualLengths(a, b)
	d := make([]float64, len(a))
	for i := range d {
		d[i] = a[i] - b[i]
	}
	r := Result{Mean: detmath.ComputeMean(d), Statistic: math.NaN(), P: math.NaN()}
	spread := 0.0
	for i := range d {
		d[i] -= r.Mean
		spread = max(spread, math.Abs(d[i]))
	}
	tolerance := roundingTolerance * max(detmath.ComputeMeanMagnitude(a), detmath.ComputeMeanMagnitude(b))
	switch {
	case len(d) < 2 || len(d) <= v.horizon:
		r.Outcome = TooFewDates
	case !detmath.IsFinite(spread):
		r.Outcome = NotFinite
	case spread <= tolerance && math.Abs(r.Mean) <= tolerance:
		r.Outcome = Identical
	case spread <= tolerance:
		r.Outcome = Constant
	default:
		for i := range d {
			d[i] /= spread // so that no square overflows or vanishes
		}
		r.Outcome = Tested
		r.Statistic, r.P = v.testMean(r.Mean/spread, d)
	}
	return r
}

// ComputeAdjustedLoss returns Clark and West's loss of a model that nests a benchmark:
//
//	(actual - larger)² - (benchmark - larger)²
//
// The second term removes the noise of estimating parameters that are zero under
// the null. It is not linear in the forecast, so adjust each seed, then average.
func ComputeAdjustedLoss(actual, larger, benchmark []float64) []float64 {
	requireEqualLengths(actual, larger)
	requireEqualLengths(actual, benchmark)
	loss := make([]float64, len(actual))
	for i, forecast := range larger {
		forecastError := actual[i] - forecast
		difference := benchmark[i] - forecast
		loss[i] = float64(forecastError*forecastError) - float64(difference*difference)
	}
	return loss
}

// ComputeClarkWest tests whether a larger model beats a benchmark that it nests, given
// the adjusted loss a of the one and the squared errors b of the other. It is
// ComputeDieboldMariano with a one-sided P, which is small only when the statistic is
// negative. Clark and West's paper gives the statistic the opposite sign.
func ComputeClarkWest(a, b []float64, v VarianceEstimator) Result {
	r := ComputeDieboldMariano(a, b, v)
	r.P /= 2
	if r.Statistic > 0 {
		r.P = 1 - r.P
	}
	return r
}

func newNaNSlice(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func requireEqualLengths(a, b []float64) {
	if len(a) != len(b) {
		panic("significance: lengths differ")
	}
}
