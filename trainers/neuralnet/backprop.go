package neuralnet

import "example.com/tracker/trainers/internal/simd"

// The methods in this file append the stages of training to a program, for the
// first rows of a tile. They are the same for every layout and processor.

// appendForwardPass computes every unit's value, then the output's errors.
func (m *model) appendForwardPass(program *simd.Program, rowCount int) {
	if m.lstm != nil {
		m.lstm.appendForwardPass(program, m.layout, rowCount)
	}
	for i := range m.denseLayers {
		l := &m.denseLayers[i]
		if m.hasDropout && m.readsHiddenUnits(i) {
			inputs := l.input.SliceRows(0, rowCount).SliceColumns(1, m.layout.countColumns(l.inputCount))
			program.MultiplyCells(inputs, l.rawInput.SliceRows(0, rowCount), l.dropoutMask.SliceRows(0, rowCount))
		}
		output := l.output.SliceRows(0, rowCount)
		program.MultiplyMatrices(output, m.viewLayerInputs(l, rowCount), l.Weights)
		if i+1 < len(m.denseLayers) {
			program.ApplyActivation(m.activation, output, l.unitMask)
		} else {
			program.ComputeLossGradient(output, m.target.SliceRows(0, rowCount), m.squaredErrors, 2/float32(l.unitCount))
		}
	}
}

// appendBackwardPass propagates the errors back to every hidden layer.
func (m *model) appendBackwardPass(program *simd.Program, rowCount int) {
	for i := len(m.denseLayers) - 1; i >= 0 && m.readsHiddenUnits(i); i-- {
		l := &m.denseLayers[i]
		inputDelta := l.inputDelta.SliceRows(0, rowCount)
		l.appendTranspose(program, m.layout)
		l.appendInputDelta(program, m.layout, inputDelta, l.delta.SliceRows(0, rowCount))
		if m.hasDropout {
			program.MultiplyCells(inputDelta, inputDelta, l.dropoutMask.SliceRows(0, rowCount))
		}
		if i > 0 {
			program.BackpropActivation(m.activation, inputDelta, l.rawInput.SliceRows(0, rowCount))
		}
	}
	if m.lstm != nil {
		m.lstm.appendBackwardPass(program, m.layout, rowCount)
	}
}

// appendTranspose updates transposedWeights, in the layout where that is a copy.
func (l *layer) appendTranspose(program *simd.Program, layout layout) {
	if layout == unitPerLane {
		unitCount, _ := l.transposedWeights.GetShape()
		source := l.paddedWeights.UnpackLanes().SliceColumns(0, unitCount)
		program.GatherRows(l.transposedWeights.Transpose(), source, l.transposeIndices)
	}
}

// appendInputDelta computes the loss's derivatives by the layer's inputs from those by its units' sums.
func (l *layer) appendInputDelta(program *simd.Program, layout layout, inputDelta, delta simd.MatrixView) {
	program.MultiplyMatrices(inputDelta, layout.viewByUnit(delta, l.unitCount), l.transposedWeights.SliceRows(0, l.unitCount))
}

// appendRowUpdate moves the weights by the gradient of one row, without storing it.
func (m *model) appendRowUpdate(program *simd.Program) {
	for i := range m.layers {
		l := &m.layers[i]
		program.ApplyOptimizerStep(&m.rule, l.OptimizerState, m.viewLayerInputs(l, 1).Transpose(), l.delta.SliceRows(0, 1))
	}
}

// appendGradientSum adds the gradient of each row to the batch's.
func (m *model) appendGradientSum(program *simd.Program, rowCount int) {
	for i := range m.layers {
		l := &m.layers[i]
		inputRowCount := m.countInputRows(l, rowCount)
		program.AddMatrixProduct(l.gradient, m.viewLayerInputs(l, inputRowCount).Transpose(), l.delta.SliceRows(0, inputRowCount))
	}
}

// appendBatchUpdate moves the weights by the batch's mean gradient.
func (m *model) appendBatchUpdate(program *simd.Program) {
	program.ApplyOptimizerStep(&m.rule, m.state, m.inverseBatchSize, m.gradient)
}

// appendFlush zeroes what is decaying away, as the moments and weights of a dead unit
// do, before it reaches the subnormal numbers which are slow on many processors.
func (m *model) appendFlush(program *simd.Program) {
	const threshold = 0x1p-50
	program.FlushToZero(m.state.Weights, threshold)
	program.FlushToZero(m.state.FirstMoments, threshold)
	program.FlushToZero(m.state.SecondMoments, threshold*threshold)
}

// appendFiniteCheck sets finiteCheck to Σ 0·w, which is NaN where a weight is not finite.
func (m *model) appendFiniteCheck(program *simd.Program, zero simd.MatrixView) {
	_, cellCount := m.state.Weights.GetShape()
	program.MultiplyMatrices(m.finiteCheck, zero.BroadcastTo(1, cellCount), m.state.Weights.Transpose())
}
