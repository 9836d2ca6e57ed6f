package neuralnet

import (
	"math"

	"example.com/tracker/trainers/internal/simd"
)

// The methods in this file move one run's parameters into and out of a block's memory.

// visitUnits visits a run's units in the order of Net.Weights, with each one's offset in a row of its layer.
func (m *model) visitUnits(runIndex int, shapes []matrixShape, visit func(layerIndex, offset int)) {
	for layerIndex, shape := range shapes {
		for gate := range shape.gateCount {
			for unit := range shape.unitCount {
				visit(layerIndex, m.layout.getOffset(gate*m.layers[layerIndex].gateStride+unit, runIndex))
			}
		}
	}
}

// initializeWeights draws a run's weights from uniform distributions. A dense layer has Xavier's, on
// ±√(6/(inputs+units)), and biases of zero. An LSTM has PyTorch's, on ±1/√units, also for its biases.
func (m *model) initializeWeights(runIndex int, r *run) {
	m.visitUnits(runIndex, r.shapes, func(layerIndex, offset int) {
		if r.spec.ZeroOutput && layerIndex+1 == len(m.layers) {
			return
		}
		l, shape := &m.layers[layerIndex], r.shapes[layerIndex]
		l.unitMask.GetRow(0)[offset] = 1
		limit := float32(math.Sqrt(6 / float64(shape.inputCount+shape.unitCount)))
		if shape.gateCount > 1 {
			limit = float32(1 / math.Sqrt(float64(shape.unitCount)))
			l.Weights.GetRow(0)[offset] = limit * r.random.drawSigned()
		}
		for input := range shape.inputCount {
			l.Weights.GetRow(1 + input)[offset] = limit * r.random.drawSigned()
		}
	})
}

// stateSelector returns a layer's weights or one of their moments.
type stateSelector func(*layer) *simd.MatrixView

func selectWeights(l *layer) *simd.MatrixView       { return &l.Weights }
func selectFirstMoments(l *layer) *simd.MatrixView  { return &l.FirstMoments }
func selectSecondMoments(l *layer) *simd.MatrixView { return &l.SecondMoments }

// extractState returns a run's weights or moments in the order of Net.Weights.
func (m *model) extractState(runIndex int, r *run, selectState stateSelector) []float32 {
	values := make([]float32, 0, r.result.CountParameters())
	m.visitUnits(runIndex, r.shapes, func(layerIndex, offset int) {
		matrix := selectState(&m.layers[layerIndex])
		for input := range r.shapes[layerIndex].inputCount {
			values = append(values, matrix.GetRow(1 + input)[offset])
		}
		values = append(values, matrix.GetRow(0)[offset])
	})
	return values
}

// loadState is the inverse of extractState.
func (m *model) loadState(runIndex int, r *run, selectState stateSelector, values []float32) {
	m.visitUnits(runIndex, r.shapes, func(layerIndex, offset int) {
		matrix := selectState(&m.layers[layerIndex])
		inputCount := r.shapes[layerIndex].inputCount
		for input, value := range values[:inputCount] {
			matrix.GetRow(1 + input)[offset] = value
		}
		matrix.GetRow(0)[offset] = values[inputCount]
		values = values[inputCount+1:]
	})
}
