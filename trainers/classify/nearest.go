package classify

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// FitNearestNeighbors is case-based reasoning: a row takes the class most common among the
// neighborCount nearest training rows, or among all if there are fewer.
// Distance is Euclidean, so the inputs should be standardised.
//
// Of two rows at the same distance the earlier is the nearer, and of classes
// with equal votes the one with the nearest row wins.
func FitNearestNeighbors(x *mat.Dense, class []int, classCount, neighborCount int) Classifier {
	if x == nil {
		return newMajorityClassifier(class, classCount)
	}
	return neighborClassifier{
		tree:          newKDTree(x),
		class:         slices.Clone(class),
		classCount:    classCount,
		neighborCount: min(neighborCount, len(class)),
	}
}

type neighborClassifier struct {
	tree                      *kdTree
	class                     []int
	classCount, neighborCount int
}

func (n neighborClassifier) PredictClasses(ctx context.Context, rows [][]float64) ([]int, error) {
	searches, err := n.tree.findNeighbors(ctx, rows, n.neighborCount)
	if err != nil {
		return nil, err
	}
	classes := make([]int, len(rows))
	for i, s := range searches {
		classes[i] = n.findMajorityClass(s.nearestNeighbors)
	}
	return classes, nil
}

func (n neighborClassifier) findMajorityClass(found neighborHeap) int {
	votes := make([]int, n.classCount)
	for _, f := range found {
		votes[n.class[f.rowIndex]]++
	}
	winner := found[0]
	for _, f := range found[1:] {
		lead := votes[n.class[f.rowIndex]] - votes[n.class[winner.rowIndex]]
		if lead > 0 || lead == 0 && f.isNearerThan(winner) {
			winner = f
		}
	}
	return n.class[winner.rowIndex]
}

// neighbor is a training row and its squared distance from the row being classified.
type neighbor struct {
	distance float64
	rowIndex int
}

// isNearerThan orders by distance, then by index. A NaN distance ties with any other,
// so that even a row with a NaN finds neighbours.
func (a neighbor) isNearerThan(b neighbor) bool {
	return a.distance < b.distance || !(a.distance > b.distance) && a.rowIndex < b.rowIndex
}

// neighborHeap holds the nearest training rows so far, as a heap with the farthest first.
type neighborHeap []neighbor

func (s neighborHeap) acceptsNeighbor(n neighbor) bool { return n.isNearerThan(s[0]) }

// replaceFarthest replaces the farthest neighbour by n.
func (s neighborHeap) replaceFarthest(n neighbor) {
	position := 0
	for child := 1; child < len(s); child = 2*position + 1 {
		if child+1 < len(s) && s[child].isNearerThan(s[child+1]) {
			child++
		}
		if !n.isNearerThan(s[child]) {
			break
		}
		s[position] = s[child]
		position = child
	}
	s[position] = n
}
