package neuralnet

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
)

// newSeriesSequences returns a sample that ends at each row, so the first ones have a short history.
func newSeriesSequences(steps Matrix) Sequences {
	spans := make([]Span, steps.RowCount)
	for i := range spans {
		spans[i].End = i + 1
	}
	return NewSequences(steps, spans)
}

// newChirp returns amplitude·sin(frequency·i²) for i from 1 to count, which any language can reproduce.
func newChirp(count int, frequency, amplitude float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(amplitude * math.Sin(frequency*float64((i+1)*(i+1))))
	}
	return values
}

// newLoadedTrainer returns a trainer of laneCount copies of a run that starts from the given weights.
func newLoadedTrainer(inputs Inputs, targets Matrix, spec Spec, laneCount int, weights []float32) *trainer {
	members := []int{0, 1}[:laneCount]
	block := newTrainer(inputs, targets, slices.Repeat([]Spec{spec}, laneCount), members, make([]TrainingResult, laneCount))
	for i := range block.runs {
		block.loadState(i, &block.runs[i], selectWeights, weights)
	}
	return block
}

// applyReferenceMatrix returns a matrix's sums for one input vector, and the weights after that matrix.
func applyReferenceMatrix(weights, inputs []float64, unitCount int) (sums, remaining []float64) {
	for range unitCount {
		sum := weights[len(inputs)]
		for i, input := range inputs {
			sum += weights[i] * input
		}
		sums = append(sums, sum)
		weights = weights[len(inputs)+1:]
	}
	return sums, weights
}

// computeReferenceLSTM follows the equations of torch.nn.LSTM in float64, with tanh in the dense layers.
// getMask gives the dropout factor of a unit in a hidden layer.
func computeReferenceLSTM(spec Spec, weights []float64, steps Matrix, getMask func(layer, unit int) float64) []float64 {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	unitCount := spec.Widths[1]
	values := make([]float64, unitCount)
	state := make([]float64, unitCount)
	var remaining []float64
	for step := range steps.RowCount {
		inputSums, hiddenWeights := applyReferenceMatrix(weights, convertToFloat64(steps.getRow(step)), 4*unitCount)
		var hiddenSums []float64
		hiddenSums, remaining = applyReferenceMatrix(hiddenWeights, values, 4*unitCount)
		for unit := range unitCount {
			getSum := func(gate int) float64 { return inputSums[gate*unitCount+unit] + hiddenSums[gate*unitCount+unit] }
			state[unit] = sigmoid(getSum(1))*state[unit] + sigmoid(getSum(0))*math.Tanh(getSum(2))
			values[unit] = sigmoid(getSum(3)) * math.Tanh(state[unit])
		}
	}
	for layer := 1; layer+1 < len(spec.Widths); layer++ {
		for unit := range values {
			if layer > 1 {
				values[unit] = math.Tanh(values[unit])
			}
			values[unit] *= getMask(layer, unit)
		}
		values, remaining = applyReferenceMatrix(remaining, values, spec.Widths[layer+1])
	}
	return values
}

func convertToFloat64(values []float32) []float64 {
	converted := make([]float64, len(values))
	for i, value := range values {
		converted[i] = float64(value)
	}
	return converted
}

func sliceHistory(steps Matrix, sample, lookback int) Matrix {
	return steps.sliceRows(max(0, sample+1-lookback), sample+1)
}

// One full-batch step of SGD at rate 1 moves each weight by minus its gradient.
func TestLSTMGradientMatchesFiniteDifferences(t *testing.T) {
	for name, tc := range map[string]struct {
		widths                 []int
		sampleCount, laneCount int
		dropout                float64
		layout                 layout
	}{
		"a run per lane":        {widths: []int{3, 4, 2}, sampleCount: 7, laneCount: 2, layout: runPerLane},
		"a unit per lane":       {widths: []int{2, 17, 3, 2}, sampleCount: 5, laneCount: 1, layout: unitPerLane},
		"dropout, run per lane": {widths: []int{3, 5, 4, 2}, sampleCount: 4, laneCount: 2, dropout: 0.4, layout: runPerLane},
		"dropout, single run":   {widths: []int{3, 5, 4, 2}, sampleCount: 4, laneCount: 1, dropout: 0.4, layout: unitPerLane},
	} {
		spec := Spec{
			Widths: tc.widths, Lookback: 3, Activation: Tanh, Optimizer: SGD,
			Epochs: 1, BatchSize: tc.sampleCount, LearningRate: 1, Dropout: tc.dropout,
		}
		steps := newUniformMatrix(tc.sampleCount, tc.widths[0], 1)
		targets := newUniformMatrix(tc.sampleCount, 2, 2)
		before := newChirp(spec.NewNet(nil).CountParameters(), 0.37, 0.6)
		block := newLoadedTrainer(newSeriesSequences(steps), targets, spec, tc.laneCount, before)
		if err := block.runEpochs(t.Context()); err != nil || block.layout != tc.layout {
			t.Fatalf("%s: layout %d, error %v", name, block.layout, err)
		}
		weights := convertToFloat64(before)
		computeLoss := func() (loss float64) {
			for position, sample := range block.runs[0].order {
				getMask := func(layer, unit int) float64 {
					if tc.dropout == 0 {
						return 1
					}
					return float64(block.denseLayers[layer-1].dropoutMask.GetRow(position)[block.layout.getOffset(unit, 0)])
				}
				for j, output := range computeReferenceLSTM(spec, weights, sliceHistory(steps, int(sample), 3), getMask) {
					residual := output - float64(targets.getRow(int(sample))[j])
					loss += residual * residual / float64(len(targets.Data))
				}
			}
			return loss
		}
		for i, weight := range weights {
			const increment = 1e-6
			weights[i] = weight + increment
			upperLoss := computeLoss()
			weights[i] = weight - increment
			expected := (upperLoss - computeLoss()) / (2 * increment)
			weights[i] = weight
			if actual := float64(before[i] - block.runs[0].result.Weights[i]); !(math.Abs(actual-expected) < 1e-6) {
				t.Fatalf("%s: gradient %d = %v, expected %v", name, i, actual, expected)
			}
		}
	}
}

