package nelsonsiegel

import (
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
)

// decayPair holds Svensson's two decays. Nelson-Siegel ignores the second.
type decayPair [2]float64

// fitTarget is one curve to be fitted.
type fitTarget struct {
	yields       []float64
	sumOfSquares float64 // yields·yields
	betaLimit    float64 // on the size of every beta
}

// designMatrix is the regression of yields on the loadings at given decays.
type designMatrix struct {
	qr.QR
	years      []float64
	decays     decayPair
	inverseOfR [4]betaVector // of R, by row
}

func newDesignMatrix(years []float64, curvatureCount int) *designMatrix {
	return &designMatrix{QR: qr.NewQR(len(years), 2+curvatureCount), years: years}
}

// setDecays makes d the design at the given decays, without allocating.
func (d *designMatrix) setDecays(decays decayPair) *designMatrix {
	d.decays = decays
	for i, t := range d.years {
		d.Q[0][i] = 1
		d.Q[1][i], d.Q[2][i] = computeLoadings(decays[0], t)
		if len(d.Q) > 3 {
			_, d.Q[3][i] = computeLoadings(decays[1], t)
		}
	}
	d.FactorizeMatrix()
	for k := range d.Q {
		d.inverseOfR[k] = betaVector{}
		d.inverseOfR[k][k] = 1
		d.SolveTransposed(d.inverseOfR[k][:len(d.Q)])
	}
	return d
}

// solveBetas returns the best fit within t's limit. A fit whose loss would be above
// lossCutoff is not computed, and has an infinite loss.
func (d *designMatrix) solveBetas(t fitTarget, lossCutoff float64) betaSolution {
	var unconstrained betaSolution
	for k, q := range d.Q {
		unconstrained.betas[k] = detmath.ComputeDotProduct(q, t.yields)
	}
	unconstrained.loss = t.sumOfSquares - unconstrained.betas.computeDot(&unconstrained.betas)
	if unconstrained.loss > lossCutoff {
		return betaSolution{loss: math.Inf(1)}
	}
	d.SolveTriangular(unconstrained.betas[:len(d.Q)])
	return unconstrained.applyBetaLimit(&d.inverseOfR, t.betaLimit, lossCutoff)
}

// computeResiduals fills out with the errors of the best fit, and returns their sum of
// squares. Unlike the loss of solveBetas, this keeps its precision when the fit is very close.
func (d *designMatrix) computeResiduals(out []float64, t fitTarget) float64 {
	betas := d.solveBetas(t, math.Inf(1)).betas
	copy(out, t.yields)
	for k, q := range d.Q {
		detmath.AddScaled(out, -detmath.ComputeDotProduct(d.R[k], betas[:len(d.Q)]), q)
	}
	return detmath.ComputeDotProduct(out, out)
}

// fitCurve returns the best fit as a Curve.
func (d *designMatrix) fitCurve(t fitTarget) Curve {
	betas := d.solveBetas(t, math.Inf(1)).betas
	return Curve{Betas: betas[:len(d.Q)], Decays: slices.Clone(d.decays[:len(d.Q)-2])}
}
