package simd

import "math"

// Activation names a unit's function.
type Activation int

// The activations. Tanh is within 4e-7 of its true value relatively, and Sigmoid
// absolutely. Both reach their limits exactly, and all four pass NaN on.
const (
	Tanh Activation = iota
	Sigmoid
	ReLU
	Linear
)

// tanh x ≈ x·P(x²)/Q(x²) within tanhBounds, at which it rounds to exactly ±1. The
// coefficients, highest power first, minimise the largest relative error.
var (
	tanhNumerator   = [...]float32{1.3419828e-08, 2.0661268e-05, 0.0034989964, 0.1338398, 1}
	tanhDenominator = [...]float32{7.804732e-07, 0.00032910387, 0.025890207, 0.467173, 1}
	tanhBounds      = [...]float32{-9, 9}
)

func computeTanh(x float32) float32 {
	x = clampValue(x, tanhBounds[0], tanhBounds[1])
	s := x * x
	return clampValue(x*evaluateQuartic(&tanhNumerator, s)/evaluateQuartic(&tanhDenominator, s), -1, 1)
}

func evaluateQuartic(c *[5]float32, s float32) float32 {
	return float32((float32((float32((float32(c[0]*s)+c[1])*s)+c[2])*s)+c[3])*s) + c[4]
}

func clampValue(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

func activateTanh(z, _ *Vec) {
	for l := range z {
		z[l] = computeTanh(z[l])
	}
}

func activateSigmoid(z, present *Vec) {
	for l := range z {
		z[l] = (computeTanh(z[l]*0.5) + 1) * 0.5 * present[l]
	}
}

func activateReLU(z, _ *Vec) {
	for l := range z {
		z[l] = max(z[l], 0)
	}
}

func backpropTanh(d, y *Vec) {
	for l := range d {
		d[l] *= 1 - float32(y[l]*y[l])
	}
}

func backpropSigmoid(d, y *Vec) {
	for l := range d {
		d[l] *= (1 - y[l]) * y[l]
	}
}

func backpropReLU(d, y *Vec) {
	for l := range d {
		bits := math.Float32bits(d[l]) // an integer is chosen without a branch
		if y[l] <= 0 {
			bits = 0
		}
		d[l] = math.Float32frombits(bits)
	}
}
