package neuralnet

import (
	"slices"
	"testing"
)

func TestSplitSamples(t *testing.T) {
	for _, tc := range []struct {
		settings                                 EarlyStopping
		sampleCount, trainingCount, holdoutStart int
	}{
		{EarlyStopping{MaxStaleEpochs: 5, HoldoutShare: 0.15}, 100, 85, 85},
		{EarlyStopping{MaxStaleEpochs: 5, HoldoutShare: 0.15, GapRows: 11}, 100, 74, 85},
		{EarlyStopping{MaxStaleEpochs: 5, HoldoutShare: 0.01}, 10, 9, 9},
		{EarlyStopping{MaxStaleEpochs: 5, HoldoutShare: 0.15, GapRows: 11}, 13, 13, 13},
		{EarlyStopping{HoldoutShare: 0.15, GapRows: 11}, 100, 100, 100},
	} {
		trainingCount, holdoutStart := tc.settings.splitSamples(tc.sampleCount)
		if trainingCount != tc.trainingCount || holdoutStart != tc.holdoutStart {
			t.Errorf("%+v: %d training samples, and a holdout from %d", tc, trainingCount, holdoutStart)
		}
	}
}

// The targets are noise, so the net soon overfits.
func TestEarlyStoppingRestoresTheBestEpoch(t *testing.T) {
	x, y := newUniformMatrix(60, 4, 1), newUniformMatrix(60, 1, 2)
	spec := newSpec(4, 12, 1)
	spec.Epochs = 500
	spec.EarlyStopping = EarlyStopping{MaxStaleEpochs: 6, HoldoutShare: 0.25, GapRows: 5}
	for i, result := range mustTrain(t, x, y, repeatWithSeeds(spec, 16)...) {
		bestLoss := slices.Min(result.HoldoutLosses)
		bestEpochCount := 1 + slices.Index(result.HoldoutLosses, bestLoss)
		if len(result.Losses) != bestEpochCount+6 || len(result.HoldoutLosses) != len(result.Losses) {
			t.Errorf("%d losses and %d holdout losses, with the best after %d epochs",
				len(result.Losses), len(result.HoldoutLosses), bestEpochCount)
		}
		fixed := newSpec(4, 12, 1)
		fixed.Seed = int64(i + 1)
		fixed.Epochs = bestEpochCount
		if expected := mustTrain(t, x.sliceRows(0, 40), y.sliceRows(0, 40), fixed)[0]; !haveSameBits(result.Weights, expected.Weights) {
			t.Errorf("seed %d: the weights are not those of %d epochs on the first 40 rows", fixed.Seed, bestEpochCount)
		}
		meanSquare := 0.0
		for row, output := range result.ComputeOutputs(x.sliceRows(45, 60)).Data {
			residual := float64(output - y.Data[45+row])
			meanSquare += residual * residual / 15
		}
		if !areNear([]float32{bestLoss}, []float64{meanSquare}, 1e-6) {
			t.Errorf("seed %d: holdout loss = %v, expected %v", fixed.Seed, bestLoss, meanSquare)
		}
	}
}

// A net without inputs fits the weighted mean of its targets.
func TestRowWeightsApplyToTrainingAndHoldout(t *testing.T) {
	y := Matrix{RowCount: 200, ColumnCount: 1, Data: slices.Repeat([]float32{0, 0, 1, 1}, 50)}
	spec := newSpec(0, 1)
	spec.Epochs = 30
	spec.BatchSize = y.RowCount
	spec.Optimizer = SGD
	spec.LearningRate = 0.25
	spec.RowWeights = slices.Repeat([]float64{1, 1, 3, 3}, 50)
	spec.EarlyStopping = EarlyStopping{MaxStaleEpochs: 30, HoldoutShare: 0.2}
	result := mustTrain(t, Matrix{RowCount: y.RowCount}, y, spec)[0]
	actual := []float32{result.Weights[0], result.Losses[29], result.HoldoutLosses[29]}
	if expected := []float64{0.75, 0.75 * 0.25, 0.75 * 0.25}; !areNear(actual, expected, 1e-3) {
		t.Errorf("mean, loss and holdout loss = %v, expected %v", actual, expected)
	}
}

func TestStoppedLanesReleaseTheBlock(t *testing.T) {
	x := newUniformMatrix(20, 8, 1)
	specs := repeatWithSeeds(newSpec(8, 5, 3, 5, 8), 4)
	specs[2].Epochs = 40
	results := make([]TrainingResult, len(specs))
	block := newTrainer(x, x, specs, []int{0, 1, 2, 3}, results)
	if err := block.runEpochs(t.Context()); err != nil {
		t.Fatal(err)
	}
	if block.epoch != specs[0].Epochs || !isSameResult(results[2], mustTrain(t, x, x, specs[2])[0]) {
		t.Errorf("the block ran %d epochs, expected %d; or the longest run's result changed", block.epoch, specs[0].Epochs)
	}
}
