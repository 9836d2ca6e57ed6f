package forecast

import (
	"context"
	"slices"

	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/trainers/detmath"
)

// trainingRowCache gives a program the training rows of a window that moves forwards. A refit reads
// only its new rows. The rows of a window do not depend on which windows came before it.
type trainingRowCache struct {
	window    model.TrainingWindow // the latest, which inputs reads
	inputs    *rollingInputs
	transform model.TargetTransform

	firstIndex int // of the instance with which rawRows and targets start
	rawRows    []float64
	targets    []float64
	encoded    []float64 // the latest window's inputs, unless those are its raw rows
}

func newTrainingRowCache(params InputParams, setup model.Setup, window *model.TrainingWindow) (*trainingRowCache, error) {
	cache := &trainingRowCache{window: *window, transform: params.TargetTransform, firstIndex: window.FirstIndex}
	var err error
	cache.inputs, err = newRollingInputs(params, setup, &cache.window)
	return cache, err
}

// canAdvanceTo reports whether a window starts within the latest one, and ends no earlier.
func (c *trainingRowCache) canAdvanceTo(window *model.TrainingWindow) bool {
	latestStart, latestEnd := c.window.GetIndexRange()
	start, end := window.GetIndexRange()
	return latestStart <= start && start <= latestEnd && latestEnd <= end
}

// advanceTo refits the bases of the curve and the panels. The rows are valid until the next call.
func (c *trainingRowCache) advanceTo(ctx context.Context, window *model.TrainingWindow) (external.TrainingSet, error) {
	c.window = *window
	rawCount := c.inputs.rawCount
	start, end := window.GetIndexRange()
	for index := c.firstIndex + len(c.targets); index < end; index++ {
		offset := len(c.rawRows)
		c.rawRows = slices.Grow(c.rawRows, rawCount)[:offset+rawCount]
		c.inputs.readTrainingRow(index, c.rawRows[offset:])
		c.targets = append(c.targets, window.ComputeTarget(c.transform, index))
	}
	if err := c.inputs.refitBases(ctx); err != nil {
		return external.TrainingSet{}, err
	}
	firstRow := start - c.firstIndex
	inputs := external.NewMatrix(end-start, rawCount, c.rawRows[firstRow*rawCount:])
	if !c.inputs.isDirect() {
		inputs = external.NewMatrix(end-start, len(c.inputs.combinations), c.encodeRows(inputs.Values))
	}
	return external.TrainingSet{Inputs: inputs, Targets: external.NewVector(c.targets[firstRow:]), FirstIndex: start}, nil
}

// encodeRows applies the current fit's linear combinations to raw rows.
func (c *trainingRowCache) encodeRows(rawRows []float64) []float64 {
	encoded := c.encoded[:0]
	combinations := c.inputs.combinations
	for rawRow := range slices.Chunk(rawRows, c.inputs.rawCount) {
		for i := range combinations {
			combination := &combinations[i]
			values := rawRow[combination.FirstInput:][:len(combination.Weights)]
			encoded = append(encoded, detmath.ComputeDotProduct(combination.Weights, values)+combination.Constant)
		}
	}
	c.encoded = encoded
	return encoded
}
