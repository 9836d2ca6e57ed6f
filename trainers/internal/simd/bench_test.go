package simd

import (
	"slices"
	"testing"
)

// BenchmarkAdamFloor times Adam's step alone, on one row of as many weights as the
// autoencoder grid's nets have on average. Its square roots and divisions keep the
// divider fully busy, so no training step of that grid can take less.
func BenchmarkAdamFloor(b *testing.B) {
	const weightCount = 131
	newRow := func(value float32) MatrixView {
		return NewVecView(slices.Repeat([]float32{value}, weightCount*LaneCount), 1, weightCount)
	}
	rule := &UpdateRule{Optimizer: Adam}
	rule.AdvanceStep()
	var program Program
	state := OptimizerState{Weights: newRow(0.3), FirstMoments: newRow(0), SecondMoments: newRow(0)}
	program.ApplyOptimizerStep(rule, state, newRow(0.7), newRow(0.1))
	for b.Loop() {
		program.RunOperations()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*LaneCount), "ns/run-step")
}
