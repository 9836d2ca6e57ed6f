package neuralnet

import "example.com/tracker/trainers/internal/simd"

// The methods in this file fill a tile with each run's next samples, noise and dropout masks.

// loadRows copies the inputs and targets of rowCount samples, from a position in each run's order.
func (t *trainer) loadRows(tile *tile, position, rowCount int) {
	if t.lstm != nil {
		t.selectSteps(position, rowCount)
	}
	if t.layout == unitPerLane {
		t.copyRows(t.runs[0].order[position : position+rowCount])
		return
	}
	for r := range rowCount {
		indices, orders := &t.rowIndices[r], t.orders[position+r:]
		for i := range indices[:len(t.runs)] {
			indices[i] = orders[i*t.trainingRowCount]
		}
	}
	tile.gatherProgram.RunOperations()
}

// copyRows is loadRows for the layout unitPerLane.
func (t *trainer) copyRows(samples []int32) {
	input := &t.layers[0].input
	for r, sample := range samples {
		if t.lstm == nil {
			copy(input.GetRow(r)[simd.LaneCount:], t.sequences.steps.getRow(int(sample)))
		}
		if !t.targetsAreInputs {
			copy(t.target.GetRow(r), t.targets.getRow(int(sample)))
		}
	}
	if t.lstm != nil {
		for r := range len(samples) * t.lstm.lookback {
			copy(input.GetRow(r)[simd.LaneCount:], t.sequences.steps.getRow(int(t.stepIndices[r][0])))
		}
	}
}

// selectSteps sets the row index and the bias input of every step of an LSTM's samples.
func (t *trainer) selectSteps(position, rowCount int) {
	for i := range t.runs {
		for r, sample := range t.runs[i].order[position : position+rowCount] {
			for step := range t.lstm.lookback {
				row, biasInput := t.sequences.findStep(int(sample), t.lstm.lookback-1-step)
				t.stepIndices[step*rowCount+r][i] = row
				t.layers[0].input.GetRow(step*rowCount + r)[t.layout.getBiasOffset(i)] = biasInput
			}
		}
	}
}

// addNoise perturbs the inputs, except on the steps that a short history lacks.
func (t *trainer) addNoise(rowCount int) {
	first := &t.layers[0]
	if first.inputCount == 0 {
		return
	}
	for i := range t.runs {
		r := &t.runs[i]
		if r.spec.Noise == 0 || r.isFinished {
			continue
		}
		for rowIndex := range t.countInputRows(first, rowCount) {
			if row := first.input.GetRow(rowIndex); row[t.layout.getBiasOffset(i)] != 0 {
				inputs := row[simd.LaneCount+t.layout.getOffset(0, i):]
				r.noise.addNoise(inputs, first.inputCount, t.layout.getOffset(1, 0), float32(r.spec.Noise))
			}
		}
	}
}

// drawDropoutMasks sets each hidden unit's factor to 0 or 1/(1 - rate).
func (t *trainer) drawDropoutMasks(rowCount int) {
	for i := range t.runs {
		r := &t.runs[i]
		if r.spec.Dropout == 0 || r.isFinished {
			continue
		}
		for layerIndex, shape := range r.shapes {
			if shape.inputLayer == 0 || shape.inputLayer == r.spec.BottleneckLayer {
				continue
			}
			for row := range rowCount {
				mask := t.layers[layerIndex].dropoutMask.GetRow(row)[t.layout.getOffset(0, i):]
				r.dropout.drawDropoutMask(mask, shape.inputCount, t.layout.getOffset(1, 0), r.spec.Dropout)
			}
		}
	}
}
