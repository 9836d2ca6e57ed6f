package shadowpca

import (
	"math"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
)

const (
	maxIterations = 50
	maxHalvings   = 20
	// lossTolerance is the share of the squared error that a step must be able to remove.
	lossTolerance = 1e-12
)

// Encoder finds the factors of curves. It holds the workspace for models of one
// shape, and is not safe for concurrent use.
type Encoder struct {
	jacobian    qr.QR
	shadowRates []float64
	residuals   []float64 // of the factors evaluated last; 0 at a gap
	slopes      []float64 // of the link at those factors; 0 at a gap
	step        []float64
	candidate   []float64
}

// NewEncoder returns an encoder for models with the given dimensions.
func NewEncoder(seriesCount, factorCount int) *Encoder {
	return &Encoder{
		jacobian:    qr.NewQR(seriesCount, factorCount),
		shadowRates: make([]float64, seriesCount),
		residuals:   make([]float64, seriesCount),
		slopes:      make([]float64, seriesCount),
		step:        make([]float64, factorCount),
		candidate:   make([]float64, factorCount),
	}
}

// EncodeYields fills factors with those that minimize the squared error of the decoded
// yields. It starts from the projection of the shadow rates and takes Gauss-Newton
// steps, each halved until the error falls. Gaps (NaN) are left out of the error;
// if the other yields do not determine the factors, they are all NaN.
func (e *Encoder) EncodeYields(model Model, yields, factors []float64) {
	for j, yield := range yields {
		e.shadowRates[j] = invertLink(yield - model.Floor)
	}
	model.Basis.EncodeRow(e.shadowRates, factors)
	loss := e.computeLoss(model, yields, factors)
	for range maxIterations {
		if expectedGain := e.computeStep(model); !(expectedGain > lossTolerance*loss) {
			return
		}
		nextLoss := e.searchLine(model, yields, factors, loss)
		if !(nextLoss < loss) {
			return
		}
		copy(factors, e.candidate)
		loss = nextLoss
	}
}

// computeLoss returns the sum of squared errors at factors, and sets residuals and slopes.
func (e *Encoder) computeLoss(model Model, yields, factors []float64) float64 {
	model.Basis.DecodeScores(factors, e.shadowRates)
	for j, yield := range yields {
		if math.IsNaN(yield) {
			e.residuals[j] = 0
			e.slopes[j] = 0
			continue
		}
		value, slope := applyLink(e.shadowRates[j])
		e.residuals[j] = yield - model.Floor - value
		e.slopes[j] = slope
	}
	return detmath.ComputeDotProduct(e.residuals, e.residuals)
}

// computeStep sets the Gauss-Newton step, and returns how much it lowers the loss of the linearized model.
func (e *Encoder) computeStep(model Model) float64 {
	for k, component := range model.Basis.Components {
		for j, loading := range component {
			e.jacobian.Q[k][j] = e.slopes[j] * loading
		}
	}
	e.jacobian.FactorizeMatrix()
	e.jacobian.ProjectVector(e.step, e.residuals)
	expectedGain := detmath.ComputeDotProduct(e.step, e.step)
	e.jacobian.SolveTriangular(e.step)
	return expectedGain
}

// searchLine halves the step until candidate has a lower loss than the given one, and returns the candidate's.
func (e *Encoder) searchLine(model Model, yields, factors []float64, loss float64) float64 {
	fraction := 1.0
	for range maxHalvings {
		copy(e.candidate, factors)
		detmath.AddScaled(e.candidate, fraction, e.step)
		if candidateLoss := e.computeLoss(model, yields, e.candidate); candidateLoss < loss {
			return candidateLoss
		}
		fraction /= 2
	}
	return loss
}
