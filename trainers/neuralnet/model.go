package neuralnet

import "example.com/tracker/trainers/internal/simd"

// maxTileRows is the most rows that pass through a net at once. A longer batch adds
// up its gradient tile by tile, so that its values stay in the cache.
const maxTileRows = 64

// model is the memory of a block's nets.
//
// A net narrower than the block is padded with units whose weights are zero. They
// output zero, get no gradient, and add only zeros to the sums of real units.
type model struct {
	layout      layout
	activation  simd.Activation
	rule        simd.UpdateRule
	hasDropout  bool
	layers      []layer // one for each matrix of weights
	denseLayers []layer // the end of layers
	lstm        *lstm   // nil in a dense net

	state            simd.OptimizerState // every layer's, in one row
	gradient         simd.MatrixView     // of state.Weights, summed over the batch so far
	inverseBatchSize simd.MatrixView
	target           simd.MatrixView
	squaredErrors    simd.MatrixView // each output's sum of squared errors
	finiteCheck      simd.MatrixView // see appendFiniteCheck
}

// layer is a matrix of weights and the units that it feeds. The matrix has a row
// of biases, then a row for each input.
type layer struct {
	inputCount int
	unitCount  int // of all gates, with the padding between them
	gateStride int // in units; 0 in a dense layer
	simd.OptimizerState
	gradient simd.MatrixView
	unitMask simd.MatrixView // 1 for a real unit, 0 for padding

	// These have a row for each row of a tile.
	input  simd.MatrixView // a Vec of ones, then the inputs
	output simd.MatrixView
	delta  simd.MatrixView // the loss's derivative by each unit's sum
	// The previous layer writes rawInput and reads inputDelta. With dropout the
	// inputs are rawInput times dropoutMask; without it they are rawInput itself.
	rawInput, dropoutMask, inputDelta simd.MatrixView

	// transposedWeights has a row for each unit and a column for each input. In the layout
	// unitPerLane it is a copy, gathered from paddedWeights: Weights and its padding row.
	transposedWeights, paddedWeights simd.MatrixView
	transposeIndices                 []simd.RowIndices
}

// allocateLayers lays out nets of these widths for tiles of rowCount samples.
func (m *model) allocateLayers(a *arena, widths []int, lookback, rowCount int) {
	for _, shape := range listMatrixShapes(widths, lookback) {
		l := layer{inputCount: shape.inputCount, unitCount: shape.unitCount}
		if shape.gateCount > 1 {
			l.gateStride = m.layout.padWidth(shape.unitCount)
			l.unitCount = shape.gateCount * l.gateStride
		}
		l.unitMask = a.allocateMatrix(1, m.layout.countColumns(l.unitCount))
		m.layers = append(m.layers, l)
	}
	m.denseLayers = m.layers
	if lookback > 0 {
		m.denseLayers = m.layers[2:]
		m.allocateLSTM(a, lookback, rowCount)
	}
	m.allocateDenseLayers(a, rowCount)
	m.inverseBatchSize = a.allocateMatrix(1, 1)
	m.finiteCheck = a.allocateMatrix(1, 1)
	m.allocateWeights(a)
}

func (m *model) allocateDenseLayers(a *arena, rowCount int) {
	for i := range m.denseLayers {
		l := &m.denseLayers[i]
		columnCount := m.layout.countColumns(l.inputCount)
		l.input = allocateWithBiasColumn(a, rowCount, columnCount)
		l.delta = a.allocateMatrix(rowCount, m.layout.countColumns(l.unitCount))
		l.rawInput = l.input.SliceColumns(1, columnCount)
		if m.hasDropout && m.readsHiddenUnits(i) {
			l.rawInput = a.allocateMatrix(rowCount, columnCount)
			l.dropoutMask = a.allocateFilled(rowCount, columnCount, 1)
		}
		if i > 0 {
			m.denseLayers[i-1].output = l.rawInput
			l.inputDelta = m.denseLayers[i-1].delta
		} else if m.lstm != nil {
			m.lstm.output = l.rawInput
			l.inputDelta = m.lstm.hiddenDelta
		}
	}
	last := &m.layers[len(m.layers)-1]
	last.output = last.delta
	m.target = a.allocateMatrix(rowCount, m.layout.countColumns(last.unitCount))
	m.squaredErrors = a.allocateMatrix(1, m.layout.countColumns(last.unitCount))
}

