package nelsonsiegel

import (
	"math"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
)

// decaySearch refines the decays of one curve by Gauss-Newton steps. The betas are
// solved for at each point, so it has only one or two unknowns.
type decaySearch struct {
	grid      decayGrid
	target    fitTarget
	design    *designMatrix
	residuals []float64 // at the point tried last
	jacobian  qr.QR
}

func (f *Fitter) newSearch(t fitTarget) decaySearch {
	return decaySearch{
		grid:      f.grid,
		target:    t,
		design:    newDesignMatrix(f.years, f.curvatureCount),
		residuals: make([]float64, len(t.yields)),
		jacobian:  qr.NewQR(len(t.yields), f.curvatureCount),
	}
}

// buildDesign returns the design at p, which is valid until the next call.
func (s decaySearch) buildDesign(p gridPoint) *designMatrix {
	return s.design.setDecays(s.grid.computeDecays(p))
}

// findBestDesign returns the design at the lowest point reached from the grid's starts.
func (s decaySearch) findBestDesign() *designMatrix {
	best, minLoss := gridPoint{}, math.Inf(1)
	for _, start := range s.grid.findStartPoints(s.target) {
		if p, loss := s.minimizeLoss(start); loss < minLoss {
			best, minLoss = p, loss
		}
	}
	return s.buildDesign(best)
}

// minimizeLoss takes trust-region steps from p until the loss stops falling, and returns where
// it stopped and the loss there.
func (s decaySearch) minimizeLoss(p gridPoint) (gridPoint, float64) {
	const maxIterations, tolerance, maxStepLength = 24, 1e-5, 2
	loss := s.buildDesign(p).computeResiduals(s.residuals, s.target)
	step := s.computeStep(p)
	trustRadius := float64(maxStepLength)
	for range maxIterations {
		length := max(math.Abs(step[0]), math.Abs(step[1]))
		if !(length > 0) {
			break
		}
		next := p
		stepFraction := min(1, trustRadius/length)
		for i := range next {
			next[i] = max(0, min(gridSteps, p[i]+float64(stepFraction*step[i])))
		}
		gain := loss - s.buildDesign(next).computeResiduals(s.residuals, s.target)
		if gain > 0 {
			p = next
			loss -= gain
		}
		switch {
		case math.Abs(gain) <= tolerance*loss:
			return p, loss
		case gain > 0:
			step = s.computeStep(p)
			trustRadius = min(2*trustRadius, maxStepLength)
		default:
			trustRadius = stepFraction * length / 4
		}
	}
	return p, loss
}

// computeStep returns the Gauss-Newton step from p. It reads the residuals at p from s, and overwrites them.
// A decay at its bound stays there unless the error falls inwards.
func (s decaySearch) computeStep(p gridPoint) (step gridPoint) {
	const h = 1e-5
	for i, derivative := range s.jacobian.Q {
		probe := p
		probe[i] -= h
		s.buildDesign(probe).computeResiduals(derivative, s.target)
		detmath.AddScaled(derivative, -1, s.residuals)
		if isIncreasing := detmath.ComputeDotProduct(
			derivative,
			s.residuals,
		) > 0; isIncreasing && p[i] == gridSteps ||
			!isIncreasing && p[i] == 0 {
			clear(derivative)
		}
	}
	s.jacobian.FactorizeMatrix()
	free := step[:len(s.jacobian.Q)]
	s.jacobian.ProjectVector(free, s.residuals)
	s.jacobian.SolveTriangular(free)
	return gridPoint{h * step[0], h * step[1]}
}
