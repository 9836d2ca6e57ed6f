package neuralnet

import (
	"context"
	"slices"
	"sync"

	"example.com/tracker/trainers/internal/simd"
)

// An evaluator's pass computes a few Vecs of samples, with a sample in each lane.
const (
	vecsPerPass    = 2
	samplesPerPass = vecsPerPass * simd.LaneCount
)

// evaluator applies a trained net. Its matrices of values have a row for each unit.
type evaluator struct {
	arena   arena
	program simd.Program

	inputs     Sequences
	rowIndices []simd.RowIndices // vecsPerPass for each step
	biasInputs [][]float32       // of each step of an LSTM
	output     simd.MatrixView
}

var evaluatorPool = sync.Pool{New: func() any { return new(evaluator) }}

// newEvaluator builds the program from the values of layer from to those of layer to.
func newEvaluator(net Net, from, to int, inputs Inputs) *evaluator {
	e := evaluatorPool.Get().(*evaluator)
	e.inputs = inputs.getSequences()
	one := e.arena.allocateConstant(1)
	matrices := viewMatrices(net)
	var values layerValues
	if net.Lookback > 0 {
		if from == 0 {
			values = e.appendLSTM(net, matrices[0], matrices[1], one)
		}
		matrices = matrices[1:] // so that matrices[i] reads layer i, for i > 0
	}
	if len(e.biasInputs) > 0 {
		from = 1
	} else {
		e.rowIndices = slices.Grow(e.rowIndices, vecsPerPass)[:vecsPerPass]
		values = e.allocateValues(net.Widths[from])
		e.program.GatherRows(values.units.Transpose(), e.inputs.steps.getView(), e.rowIndices)
	}
	for i := from; i < to; i++ {
		next := e.allocateValues(net.Widths[i+1])
		e.program.MultiplyMatrices(next.units, matrices[i], values.withBias)
		if i+2 < len(net.Widths) {
			e.program.ApplyActivation(net.Activation.getKernel(), next.units, one)
		}
		values = next
	}
	e.output = values.units
	return e
}

// viewMatrices returns each matrix of a net's weights, with a row for each unit.
func viewMatrices(net Net) []simd.MatrixView {
	shapes := listMatrixShapes(net.Widths, net.Lookback)
	matrices := make([]simd.MatrixView, len(shapes))
	weights := net.Weights
	for i, shape := range shapes {
		matrices[i] = simd.NewScalarView(weights, shape.gateCount*shape.unitCount, shape.inputCount+1)
		weights = weights[shape.countParameters():]
	}
	return matrices
}

// layerValues are three views of a layer's units, followed by the row that multiplies the biases.
type layerValues struct{ units, bias, withBias simd.MatrixView }

func (e *evaluator) allocateValues(unitCount int) layerValues {
	withBias := e.arena.allocateMatrix(unitCount+1, vecsPerPass)
	fillSlice(withBias.GetRow(unitCount), 1)
	return layerValues{
		units:    withBias.SliceRows(0, unitCount),
		bias:     withBias.SliceRows(unitCount, 1),
		withBias: withBias,
	}
}

// appendLSTM appends all steps of the LSTM, and returns its last hidden state.
func (e *evaluator) appendLSTM(net Net, inputWeights, hiddenWeights, one simd.MatrixView) layerValues {
	unitCount := net.Widths[1]
	e.rowIndices = slices.Grow(e.rowIndices, net.Lookback*vecsPerPass)[:net.Lookback*vecsPerPass]
	input := e.allocateValues(net.Widths[0])
	hidden := e.allocateValues(unitCount)
	gateSums := e.arena.allocateMatrix(gateCount*unitCount, vecsPerPass)
	state := e.arena.allocateMatrix(unitCount, vecsPerPass)
	cell := lstmCell{previousState: state, state: state, tanhState: hidden.units, hidden: hidden.units}
	for gate := range cell.gates {
		cell.gates[gate] = gateSums.SliceRows(gate*unitCount, unitCount)
	}
	zero := e.arena.allocateConstant(0)
	e.program.MultiplyCells(hidden.units, zero, zero)
	e.program.MultiplyCells(state, zero, zero)
	for step := range net.Lookback {
		biasInput := e.arena.allocateMatrix(1, vecsPerPass)
		e.biasInputs = append(e.biasInputs, biasInput.GetRow(0))
		e.program.MultiplyCells(input.bias, biasInput, one)
		e.program.MultiplyCells(hidden.bias, biasInput, one)
		e.program.GatherRows(input.units.Transpose(), e.inputs.steps.getView(), e.rowIndices[step*vecsPerPass:])
		e.program.MultiplyMatrices(gateSums, inputWeights, input.withBias)
		e.program.AddMatrixProduct(gateSums, hiddenWeights, hidden.withBias)
		cell.appendForwardStep(&e.program, one)
	}
	return hidden // every sample has its last step, so the bias input is 1
}

func (e *evaluator) evaluateSamples(ctx context.Context, sampleCount int) (Matrix, error) {
	unitCount, _ := e.output.GetShape()
	result := Matrix{RowCount: sampleCount, ColumnCount: unitCount, Data: make([]float32, sampleCount*unitCount)}
	for first := 0; first < sampleCount; first += samplesPerPass {
		if err := ctx.Err(); err != nil {
			return Matrix{}, err
		}
		e.selectSamples(first, sampleCount-1)
		e.program.RunOperations()
		for unit := range unitCount {
			for i, value := range e.output.GetRow(unit)[:min(samplesPerPass, sampleCount-first)] {
				result.Data[(first+i)*unitCount+unit] = canonicalizeNaN(value)
			}
		}
	}
	return result, nil
}

// selectSamples points the lanes at the samples from first on. Unused lanes repeat the last sample.
func (e *evaluator) selectSamples(first, last int) {
	for i := range samplesPerPass {
		sample := min(first+i, last)
		vec, lane := i/simd.LaneCount, i%simd.LaneCount
		e.rowIndices[vec][lane] = int32(sample) // an LSTM overwrites it
		for step, biasInput := range e.biasInputs {
			e.rowIndices[step*vecsPerPass+vec][lane], biasInput[i] = e.inputs.findStep(sample, len(e.biasInputs)-1-step)
		}
	}
}

func (e *evaluator) returnToPool() {
	e.arena.releaseAll()
	e.program.ClearOperations()
	*e = evaluator{arena: e.arena, program: e.program, rowIndices: e.rowIndices[:0]}
	evaluatorPool.Put(e)
}
