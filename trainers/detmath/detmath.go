// Package detmath is float64 arithmetic that gives the same bits on every
// machine, for whatever feeds a net or must be verified elsewhere.
//
// The standard library's Exp and Log and gonum's sums vary in their last bits
// with the CPU and with slice alignment, and the arm64 compiler fuses x*y+z.
// Here sums run left to right, and float64(x*y) forces each product to round.
package detmath

import "math"

// ComputeDotProduct returns Σ a[i]·b[i]. It panics if the lengths differ.
func ComputeDotProduct(a, b []float64) float64 {
	if len(a) != len(b) {
		panic("detmath: lengths differ")
	}
	sum := 0.0
	for i, v := range a {
		sum += float64(v * b[i])
	}
	return sum
}

// AddScaled adds factor·x to dst. It panics if the lengths differ.
func AddScaled(dst []float64, factor float64, x []float64) {
	if len(dst) != len(x) {
		panic("detmath: lengths differ")
	}
	for i, v := range x {
		dst[i] += float64(factor * v)
	}
}

// ComputeMeanMagnitude returns the mean of |x|, or NaN if x is empty.
func ComputeMeanMagnitude(x []float64) float64 {
	sum := 0.0
	for _, v := range x {
		sum += math.Abs(v)
	}
	return sum / float64(len(x))
}

// ComputeMean returns the arithmetic mean, or NaN if x is empty. It sums distances
// from the first value, so that the mean of equal values is exactly that value.
func ComputeMean(x []float64) float64 {
	var origin, sum float64
	if len(x) > 0 && !math.IsInf(x[0], 0) {
		origin = x[0]
	}
	for _, v := range x {
		sum += v - origin
	}
	return origin + sum/float64(len(x))
}

// MeanSD returns the mean and the sample standard deviation, which divides by
// n-1. The deviation is exactly 0 for equal values and NaN for fewer than two.
func MeanSD(x []float64) (mean, sd float64) {
	mean = ComputeMean(x)
	if len(x) < 2 {
		return mean, math.NaN()
	}
	squares := 0.0
	for _, v := range x {
		squares += float64((v - mean) * (v - mean))
	}
	return mean, math.Sqrt(squares / float64(len(x)-1))
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
