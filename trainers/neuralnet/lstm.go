package neuralnet

import "example.com/tracker/trainers/internal/simd"

// The gates of an LSTM, in PyTorch's order.
const (
	inputGate = iota
	forgetGate
	cellGate
	outputGate
	gateCount
)

var gateActivations = [gateCount]simd.Activation{simd.Sigmoid, simd.Sigmoid, simd.Tanh, simd.Sigmoid}

// lstmTileRows is the most samples that pass through an LSTM at once. The gradient is summed
// tile by tile and then step by step, so this count is part of the results.
const lstmTileRows = 4

// lstmCell views the values of one step. With the gates i, f, g and o,
//
//	state = f·previousState + i·g,  hidden = o·tanh(state)
//
// A unit whose gate sums and previous state are zero has g = 0, and so stays zero. That
// covers both the padding of a narrow net and the steps before a short history begins.
type lstmCell struct {
	gates                                   [gateCount]simd.MatrixView
	previousState, state, tanhState, hidden simd.MatrixView
}

// appendForwardStep replaces the gates' sums by their activations, and computes the state and the output.
func (c *lstmCell) appendForwardStep(program *simd.Program, one simd.MatrixView) {
	for gate, activation := range gateActivations {
		program.ApplyActivation(activation, c.gates[gate], one)
	}
	program.MultiplyCells(c.state, c.gates[forgetGate], c.previousState)
	program.MultiplyAddCells(c.state, c.gates[inputGate], c.gates[cellGate])
	program.MultiplyCells(c.tanhState, c.state, one)
	program.ApplyActivation(simd.Tanh, c.tanhState, one)
	program.MultiplyCells(c.hidden, c.gates[outputGate], c.tanhState)
}

// appendBackwardStep computes the derivatives by the gates' sums. It takes those by the step's
// output and state, overwrites the first, and replaces the second by that by the previous state.
func (c *lstmCell) appendBackwardStep(
	program *simd.Program, gateDeltas [gateCount]simd.MatrixView, hiddenDelta, stateDelta simd.MatrixView,
) {
	program.MultiplyCells(gateDeltas[outputGate], hiddenDelta, c.tanhState)
	program.BackpropActivation(simd.Tanh, hiddenDelta, c.tanhState)
	program.MultiplyAddCells(stateDelta, hiddenDelta, c.gates[outputGate])
	program.MultiplyCells(gateDeltas[inputGate], stateDelta, c.gates[cellGate])
	program.MultiplyCells(gateDeltas[forgetGate], stateDelta, c.previousState)
	program.MultiplyCells(gateDeltas[cellGate], stateDelta, c.gates[inputGate])
	program.MultiplyCells(stateDelta, stateDelta, c.gates[forgetGate])
	for gate, activation := range gateActivations {
		program.BackpropActivation(activation, gateDeltas[gate], c.gates[gate])
	}
}

// lstm is the memory in which a block's LSTMs are trained. In a tile of n samples, step s
// has the rows from s·n on, so that one product sums the gradient over samples and steps.
//
// The first column of both layers' inputs multiplies the biases. It is 0 on a step that a
// short history lacks, as the other inputs are, so such a step adds nothing to any gradient.
type lstm struct {
	lookback                int
	inputLayer, hiddenLayer *layer // they share their output, the gates, and their delta
	gateColumnCount         int

	states, tanhStates        simd.MatrixView
	zeroConstant, oneConstant simd.MatrixView
	// These have a row for each sample.
	output, hiddenDelta, stateDelta simd.MatrixView
}

