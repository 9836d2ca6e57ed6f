package pca

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/trainers/detmath"
)

// tieTolerance is the gap within which loadings count as equal, so that rounding never
// decides a sign. Two standardised series always have loadings of equal size.
const tieTolerance = 1e-8

// orientComponent gives component k, counted from 0, the sign that Options.Years describes.
func orientComponent(loadings []float64, k int, years []float64) {
	direction := measureShape(loadings, k, years)
	if math.Abs(direction) < tieTolerance {
		direction = findLargestLoading(loadings)
	}
	if direction < 0 {
		negateVector(loadings)
	}
}

// measureShape measures the level, slope or curvature of component 0, 1 or 2. It is 0
// for later components, and for series that are not maturities.
func measureShape(loadings []float64, k int, years []float64) float64 {
	if len(years) == 0 || k > 2 {
		return 0
	}
	if k == 0 {
		return detmath.ComputeMean(loadings)
	}
	short := loadings[floats.MinIdx(years)]
	long := loadings[floats.MaxIdx(years)]
	if k == 1 {
		return long - short
	}
	return detmath.ComputeMean(loadings) - (short+long)/2
}

// findLargestLoading returns the loading of greatest size, or the first of those that tie.
func findLargestLoading(loadings []float64) float64 {
	size := floats.Norm(loadings, math.Inf(1))
	return loadings[slices.IndexFunc(loadings, func(v float64) bool { return math.Abs(v) > size-tieTolerance })]
}
