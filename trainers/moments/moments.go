// Package moments maintains the weighted means and centered cross-products of a
// window of rows that expands or rolls, at an amortized cost of O(1) rows per move.
//
// No row is ever subtracted, so a value that has left the window leaves no
// rounding error behind. The bits of a result depend only on the window's bounds
// and on the rows inside it, and are the same on every machine.
package moments

import (
	"math"

	"example.com/tracker/trainers/detmath"
)

// Layout describes a row: InputCount inputs, followed by TargetCount targets.
// Products of two different targets are not computed, so a target's results do
// not depend on the other targets.
type Layout struct {
	InputCount  int
	TargetCount int
	// IsFactored stores the triangular factor R of the centered, weighted rows in
	// place of their cross-products R'R. It is slower, and it keeps the precision
	// that least squares needs on collinear inputs.
	IsFactored bool
}

// CountColumns returns the length of a row.
func (l Layout) CountColumns() int { return l.InputCount + l.TargetCount }

// Moments summarizes a set of weighted rows. The newest row of a window has weight 1.
type Moments struct {
	Layout
	RowCount  int
	WeightSum float64
	// SumsOfSquares[j] is Σ w·(x[j] - mean[j])². It is exactly 0 for a constant column.
	SumsOfSquares []float64

	// Each mean is reference + offset, where reference is the newest row. This
	// keeps the precision of a column whose mean is far larger than its spread.
	reference []float64
	offset    []float64
	products  []float64 // InputCount rows of CountColumns values; only the upper triangle is used
	storage   []float64 // backs all the slices above
}

// NewMoments returns the moments of no rows.
func NewMoments(layout Layout) *Moments {
	m := &Moments{}
	m.resetSums(layout)
	return m
}

// resetSums empties m and gives it a layout. It allocates only if m must grow.
func (m *Moments) resetSums(layout Layout) {
	width := layout.CountColumns()
	size := (3 + layout.InputCount) * width
	storage := m.storage
	if cap(storage) < size {
		storage = make([]float64, size)
	}
	storage = storage[:size]
	clear(storage)
	*m = Moments{
		Layout:        layout,
		SumsOfSquares: storage[:width],
		reference:     storage[width : 2*width],
		offset:        storage[2*width : 3*width],
		products:      storage[3*width:],
		storage:       storage,
	}
}

// GetMean returns the weighted mean of a column.
func (m *Moments) GetMean(column int) float64 { return m.reference[column] + m.offset[column] }

// GetUpperRow returns an input's row of the cross-products Σ w·(x - mean)(x - mean)',
// or of R if m is Factored, indexed by column. The entries left of the diagonal
// are 0. The caller must not modify the row.
func (m *Moments) GetUpperRow(input int) []float64 {
	width := len(m.SumsOfSquares)
	return m.products[input*width : (input+1)*width]
}

// GetCrossProduct returns Σ w·(x[i] - mean[i])·(x[j] - mean[j]). At least one of
// the columns must be an input, and m must not be Factored.
func (m *Moments) GetCrossProduct(i, j int) float64 {
	return m.products[min(i, j)*len(m.SumsOfSquares)+max(i, j)]
}

// copyFrom overwrites m with source, which has the same layout.
func (m *Moments) copyFrom(source *Moments) {
	m.RowCount = source.RowCount
	m.WeightSum = source.WeightSum
	copy(m.storage, source.storage)
}

// addNewestRow multiplies all weights by decay and adds a row of weight 1. It overwrites row.
func (m *Moments) addNewestRow(row []float64, decay float64) {
	previousWeight := float64(m.WeightSum * decay)
	m.RowCount++
	m.WeightSum = previousWeight + 1
	previousShare := previousWeight / m.WeightSum
	reference := m.reference[:len(row)]
	offset := m.offset[:len(row)]
	for j, value := range row {
		deviation := (value - reference[j]) - offset[j]
		reference[j] = value
		offset[j] = -previousShare * deviation
		row[j] = deviation
	}
	m.addOuterProduct(row, previousShare, decay)
}

