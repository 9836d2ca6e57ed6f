package neuralnet

import (
	"math/bits"

	"example.com/tracker/trainers/internal/simd"
)

// arena allocates zeroed memory that is all released at once.
type arena struct {
	chunk      []float32
	usedLength int
}

// minChunkLength is in floats. Chunks are powers of two from this size up, which Go
// starts on a page, so that no Vec straddles two cache lines.
const minChunkLength = 1 << 14

func (a *arena) allocateVecs(length int) []float32 {
	length *= simd.LaneCount
	if a.usedLength+length > len(a.chunk) {
		size := max(minChunkLength, 2*len(a.chunk), 1<<bits.Len(uint(length)))
		a.chunk = make([]float32, size)
		a.usedLength = 0
	}
	a.usedLength += length
	return a.chunk[a.usedLength-length : a.usedLength : a.usedLength]
}

func (a *arena) allocateMatrix(rowCount, columnCount int) simd.MatrixView {
	return simd.NewVecView(a.allocateVecs(rowCount*columnCount), rowCount, columnCount)
}

// allocatePaddedMatrix is allocateMatrix with the row stride of padRowStride.
func (a *arena) allocatePaddedMatrix(rowCount, columnCount int) simd.MatrixView {
	return a.allocateMatrix(rowCount, padRowStride(columnCount)).SliceColumns(0, columnCount)
}

// padRowStride avoids a multiple of 16 Vecs, at which a column maps to at most four cache sets.
func padRowStride(columnCount int) int {
	if columnCount%16 == 0 {
		return columnCount + 1
	}
	return columnCount
}

// allocateFilled returns a matrix with value in every lane of every cell.
func (a *arena) allocateFilled(rowCount, columnCount int, value float32) simd.MatrixView {
	data := a.allocateVecs(rowCount * columnCount)
	fillSlice(data, value)
	return simd.NewVecView(data, rowCount, columnCount)
}

// allocateConstant returns one cell with value in every lane.
func (a *arena) allocateConstant(value float32) simd.MatrixView { return a.allocateFilled(1, 1, value) }

func (a *arena) releaseAll() {
	clear(a.chunk[:a.usedLength])
	a.usedLength = 0
}

func fillSlice(s []float32, x float32) {
	for i := range s {
		s[i] = x
	}
}
