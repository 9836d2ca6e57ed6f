package nelsonsiegel

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// secondDecayRatio is a fixed Svensson curve's first decay over its second.
const secondDecayRatio = 4

// betaLimitRangeMultiple is how many times the spread of its yields a beta may exceed
// the largest of them. A hump as high as the spread takes a curvature of 3.4
// times it, since the curvature's loading peaks at 0.3.
const betaLimitRangeMultiple = 4

// Fitter fits curves that share their maturities. It is safe for concurrent use.
type Fitter struct {
	decay          float64 // 0 if the decays are fitted
	years          []float64
	curvatureCount int           // curvature terms, each with its decay
	fixedDesign    *designMatrix // nil if the decays are fitted
	grid           decayGrid
}

// NewFitter prepares to fit yields at the given maturities, which are positive
// and in years. It is an error to have fewer distinct maturities than parameters.
//
// A positive decay is fixed, and Svensson's second is then a quarter of it, so
// that the second hump lies at four times the maturity of the first. With a
// decay of 0, each curve gets the decays that fit it best among those that put
// the humps between the shortest and the longest maturity.
func NewFitter(years []float64, svensson bool, decay float64) (*Fitter, error) {
	if !(decay >= 0) || math.IsInf(decay, 1) {
		return nil, fmt.Errorf("a decay must be a positive number, not %v", decay)
	}
	f := &Fitter{decay: decay, years: slices.Clone(years), curvatureCount: 1}
	name := "Nelson-Siegel"
	if svensson {
		f.curvatureCount = 2
		name = "Svensson"
	}
	parameterCount := 2 + f.curvatureCount
	kind := "fixed"
	if decay == 0 {
		parameterCount += f.curvatureCount
		kind = "fitted"
	}
	if n := len(slices.Compact(slices.Sorted(slices.Values(years)))); n < parameterCount {
		return nil, fmt.Errorf("a %s curve with a %s decay needs at least %d maturities, not %d", name, kind, parameterCount, n)
	}
	if decay == 0 {
		f.grid = newDecayGrid(f.years, f.curvatureCount)
	} else {
		f.fixedDesign = newDesignMatrix(f.years, f.curvatureCount).setDecays(decayPair{decay, decay / secondDecayRatio})
	}
	return f, nil
}

// FitYields returns the curve nearest in least squares to the yields, which are one
// for each maturity.
//
// Nelson-Siegel with a fixed decay is plain least squares. In every other case
// the loadings can be nearly collinear, above all when two decays meet, and a
// plain fit then gains a basis point by betas in the thousands. So those fits
// are least squares subject to
//
//	|beta| ≤ max |yield| + 4·(max yield - min yield)
//
// for every beta. A fit that is within this limit anyway is not affected by it.
func (f *Fitter) FitYields(yields []float64) Curve {
	low, high := slices.Min(yields), slices.Max(yields)
	t := fitTarget{
		yields:       yields,
		sumOfSquares: detmath.ComputeDotProduct(yields, yields),
		betaLimit:    max(high, -low) + float64(betaLimitRangeMultiple*(high-low)),
	}
	if f.fixedDesign == nil {
		return f.newSearch(t).findBestDesign().fitCurve(t)
	}
	if f.curvatureCount == 1 {
		t.betaLimit = math.Inf(1)
	}
	return f.fixedDesign.fitCurve(t)
}