// allocateLSTM sets up the first two layers for tiles of rowCount samples.
func (m *model) allocateLSTM(a *arena, lookback, rowCount int) {
	inputLayer, hiddenLayer := &m.layers[0], &m.layers[1]
	columnCount := m.layout.countColumns(hiddenLayer.inputCount)
	stepRowCount := lookback * rowCount
	gates := a.allocatePaddedMatrix(stepRowCount, gateCount*columnCount)
	gateDeltas := a.allocatePaddedMatrix(stepRowCount, gateCount*columnCount)
	for _, l := range []*layer{inputLayer, hiddenLayer} {
		l.input = a.allocatePaddedMatrix(stepRowCount, 1+m.layout.countColumns(l.inputCount))
		l.output = gates
		l.delta = gateDeltas
	}
	m.lstm = &lstm{
		lookback:        lookback,
		inputLayer:      inputLayer,
		hiddenLayer:     hiddenLayer,
		gateColumnCount: columnCount,
		states:          a.allocateMatrix(stepRowCount, columnCount),
		tanhStates:      a.allocateMatrix(stepRowCount, columnCount),
		zeroConstant:    a.allocateConstant(0),
		oneConstant:     a.allocateConstant(1),
		hiddenDelta:     a.allocateMatrix(rowCount, columnCount),
		stateDelta:      a.allocateMatrix(rowCount, columnCount),
	}
}

func (r *lstm) sliceGates(view simd.MatrixView) (gates [gateCount]simd.MatrixView) {
	for gate := range gates {
		gates[gate] = view.SliceColumns(gate*r.gateColumnCount, r.gateColumnCount)
	}
	return gates
}

// getPreviousHidden returns the hidden state that a step reads.
func (r *lstm) getPreviousHidden(step, rowCount int) simd.MatrixView {
	if step == r.lookback {
		return r.output.SliceRows(0, rowCount)
	}
	return r.hiddenLayer.input.SliceRows(step*rowCount, rowCount).SliceColumns(1, r.gateColumnCount)
}

func (r *lstm) getCell(step, rowCount int) *lstmCell {
	cell := &lstmCell{
		gates:         r.sliceGates(r.inputLayer.output.SliceRows(step*rowCount, rowCount)),
		previousState: r.zeroConstant,
		state:         r.states.SliceRows(step*rowCount, rowCount),
		tanhState:     r.tanhStates.SliceRows(step*rowCount, rowCount),
		hidden:        r.getPreviousHidden(step+1, rowCount),
	}
	if step > 0 {
		cell.previousState = r.states.SliceRows((step-1)*rowCount, rowCount)
	}
	return cell
}

// appendForwardPass computes the last hidden state of rowCount samples.
func (r *lstm) appendForwardPass(program *simd.Program, layout layout, rowCount int) {
	stepRowCount := r.lookback * rowCount
	inputs := r.inputLayer.input.SliceRows(0, stepRowCount)
	hiddenInputs := r.hiddenLayer.input.SliceRows(0, stepRowCount)
	gates := r.inputLayer.output.SliceRows(0, stepRowCount)
	program.MultiplyCells(hiddenInputs.SliceColumns(0, 1), inputs.SliceColumns(0, 1), r.oneConstant)
	program.MultiplyCells(r.getPreviousHidden(0, rowCount), r.zeroConstant, r.zeroConstant)
	program.MultiplyMatrices(gates, layout.viewByInput(inputs, r.inputLayer.inputCount), r.inputLayer.Weights)
	for step := range r.lookback {
		previous := layout.viewByInput(hiddenInputs.SliceRows(step*rowCount, rowCount), r.hiddenLayer.inputCount)
		program.AddMatrixProduct(gates.SliceRows(step*rowCount, rowCount), previous, r.hiddenLayer.Weights)
		r.getCell(step, rowCount).appendForwardStep(program, r.oneConstant)
	}
}

// appendBackwardPass propagates hiddenDelta back through all steps.
func (r *lstm) appendBackwardPass(program *simd.Program, layout layout, rowCount int) {
	hiddenDelta := r.hiddenDelta.SliceRows(0, rowCount)
	stateDelta := r.stateDelta.SliceRows(0, rowCount)
	program.MultiplyCells(stateDelta, r.zeroConstant, r.zeroConstant)
	r.hiddenLayer.appendTranspose(program, layout)
	for step := r.lookback - 1; step >= 0; step-- {
		gateDeltas := r.hiddenLayer.delta.SliceRows(step*rowCount, rowCount)
		r.getCell(step, rowCount).appendBackwardStep(program, r.sliceGates(gateDeltas), hiddenDelta, stateDelta)
		if step > 0 {
			r.hiddenLayer.appendInputDelta(program, layout, hiddenDelta, gateDeltas)
		}
	}
}
