package neuralnet

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"testing"
)

// newMixedSpecs returns 16 runs that differ in everything a block allows. Some diverge.
func newMixedSpecs(activation Activation, optimizer Optimizer, batch, inputs, outputs int) []Spec {
	specs := make([]Spec, 16)
	for i := range specs {
		specs[i] = Spec{
			Widths: []int{inputs, 2 + i%4*5, 1 + i%3, outputs}, Activation: activation, Optimizer: optimizer,
			Schedule: []Schedule{Constant, Cosine}[i%2], Epochs: 1 + i%5, BatchSize: batch,
			LearningRate: []float64{0.01, 0.03, 0.1, 3, 1000, 1e25, 0.001}[i%7],
			Momentum:     float64(i%3) / 4, WeightDecay: float64(i/3%2) / 100, Noise: float64(i/4%2) / 8,
			Seed: int64(i), Role: fmt.Sprint("net", i%2), ZeroOutput: i%6 == 0,
		}
	}
	return specs
}

// visitMixedSpecs calls f with mixed runs of every kind, and data for them.
func visitMixedSpecs(f func(x, y Matrix, specs []Spec)) {
	x, y := newUniformMatrix(290, 6, 1), newUniformMatrix(290, 5, 2)
	for _, activation := range activations {
		for _, optimizer := range []Optimizer{Adam, SGD} {
			for _, batch := range []int{1, 70} {
				f(x, y, newMixedSpecs(activation, optimizer, batch, x.ColumnCount, y.ColumnCount))
			}
		}
	}
}

// trainAsOneBlock overrules PartitionIntoBlocks.
func trainAsOneBlock(t testing.TB, x Inputs, y Matrix, specs []Spec, members []int) []TrainingResult {
	t.Helper()
	results := make([]TrainingResult, len(specs))
	block := newTrainer(x, y, specs, members, results)
	defer block.returnToPool()
	if err := block.runEpochs(context.Background()); err != nil {
		t.Fatal(err)
	}
	return results
}

func TestResultIgnoresLaneNeighboursAndLayout(t *testing.T) {
	diverged := 0
	visitMixedSpecs(func(x, y Matrix, specs []Spec) {
		full := trainAsOneBlock(t, x, y, specs, []int{3, 1, 4, 15, 9, 2, 6, 5, 8, 7, 0, 14, 13, 10, 12, 11})
		for i, s := range specs {
			if layout, _ := chooseLayout(&s, s.Widths, 1); i == 3 && layout != unitPerLane {
				t.Fatal("the layout unitPerLane is not exercised")
			}
			if single := mustTrain(t, x, y, s)[0]; !isSameResult(single, full[i]) {
				t.Errorf("%+v:\nalone      %v\nin a block %v", s, single.Losses, full[i].Losses)
			}
			if full[i].HasDiverged {
				diverged++
			}
		}
	})
	if diverged == 0 {
		t.Error("no neighbour diverged")
	}
}

func TestAutoencoderIgnoresWhetherItsTargetIsACopy(t *testing.T) {
	x := newUniformMatrix(40, 6, 1)
	y := Matrix{x.RowCount, x.ColumnCount, slices.Clone(x.Data)}
	for _, noise := range []float64{0, 0.3} {
		s := newSpec(6, 2, 6)
		s.Noise = noise
		if !slices.EqualFunc(mustTrain(t, x, x, repeatWithSeeds(s, 16)...), mustTrain(t, x, y, repeatWithSeeds(s, 16)...), isSameResult) {
			t.Errorf("noise %v: results differ", noise)
		}
	}
}

// The hash is a record of this package's own output, which the other tests vouch
// for. It must hold with -tags purego, GODEBUG=cpu.avx512f=off and GOARCH=arm64.
// If it has to change, stored runs can no longer be verified: the algorithm
// version of every model that trains a net must change with it.
func TestBitsArePinned(t *testing.T) {
	hash := fnv.New64a()
	visitMixedSpecs(func(x, y Matrix, specs []Spec) {
		for _, r := range mustTrain(t, x, y, specs[:8]...) {
			numbers := slices.Concat(r.Losses, r.Weights)
			if !r.HasDiverged {
				numbers = append(numbers, r.ComputeOutputs(x).Data...)
			}
			if err := binary.Write(hash, binary.LittleEndian, numbers); err != nil {
				t.Fatal(err)
			}
		}
	})
	if actual, expected := hash.Sum64(), uint64(0x370a7cc150036478); actual != expected {
		t.Errorf("hash = %#x, expected %#x", actual, expected)
	}
}

// visitRegularizedSpecs visits mixed runs of dense nets and LSTMs with dropout, row weights and early stopping.
func visitRegularizedSpecs(visit func(inputs Inputs, targets Matrix, specs []Spec)) {
	x, y := newUniformMatrix(45, 6, 1), newUniformMatrix(45, 5, 2)
	rowWeights := make([]float64, x.RowCount)
	for row := range rowWeights {
		rowWeights[row] = 1 / float64(x.RowCount-row)
	}
	for kind, inputs := range []Inputs{x, newSeriesSequences(x)} {
		for variant, activation := range []Activation{Sigmoid, ReLU} {
			specs := newMixedSpecs(activation, Adam, 1+6*variant, x.ColumnCount, y.ColumnCount)
			for i := range specs {
				specs[i].Lookback = 3 * kind
				specs[i].Epochs *= 2
				specs[i].Dropout = float64(i%3) / 5
				specs[i].BottleneckLayer = i % 2 * 2
				specs[i].EarlyStopping = EarlyStopping{MaxStaleEpochs: 1 + i%4, HoldoutShare: 0.2, GapRows: 2}
				if i%4 == 1 {
					specs[i].RowWeights = rowWeights
				}
			}
			visit(inputs, y, specs)
		}
	}
}

func TestRegularizedResultIgnoresLaneNeighboursAndLayout(t *testing.T) {
	visitRegularizedSpecs(func(inputs Inputs, targets Matrix, specs []Spec) {
		full := trainAsOneBlock(t, inputs, targets, specs, []int{3, 1, 4, 15, 9, 2, 6, 5, 8, 7, 0, 14, 13, 10, 12, 11})
		for i, spec := range specs {
			if single := mustTrain(t, inputs, targets, spec)[0]; !isSameResult(single, full[i]) {
				t.Errorf("%+v:\nalone      %v\nin a block %v", spec, single.HoldoutLosses, full[i].HoldoutLosses)
			}
		}
	})
}

// The comment of TestBitsArePinned applies. The holdout losses cover the evaluation of a trained net.
func TestRegularizedAndLSTMBitsArePinned(t *testing.T) {
	hash := fnv.New64a()
	visitRegularizedSpecs(func(inputs Inputs, targets Matrix, specs []Spec) {
		for _, result := range mustTrain(t, inputs, targets, specs[:8]...) {
			numbers := slices.Concat(result.Losses, result.HoldoutLosses, result.Weights)
			if err := binary.Write(hash, binary.LittleEndian, numbers); err != nil {
				t.Fatal(err)
			}
		}
	})
	if actual, expected := hash.Sum64(), uint64(0x2355104ea4f16f6b); actual != expected {
		t.Errorf("hash = %#x, expected %#x", actual, expected)
	}
}
