package neuralnet

import (
	"math"
	"slices"
)

// referenceNet is one net in float64, written as the textbooks and PyTorch's manual
// state it. It shares only the order of weights and rows with the real trainer.
type referenceNet struct {
	Spec
	weights, gradient, firstMoments, secondMoments []float64
	values, deltas                                 [][]float64
	firstCorrection, secondCorrection              float64 // Adam's bias corrections, 1-βᵗ
}

func newReferenceNet(s Spec, weights []float32) *referenceNet {
	n := len(weights)
	p := &referenceNet{Spec: s, gradient: make([]float64, n), firstMoments: make([]float64, n), secondMoments: make([]float64, n)}
	for _, w := range weights {
		p.weights = append(p.weights, float64(w))
	}
	for _, width := range s.Widths {
		p.values, p.deltas = append(p.values, make([]float64, width)), append(p.deltas, make([]float64, width))
	}
	return p
}

func (p *referenceNet) applyActivation(z float64) float64 {
	switch p.Activation {
	case Tanh:
		return math.Tanh(z)
	case Sigmoid:
		return 1 / (1 + math.Exp(-z))
	case ReLU:
		return max(z, 0)
	}
	return z
}

func (p *referenceNet) computeDerivative(y float64) float64 {
	switch {
	case p.Activation == Tanh:
		return 1 - y*y
	case p.Activation == Sigmoid:
		return y * (1 - y)
	case p.Activation == ReLU && y <= 0:
		return 0
	}
	return 1
}

func (p *referenceNet) computeOutputs(x []float32) []float64 {
	for i, v := range x {
		p.values[0][i] = float64(v)
	}
	w := p.weights
	for l, out := range p.values[1:] {
		in := p.values[l]
		for j := range out {
			z := w[len(in)]
			for i, v := range in {
				z += w[i] * v
			}
			if l+2 < len(p.values) {
				z = p.applyActivation(z)
			}
			out[j], w = z, w[len(in)+1:]
		}
	}
	return p.values[len(p.values)-1]
}

// computeLoss returns a row's mean squared error, and leaves its derivatives in deltas.
func (p *referenceNet) computeLoss(x, y []float32) (loss float64) {
	for j, v := range p.computeOutputs(x) {
		residual := v - float64(y[j])
		loss += residual * residual / float64(len(y))
		p.deltas[len(p.deltas)-1][j] = 2 * residual / float64(len(y))
	}
	return loss
}

func (p *referenceNet) accumulateGradient(share float64) {
	at := len(p.weights)
	for l := len(p.values) - 1; l > 0; l-- {
		in, below := p.values[l-1], p.deltas[l-1]
		clear(below)
		for _, d := range slices.Backward(p.deltas[l]) {
			at -= len(in) + 1
			w, gradient := p.weights[at:], p.gradient[at:]
			for i, v := range in {
				gradient[i] += share * d * v
				below[i] += d * w[i]
			}
			gradient[len(in)] += share * d
		}
		for i, v := range in {
			below[i] *= p.computeDerivative(v)
		}
	}
}

func (p *referenceNet) updateWeights(rate float64) {
	p.firstCorrection, p.secondCorrection = 1-0.9*(1-p.firstCorrection), 1-0.999*(1-p.secondCorrection)
	adam := p.Optimizer == Adam
	for i, g := range p.gradient {
		g += p.WeightDecay * p.weights[i]
		if adam {
			p.firstMoments[i], p.secondMoments[i] = 0.9*p.firstMoments[i]+0.1*g, 0.999*p.secondMoments[i]+0.001*g*g
			p.weights[i] -= rate * (p.firstMoments[i] / p.firstCorrection) / (math.Sqrt(p.secondMoments[i]/p.secondCorrection) + 1e-8)
		} else {
			p.firstMoments[i] = p.Momentum*p.firstMoments[i] + g
			p.weights[i] -= rate * p.firstMoments[i]
		}
	}
	clear(p.gradient)
}

// runEpochs returns each epoch's loss.
func (p *referenceNet) runEpochs(x, y Matrix) []float64 {
	random := newGenerator(p.Seed, p.Role)
	random.splitStream()
	for l, inputs := range p.Widths[:len(p.Widths)-1] {
		if !p.ZeroOutput || l+2 < len(p.Widths) {
			for range inputs * p.Widths[l+1] {
				random.drawUint64()
			}
		}
	}
	order := make([]int32, x.RowCount)
	for i := range order {
		order[i] = int32(i)
	}
	losses := make([]float64, p.Epochs)
	for e := range losses {
		rate := p.LearningRate
		if p.Schedule == Cosine {
			rate *= (1 + math.Cos(math.Pi*float64(e)/float64(p.Epochs))) / 2
		}
		random.shuffleIndices(order)
		for batch := range slices.Chunk(order, p.BatchSize) {
			for _, r := range batch {
				losses[e] += p.computeLoss(x.getRow(int(r)), y.getRow(int(r))) / float64(x.RowCount)
				p.accumulateGradient(1 / float64(len(batch)))
			}
			p.updateWeights(rate)
		}
	}
	return losses
}
