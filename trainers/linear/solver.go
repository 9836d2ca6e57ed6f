package linear

import (
	"context"
	"math"

	"example.com/tracker/trainers/internal/qr"
)

// Penalty says what is minimised, for weights w that sum to 1 and for inputs and
// a target that are standardized by their weighted mean and SD:
//
//	ridge  Σ w·e² + Strength·‖b‖²
//	lasso  ½ Σ w·e² + Strength·‖b‖₁
//
// The zero value is least squares, with FitLeastSquares' treatment of collinear inputs.
type Penalty struct {
	Strength float64
	IsLasso  bool
}

const (
	// minCholeskyStrength is the weakest ridge penalty under which the normal
	// equations of collinear inputs still give about 11 correct digits.
	minCholeskyStrength = 1e-4
	// minClearPivot is the share of an input's SD that, if it is independent of the
	// earlier inputs, puts it clearly above the rank tolerance of package qr.
	minClearPivot = 1e-6
)

// NeedsFactor reports whether a Solver needs moments that are Factored. Otherwise they must not be.
func (p Penalty) NeedsFactor() bool {
	return p.Strength == 0 || !p.IsLasso && p.Strength < minCholeskyStrength
}

// Solver solves a sequence of problems under one penalty. All targets share one
// factorization, and each gets the bits that it would get alone.
type Solver struct {
	Penalty Penalty
	// slopes[j·TargetCount + k] is that of target k on input j. A ridge keeps only its factorization.
	slopes       []float64
	cholesky     choleskyFactor
	lassoSolvers []lassoSolver // of each target
	columnSpace  qr.QR
	rowSpace     qr.QR
	workspace    []float64
}

// SolveProblem fits every target. The slopes of a lasso that does not converge are NaN. Its only error is the context's.
func (s *Solver) SolveProblem(ctx context.Context, problem *Problem) error {
	s.slopes = resizeSlice(s.slopes, problem.InputCount*problem.TargetCount)
	switch {
	case s.Penalty.Strength == 0 && hasFullRank(problem):
		s.solveTriangular(problem)
	case s.Penalty.NeedsFactor():
		s.solveRankDeficient(problem)
	case s.Penalty.IsLasso:
		return s.solveLasso(ctx, problem)
	default:
		s.factorRidge(problem)
	}
	return nil
}

func (s *Solver) keepsOnlyFactor() bool { return !s.Penalty.IsLasso && !s.Penalty.NeedsFactor() }

// computeSlopes sets slopes to those of a standardized target on the standardized inputs.
func (s *Solver) computeSlopes(problem *Problem, target int, slopes []float64) {
	if !s.keepsOnlyFactor() {
		for j := range slopes {
			slopes[j] = s.slopes[j*problem.TargetCount+target]
		}
		return
	}
	for j := range slopes {
		slopes[j] = problem.getCorrelation(j, problem.InputCount+target)
	}
	s.cholesky.solveInPlace(slopes)
}

// ComputeModel returns a standardized target's regression on the standardized inputs.
func (s *Solver) ComputeModel(problem *Problem, target int) Model {
	coefficients := make([]float64, 1+problem.InputCount)
	s.computeSlopes(problem, target, coefficients[1:])
	return Model{Coefficients: coefficients}
}

// ComputeCoefficients sets coefficients to a target's intercept and slopes, in the data's units.
func (s *Solver) ComputeCoefficients(problem *Problem, target int, coefficients []float64) {
	mean, sd := problem.Scaler.Mean, problem.Scaler.SD
	column := problem.InputCount + target
	slopes := coefficients[1:][:problem.InputCount]
	s.computeSlopes(problem, target, slopes)
	coefficients[0] = mean[column]
	for j := range slopes {
		slopes[j] *= sd[column] / sd[j]
		coefficients[0] -= float64(slopes[j] * mean[j])
	}
}

// PredictTargets sets outputs to every standardized target for one row of standardized inputs.
func (s *Solver) PredictTargets(problem *Problem, inputs, outputs []float64) {
	if !s.keepsOnlyFactor() {
		multiplyRowByMatrix(outputs, inputs, s.slopes, len(outputs))
		return
	}
	// For slopes A⁻¹·c, the output x'·A⁻¹·c takes one solve, however many targets there are.
	s.workspace = append(s.workspace[:0], inputs...)
	s.cholesky.solveInPlace(s.workspace)
	multiplyRowByMatrix(outputs, s.workspace, problem.matrix[len(inputs):], problem.CountColumns())
}