// readsHiddenUnits is false for the dense layer that reads the net's inputs.
func (m *model) readsHiddenUnits(denseIndex int) bool { return denseIndex > 0 || m.lstm != nil }

// allocateWeights puts the layers' matrices end to end, so that one primitive can pass over them all.
func (m *model) allocateWeights(a *arena) {
	paddingRows := m.layout.countPaddingRows()
	cellCount := 0
	for i := range m.layers {
		cellCount += (1 + m.layers[i].inputCount + paddingRows) * m.layers[i].getRowStride(m.layout)
	}
	m.state = simd.OptimizerState{
		Weights:       a.allocateMatrix(1, cellCount),
		FirstMoments:  a.allocateMatrix(1, cellCount),
		SecondMoments: a.allocateMatrix(1, cellCount),
	}
	m.gradient = a.allocateMatrix(1, cellCount)
	offset := 0
	for i := range m.layers {
		l := &m.layers[i]
		rowStride := l.getRowStride(m.layout)
		viewRows := func(cells *simd.MatrixView, rowCount int) simd.MatrixView {
			view := simd.NewVecView(cells.GetRow(0)[offset:], rowCount, rowStride)
			return view.SliceColumns(0, m.layout.countColumns(l.unitCount))
		}
		rowCount := 1 + l.inputCount
		l.Weights = viewRows(&m.state.Weights, rowCount)
		l.FirstMoments = viewRows(&m.state.FirstMoments, rowCount)
		l.SecondMoments = viewRows(&m.state.SecondMoments, rowCount)
		l.gradient = viewRows(&m.gradient, rowCount)
		l.paddedWeights = viewRows(&m.state.Weights, rowCount+paddingRows)
		offset += (rowCount + paddingRows) * rowStride * simd.LaneCount
		if i > 0 {
			l.allocateTransposedWeights(a, m.layout)
		}
	}
}

// getRowStride returns the distance between the rows of the layer's weights, in Vecs.
func (l *layer) getRowStride(layout layout) int {
	if l.gateStride > 0 {
		return padRowStride(layout.countColumns(l.unitCount))
	}
	return layout.countColumns(l.unitCount)
}

func allocateWithBiasColumn(a *arena, rowCount, columnCount int) simd.MatrixView {
	view := a.allocateMatrix(rowCount, 1+columnCount)
	for row := range rowCount {
		fillSlice(view.GetRow(row)[:simd.LaneCount], 1)
	}
	return view
}

func (l *layer) allocateTransposedWeights(a *arena, layout layout) {
	if layout == runPerLane {
		l.transposedWeights = l.Weights.SliceRows(1, l.inputCount).Transpose()
		return
	}
	l.transposedWeights = a.allocateMatrix(max(l.unitCount, simd.GatherColumnCount), layout.countColumns(l.inputCount))
	l.transposeIndices = make([]simd.RowIndices, layout.countColumns(l.inputCount))
	for i := range len(l.transposeIndices) * simd.LaneCount {
		l.transposeIndices[i/simd.LaneCount][i%simd.LaneCount] = int32(1 + min(i, l.inputCount))
	}
}

// countInputRows returns how many rows of a layer's input belong to rowCount samples.
func (m *model) countInputRows(l *layer, rowCount int) int {
	if l.gateStride > 0 {
		return rowCount * m.lstm.lookback
	}
	return rowCount
}

// getInputs returns the net's inputs for the first rowCount samples of a tile.
func (m *model) getInputs(rowCount int) simd.MatrixView {
	l := &m.layers[0]
	return l.input.SliceRows(0, m.countInputRows(l, rowCount)).SliceColumns(1, m.layout.countColumns(l.inputCount))
}

// viewLayerInputs returns the first rows of a layer's ones and inputs, by unit.
func (m *model) viewLayerInputs(l *layer, rowCount int) simd.MatrixView {
	return m.layout.viewByInput(l.input.SliceRows(0, rowCount), l.inputCount)
}
