// Package simd is arithmetic on vectors of 16 float32 lanes.
//
// A [Program] is a list of primitives over [MatrixView] operands, built once and
// run many times. Each primitive has a portable Go kernel and generated AVX2, AVX-512
// and NEON equivalents. All perform the same correctly rounded operations in the
// same order, without fused multiply-adds, so they agree to the bit on every
// result but the payload of a NaN. No lane's result depends on another lane.
package simd

//go:generate go run -C gen . ..

// LaneCount is the number of lanes.
const LaneCount = 16

// Vec holds a number for each lane.
type Vec [LaneCount]float32

// FillLanes sets every lane to x.
func (v *Vec) FillLanes(x float32) {
	for i := range v {
		v[i] = x
	}
}

// MatrixView is a view of memory as a matrix. Its cells are Vecs or, in a scalar
// grid, single numbers that stand for every lane. The methods panic rather than
// make a view that leaves its memory, since the assembly checks no bounds.
type MatrixView struct {
	data                    []float32
	rowCount, columnCount   int
	rowStride, columnStride int // in floats
	isScalar                bool
}

// NewVecView views data as a row-major matrix of Vecs.
func NewVecView(data []float32, rows, cols int) MatrixView {
	return MatrixView{data[:rows*cols*LaneCount], rows, cols, cols * LaneCount, LaneCount, false}
}

// NewScalarView views data as a row-major matrix of single numbers.
func NewScalarView(data []float32, rows, cols int) MatrixView {
	return MatrixView{data[:rows*cols], rows, cols, cols, 1, true}
}

// GetShape returns the numbers of rows and columns.
func (g MatrixView) GetShape() (rows, cols int) { return g.rowCount, g.columnCount }

// GetRow returns the numbers in a row of adjacent Vecs.
func (g *MatrixView) GetRow(r int) []float32 { return g.data[r*g.rowStride:][:g.columnCount*LaneCount] }

// SliceRows returns the n rows that start at row first.
func (g MatrixView) SliceRows(first, n int) MatrixView {
	requireShape(first >= 0 && n >= 0 && first+n <= g.rowCount)
	g.data, g.rowCount = g.data[min(first*g.rowStride, len(g.data)):], n
	return g
}

// SliceColumns returns the n columns that start at column first.
func (g MatrixView) SliceColumns(first, n int) MatrixView {
	requireShape(first >= 0 && n >= 0 && first+n <= g.columnCount)
	g.data = g.data[min(first*g.columnStride, len(g.data)):]
	g.columnCount = n
	return g
}

// Transpose returns the transpose.
func (g MatrixView) Transpose() MatrixView {
	g.rowCount, g.columnCount, g.rowStride, g.columnStride = g.columnCount, g.rowCount, g.columnStride, g.rowStride
	return g
}

// UnpackLanes returns a scalar grid with a column for each lane of each of g's
// columns, which must be adjacent Vecs.
func (g MatrixView) UnpackLanes() MatrixView {
	requireShape(g.isPacked())
	g.columnCount *= LaneCount
	g.columnStride = 1
	g.isScalar = true
	return g
}

// isPacked reports whether each row is a run of adjacent Vecs.
func (g *MatrixView) isPacked() bool { return !g.isScalar && g.columnStride == LaneCount }

// BroadcastTo repeats a single row or column to reach the given size.
func (g MatrixView) BroadcastTo(rows, cols int) MatrixView {
	if g.rowCount == 1 {
		g.rowCount, g.rowStride = rows, 0
	}
	if g.columnCount == 1 {
		g.columnCount, g.columnStride = cols, 0
	}
	requireShape(g.rowCount == rows && g.columnCount == cols)
	return g
}

func (g *MatrixView) getOffset(r, c int) int { return r*g.rowStride + c*g.columnStride }

func (g *MatrixView) getCell(r, c int) *Vec { return (*Vec)(g.data[g.getOffset(r, c):]) }

func requireShape(isValid bool) {
	if !isValid {
		panic("simd: the operands' shapes do not match")
	}
}
