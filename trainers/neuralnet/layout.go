package neuralnet

import "example.com/tracker/trainers/internal/simd"

// layout is how a block's nets lie in the lanes. Both layouts compute the same
// sums in the same order.
type layout int

const (
	// runPerLane gives each run a lane, and each unit a Vec.
	runPerLane layout = iota
	// unitPerLane has one run, with 16 of its units in each Vec.
	unitPerLane
)

// countColumns returns the number of Vecs that a layer of this width takes.
func (l layout) countColumns(width int) int {
	if l == unitPerLane {
		return (width + simd.LaneCount - 1) / simd.LaneCount
	}
	return width
}

// padWidth returns the number of units that fit in the Vecs of a layer of this width.
func (l layout) padWidth(width int) int {
	if l == unitPerLane {
		return l.countColumns(width) * simd.LaneCount
	}
	return width
}

// countCells returns the number of Vecs that the weights of dense layers take.
func (l layout) countCells(widths []int) int {
	n := 0
	for i := 1; i < len(widths); i++ {
		n += (widths[i-1] + 1) * l.countColumns(widths[i])
	}
	return n
}

// getOffset returns the index of a run's unit in a row of Vecs.
func (l layout) getOffset(unit, run int) int {
	if l == unitPerLane {
		return unit
	}
	return unit*simd.LaneCount + run
}

// getBiasOffset returns the index, in a row of a layer's input, of the number that multiplies a run's biases.
func (l layout) getBiasOffset(run int) int {
	if l == unitPerLane {
		return simd.LaneCount - 1
	}
	return run
}

// sliceRunLanes returns the part of v that belongs to a run.
func (l layout) sliceRunLanes(v []float32, run int) []float32 {
	if l == unitPerLane {
		return v
	}
	return v[run : run+1]
}

// viewByUnit returns view as the left factor of a product, with a column for each unit.
func (l layout) viewByUnit(view simd.MatrixView, unitCount int) simd.MatrixView {
	if l == unitPerLane {
		return view.UnpackLanes().SliceColumns(0, unitCount)
	}
	return view
}

// viewByInput is like viewByUnit for rows that start with a Vec of ones, which gives one
// more column.
func (l layout) viewByInput(view simd.MatrixView, inputCount int) simd.MatrixView {
	if l == unitPerLane {
		return view.UnpackLanes().SliceColumns(simd.LaneCount-1, 1+inputCount)
	}
	return view
}

// countPaddingRows is the number of rows of zeros below each matrix of weights. The
// layout unitPerLane pads the matrix's transpose from there.
func (l layout) countPaddingRows() int {
	if l == unitPerLane {
		return 1
	}
	return 0
}
