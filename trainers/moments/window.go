package moments

import (
	"context"
	"math"
	"math/bits"

	"example.com/tracker/trainers/detmath"
)

const rowsPerContextCheck = 64

// RowReader copies the row with the given index into row, and reports whether it
// exists. A missing row has no weight, but it counts in the ages of the others.
type RowReader func(index int, row []float64) bool

// Window computes the moments of successive ranges of rows. It is not safe for concurrent use.
//
// A range is split at a pivot. The rows from the pivot on are accumulated
// forwards. The rows before it are accumulated backwards, with a checkpoint after
// each block of rows, so that a later start is a checkpoint plus part of a block.
// Memory is that of O(√length) Moments.
type Window struct {
	layout   Layout
	readRow  RowReader
	halfLife float64
	decay    float64 // the weight of a row of age 1
	row      []float64

	pivotRow      int
	newerMoments  *Moments // rows from pivot up to end
	endRow        int
	mergedMoments *Moments

	blockLength int
	checkpoints momentsStack // entry i has the i·blockLength rows before pivot
	blockIndex  int
	block       momentsStack // entry i has the blockIndex·blockLength + i rows before pivot
}

// NewWindow returns a window in which a row has weight 0.5^(age / halfLife), where
// the last row of the range has age 0. A halfLife of 0 gives every row weight 1.
func NewWindow(layout Layout, halfLife float64, readRow RowReader) *Window {
	return &Window{
		layout:        layout,
		readRow:       readRow,
		halfLife:      halfLife,
		decay:         ComputeWeight(1, halfLife),
		row:           make([]float64, layout.CountColumns()),
		newerMoments:  NewMoments(layout),
		mergedMoments: NewMoments(layout),
	}
}

// ComputeWeight returns 0.5^(age / halfLife), or 1 if halfLife is 0.
func ComputeWeight(age int, halfLife float64) float64 {
	if halfLife == 0 || age == 0 {
		return 1
	}
	return detmath.ComputeExp(-math.Ln2 * float64(age) / halfLife)
}

// ComputeMoments returns the moments of the rows from start up to, but not
// including, end. It reads no other row. The result is valid until the next call.
// Any range is accepted; the cost is low when neither bound decreases. The only error is the context's.
func (w *Window) ComputeMoments(ctx context.Context, start, end int) (*Moments, error) {
	if pivot := choosePivot(start, end); pivot != w.pivotRow || end < w.endRow {
		w.pivotRow = pivot
		w.endRow = pivot
		w.newerMoments.resetSums(w.layout)
		w.checkpoints.length = 0
	}
	for ; w.endRow < end; w.endRow++ {
		if w.endRow%rowsPerContextCheck == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if w.readRow(w.endRow, w.row) {
			w.newerMoments.addNewestRow(w.row, w.decay)
		} else {
			w.newerMoments.scaleWeights(w.decay)
		}
	}
	if start == w.pivotRow {
		return w.newerMoments, nil
	}
	older, err := w.computeOlderMoments(ctx, w.pivotRow-start)
	if err != nil {
		return nil, err
	}
	if older.RowCount == 0 {
		return w.newerMoments, nil
	}
	w.mergedMoments.copyFrom(w.newerMoments)
	w.mergedMoments.mergeOlderRows(older, ComputeWeight(end-w.pivotRow, w.halfLife), w.row)
	return w.mergedMoments, nil
}

// choosePivot returns the index in [start, end] with the most trailing zero bits.
// While a window rolls by its own length, this changes at most twice.
func choosePivot(start, end int) int {
	if start == 0 {
		return 0
	}
	shift := bits.Len(uint((start-1)^end)) - 1
	return end >> shift << shift
}

// computeOlderMoments returns the moments of the rowCount rows before the pivot.
func (w *Window) computeOlderMoments(ctx context.Context, rowCount int) (*Moments, error) {
	if w.checkpoints.length == 0 {
		w.blockLength = int(math.Sqrt(float64(rowCount))) + 1
		w.checkpoints.pushMoments(w.layout).resetSums(w.layout)
		w.block.length = 0
	}
	blockIndex := rowCount / w.blockLength
	for w.checkpoints.length <= blockIndex {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		firstAge := (w.checkpoints.length - 1) * w.blockLength
		w.pushOlderRows(&w.checkpoints, firstAge, w.blockLength)
	}
	if w.block.length == 0 || w.blockIndex != blockIndex {
		w.blockIndex = blockIndex
		w.block.length = 0
		w.block.pushMoments(w.layout).copyFrom(w.checkpoints.entries[blockIndex])
	}
	remainder := rowCount % w.blockLength
	for w.block.length <= remainder {
		w.pushOlderRows(&w.block, blockIndex*w.blockLength+w.block.length-1, 1)
	}
	return w.block.entries[remainder], nil
}

// pushOlderRows pushes the stack's top entry extended by rowCount rows, whose ages,
// counted from the row before the pivot, start at firstAge.
func (w *Window) pushOlderRows(stack *momentsStack, firstAge, rowCount int) {
	top := stack.entries[stack.length-1]
	extended := stack.pushMoments(w.layout)
	extended.copyFrom(top)
	for age := firstAge; age < firstAge+rowCount; age++ {
		if w.readRow(w.pivotRow-1-age, w.row) {
			extended.addOldestRow(w.row, ComputeWeight(age, w.halfLife))
		}
	}
}

// momentsStack is a stack that reuses the entries beyond its length.
type momentsStack struct {
	entries []*Moments
	length  int
}

// pushMoments returns the new top entry, whose contents are arbitrary.
func (s *momentsStack) pushMoments(layout Layout) *Moments {
	if s.length == len(s.entries) {
		s.entries = append(s.entries, NewMoments(layout))
	}
	s.length++
	return s.entries[s.length-1]
}
