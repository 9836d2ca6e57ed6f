// Package classify assigns rows of inputs to classes, the same way on every
// machine.
//
// Each classifier is fitted to the rows of a matrix x and to each row's class, numbered
// from 0 to classCount-1. A class without rows is never predicted. A nil x means that
// there are no inputs: every row then gets the largest class, or the first of the largest.
package classify

import (
	"context"
	"slices"
)

// Classifier is a fitted rule. It is safe for concurrent use.
type Classifier interface {
	// PredictClasses returns the class of each row of inputs, which does not
	// depend on the other rows. The only error is that of ctx.
	PredictClasses(ctx context.Context, rows [][]float64) ([]int, error)
}

// constantClassifier gives every row the same class.
type constantClassifier int

func (c constantClassifier) PredictClasses(_ context.Context, rows [][]float64) ([]int, error) {
	return slices.Repeat([]int{int(c)}, len(rows)), nil
}

func newMajorityClassifier(class []int, classCount int) Classifier {
	sizes := countClassSizes(class, classCount)
	return constantClassifier(slices.Index(sizes, slices.Max(sizes)))
}

func countClassSizes(class []int, classCount int) []int {
	sizes := make([]int, classCount)
	for _, c := range class {
		sizes[c]++
	}
	return sizes
}
