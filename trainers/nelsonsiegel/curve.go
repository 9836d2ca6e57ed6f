// Package nelsonsiegel fits Nelson-Siegel and Svensson yield curves, to the same
// bits on every machine.
package nelsonsiegel

import "example.com/tracker/trainers/detmath"

// Curve gives the yield at a maturity of t years as
//
//	Betas[0] + Betas[1]·S(Decays[0]·t) + Betas[2]·C(Decays[0]·t) + Betas[3]·C(Decays[1]·t)
//
// with S(x) = (1 - exp(-x))/x and C(x) = S(x) - exp(-x). The last term is
// Svensson's: a Nelson-Siegel curve has three betas and one decay.
type Curve struct {
	Betas  []float64 // level, slope (short minus long) and curvatures, in the yields' unit
	Decays []float64 // per year
}

// ComputeYields returns the curve's yield at each maturity, given in years.
func (c Curve) ComputeYields(years []float64) []float64 {
	yields := make([]float64, len(years))
	for i, t := range years {
		slope, curvature := computeLoadings(c.Decays[0], t)
		yields[i] = c.Betas[0] + float64(c.Betas[1]*slope) + float64(c.Betas[2]*curvature)
		if len(c.Decays) > 1 {
			_, curvature = computeLoadings(c.Decays[1], t)
			yields[i] += float64(c.Betas[3] * curvature)
		}
	}
	return yields
}

// computeLoadings returns S and C at decay·years.
func computeLoadings(decay, years float64) (slope, curvature float64) {
	x := float64(decay * years)
	if x < 1e-5 { // 1 - exp(-x) cancels; its series is closer
		half := float64(x / 2)
		return 1 - half + x*x/6, half - x*x/3
	}
	discount := detmath.ComputeExp(-x)
	slope = (1 - discount) / x
	return slope, slope - discount
}
