package neuralnet

import (
	"context"
	"math"
	"slices"
	"testing"
)

var activations = []Activation{Tanh, Sigmoid, ReLU, Linear}

// newUniformMatrix returns a matrix of draws from (-1, 1).
func newUniformMatrix(rows, cols int, seed int64) Matrix {
	m := Matrix{rows, cols, make([]float32, rows*cols)}
	random := newGenerator(seed, "data")
	for i := range m.Data {
		m.Data[i] = random.drawSigned()
	}
	return m
}

func newSpec(widths ...int) Spec {
	return Spec{Widths: widths, Activation: Tanh, Optimizer: Adam, Epochs: 3, BatchSize: 1, LearningRate: 0.01, Seed: 1}
}

func repeatWithSeeds(s Spec, n int) []Spec {
	specs := make([]Spec, n)
	for i := range specs {
		specs[i] = s
		specs[i].Seed = int64(i + 1)
	}
	return specs
}

func mustTrain(t testing.TB, x Inputs, y Matrix, specs ...Spec) []TrainingResult {
	t.Helper()
	results, err := TrainNets(context.Background(), x, y, specs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// newInitialNet returns the net that s starts from.
func newInitialNet(t testing.TB, s Spec) Net {
	t.Helper()
	s.Epochs = 0
	return mustTrain(t, Matrix{ColumnCount: s.Widths[0]}, Matrix{ColumnCount: s.Widths[len(s.Widths)-1]}, s)[0].Net
}

func haveSameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

func isSameResult(a, b TrainingResult) bool {
	return a.HasDiverged == b.HasDiverged && haveSameBits(a.Weights, b.Weights) && haveSameBits(a.Losses, b.Losses) &&
		haveSameBits(a.HoldoutLosses, b.HoldoutLosses)
}

func areNear(actual []float32, expected []float64, tolerance float64) bool {
	return slices.EqualFunc(actual, expected, func(x float32, y float64) bool { return math.Abs(float64(x)-y) <= tolerance })
}
