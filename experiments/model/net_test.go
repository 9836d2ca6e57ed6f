package model

import (
	"reflect"
	"testing"

	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/trainers/neuralnet"
)

func TestTrainGivesTheSameBitsOnIdleCores(t *testing.T) {
	x := neuralnet.Matrix{RowCount: 40, ColumnCount: 8, Data: make([]float32, 320)}
	for i := range x.Data {
		x.Data[i] = float32(i*i%17) / 17
	}
	block := make([]neuralnet.Spec, 16)
	for i := range block {
		block[i] = neuralnet.Spec{
			Widths: []int{8, 5, 1 + i%3, 5, 8}, Activation: neuralnet.Tanh, Optimizer: neuralnet.Adam, Epochs: 3, BatchSize: 1, LearningRate: 0.01, Seed: int64(i),
		}
	}
	if len(neuralnet.PartitionIntoBlocks(block)) != 1 || !neuralnet.IsFasterSeparately(block, 16) {
		t.Fatal("these runs should share lanes on one core, and not on 16")
	}
	together, err := TrainNets(t.Context(), x, x, block)
	if err != nil {
		t.Fatal(err)
	}
	if apart, err := TrainNets(workerpool.NewContext(t.Context(), workerpool.NewPool(16)), x, x, block); err != nil || !reflect.DeepEqual(apart, together) {
		t.Errorf("apart: %v, %v\ntogether: %v", apart, err, together)
	}
}
