package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// operandFixture is a stretch of NaNs from which operands are cut with gaps around every
// row, so that an out-of-bounds read invalidates a result and an out-of-bounds write is detected.
type operandFixture struct {
	Program
	memory           []float32
	usedLength       int
	random           *rand.Rand
	hasSpecialValues bool
}

var specialValues = []float32{
	0, float32(math.Copysign(0, -1)), 1e-42, -1e-38, 1e-20, 9, -9.5, 40, 3e38, -1e25,
	float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()),
}

func (b *operandFixture) allocateNumbers(rows, cols, gap int) []float32 {
	data := b.memory[b.usedLength+1:]
	b.usedLength += 1 + rows*(cols+gap)
	for i := range rows * cols {
		x := float32(b.random.NormFloat64())
		if b.hasSpecialValues && b.random.IntN(8) == 0 {
			x = specialValues[b.random.IntN(len(specialValues))]
		}
		data[i/cols*(cols+gap)+i%cols] = x
	}
	return data
}

func (b *operandFixture) allocateVecs(rows, cols int) MatrixView {
	return NewVecView(b.allocateNumbers(rows, cols*LaneCount, LaneCount), rows, cols+1).SliceColumns(0, cols)
}

func (b *operandFixture) allocateScalars(rows, cols int) MatrixView {
	return NewScalarView(b.allocateNumbers(rows, cols, 1), rows, cols+1).SliceColumns(0, cols)
}

// appendEveryPrimitive appends each primitive, on operands of its own.
func (b *operandFixture) appendEveryPrimitive(rows, cols, depth int) {
	for _, left := range []func(rows, cols int) MatrixView{b.allocateVecs, b.allocateScalars} {
		b.MultiplyMatrices(b.allocateVecs(rows, cols), left(rows, depth), b.allocateVecs(depth, cols))
		b.AddMatrixProduct(b.allocateVecs(rows, cols), left(depth, rows).Transpose(), b.allocateVecs(cols, depth).Transpose())
		for optimizer := range optimizerCount {
			rule := &UpdateRule{Optimizer: optimizer}
			for _, setting := range []*Vec{&rule.LearningRate, &rule.Momentum, &rule.WeightDecay} {
				copy(setting[:], b.allocateNumbers(1, LaneCount, 0))
			}
			rule.AdvanceStep()
			b.ApplyOptimizerStep(rule, OptimizerState{b.allocateVecs(rows, cols), b.allocateVecs(rows, cols), b.allocateVecs(rows, cols)}, left(rows, 1), b.allocateVecs(1, cols))
		}
	}
	for f := range Linear {
		b.ApplyActivation(f, b.allocateVecs(rows, cols), b.allocateVecs(1, cols))
		b.BackpropActivation(f, b.allocateVecs(rows, cols), b.allocateVecs(rows, cols))
	}
	b.ComputeLossGradient(b.allocateVecs(rows, cols), b.allocateVecs(rows, cols), b.allocateVecs(1, cols), 0.3)
	b.MultiplyCells(b.allocateVecs(rows, cols), b.allocateVecs(rows, cols), b.allocateVecs(rows, 1))
	b.MultiplyAddCells(b.allocateVecs(rows, cols), b.allocateVecs(1, cols), b.allocateVecs(rows, cols))
	b.FlushToZero(b.allocateVecs(rows, cols), 0.5)
	rowIndices := make([]RowIndices, rows)
	for i := range rows * LaneCount {
		rowIndices[i/LaneCount][i%LaneCount] = b.random.Int32N(5)
	}
	b.GatherRows(b.allocateVecs(rows, cols), b.allocateScalars(5, cols), rowIndices)
	b.GatherRows(b.allocateVecs(cols, rows).Transpose(), b.allocateScalars(5, cols), rowIndices)
}

// visitImplementations calls f with each implementation active in turn.
func visitImplementations(f func(i int)) {
	defer func(k *kernelSet) { activeKernels = k }(activeKernels)
	for i, k := range slices.Backward(listAvailableKernels()) {
		activeKernels = k
		f(i)
	}
}

