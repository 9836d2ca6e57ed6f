package nelsonsiegel

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

const (
	curvaturePeak = 1.7932821329 // the x at which the curvature loading C(x) is greatest
	gridSteps     = 20
	gridWidth     = gridSteps + 1
)

// gridPoint is a pair of decays on a log scale, each from 0, which puts the hump at
// the longest maturity, to gridSteps, which puts it at the shortest.
type gridPoint [2]float64

// decayGrid holds the design at every integer point, decomposed once for all curves.
type decayGrid struct {
	minDecay, logStep float64    // the decay at 0, and the log of the ratio between nodes
	nodes             []gridNode // the first decay varies fastest
}

type gridNode struct {
	gridPoint
	*designMatrix
}

func newDecayGrid(years []float64, curvatureCount int) decayGrid {
	shortest, longest := slices.Min(years), slices.Max(years)
	g := decayGrid{minDecay: curvaturePeak / longest, logStep: detmath.ComputeLog(longest/shortest) / gridSteps}
	for second := range 1 + (curvatureCount-1)*gridSteps {
		for first := range gridWidth {
			p := gridPoint{float64(first), float64(second)}
			design := newDesignMatrix(years, curvatureCount).setDecays(g.computeDecays(p))
			g.nodes = append(g.nodes, gridNode{gridPoint: p, designMatrix: design})
		}
	}
	return g
}

func (g decayGrid) computeDecays(p gridPoint) (d decayPair) {
	for i := range d {
		d[i] = g.minDecay * detmath.ComputeExp(float64(p[i]*g.logStep))
	}
	return d
}

// findStartPoints returns the few best nodes among those that fit t at least as well as
// their neighbours. The error has several local minima, and each of these is near another.
func (g decayGrid) findStartPoints(t fitTarget) []gridPoint {
	const maxStartCount = 3
	loss := g.computeLosses(t)
	var localMinima []int
	for i, nodeLoss := range loss {
		isLower := func(exists bool, j int) bool { return exists && loss[j] < nodeLoss }
		if nodeLoss < math.Inf(1) && !isLower(i%gridWidth > 0, i-1) && !isLower(i%gridWidth < gridSteps, i+1) &&
			!isLower(i >= gridWidth, i-gridWidth) && !isLower(i+gridWidth < len(loss), i+gridWidth) {
			localMinima = append(localMinima, i)
		}
	}
	slices.SortStableFunc(localMinima, func(a, b int) int { return cmp.Compare(loss[a], loss[b]) })
	starts := make([]gridPoint, min(len(localMinima), maxStartCount))
	for i := range starts {
		starts[i] = g.nodes[localMinima[i]].gridPoint
	}
	return starts
}

// computeLosses returns each node's sum of squared errors, or infinity for most of
// those that are too far above the lowest to be worth refining.
func (g decayGrid) computeLosses(t fitTarget) []float64 {
	const cutoffRatio, sampleStride = 2, 17
	lossCutoff := math.Inf(1)
	evaluateNode := func(n gridNode) float64 {
		loss := n.solveBetas(t, lossCutoff).loss
		lossCutoff = min(lossCutoff, cutoffRatio*math.Abs(loss))
		return loss
	}
	for i := 0; i < len(g.nodes); i += sampleStride {
		evaluateNode(g.nodes[i]) // a scattered sample lowers lossCutoff early
	}
	losses := make([]float64, len(g.nodes))
	for i, n := range g.nodes {
		losses[i] = evaluateNode(n)
	}
	return losses
}
