package simd

import "math"

// Optimizer names a way to turn gradients into steps.
type Optimizer int

// The optimizers, as PyTorch defines them.
const (
	Adam Optimizer = iota
	SGD
	optimizerCount
)

const beta1, beta2, epsilon = 0.9, 0.999, 1e-8

// adamBetas is where the assembly finds them.
var adamBetas = [...]float32{beta1, beta2}

// OptimizerState is a matrix of weights with its moments, which start at zero.
type OptimizerState struct{ Weights, FirstMoments, SecondMoments MatrixView }

// UpdateRule is an optimizer with each lane's settings. With g = gradient + Decay·w:
//
//	SGD:   m = Momentum·m + g                 w -= Rate·m
//	Adam:  m = β₁·m + g,  v = β₂·v + g²       w -= Rate·gain·m / (√v + floor)
//
// Adam's factors (1-β) and its bias corrections are folded into gain and floor.
type UpdateRule struct {
	LearningRate, Momentum, WeightDecay Vec
	Optimizer                           Optimizer

	gain, floor                     float32
	firstWeightSum, secondWeightSum float64 // Σ βᵏ over the steps so far, or (1-βᵗ)/(1-β)
}

// AdvanceStep must be called before each step.
func (r *UpdateRule) AdvanceStep() {
	if r.Optimizer != Adam {
		return
	}
	r.firstWeightSum = float64(beta1*r.firstWeightSum) + 1
	r.secondWeightSum = float64(beta2*r.secondWeightSum) + 1
	root := math.Sqrt(r.secondWeightSum)
	r.gain = float32(root / r.firstWeightSum)
	r.floor = float32(epsilon * root)
}

func stepAdam(o *operation) {
	rate := o.rule.LearningRate
	decay := &o.rule.WeightDecay
	floor := o.rule.floor
	for l := range rate {
		rate[l] *= o.rule.gain
	}
	b1, b2 := adamBetas[0], adamBetas[1]
	o.visitWeights(func(w, m, v, a, b *Vec) {
		for l := range w {
			g := float32(a[l]*b[l]) + float32(decay[l]*w[l])
			first, second := float32(b1*m[l])+g, float32(b2*v[l])+float32(g*g)
			m[l], v[l] = first, second
			w[l] -= rate[l] * first / (float32(math.Sqrt(float64(second))) + floor)
		}
	})
}

func stepSGD(o *operation) {
	r := o.rule
	o.visitWeights(func(w, m, _, a, b *Vec) {
		for l := range w {
			g := float32(a[l]*b[l]) + float32(r.WeightDecay[l]*w[l])
			m[l] = float32(r.Momentum[l]*m[l]) + g
			w[l] -= float32(r.LearningRate[l] * m[l])
		}
	})
}

// visitWeights calls move with each weight, its moments and the two factors of
// its gradient.
func (o *operation) visitWeights(update func(w, m, v, a, b *Vec)) {
	var buffer Vec
	for r := range o.out.rowCount {
		for c := range o.out.columnCount {
			at := o.out.getOffset(r, c)
			update(
				o.out.getCell(r, c),
				(*Vec)(o.firstMoments[at:]),
				(*Vec)(o.secondMoments[at:]),
				o.a.loadCell(r, c, &buffer),
				o.b.getCell(r, c),
			)
		}
	}
}
