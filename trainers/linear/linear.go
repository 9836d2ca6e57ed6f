// Package linear fits least squares, ridge and lasso regressions, from rows or
// from running moments, to the same bits on every machine.
package linear

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
)

// Model is a fitted regression.
type Model struct {
	Coefficients []float64 // the intercept, then one for each input
}

// FitLeastSquares minimises Σ (y[i] - intercept - x[i]·slopes)². A nil x fits the intercept
// alone. It panics unless x has a row for each y.
//
// When many slopes fit equally well, because inputs are collinear or outnumber
// the rows, it takes those that are smallest on the standardised inputs. So
// duplicated inputs share their slope, a constant input has none, and the
// inputs' units and order do not matter.
func FitLeastSquares(x *mat.Dense, y []float64) Model {
	mean := detmath.ComputeMean(y)
	if x == nil {
		return Model{Coefficients: []float64{mean}}
	}
	f, scaler := qr.FactorStandardized(x)
	centered := make([]float64, len(y))
	for i, v := range y {
		centered[i] = v - mean
	}
	c := make([]float64, len(f.Q))
	f.ProjectVector(c, centered)
	rowSpace := qr.NewQR(len(c), len(c))
	factorRowSpace(rowSpace, f.R)
	slopes := make([]float64, len(c))
	// Unlike rowSpace.MultiplyByQ, this plain product gives the bits that stored runs have.
	rowSpace.SolveTransposed(c)
	for k, q := range rowSpace.Q {
		detmath.AddScaled(slopes, c[k], q)
	}
	for j, sd := range scaler.SD {
		slopes[j] /= sd
	}
	return Model{Coefficients: slices.Insert(slopes, 0, mean-detmath.ComputeDotProduct(slopes, scaler.Mean))}
}

// factorRowSpace sets rowSpace to the decomposition of the transpose of r. The shortest
// solution of r·b = c lies in the span of r's rows, so with r' = Q·R it is Q·R'⁻¹·c.
func factorRowSpace(rowSpace qr.QR, r [][]float64) {
	for k, row := range r {
		copy(rowSpace.Q[k], row)
	}
	rowSpace.FactorizeMatrix()
}

// Predict returns the fitted value for one row of inputs.
func (m Model) Predict(row []float64) float64 {
	return m.Coefficients[0] + detmath.ComputeDotProduct(m.Coefficients[1:], row)
}