// multiplyRowByMatrix sets each product[k] to Σ row[j]·matrix[j·stride + k]. It takes
// four columns at a time, whose sums are independent and so overlap in the processor.
func multiplyRowByMatrix(product, row, matrix []float64, stride int) {
	k := 0
	for ; k+4 <= len(product); k += 4 {
		var sum0, sum1, sum2, sum3 float64
		for j, value := range row {
			entries := (*[4]float64)(matrix[j*stride+k:])
			sum0 += float64(entries[0] * value)
			sum1 += float64(entries[1] * value)
			sum2 += float64(entries[2] * value)
			sum3 += float64(entries[3] * value)
		}
		*(*[4]float64)(product[k:]) = [4]float64{sum0, sum1, sum2, sum3}
	}
	for ; k < len(product); k++ {
		sum := 0.0
		for j, value := range row {
			sum += float64(matrix[j*stride+k] * value)
		}
		product[k] = sum
	}
}

func hasFullRank(problem *Problem) bool {
	for i := range problem.InputCount {
		if !(problem.getRow(i)[i] >= minClearPivot) {
			return false
		}
	}
	return true
}

func (s *Solver) solveTriangular(problem *Problem) {
	inputCount, targetCount := problem.InputCount, problem.TargetCount
	for i := inputCount - 1; i >= 0; i-- {
		row := problem.getRow(i)
		inversePivot := 1 / row[i]
		for k, value := range row[inputCount:] {
			for j := i + 1; j < inputCount; j++ {
				value -= float64(row[j] * s.slopes[j*targetCount+k])
			}
			s.slopes[i*targetCount+k] = value * inversePivot
		}
	}
}

// solveRankDeficient applies the algorithm of FitLeastSquares to the rows of the
// triangular factor, which stand for the data, and to the rows of any ridge penalty.
func (s *Solver) solveRankDeficient(problem *Problem) {
	inputCount := problem.InputCount
	rowCount := inputCount
	if s.Penalty.Strength > 0 {
		rowCount *= 2
	}
	if len(s.rowSpace.Q) != inputCount {
		s.columnSpace = qr.NewQR(rowCount, inputCount)
		s.rowSpace = qr.NewQR(inputCount, inputCount)
	}
	loadColumn := func(column []float64, j int) {
		clear(column)
		for i := range min(j+1, inputCount) {
			column[i] = problem.getRow(i)[j]
		}
	}
	for j, column := range s.columnSpace.Q {
		loadColumn(column, j)
		if s.Penalty.Strength > 0 {
			column[inputCount+j] = math.Sqrt(s.Penalty.Strength)
		}
	}
	s.columnSpace.FactorizeMatrix()
	factorRowSpace(s.rowSpace, s.columnSpace.R)
	s.workspace = resizeSlice(s.workspace, 2*inputCount+rowCount)
	projection := s.workspace[:inputCount]
	slopes := s.workspace[inputCount : 2*inputCount]
	target := s.workspace[2*inputCount:]
	for k := range problem.TargetCount {
		loadColumn(target, inputCount+k)
		s.columnSpace.ProjectVector(projection, target)
		s.rowSpace.SolveTransposed(projection)
		s.rowSpace.MultiplyByQ(slopes, projection)
		for j, slope := range slopes {
			s.slopes[j*problem.TargetCount+k] = slope
		}
	}
}

func (s *Solver) factorRidge(problem *Problem) {
	inputCount := problem.InputCount
	width := problem.CountColumns()
	s.cholesky.resetFactor(inputCount)
	for i := range inputCount {
		row := s.cholesky.getNextRow()
		for j := range row {
			row[j] = problem.matrix[j*width+i]
		}
		row[i] += s.Penalty.Strength
		s.cholesky.factorNextRow()
	}
}

func (s *Solver) solveLasso(ctx context.Context, problem *Problem) error {
	s.lassoSolvers = resizeSlice(s.lassoSolvers, problem.TargetCount)
	for k := range s.lassoSolvers {
		lasso := &s.lassoSolvers[k]
		if err := lasso.minimizeObjective(ctx, problem, problem.InputCount+k, s.Penalty.Strength, &s.cholesky); err != nil {
			return err
		}
		for j, slope := range lasso.slopes {
			s.slopes[j*problem.TargetCount+k] = slope
		}
	}
	return nil
}