// addOldestRow adds a row whose weight is at most that of any row in m. It overwrites row.
func (m *Moments) addOldestRow(row []float64, weight float64) {
	if m.WeightSum == 0 {
		copy(m.reference, row)
	}
	m.RowCount++
	if weight == 0 {
		return
	}
	previousWeight := m.WeightSum
	m.WeightSum += weight
	share := weight / m.WeightSum
	for j, value := range row {
		row[j] = (value - m.reference[j]) - m.offset[j]
		m.offset[j] += float64(share * row[j])
	}
	m.addOuterProduct(row, previousWeight*share, 1)
}

// scaleWeights multiplies the weight of every row by factor.
func (m *Moments) scaleWeights(factor float64) {
	m.WeightSum *= factor
	scaleValues(m.SumsOfSquares, factor)
	if m.IsFactored {
		factor = math.Sqrt(factor)
	}
	scaleValues(m.products, factor)
}

func scaleValues(values []float64, factor float64) {
	for i := range values {
		values[i] *= factor
	}
}

// mergeOlderRows adds the rows of older, with their weights multiplied by decay.
// It overwrites scratch, which has the length of a row.
func (m *Moments) mergeOlderRows(older *Moments, decay float64, scratch []float64) {
	if m.WeightSum == 0 {
		rowCount := m.RowCount
		m.copyFrom(older)
		m.scaleWeights(decay)
		m.RowCount += rowCount
		return
	}
	detmath.AddScaled(m.SumsOfSquares, decay, older.SumsOfSquares)
	if m.IsFactored {
		for i := range m.InputCount {
			copy(scratch, older.GetUpperRow(i))
			scaleValues(scratch, math.Sqrt(decay))
			m.rotateIntoFactor(scratch)
		}
	} else {
		detmath.AddScaled(m.products, decay, older.products)
	}
	newerWeight := m.WeightSum
	olderWeight := float64(older.WeightSum * decay)
	m.RowCount += older.RowCount
	m.WeightSum += olderWeight
	share := olderWeight / m.WeightSum
	for j := range scratch {
		scratch[j] = (older.reference[j] - m.reference[j]) + (older.offset[j] - m.offset[j])
		m.offset[j] += float64(share * scratch[j])
	}
	m.addOuterProduct(scratch, newerWeight*share, 1)
}

// addOuterProduct sets the cross-products to decay·products + weight·d·d'. It overwrites d.
func (m *Moments) addOuterProduct(d []float64, weight, decay float64) {
	squares := m.SumsOfSquares[:len(d)]
	for j, value := range d {
		squares[j] = float64(decay*squares[j]) + float64(weight*value*value)
	}
	if m.IsFactored {
		if decay != 1 {
			scaleValues(m.products, math.Sqrt(decay))
		}
		scaleValues(d, math.Sqrt(weight))
		m.rotateIntoFactor(d)
		return
	}
	for i, value := range d[:m.InputCount] {
		weighted := weight * value
		tail := d[i:]
		products := m.products[i*len(d)+i:][:len(tail)]
		for j, other := range tail {
			products[j] = float64(decay*products[j]) + float64(weighted*other)
		}
	}
}

// minRotationSquare is the smallest squared length from which a rotation is
// computed. Below it, underflow would make the rotation inexact.
const minRotationSquare = 1e-290

// rotateIntoFactor appends a row to the matrix that R factors, by Givens rotations. It overwrites row.
func (m *Moments) rotateIntoFactor(row []float64) {
	for i := range m.InputCount {
		tail := row[i:]
		factor := m.products[i*len(row)+i:][:len(tail)]
		square := float64(factor[0]*factor[0]) + float64(tail[0]*tail[0])
		if tail[0] == 0 || square < minRotationSquare {
			continue
		}
		length := math.Sqrt(square)
		cosine := factor[0] / length
		sine := tail[0] / length
		factor[0] = length
		for j := 1; j < len(tail); j++ {
			upper, lower := factor[j], tail[j]
			factor[j] = float64(cosine*upper) + float64(sine*lower)
			tail[j] = float64(cosine*lower) - float64(sine*upper)
		}
	}
}
