package neuralnet

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"
)

// One full-batch step of SGD at rate 1 moves each weight by minus its gradient.
func TestGradientMatchesFiniteDifferences(t *testing.T) {
	x, y := newUniformMatrix(7, 5, 1), newUniformMatrix(7, 3, 2)
	for _, activation := range activations {
		s := newSpec(5, 6, 2, 4, 3)
		s.Activation = activation
		s.Optimizer = SGD
		s.BatchSize = x.RowCount
		s.LearningRate = 1
		s.Epochs = 1
		block := newTrainer(x, y, []Spec{s}, []int{0, 0}, make([]TrainingResult, 1))
		weights := block.state.Weights.GetRow(0) // biases of zero would put ReLUs on their kink
		copy(weights, newUniformMatrix(1, len(weights), 3).Data)
		before := block.extractState(1, &block.runs[1], selectWeights)
		if err := block.runEpochs(context.Background()); err != nil {
			t.Fatal(err)
		}
		after := block.extractState(1, &block.runs[1], selectWeights)

		p := newReferenceNet(s, before)
		computeLossAt := func(i int, w float64) (loss float64) {
			p.weights[i], w = w, p.weights[i]
			for r := range x.RowCount {
				loss += p.computeLoss(x.getRow(r), y.getRow(r)) / float64(x.RowCount)
			}
			p.weights[i] = w
			return loss
		}
		for i, w := range p.weights {
			const h = 1e-6
			actual := float64(before[i] - after[i])
			expected := (computeLossAt(i, w+h) - computeLossAt(i, w-h)) / (2 * h)
			if !(math.Abs(actual-expected) < 2e-6*max(1, math.Abs(expected))) {
				t.Errorf("%s: gradient %d = %v, expected %v", activation, i, actual, expected)
			}
		}
	}
}

func TestTrainingMatchesReferenceNet(t *testing.T) {
	edits := map[string]func(*Spec){
		"adam":        func(*Spec) {},
		"adam decay":  func(s *Spec) { s.WeightDecay = 0.1 },
		"adam cosine": func(s *Spec) { s.Schedule, s.ZeroOutput = Cosine, true },
		"sgd":         func(s *Spec) { s.Optimizer = SGD },
		"sgd all":     func(s *Spec) { s.Optimizer, s.Momentum, s.WeightDecay = SGD, 0.8, 0.05 },
	}
	for _, widths := range [][]int{{5, 6, 3, 2}, {0, 2, 1}, {3, 1}, {18, 17, 19}} {
		x := newUniformMatrix(75, widths[0], 1)
		y := newUniformMatrix(75, widths[len(widths)-1], 2)
		for name, edit := range edits {
			for i, batch := range []int{1, 4, 67, 1000} {
				s := newSpec(widths...)
				s.BatchSize = batch
				s.Activation = activations[(i+len(name))%len(activations)]
				edit(&s)
				actual := mustTrain(t, x, y, s)[0]
				p := newReferenceNet(s, newInitialNet(t, s).Weights)
				if losses := p.runEpochs(x, y); !areNear(actual.Losses, losses, 1e-5) || !areNear(actual.Weights, p.weights, 2e-5) {
					t.Errorf("%s %+v:\nactual   %v %v\nexpected %v %v", name, s, actual.Losses, actual.Weights, losses, p.weights)
				}
			}
		}
	}
}

func TestDivergence(t *testing.T) {
	x := newUniformMatrix(50, 4, 1)
	diverging := newSpec(4, 3, 4)
	diverging.Activation = Linear
	diverging.Optimizer = SGD
	diverging.LearningRate = 1000
	lastStep := diverging // overflows the weights, but no loss that is measured
	lastStep.Epochs = 1
	lastStep.BatchSize = x.RowCount
	lastStep.LearningRate = 1e39
	for _, r := range append(mustTrain(t, x, x, diverging, lastStep), mustTrain(t, Matrix{ColumnCount: 4}, Matrix{ColumnCount: 4}, newSpec(4, 4))...) {
		if !r.HasDiverged || r.Weights != nil || !haveSameBits(r.Losses, []float32{getCanonicalNaN()}) {
			t.Errorf("actual %+v, expected one NaN loss and no weights", r)
		}
	}
}