func TestImplementationsAgreeToTheBit(t *testing.T) {
	if len(listAvailableKernels()) == 1 {
		t.Skip("no assembly runs here")
	}
	for _, rows := range []int{1, 3, 4, 9} {
		for _, cols := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 19} {
			for _, depth := range []int{1, 2, 7} {
				var expected []float32
				visitImplementations(func(i int) {
					b := operandFixture{random: rand.New(rand.NewPCG(1, 2)), hasSpecialValues: depth == 2}
					b.memory = slices.Repeat([]float32{float32(math.NaN())}, 60*LaneCount*(rows+depth)*(cols+depth))
					b.appendEveryPrimitive(rows, cols, depth)
					if b.RunOperations(); activeKernels == &portableKernels {
						expected = b.memory
					}
					for at, x := range b.memory {
						if bothNaN := math.IsNaN(float64(x)) && math.IsNaN(float64(expected[at])); !bothNaN && math.Float32bits(x) != math.Float32bits(expected[at]) {
							t.Fatalf("implementation %d, %d×%d×%d: number %d = %v, expected %v", i, rows, cols, depth, at, x, expected[at])
						}
					}
				})
			}
		}
	}
}

func applyActivation(f Activation, z []float32) []float32 {
	var p Program
	y := slices.Clone(z)
	p.ApplyActivation(f, NewVecView(y, 1, len(y)/LaneCount), NewVecView(slices.Repeat([]float32{1}, LaneCount), 1, 1))
	p.RunOperations()
	return y
}

func TestActivationsMatchPackageMath(t *testing.T) {
	var z []float32
	for x := 1e-20; len(z) < 10_000*LaneCount; x *= 1.00065 {
		z = append(z, float32(x), float32(-x))
	}
	tanhs := applyActivation(Tanh, z)
	sigmoids := applyActivation(Sigmoid, z)
	for i, x := range z {
		actual, expected := float64(tanhs[i]), math.Tanh(float64(x))
		if !(math.Abs(actual/expected-1) < 4e-7 && math.Abs(actual) <= 1) || x > 9 && actual != 1 {
			t.Fatalf("tanh(%v) = %v, expected %v", x, actual, expected)
		}
		actual, expected = float64(sigmoids[i]), 1/(1+math.Exp(float64(-x)))
		if !(math.Abs(actual-expected) < 4e-7 && actual >= 0 && actual <= 1) {
			t.Fatalf("sigmoid(%v) = %v, expected %v", x, actual, expected)
		}
	}
}

func TestActivationsPropagateNaN(t *testing.T) {
	visitImplementations(func(i int) {
		for f := range Linear {
			if y := applyActivation(f, slices.Repeat([]float32{float32(math.NaN())}, LaneCount)); !math.IsNaN(float64(y[0])) {
				t.Errorf("implementation %d: activation %d of NaN = %v", i, f, y[0])
			}
		}
	})
}

func TestShapeMismatchPanicsBeforeAnyKernelRuns(t *testing.T) {
	var p Program
	newView := func(rows, cols int) MatrixView { return NewVecView(make([]float32, rows*cols*LaneCount), rows, cols) }
	for name, appendMismatch := range map[string]func(){
		"short memory":      func() { NewVecView(make([]float32, LaneCount), 1, 2) },
		"rows past the end": func() { newView(2, 2).SliceRows(1, 2) },
		"cols past the end": func() { newView(2, 2).SliceColumns(2, 1) },
		"depths differ":     func() { p.MultiplyMatrices(newView(2, 2), newView(2, 3), newView(4, 2)) },
		"transposed output": func() { p.FlushToZero(newView(2, 3).Transpose(), 1) },
		"short input":       func() { p.BackpropActivation(Tanh, newView(3, 3), newView(2, 3)) },
		"short moments": func() {
			p.ApplyOptimizerStep(&UpdateRule{}, OptimizerState{newView(2, 2), newView(2, 2), newView(1, 2)}, newView(1, 1), newView(1, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			appendMismatch()
		})
	}
}
