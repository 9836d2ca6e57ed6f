package classify

import (
	"context"
	"math"
	"slices"
)

// neighborSearch is the state of one query.
type neighborSearch struct {
	query            []float64
	nearestNeighbors neighborHeap
	firstLeaf        *kdTree // which has been scanned already
}

// findNeighbors returns the neighborCount nearest training rows of each query.
//
// With many inputs a box excludes few rows, and a query must visit a large share of the leaves. So all
// queries walk the tree together: a leaf is then read once, and a leafFilter tests them in SIMD lanes.
func (t *kdTree) findNeighbors(ctx context.Context, queries [][]float64, neighborCount int) ([]*neighborSearch, error) {
	searches := make([]*neighborSearch, len(queries))
	for i, query := range queries {
		s := &neighborSearch{query: query, firstLeaf: t.findLeaf(query)}
		s.nearestNeighbors = slices.Repeat(neighborHeap{{distance: math.Inf(1), rowIndex: math.MaxInt}}, neighborCount)
		s.firstLeaf.scanLeaf(query, s.nearestNeighbors)
		searches[i] = s
	}
	walker := treeWalker{filter: newLeafFilter(len(t.box))}
	return searches, walker.visitNode(ctx, t, searches)
}

// findLeaf returns a leaf that is near to query, to give its search a first limit.
func (t *kdTree) findLeaf(query []float64) *kdTree {
	for t.left != nil {
		if query[t.splitAxis] > t.midpoint {
			t = t.right
		} else {
			t = t.left
		}
	}
	return t
}

type treeWalker struct {
	filter *leafFilter
	stack  []*neighborSearch // the active searches of each node on the current path, end to end
}

// visitNode offers the rows under a node to those searches that its box does not exclude.
func (w *treeWalker) visitNode(ctx context.Context, node *kdTree, searches []*neighborSearch) error {
	const minFilteredSearches = 3 // fewer are quicker to scan exactly
	stackBase := len(w.stack)
	defer func() { w.stack = w.stack[:stackBase] }()
	for _, s := range searches {
		if s.firstLeaf != node && s.nearestNeighbors.acceptsNeighbor(node.computeLowerBound(s.query)) {
			w.stack = append(w.stack, s)
		}
	}
	active := w.stack[stackBase:]
	scanLeaf := func(s *neighborSearch) { node.scanLeaf(s.query, s.nearestNeighbors) }
	switch {
	case len(active) == 0:
		return nil
	case node.left != nil:
		if err := w.visitNode(ctx, node.left, active); err != nil {
			return err
		}
		return w.visitNode(ctx, node.right, active)
	case len(active) < minFilteredSearches:
		for _, s := range active {
			scanLeaf(s)
		}
	default:
		w.filter.selectLeaf(&node.roundedLeaf)
		w.filter.visitCandidates(active, scanLeaf)
	}
	return ctx.Err()
}
