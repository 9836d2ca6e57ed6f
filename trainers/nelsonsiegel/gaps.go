package nelsonsiegel

import (
	"math"
	"slices"
)

// GapFitter fits curves that may lack some of their maturities. It is not safe for concurrent use.
type GapFitter struct {
	completeFitter *Fitter
	// partialFitter serves the latest pattern of gaps, since gaps come in long stretches of dates.
	partialFitter *Fitter
}

// NewGapFitter returns the fitter of the same curves as complete.
func NewGapFitter(complete *Fitter) *GapFitter { return &GapFitter{completeFitter: complete} }

// FitYields is Fitter.FitYields on the yields that are not NaN.
// It returns false if those are fewer than the curve's parameters.
func (f *GapFitter) FitYields(yields []float64) (Curve, bool) {
	if !slices.ContainsFunc(yields, math.IsNaN) {
		return f.completeFitter.FitYields(yields), true
	}
	var observedYears, observedYields []float64
	for i, yield := range yields {
		if !math.IsNaN(yield) {
			observedYears = append(observedYears, f.completeFitter.years[i])
			observedYields = append(observedYields, yield)
		}
	}
	if f.partialFitter == nil || !slices.Equal(observedYears, f.partialFitter.years) {
		partial, err := NewFitter(observedYears, f.completeFitter.curvatureCount == 2, f.completeFitter.decay)
		if err != nil {
			return Curve{}, false
		}
		f.partialFitter = partial
	}
	return f.partialFitter.FitYields(observedYields), true
}
