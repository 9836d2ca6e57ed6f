package linear

import (
	"context"
	"math"
	"slices"
)

const (
	// gradientTolerance is the rounding error that is allowed in the optimality
	// condition |gradient| ≤ strength, per unit of ‖slopes‖₁.
	gradientTolerance = 1e-14
	// minLassoPivot is the share of an input's variance that must be independent of
	// the other active inputs for it not to count as collinear with them.
	minLassoPivot = 1e-13
)

// lassoSolver is the active-set method of Osborne, Presnell and Turlach (2000), for
// one target. It starts from the previous problem's solution, and so usually needs
// one factorization. The result is the exact solution of the linear system of the
// final active set, so where the solution is unique its bits do not depend on the start.
type lassoSolver struct {
	slopes        []float64
	signs         []float64 // of each input's slope; 0 if the input is not active
	activeIndices []int     // ascending
	direction     []float64 // for each active input
}

// minimizeObjective sets slopes, to NaN if it does not converge. Its only error is the context's.
func (l *lassoSolver) minimizeObjective(
	ctx context.Context,
	problem *Problem,
	target int,
	strength float64,
	factor *choleskyFactor,
) error {
	inputCount := problem.InputCount
	if len(l.signs) != inputCount {
		*l = lassoSolver{slopes: make([]float64, inputCount), signs: make([]float64, inputCount)}
	}
	factor.resetFactor(inputCount)
	for iteration := range 100 + 50*inputCount {
		if iteration > 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		l.direction = resizeSlice(l.direction, len(l.activeIndices))
		if !l.factorActiveSet(problem, factor) {
			l.removeCollinearInput(problem, target, strength, factor)
			continue
		}
		for i, input := range l.activeIndices {
			l.direction[i] = problem.getCorrelation(input, target) - float64(strength*l.signs[input])
		}
		factor.solveInPlace(l.direction)
		if l.stepTowardsSolution(factor) && !l.addViolatingInput(problem, target, strength, factor) {
			return nil
		}
	}
	l.slopes = slices.Repeat([]float64{math.NaN()}, inputCount)
	l.signs = nil
	return nil
}

// factorActiveSet extends factor to all active inputs. It stops before one that is
// collinear with the earlier ones, and then returns false.
func (l *lassoSolver) factorActiveSet(problem *Problem, factor *choleskyFactor) bool {
	for _, input := range l.activeIndices[factor.dimension:] {
		row := factor.getNextRow()
		for j := range row {
			row[j] = problem.getCorrelation(l.activeIndices[j], input)
		}
		if factor.factorNextRow() < minLassoPivot {
			factor.dimension--
			return false
		}
	}
	return true
}

// stepTowardsSolution moves the slopes to the solution in direction, and reports
// whether they reached it. They stop where the first of them would change sign.
func (l *lassoSolver) stepTowardsSolution(factor *choleskyFactor) bool {
	keepsSigns := true
	for i, input := range l.activeIndices {
		keepsSigns = keepsSigns && l.direction[i]*l.signs[input] >= 0
	}
	for i, input := range l.activeIndices {
		if keepsSigns {
			l.slopes[input] = l.direction[i]
		} else {
			l.direction[i] -= l.slopes[input]
		}
	}
	if !keepsSigns {
		l.stepToFirstZero(factor)
	}
	return keepsSigns
}

// removeCollinearInput moves the slopes, without changing the fitted values or
// raising the objective, until one of the collinear active inputs has slope 0.
func (l *lassoSolver) removeCollinearInput(problem *Problem, target int, strength float64, factor *choleskyFactor) {
	collinear := factor.dimension
	clear(l.direction)
	for i, input := range l.activeIndices[:collinear] {
		l.direction[i] = -problem.getCorrelation(input, l.activeIndices[collinear])
	}
	factor.solveInPlace(l.direction)
	l.direction[collinear] = 1
	derivative := 0.0
	for i, input := range l.activeIndices {
		derivative += float64(
			l.direction[i] * (float64(strength*l.signs[input]) - l.computeGradient(problem, input, target)),
		)
	}
	if derivative > 0 {
		l.negateDirection()
	}
	if !l.stepToFirstZero(factor) {
		l.negateDirection()
		l.stepToFirstZero(factor)
	}
}

func (l *lassoSolver) negateDirection() {
	for i, value := range l.direction {
		l.direction[i] = -value
	}
}

// stepToFirstZero moves the slopes along direction until one is 0, and deactivates
// that input. It returns false, and moves nothing, if no slope moves towards 0.
func (l *lassoSolver) stepToFirstZero(factor *choleskyFactor) bool {
	first := -1
	step := math.Inf(1)
	for i, input := range l.activeIndices {
		if distance := math.Abs(l.slopes[input] / l.direction[i]); l.direction[i]*l.signs[input] < 0 && distance < step {
			first = i
			step = distance
		}
	}
	if first < 0 {
		return false
	}
	for i, input := range l.activeIndices {
		l.slopes[input] += float64(step * l.direction[i])
	}
	l.slopes[l.activeIndices[first]] = 0
	l.signs[l.activeIndices[first]] = 0
	l.activeIndices = slices.Delete(l.activeIndices, first, first+1)
	factor.dimension = min(factor.dimension, first)
	return true
}

// computeGradient returns the covariance of an input with the residuals, which is minus the gradient of ½ Σ w·e².
func (l *lassoSolver) computeGradient(problem *Problem, input, target int) float64 {
	gradient := problem.getCorrelation(input, target)
	for _, other := range l.activeIndices {
		gradient -= float64(problem.getCorrelation(input, other) * l.slopes[other])
	}
	return gradient
}

// addViolatingInput activates the input that most violates optimality, and returns false if none does.
func (l *lassoSolver) addViolatingInput(problem *Problem, target int, strength float64, factor *choleskyFactor) bool {
	norm := 1.0
	for _, input := range l.activeIndices {
		norm += math.Abs(l.slopes[input])
	}
	tolerance := float64(gradientTolerance * norm)
	violating := -1
	largest := strength
	for input, sign := range l.signs {
		if sign != 0 {
			continue
		}
		if gradient := l.computeGradient(problem, input, target); math.Abs(gradient) > math.Abs(largest)+tolerance {
			violating = input
			largest = gradient
		}
	}
	if violating < 0 {
		return false
	}
	index, _ := slices.BinarySearch(l.activeIndices, violating)
	l.activeIndices = slices.Insert(l.activeIndices, index, violating)
	l.signs[violating] = math.Copysign(1, largest)
	factor.dimension = min(factor.dimension, index)
	return true
}
