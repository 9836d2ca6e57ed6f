package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/scale"
)

// RollingLeastSquares refits least squares to a range of rows that expands or
// rolls, in O(1) rows per fit.
type RollingLeastSquares struct {
	// FromScratch makes a fit with equal weights call FitLeastSquares on its rows instead.
	FromScratch bool

	halfLife float64
	readRow  moments.RowReader
	window   *moments.Window
	problem  Problem
	solver   Solver
}

// NewRollingLeastSquares takes rows of inputCount inputs and then targetCount targets. See moments.NewWindow for halfLife.
func NewRollingLeastSquares(inputCount, targetCount int, halfLife float64, readRow moments.RowReader) *RollingLeastSquares {
	layout := moments.Layout{InputCount: inputCount, TargetCount: targetCount, IsFactored: inputCount > 1}
	return &RollingLeastSquares{halfLife: halfLife, readRow: readRow, window: moments.NewWindow(layout, halfLife, readRow)}
}

// FitRange fits the rows from start up to end, and returns how many of them exist. Unless
// that is 0, it sets coefficients to each target's intercept and slopes, in the data's units.
func (r *RollingLeastSquares) FitRange(ctx context.Context, start, end int, coefficients []float64) (rowCount int, _ error) {
	m, err := r.window.ComputeMoments(ctx, start, end)
	if err != nil || m.RowCount == 0 {
		return 0, err
	}
	if r.FromScratch && r.halfLife == 0 {
		r.fitFromScratch(m.Layout, start, end, coefficients)
		return m.RowCount, nil
	}
	if m.InputCount == 1 {
		solveSimpleRegressions(m, coefficients)
		return m.RowCount, nil
	}
	r.problem.LoadMoments(m)
	if err := r.solver.SolveProblem(ctx, &r.problem); err != nil {
		return 0, err
	}
	for target := range m.TargetCount {
		r.solver.ComputeCoefficients(&r.problem, target, coefficients[target*(1+m.InputCount):])
	}
	return m.RowCount, nil
}

// solveSimpleRegressions handles one input, which nothing can be collinear with, so its cross-products are accurate.
func solveSimpleRegressions(m *moments.Moments, coefficients []float64) {
	inputMean := m.GetMean(0)
	variance := m.SumsOfSquares[0] / scale.ComputeVarianceDivisor(m.WeightSum, max(2, m.RowCount))
	isConstant := scale.IsRoundingNoise(inputMean, math.Sqrt(variance))
	for target := range m.TargetCount {
		slope := 0.0
		if !isConstant {
			slope = m.GetCrossProduct(0, 1+target) / m.SumsOfSquares[0]
		}
		coefficients[2*target] = m.GetMean(1+target) - float64(slope*inputMean)
		coefficients[2*target+1] = slope
	}
}

func (r *RollingLeastSquares) fitFromScratch(layout moments.Layout, start, end int, coefficients []float64) {
	inputCount, width := layout.InputCount, layout.CountColumns()
	values := make([]float64, (end-start)*width)
	rowCount := 0
	for index := start; index < end; index++ {
		if r.readRow(index, values[rowCount*width:][:width]) {
			rowCount++
		}
	}
	rows := mat.NewDense(rowCount, width, values[:rowCount*width])
	var inputs *mat.Dense
	if inputCount > 0 {
		inputs = mat.DenseCopyOf(rows.Slice(0, rowCount, 0, inputCount))
	}
	for target := range layout.TargetCount {
		copy(
			coefficients[target*(1+inputCount):],
			FitLeastSquares(inputs, mat.Col(nil, inputCount+target, rows)).Coefficients,
		)
	}
}

// FitPenalized fits y to the rows of x, which may be nil, under a penalty. See moments.NewWindow for halfLife.
func FitPenalized(ctx context.Context, x *mat.Dense, y []float64, penalty Penalty, halfLife float64) (Model, error) {
	if penalty.Strength == 0 && halfLife == 0 {
		return FitLeastSquares(x, y), nil
	}
	layout := moments.Layout{TargetCount: 1, IsFactored: penalty.NeedsFactor()}
	if x != nil {
		layout.InputCount = x.RawMatrix().Cols
	}
	window := moments.NewWindow(layout, halfLife, func(index int, row []float64) bool {
		if x != nil {
			copy(row, x.RawRowView(index))
		}
		row[layout.InputCount] = y[index]
		return true
	})
	m, err := window.ComputeMoments(ctx, 0, len(y))
	if err != nil {
		return Model{}, err
	}
	var problem Problem
	problem.LoadMoments(m)
	solver := Solver{Penalty: penalty}
	if err := solver.SolveProblem(ctx, &problem); err != nil {
		return Model{}, err
	}
	coefficients := make([]float64, 1+layout.InputCount)
	solver.ComputeCoefficients(&problem, 0, coefficients)
	return Model{Coefficients: coefficients}, nil
}
