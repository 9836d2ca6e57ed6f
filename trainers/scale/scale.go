// Package scale standardises the columns of a matrix, to the same bits on
// every machine.
package scale

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
)

// Scaler holds each column's fitted mean and standard deviation.
type Scaler struct{ Mean, SD []float64 }

// FitColumns computes each column's mean and standard deviation (with n-1). A constant
// column gets SD 1, so that it is centred and its rounding noise not amplified.
func FitColumns(x *mat.Dense) Scaler {
	rows, columns := x.Dims()
	s := NewIdentity(columns)
	column := make([]float64, rows)
	for j := range columns {
		s.Mean[j], s.SD[j] = detmath.MeanSD(mat.Col(column, j, x))
		if rows < 2 || IsRoundingNoise(s.Mean[j], s.SD[j]) {
			s.SD[j] = 1
		}
	}
	return s
}

// NewIdentity returns the scaler that leaves columnCount columns as they are.
func NewIdentity(columnCount int) Scaler {
	return Scaler{Mean: make([]float64, columnCount), SD: slices.Repeat([]float64{1}, columnCount)}
}

// ComputeDivisor returns the SD of a scaler for a column with the given moments:
// the square root of variance, or 1 if the column is constant.
func ComputeDivisor(mean, variance float64) float64 {
	if sd := math.Sqrt(variance); variance > 0 && !IsRoundingNoise(mean, sd) {
		return sd
	}
	return 1
}

// IsConstant reports whether x has fewer than two values or varies by rounding
// alone: its standard deviation is at most 1e-9 of its mean, as in the changes
// of a straight line, or at most 1e-13, as in the changes of a fixed spread.
func IsConstant(x []float64) bool {
	return len(x) < 2 || IsRoundingNoise(detmath.MeanSD(x))
}

// IsRoundingNoise reports whether a column with the given mean and sd is constant, as IsConstant defines it.
func IsRoundingNoise(mean, sd float64) bool {
	return sd <= max(1e-9*math.Abs(mean), 1e-13)
}

// TransformRows returns (x - Mean) / SD as a new matrix.
func (s Scaler) TransformRows(x *mat.Dense) *mat.Dense {
	s.checkColumnCount(x)
	z := mat.DenseCopyOf(x)
	for i := range z.RawMatrix().Rows {
		row := z.RawRowView(i)
		for j, v := range row {
			row[j] = (v - s.Mean[j]) / s.SD[j]
		}
	}
	return z
}

// InverseTransformRows overwrites x with x·SD + Mean, and returns it.
func (s Scaler) InverseTransformRows(x *mat.Dense) *mat.Dense {
	s.checkColumnCount(x)
	for i := range x.RawMatrix().Rows {
		row := x.RawRowView(i)
		for j, v := range row {
			row[j] = float64(v*s.SD[j]) + s.Mean[j]
		}
	}
	return x
}

// checkColumnCount panics unless x has the columns that s was fitted on.
func (s Scaler) checkColumnCount(x *mat.Dense) {
	if _, columns := x.Dims(); columns != len(s.Mean) {
		panic(mat.ErrShape)
	}
}