// Expected values: PyTorch 2.10.0 in float64, with nn.LSTM(3, 5), nn.Linear(5, 4), tanh and nn.Linear(4, 2),
// the same weights, and mse_loss over all ten samples, each passed to the LSTM with only the rows that it has.
func TestLSTMLossesMatchPyTorch(t *testing.T) {
	for _, tc := range []struct {
		spec     Spec
		expected []float64
	}{
		{
			spec: Spec{Optimizer: Adam, LearningRate: 0.02},
			expected: []float64{
				0.7046176, 0.6352233, 0.5907946, 0.5637841, 0.5473665, 0.5375522, 0.5320538, 0.5291795, 0.5273692, 0.5249167,
				0.5201600, 0.5120880, 0.5007256, 0.4868702, 0.4716087, 0.4559633, 0.4406975, 0.4262415, 0.4127066, 0.3999729,
			},
		},
		{
			spec: Spec{Optimizer: SGD, LearningRate: 0.3, Momentum: 0.9, WeightDecay: 0.01},
			expected: []float64{
				0.7046176, 0.5685263, 0.5651113, 0.6414903, 0.6200879, 0.5526896, 0.5456326, 0.5739891, 0.5777841, 0.5467991,
				0.5123651, 0.5043696, 0.5130610, 0.5023277, 0.4665918, 0.4275798, 0.3951404, 0.3751436, 0.3537321, 0.3306409,
			},
		},
	} {
		spec := tc.spec
		spec.Widths = []int{3, 5, 4, 2}
		spec.Activation = Tanh
		spec.Lookback = 4
		spec.BatchSize = 10
		spec.Epochs = len(tc.expected)
		inputs := newSeriesSequences(Matrix{RowCount: 10, ColumnCount: 3, Data: newChirp(30, 0.7, 1)})
		targets := Matrix{RowCount: 10, ColumnCount: 2, Data: newChirp(20, 1.3, 1)}
		block := newLoadedTrainer(inputs, targets, spec, 1, newChirp(spec.NewNet(nil).CountParameters(), 0.37, 0.5))
		if err := block.runEpochs(t.Context()); err != nil {
			t.Fatal(err)
		}
		if actual := block.runs[0].result.Losses; !areNear(actual, tc.expected, 1e-6) {
			t.Errorf("%s: losses = %v, expected %v", spec.Optimizer, actual, tc.expected)
		}
	}
}

func TestLSTMOutputsMatchReference(t *testing.T) {
	for _, widths := range [][]int{{5, 6, 2}, {1, 3, 2, 4, 1}, {0, 2, 1}} {
		spec := Spec{Widths: widths, Activation: Tanh, Lookback: 5}
		net := spec.NewNet(newChirp(spec.NewNet(nil).CountParameters(), 0.37, 0.8))
		steps := newUniformMatrix(70, widths[0], 1)
		outputs, err := net.ComputeLayer(t.Context(), len(widths)-1, newSeriesSequences(steps))
		if err != nil {
			t.Fatal(err)
		}
		for sample := range steps.RowCount {
			history := sliceHistory(steps, sample, spec.Lookback)
			expected := computeReferenceLSTM(spec, convertToFloat64(net.Weights), history, func(int, int) float64 { return 1 })
			if !areNear(outputs.getRow(sample), expected, 2e-6) {
				t.Fatalf("%v: sample %d = %v, expected %v", widths, sample, outputs.getRow(sample), expected)
			}
		}
	}
}

func TestLSTMEvaluationCanBeCancelled(t *testing.T) {
	net := Net{Widths: []int{1, 1, 1}, Lookback: 2}
	net.Weights = make([]float32, net.CountParameters())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := net.ComputeLayer(ctx, 2, newSeriesSequences(newUniformMatrix(3, 1, 1))); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected the cancellation", err)
	}
}
