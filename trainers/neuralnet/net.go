// Package neuralnet trains small dense networks and LSTMs, many at a time.
//
// A small net leaves nothing to vectorise, but a study has many nets of similar
// shape. So 16 train at once, one in each SIMD lane. A net that is wide, or that
// shares its shape with no other, instead has its units spread over the lanes.
//
// A run's result depends only on its [Spec] and its data. It is the same to the bit
// in either layout, in any lane, beside any other runs, and on any processor.
package neuralnet

import (
	"context"
	"fmt"
	"math"
)

// Net is a network whose hidden layers use Activation and whose output is linear.
// If Lookback is positive, the first hidden layer is an LSTM over so many steps,
// and the next layer reads its last hidden state. All other layers are dense.
//
// Widths lists the layers' sizes from input to output. Weights is a stored format:
// matrix after matrix, and within a matrix unit after unit, each unit's weight for
// every input in order and then its bias. A dense layer is one matrix. An LSTM is
// two, from the inputs and from the hidden state, and each has the units of the
// input, forget, cell and output gates in that order, as in PyTorch.
type Net struct {
	Widths     []int
	Activation Activation
	Lookback   int
	Weights    []float32
}

// matrixShape is the size of one matrix of weights.
type matrixShape struct {
	inputCount int
	unitCount  int // in each gate
	gateCount  int // 1 in a dense layer
	inputLayer int // the index in Widths of the layer that it reads
}

func (s matrixShape) countParameters() int { return (s.inputCount + 1) * s.unitCount * s.gateCount }

// listMatrixShapes returns the matrices of a net in the order of Net.Weights.
func listMatrixShapes(widths []int, lookback int) []matrixShape {
	shapes := make([]matrixShape, 0, len(widths))
	for i, unitCount := range widths[1:] {
		shapes = append(shapes, matrixShape{inputCount: widths[i], unitCount: unitCount, gateCount: 1, inputLayer: i})
		if i == 0 && lookback > 0 {
			shapes[0].gateCount = gateCount
			shapes = append(shapes, matrixShape{inputCount: unitCount, unitCount: unitCount, gateCount: gateCount})
		}
	}
	return shapes
}

// CountParameters returns the number of weights and biases that the net's shape requires.
func (n Net) CountParameters() int {
	count := 0
	for _, shape := range listMatrixShapes(n.Widths, n.Lookback) {
		count += shape.countParameters()
	}
	return count
}

// ComputeOutputs returns a dense net's output for each row of x. A row's result does
// not depend on the other rows. It panics if x or the weights do not match Widths,
// and so for a diverged run, which has no weights.
func (n Net) ComputeOutputs(x Matrix) Matrix { return n.ApplyLayers(0, len(n.Widths)-1, x) }

// ApplyLayers is like ComputeOutputs, but takes x as the values of layer from and returns
// those of layer to; the layers between must be dense. In an autoencoder of five widths,
// ApplyLayers(0, 2, x) encodes and ApplyLayers(2, 4, x) decodes.
func (n Net) ApplyLayers(from, to int, x Matrix) Matrix {
	values, _ := n.evaluateLayers(context.Background(), from, to, x) // the only error is the context's
	return values
}

// ComputeLayer returns the values of the layer with an index in Widths, for each sample.
// Unlike ApplyLayers it also serves an LSTM. The only error is that of ctx.
func (n Net) ComputeLayer(ctx context.Context, layerIndex int, inputs Inputs) (Matrix, error) {
	return n.evaluateLayers(ctx, 0, layerIndex, inputs)
}

func (n Net) evaluateLayers(ctx context.Context, from, to int, inputs Inputs) (Matrix, error) {
	columnCount := inputs.getSequences().steps.ColumnCount
	if from > to || columnCount != n.Widths[from] || len(n.Weights) != n.CountParameters() {
		panic(fmt.Sprintf("neuralnet: layers %d to %d of %v do not match %d columns and %d weights",
			from, to, n.Widths, columnCount, len(n.Weights)))
	}
	e := newEvaluator(n, from, to, inputs)
	defer e.returnToPool()
	return e.evaluateSamples(ctx, inputs.countSamples())
}

// getCanonicalNaN returns the one NaN that results hold. Processors differ in the NaNs that they produce.
func getCanonicalNaN() float32 { return math.Float32frombits(0x7fc00000) }

func canonicalizeNaN(x float32) float32 {
	if math.IsNaN(float64(x)) {
		return getCanonicalNaN()
	}
	return x
}