func TestDeadUnitsLeaveNoSubnormals(t *testing.T) {
	x, y := newUniformMatrix(4096, 4, 1), newUniformMatrix(4096, 1, 2)
	for _, decay := range []float64{0, 0.01} {
		s := newSpec(4, 8, 8, 1)
		s.Activation = ReLU
		s.LearningRate = 0.1
		s.WeightDecay = decay
		s.Epochs = 2
		block := newTrainer(x, y, []Spec{s}, []int{0, 0}, make([]TrainingResult, 1))
		if err := block.runEpochs(context.Background()); err != nil {
			t.Fatal(err)
		}
		dead := 0
		for i, m := range block.state.FirstMoments.GetRow(0) {
			v := block.state.SecondMoments.GetRow(0)[i]
			w := block.state.Weights.GetRow(0)[i]
			if m == 0 && v != 0 {
				dead++
			}
			for _, number := range []float32{m, v, w} {
				if number != 0 && math.Abs(float64(number)) < 0x1p-126 {
					t.Fatalf("decay %v: %v is subnormal", decay, number)
				}
			}
		}
		if dead == 0 {
			t.Errorf("decay %v: no unit died", decay)
		}
	}
}

// A net that outputs zero and is never updated has the mean square of y as its loss.
func TestLossIsAccurateOnManyRows(t *testing.T) {
	const rows = 300_000
	y := Matrix{rows, 1, slices.Repeat([]float32{0.3}, rows)}
	for _, batch := range []int{1, rows} {
		s := newSpec(0, 1)
		s.Epochs = 1
		s.BatchSize = batch
		s.LearningRate = 0
		if actual := mustTrain(t, Matrix{RowCount: rows}, y, s)[0].Losses; !areNear(actual, []float64{0.09}, 5e-7) {
			t.Errorf("batch %d: losses = %v, expected 0.09", batch, actual)
		}
	}
}

// Least squares on inputs with noise of variance σ² shrinks a true slope of 1 to
// var(x) / (var(x) + σ²), and the target stays clean.
func TestNoiseShrinksASlope(t *testing.T) {
	x := newUniformMatrix(20_000, 1, 1) // of variance 1/3
	s := newSpec(1, 1)
	s.Noise = 1
	s.Schedule = Cosine
	s.BatchSize = 20
	s.Epochs = 10
	for _, r := range mustTrain(t, x, x, repeatWithSeeds(s, 4)...) {
		if !areNear(r.Weights, []float64{0.25, 0}, 0.01) {
			t.Errorf("slope and bias = %v, expected 0.25 and 0", r.Weights)
		}
	}
}

func TestInitialWeightsAreXavierUniform(t *testing.T) {
	s := newSpec(100, 50, 2)
	s.ZeroOutput = true
	w, limit := newInitialNet(t, s).Weights, math.Sqrt(6./150)
	var sum, squares float64
	for i, v := range w {
		if zero := i >= 101*50 || i%101 == 100; zero != (v == 0) || math.Abs(float64(v)) > limit {
			t.Fatalf("weight %d = %v", i, v)
		}
		sum, squares = sum+float64(v), squares+float64(v*v)
	}
	if mean, variance := sum/5000, squares/5000; math.Abs(mean) > 0.005 || math.Abs(variance*3/(limit*limit)-1) > 0.05 {
		t.Errorf("mean, variance = %v, %v; expected 0, %v", mean, variance, limit*limit/3)
	}
	for _, edit := range []func(*Spec){func(s *Spec) { s.Seed++ }, func(s *Spec) { s.Role = "other" }} {
		other := s
		if edit(&other); haveSameBits(newInitialNet(t, other).Weights, w) {
			t.Errorf("%+v starts as %+v does", other, s)
		}
	}
}

func TestCancellingStopsALongRun(t *testing.T) {
	x, s := newUniformMatrix(100_000, 4, 1), newSpec(4, 3, 4)
	s.Epochs = 1_000_000
	ctx, cancel := context.WithCancel(context.Background())
	go cancel()
	if results, err := TrainNets(ctx, x, x, []Spec{s}); results != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("actual %d results and %v, expected only the cancellation", len(results), err)
	}
}

func TestTrainIsSafeOnManyGoroutines(t *testing.T) {
	x := newUniformMatrix(30, 4, 1)
	var group sync.WaitGroup
	for hidden := 1; hidden <= 8; hidden++ {
		specs := repeatWithSeeds(newSpec(4, hidden, 4), hidden)
		expected := mustTrain(t, x, x, specs...)
		group.Go(func() {
			for range 20 {
				if actual, err := TrainNets(context.Background(), x, x, specs); err != nil || !slices.EqualFunc(actual, expected, isSameResult) {
					t.Errorf("hidden %d: results differ, or %v", hidden, err)
				}
			}
		})
	}
	group.Wait()
}

func TestDropoutExcludesTheBottleneck(t *testing.T) {
	x := newUniformMatrix(30, 4, 1)
	spec := newSpec(4, 2, 4)
	expected := mustTrain(t, x, x, spec)[0]
	spec.Dropout = 0.5
	if isSameResult(mustTrain(t, x, x, spec)[0], expected) {
		t.Error("dropout has no effect on a hidden layer")
	}
	spec.BottleneckLayer = 1
	if !isSameResult(mustTrain(t, x, x, spec)[0], expected) {
		t.Error("dropout affects the bottleneck")
	}
}
