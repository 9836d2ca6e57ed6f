package classify

import (
	"math"

	"example.com/tracker/trainers/internal/simd"
)

// A leafFilter tests a few Vecs of queries at a time, with a query in each lane.
const (
	filterVecCount   = 2
	filterQueryCount = filterVecCount * simd.LaneCount
)

// roundedLeaf holds a leaf's rows in float32, relative to the centre of its box.
type roundedLeaf struct {
	center []float64
	// terms has a row for each training row p: its coordinates, then -|p|² and 1.
	terms          simd.MatrixView
	maxSquaredNorm float64
}

func newRoundedLeaf(rows [][]float64, box []interval) roundedLeaf {
	leaf := roundedLeaf{center: make([]float64, len(box))}
	for j, side := range box {
		leaf.center[j] = (side.low + side.high) / 2
	}
	terms := make([]float32, 0, len(rows)*(len(box)+2))
	for _, row := range rows {
		squaredNorm := 0.0
		for j, value := range row {
			terms = append(terms, float32(value-leaf.center[j]))
			squaredNorm += computeSquare(value - leaf.center[j])
		}
		terms = append(terms, float32(-squaredNorm), 1)
		leaf.maxSquaredNorm = max(leaf.maxSquaredNorm, squaredNorm)
	}
	leaf.terms = simd.NewScalarView(terms, len(rows), len(box)+2)
	return leaf
}

// leafFilter proves, for most queries, that a leaf has no row p within the squared distance
// limit of the query q. It computes limit - |p - q|² = 2p·q - |p|² + (limit - |q|²) as a float32
// matrix product, plus a margin that exceeds the rounding error. So it never changes a result.
type leafFilter struct {
	leaf    *roundedLeaf
	program simd.Program
	// queryTerms has a row for each column of roundedLeaf.terms: 2q, then 1 and limit - |q|² + margin.
	queryTerms []float32
	scores     []float32 // of each row, for each query
	scoreSums  [filterQueryCount]float32
	ones       simd.Vec
}

func newLeafFilter(inputCount int) *leafFilter {
	f := &leafFilter{
		queryTerms: make([]float32, (inputCount+2)*filterQueryCount),
		scores:     make([]float32, getMaxLeafRows(inputCount)*filterQueryCount),
	}
	f.ones.FillLanes(1)
	return f
}

// selectLeaf builds the program that sums each query's positive scores over a leaf's rows.
func (f *leafFilter) selectLeaf(leaf *roundedLeaf) {
	f.leaf = leaf
	rowCount, termCount := leaf.terms.GetShape()
	scores := simd.NewVecView(f.scores, rowCount, filterVecCount)
	one := simd.NewVecView(f.ones[:], 1, 1)
	f.program.ClearOperations()
	f.program.MultiplyMatrices(scores, leaf.terms, simd.NewVecView(f.queryTerms, termCount, filterVecCount))
	f.program.ApplyActivation(simd.ReLU, scores, one)
	f.program.MultiplyMatrices(simd.NewVecView(f.scoreSums[:], 1, filterVecCount), one.BroadcastTo(1, rowCount), scores)
}

// visitCandidates visits each search that the selected leaf may improve, and a few others.
func (f *leafFilter) visitCandidates(searches []*neighborSearch, visit func(*neighborSearch)) {
	for len(searches) > 0 {
		group := searches[:min(len(searches), filterQueryCount)]
		searches = searches[len(group):]
		for lane, s := range group {
			f.loadQuery(lane, s.query, s.nearestNeighbors[0].distance)
		}
		f.program.RunOperations()
		for lane, s := range group {
			if f.scoreSums[lane] != 0 { // which also holds for NaN
				visit(s)
			}
		}
	}
}

func (f *leafFilter) loadQuery(lane int, query []float64, limit float64) {
	// A sum of n float32 products errs by under (n+2)·2⁻²⁴ of the sum of their sizes, which
	// is at most twice magnitude. The margin doubles that, and allows for underflow.
	const errorPerTerm, underflowError, maxMagnitude = 0x1p-22, 1e-30, 1e30
	squaredNorm := 0.0
	for j, center := range f.leaf.center {
		f.queryTerms[j*filterQueryCount+lane] = float32(2 * (query[j] - center))
		squaredNorm += computeSquare(query[j] - center)
	}
	magnitude := f.leaf.maxSquaredNorm + squaredNorm + limit
	margin := float64(len(query)+8)*errorPerTerm*magnitude + underflowError
	offset := limit - squaredNorm + margin
	if !(magnitude < maxMagnitude) {
		offset = math.NaN() // the product could overflow, so make the query a candidate
	}
	f.queryTerms[len(query)*filterQueryCount+lane] = 1
	f.queryTerms[(len(query)+1)*filterQueryCount+lane] = float32(offset)
}
