package neuralnet

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/trainers/internal/simd"
)

// Activation is the function that hidden units apply.
type Activation string

// The activations.
const (
	Tanh    Activation = "tanh"
	Sigmoid Activation = "sigmoid"
	ReLU    Activation = "relu"
	Linear  Activation = "linear"
)

func (a Activation) getKernel() simd.Activation {
	switch a {
	case Tanh:
		return simd.Tanh
	case Sigmoid:
		return simd.Sigmoid
	case ReLU:
		return simd.ReLU
	case Linear:
		return simd.Linear
	}
	panic(fmt.Sprintf("neuralnet: unknown activation %q", string(a)))
}

// Optimizer is the rule that turns gradients into steps.
type Optimizer string

// The optimizers follow PyTorch: Adam has β = (0.9, 0.999) and ε = 1e-8, and
// SGD steps by the learning rate times v, where v = momentum·v + gradient.
const (
	Adam Optimizer = "adam"
	SGD  Optimizer = "sgd"
)

func (o Optimizer) getKernel() simd.Optimizer {
	switch o {
	case Adam:
		return simd.Adam
	case SGD:
		return simd.SGD
	}
	panic(fmt.Sprintf("neuralnet: unknown optimizer %q", string(o)))
}

// Schedule is how the learning rate changes between epochs.
type Schedule string

// Under Cosine, epoch e of E, counted from 0, has the learning rate times
// (1 + cos(πe/E)) / 2. The empty schedule is Constant.
const (
	Constant Schedule = "constant"
	Cosine   Schedule = "cosine"
)

// Spec describes one run of training. The loss is the mean squared error over
// the outputs and the batch.
type Spec struct {
	Widths     []int // layer sizes, from input to output
	Activation Activation
	Optimizer  Optimizer
	Schedule   Schedule
	Lookback   int // if positive, the first hidden layer is an LSTM over so many steps

	Epochs    int
	BatchSize int // rows per step; a short last batch is averaged over its own size

	LearningRate float64
	Momentum     float64 // SGD only
	WeightDecay  float64 // times each weight and bias, added to its gradient, as in PyTorch
	Noise        float64 // sd of the zero-mean noise added to the inputs in training

	// Dropout, below 1, is the probability that a hidden unit is zeroed for one training sample.
	// The others are scaled up to keep the mean. Of an LSTM, it affects only the last hidden state.
	Dropout float64
	// BottleneckLayer is the index in Widths of a layer that is exempt from dropout, or 0.
	BottleneckLayer int

	EarlyStopping EarlyStopping
	// RowWeights is nil, or each sample's non-negative weight in the loss. An epoch then has as many
	// steps as without weights, on samples that are drawn in proportion to their weights.
	RowWeights []float64

	// Seed and Role alone decide the starting weights, shuffles, noise and dropout.
	Seed int64
	Role string

	ZeroOutput bool // the last layer starts at zero
}

// NewNet returns the net that s describes, with the given weights.
func (s *Spec) NewNet(weights []float32) Net {
	return Net{Widths: s.Widths, Activation: s.Activation, Lookback: s.Lookback, Weights: weights}
}

// computeLearningRate returns the learning rate of an epoch, counted from 0.
func (s *Spec) computeLearningRate(epoch int) float64 {
	switch s.Schedule {
	case Constant, "":
		return s.LearningRate
	case Cosine:
		half := computeSine(math.Pi / 2 * float64(s.Epochs-epoch) / float64(s.Epochs))
		return s.LearningRate * half * half
	}
	panic(fmt.Sprintf("neuralnet: unknown schedule %q", string(s.Schedule)))
}

// computeSine sums the Taylor series of sin x, for x up to π/2. Unlike math.Sin it gives
// the same bits on every machine.
func computeSine(x float64) float64 {
	sum := 1.0
	for k := 16.0; k > 0; k -= 2 {
		sum = 1 - x*x*sum/(k*(k+1))
	}
	return x * sum
}

// requireShapes panics unless s describes a net from inputs to targets.
func (s *Spec) requireShapes(inputs Inputs, targets Matrix) {
	_, areSequences := inputs.(Sequences)
	columnCount := inputs.getSequences().steps.ColumnCount
	widths := s.Widths
	isValid := len(widths) >= 2 && slices.Min(widths[1:]) >= 1 && s.Epochs >= 0 && s.BatchSize >= 1 &&
		widths[0] == columnCount && widths[len(widths)-1] == targets.ColumnCount && inputs.countSamples() == targets.RowCount &&
		areSequences == (s.Lookback > 0) && (s.Lookback == 0 || len(widths) >= 3) &&
		(s.RowWeights == nil || len(s.RowWeights) == targets.RowCount)
	if !isValid {
		panic(fmt.Sprintf("neuralnet: widths %v, lookback %d, %d epochs, batch %d and %d row weights "+
			"do not match inputs of %d×%d and targets of %d×%d", widths, s.Lookback, s.Epochs, s.BatchSize,
			len(s.RowWeights), inputs.countSamples(), columnCount, targets.RowCount, targets.ColumnCount))
	}
}

// TrainingResult is the result of a run.
type TrainingResult struct {
	Net
	// Losses holds each epoch's mean training loss, every batch measured
	// before its step. The epoch in which a run diverges is its last, and NaN.
	Losses []float32
	// HoldoutLosses holds the holdout's loss after each epoch. It is nil without early
	// stopping, and if there are too few samples to hold any out.
	HoldoutLosses []float32
	// HasDiverged reports a loss or weight that is not finite. Weights is then nil.
	HasDiverged bool
}
