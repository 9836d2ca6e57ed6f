package linear

import (
	"math"

	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/scale"
)

// Problem is the regression of standardized targets on standardized inputs, in
// which the intercept is 0. Any number of Solvers may share it. The zero value is
// ready to use, and allocates only when its size grows.
type Problem struct {
	// Scaler holds the weighted mean and SD of the inputs, then of the targets. A constant column has SD 1.
	Scaler scale.Scaler

	moments.Layout
	inverseNorms []float64 // 1/√(sum of squares) of each column; 0 if it is constant
	// matrix has a row for each input and a column for each input and target. It
	// holds their correlations or, if Factored, the triangular factor of those.
	matrix []float64
}

// LoadMoments replaces the problem with that of m, which has at least one row.
func (p *Problem) LoadMoments(m *moments.Moments) {
	width := m.CountColumns()
	if p.Layout != m.Layout {
		p.Layout = m.Layout
		p.Scaler.Mean = resizeSlice(p.Scaler.Mean, width)
		p.Scaler.SD = resizeSlice(p.Scaler.SD, width)
		p.inverseNorms = resizeSlice(p.inverseNorms, width)
		p.matrix = resizeSlice(p.matrix, m.InputCount*width)
	}
	normToSD := 1 / math.Sqrt(scale.ComputeVarianceDivisor(m.WeightSum, max(2, m.RowCount)))
	for j, squares := range m.SumsOfSquares {
		mean := m.GetMean(j)
		norm := math.Sqrt(squares)
		sd := norm * normToSD
		inverseNorm := 1 / norm
		if scale.IsRoundingNoise(mean, sd) {
			sd = 1
			inverseNorm = 0
		}
		p.Scaler.Mean[j] = mean
		p.Scaler.SD[j] = sd
		p.inverseNorms[j] = inverseNorm
	}
	for i := range m.InputCount {
		rowScale := 1.0
		if !m.IsFactored {
			rowScale = p.inverseNorms[i]
		}
		products := m.GetUpperRow(i)[i:]
		row := p.getRow(i)[i:][:len(products)]
		inverseNorms := p.inverseNorms[i:][:len(products)]
		for j, product := range products {
			row[j] = product * rowScale * inverseNorms[j]
		}
	}
}

// getRow returns a row of matrix, of which only the part from the diagonal on is set.
func (p *Problem) getRow(input int) []float64 {
	width := len(p.inverseNorms)
	return p.matrix[input*width : (input+1)*width]
}

// getCorrelation returns the correlation of two columns, of which at least one is an input.
func (p *Problem) getCorrelation(i, j int) float64 {
	return p.matrix[min(i, j)*len(p.inverseNorms)+max(i, j)]
}

// resizeSlice returns a slice of the given length with arbitrary contents, and reuses the memory of values if it can.
func resizeSlice[T any](values []T, length int) []T {
	if cap(values) < length {
		return make([]T, length)
	}
	return values[:length]
}
