package classify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// groupSize is the number of rows whose distances are summed side by side, in registers.
const groupSize = 4

// kdTree is a k-d tree of training rows. Unlike gonum's it is built without random
// numbers and breaks ties by index, even among very many equal rows.
type kdTree struct {
	box         []interval // the smallest that holds the rows, with an interval for each input
	minIndex    int
	left, right *kdTree // nil in a leaf
	splitAxis   int     // the input at whose midpoint the rows are split
	midpoint    float64

	rowIndices []int // of a leaf's rows
	// groups holds, for each groupSize of those rows, an element for each input.
	groups      [][groupSize]float64
	roundedLeaf roundedLeaf
}

type interval struct{ low, high float64 }

func newKDTree(x *mat.Dense) *kdTree {
	indices := make([]int, x.RawMatrix().Rows)
	for i := range indices {
		indices[i] = i
	}
	return buildSubtree(x, indices)
}

// getMaxLeafRows grows with the number of inputs, since a box then excludes fewer rows.
func getMaxLeafRows(inputCount int) int { return min(24+inputCount*inputCount, 256) }

// buildSubtree builds the tree of the given rows of x, and reorders indices.
func buildSubtree(x *mat.Dense, indices []int) *kdTree {
	t := &kdTree{box: computeBoundingBox(x, indices), minIndex: slices.Min(indices)}
	inputCount := len(t.box)
	if len(indices) > getMaxLeafRows(inputCount) {
		lowerCount := t.partitionRows(x, indices)
		t.left = buildSubtree(x, indices[:lowerCount])
		t.right = buildSubtree(x, indices[lowerCount:])
		return t
	}
	t.rowIndices = indices
	rows := make([][]float64, len(indices))
	for position, i := range indices {
		rows[position] = x.RawRowView(i)
	}
	t.roundedLeaf = newRoundedLeaf(rows, t.box)
	groupCount := (len(rows) + groupSize - 1) / groupSize
	t.groups = make([][groupSize]float64, groupCount*inputCount)
	for position := range groupCount * groupSize {
		for j, value := range rows[min(position, len(rows)-1)] { // the last row pads its group
			t.groups[position/groupSize*inputCount+j][position%groupSize] = value
		}
	}
	return t
}

func computeBoundingBox(x *mat.Dense, indices []int) []interval {
	box := make([]interval, x.RawMatrix().Cols)
	for j, value := range x.RawRowView(indices[0]) {
		box[j] = interval{low: value, high: value}
	}
	for _, i := range indices {
		for j, value := range x.RawRowView(i) {
			if value < box[j].low {
				box[j].low = value
			}
			if value > box[j].high {
				box[j].high = value
			}
		}
	}
	return box
}

// partitionRows halves the box across its longest side, moves the rows in the lower
// half to the front, and returns their count. Equal rows are shared equally.
func (t *kdTree) partitionRows(x *mat.Dense, indices []int) int {
	for j, side := range t.box {
		if side.high-side.low > t.box[t.splitAxis].high-t.box[t.splitAxis].low {
			t.splitAxis = j
		}
	}
	t.midpoint = (t.box[t.splitAxis].low + t.box[t.splitAxis].high) / 2
	lowerCount := 0
	for position, i := range indices {
		if x.At(i, t.splitAxis) <= t.midpoint {
			indices[position], indices[lowerCount] = indices[lowerCount], i
			lowerCount++
		}
	}
	if lowerCount == 0 || lowerCount == len(indices) {
		return len(indices) / 2
	}
	return lowerCount
}

// scanLeaf adds to the heap each of a leaf's rows that is nearer to query than one there.
func (t *kdTree) scanLeaf(query []float64, found neighborHeap) {
	var distances [groupSize]float64
	for first := 0; first < len(t.rowIndices); first += groupSize {
		if !computeDistances(&distances, t.groups[first/groupSize*len(query):], query, found[0].distance) {
			continue
		}
		for i, index := range t.rowIndices[first:min(first+groupSize, len(t.rowIndices))] {
			if candidate := (neighbor{distance: distances[i], rowIndex: index}); found.acceptsNeighbor(candidate) {
				found.replaceFarthest(candidate)
			}
		}
	}
}

// computeDistances sums the squared distances from query to a group's rows, each in order
// of input. It returns false, and leaves distances unset, as soon as all exceed limit.
func computeDistances(distances *[groupSize]float64, group [][groupSize]float64, query []float64, limit float64) bool {
	const inputsPerCheck = 8
	var d0, d1, d2, d3 float64
	group = group[:len(query)]
	for j, value := range query {
		values := &group[j]
		d0 += computeSquare(values[0] - value)
		d1 += computeSquare(values[1] - value)
		d2 += computeSquare(values[2] - value)
		d3 += computeSquare(values[3] - value)
		if uint(j)%inputsPerCheck == inputsPerCheck-1 && d0 > limit && d1 > limit && d2 > limit && d3 > limit {
			return false
		}
	}
	*distances = [groupSize]float64{d0, d1, d2, d3}
	return true
}

// computeSquare rounds its result, so that no compiler fuses it with a sum.
func computeSquare(x float64) float64 { return float64(x * x) }

// computeLowerBound returns a neighbour that no row in t is nearer than. It rounds as
// computeDistances does, so this holds to the last bit.
func (t *kdTree) computeLowerBound(query []float64) neighbor {
	distance := 0.0
	for j, side := range t.box[:len(query)] {
		below, above := side.low-query[j], query[j]-side.high
		// This is max(below, above, 0), as at most one is positive, at a fraction of max's cost.
		distance += computeSquare((below + math.Abs(below) + (above + math.Abs(above))) / 2)
	}
	return neighbor{distance: distance, rowIndex: t.minIndex}
}
