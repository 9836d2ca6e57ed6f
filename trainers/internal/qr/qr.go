// Package qr is the least-squares core of the linear models: a QR decomposition
// that sets dependent columns aside. Unlike gonum's, it gives the same bits on
// every machine and can be repeated without allocating.
package qr

import (
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// rankTolerance is the share of a column's length that must lie outside the span
// of the earlier columns for it to count as independent. R's lm uses the same.
const rankTolerance = 1e-7

// QR is a matrix X written as Q·R. The columns of Q are orthonormal and R is
// upper triangular, except that a column of X which depends on earlier ones has
// a zero column in Q and a zero row in R.
type QR struct {
	Q [][]float64 // by column
	R [][]float64 // by row
}

// NewQR allocates the decomposition of a matrix. Fill Q with the matrix,
// then call Factor.
func NewQR(rows, columns int) QR {
	return QR{allocateVectors(columns, rows), allocateVectors(columns, columns)}
}

func allocateVectors(count, length int) [][]float64 {
	all, out := make([]float64, count*length), make([][]float64, count)
	for i := range out {
		out[i] = all[i*length : (i+1)*length]
	}
	return out
}

// FactorizeMatrix replaces the matrix held in Q by its decomposition, by modified
// Gram-Schmidt.
func (f QR) FactorizeMatrix() {
	for j, column := range f.Q {
		explained := 0.0
		for k, q := range f.Q[:j] {
			r := removeProjection(column, q)
			f.R[k][j] = r
			explained += float64(r * r)
		}
		residualNorm := detmath.ComputeDotProduct(column, column)
		if residualNorm <= rankTolerance*rankTolerance*explained {
			f.R[j][j] = 0
			clear(column)
			continue
		}
		f.R[j][j] = math.Sqrt(residualNorm)
		inverse := 1 / f.R[j][j]
		for i := range column {
			column[i] *= inverse
		}
	}
}

// removeProjection takes from y its part along the unit vector q, and returns q·y.
func removeProjection(y, q []float64) float64 {
	projection := detmath.ComputeDotProduct(q, y)
	detmath.AddScaled(y, -projection, q)
	return projection
}

// ProjectVector sets c to Q'y and leaves in y its least-squares residual.
func (f QR) ProjectVector(c, y []float64) {
	for k, q := range f.Q {
		c[k] = removeProjection(y, q)
	}
}

// MultiplyByQ sets y to Q·c. Each step removes what Q's loss of orthogonality
// has added along its column (Björck and Paige, 1992).
func (f QR) MultiplyByQ(y, c []float64) {
	clear(y)
	for k, q := range slices.Backward(f.Q) {
		detmath.AddScaled(y, c[k]-detmath.ComputeDotProduct(q, y), q)
	}
}

// SolveTriangular replaces c by the b for which R·b = c. For c = Q'y these are the
// least-squares coefficients of y, with 0 for each dependent column.
func (f QR) SolveTriangular(c []float64) {
	for k := len(c) - 1; k >= 0; k-- {
		c[k] = f.divideByDiagonal(c[k]-detmath.ComputeDotProduct(f.R[k][k+1:], c[k+1:]), k)
	}
}

// SolveTransposed replaces c by the b for which R'·b = c, with 0 for each
// dependent column.
func (f QR) SolveTransposed(c []float64) {
	for k := range c {
		c[k] = f.divideByDiagonal(c[k], k)
		detmath.AddScaled(c[k+1:], -c[k], f.R[k][k+1:])
	}
}

func (f QR) divideByDiagonal(v float64, k int) float64 {
	if f.R[k][k] == 0 {
		return 0
	}
	return v / f.R[k][k]
}
