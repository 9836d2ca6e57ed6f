package neuralnet

import (
	"fmt"
	"testing"
)

// reportTimePerStep reports the time of one row's passage through one run.
func reportTimePerStep(b *testing.B, steps int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/run-step")
}

// newAutoencoderSweep returns autoencoders with bottlenecks of 1 to 5.
func newAutoencoderSweep(inputs int, hidden []int, seedCount int, edit func(*Spec)) []Spec {
	var specs []Spec
	for k := 1; k <= 5; k++ {
		widths := append(append([]int{inputs}, hidden...), k)
		for i := len(widths) - 2; i >= 0; i-- {
			widths = append(widths, widths[i])
		}
		s := newSpec(widths...)
		s.Epochs, s.LearningRate = 1, 0.001
		edit(&s)
		specs = append(specs, repeatWithSeeds(s, seedCount)...)
	}
	return specs
}

func BenchmarkSweep(b *testing.B) {
	narrow, wide := []int{5}, []int{32, 16}
	for _, c := range []struct {
		rows, inputs int
		hidden       []int
		seeds, batch int
		activation   Activation
		noise        float64
	}{
		{3869, 8, narrow, 32, 1, Tanh, 0},
		{3869, 8, narrow, 32, 1, Sigmoid, 0},
		{3869, 8, narrow, 32, 1, ReLU, 0},
		{3869, 8, narrow, 32, 1, Tanh, 0.1},
		{3869, 8, narrow, 1, 1, Tanh, 0},
		{3869, 8, narrow, 3, 1, Tanh, 0},
		{3869, 8, narrow, 10, 1, Tanh, 0},
		{3869, 8, narrow, 32, 32, Tanh, 0},
		{3869, 8, narrow, 32, 256, Tanh, 0},
		{3869, 30, narrow, 32, 1, Tanh, 0},
		{3869, 80, narrow, 32, 1, Tanh, 0},
		{3869, 8, wide, 16, 1, Tanh, 0},
		{3869, 80, wide, 1, 1, Tanh, 0},
		{3869, 80, wide, 1, 32, Tanh, 0},
		{3869, 80, wide, 1, 256, Tanh, 0},
		{3869, 80, wide, 16, 256, Tanh, 0},
		{100_000, 8, narrow, 16, 1, Tanh, 0},
	} {
		name := fmt.Sprintf("rows=%d,inputs=%d,hidden=%v,seeds=%d,batch=%d,%s,noise=%v",
			c.rows, c.inputs, c.hidden, c.seeds, c.batch, c.activation, c.noise)
		b.Run(name, func(b *testing.B) {
			x := newUniformMatrix(c.rows, c.inputs, 1)
			specs := newAutoencoderSweep(c.inputs, c.hidden, c.seeds, func(s *Spec) {
				s.BatchSize = c.batch
				s.Activation = c.activation
				s.Noise = c.noise
			})
			for b.Loop() {
				mustTrain(b, x, x, specs...)
			}
			reportTimePerStep(b, len(specs)*c.rows)
		})
	}
}

// BenchmarkReferenceNet is the first case of BenchmarkSweep in plain float64 Go.
func BenchmarkReferenceNet(b *testing.B) {
	x := newUniformMatrix(3869, 8, 1)
	specs := newAutoencoderSweep(8, []int{5}, 1, func(*Spec) {})
	for b.Loop() {
		for _, s := range specs {
			newReferenceNet(s, newInitialNet(b, s).Weights).runEpochs(x, x)
		}
	}
	reportTimePerStep(b, len(specs)*x.RowCount)
}

func BenchmarkTiny(b *testing.B) {
	for _, c := range []struct{ rows, epochs, seeds int }{{368, 30, 16}, {24, 10, 16}, {368, 30, 1}, {24, 1, 1}} {
		b.Run(fmt.Sprintf("rows=%d,epochs=%d,seeds=%d", c.rows, c.epochs, c.seeds), func(b *testing.B) {
			x := newUniformMatrix(c.rows, 4, 1)
			y := newUniformMatrix(c.rows, 1, 2)
			s := newSpec(4, 4, 1)
			s.Optimizer, s.Epochs = SGD, c.epochs
			specs := repeatWithSeeds(s, c.seeds)
			b.ReportAllocs()
			for b.Loop() {
				mustTrain(b, x, y, specs...)
			}
			reportTimePerStep(b, c.rows*c.epochs*c.seeds)
		})
	}
}

func BenchmarkApply(b *testing.B) {
	n := newInitialNet(b, newSpec(8, 5, 3, 5, 8))
	for _, rows := range []int{1, 3869} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			x := newUniformMatrix(rows, 8, 1)
			for b.Loop() {
				n.ComputeOutputs(x)
			}
		})
	}
}

func BenchmarkBlocks(b *testing.B) {
	specs := newAutoencoderSweep(8, []int{5}, 20_000, func(*Spec) {})
	for b.Loop() {
		PartitionIntoBlocks(specs)
	}
}

// BenchmarkLSTM times 16 LSTM autoencoders in one block, and one of them in the other layout.
func BenchmarkLSTM(b *testing.B) {
	x := newUniformMatrix(256, 8, 1)
	inputs := newSeriesSequences(x)
	for _, unitCount := range []int{5, 8, 12, 16, 24, 32, 64} {
		for _, batchSize := range []int{1, 32} {
			for _, runCount := range []int{16, 1} {
				b.Run(fmt.Sprintf("hidden=%d,batch=%d,runs=%d", unitCount, batchSize, runCount), func(b *testing.B) {
					spec := newSpec(8, unitCount, 3, unitCount, 8)
					spec.Lookback = 12
					spec.BatchSize = batchSize
					spec.Epochs = 2
					specs := repeatWithSeeds(spec, runCount)
					members := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}[:runCount]
					for b.Loop() {
						trainAsOneBlock(b, inputs, x, specs, members)
					}
					reportTimePerStep(b, runCount*spec.Epochs*x.RowCount)
					b.ReportMetric(float64(EstimateCost(specs)/runCount/spec.Epochs), "estimated-cycles")
				})
			}
		}
	}
}
