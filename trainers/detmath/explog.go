package detmath

import "math"

// ln 2 in two parts. The first is short enough that its product with any
// float64 exponent is exact.
const (
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High
)

// ComputeExp returns e**x to within one ulp, with the special cases of math.Exp.
//
// With x = k·ln 2 + r and |r| ≤ ln(2)/2, e**x = 2**k · (1 + r + r²/2! + …).
func ComputeExp(x float64) float64 {
	const overflow, underflow = 710, -746
	switch {
	case math.IsNaN(x):
		return x
	case x > overflow:
		return math.Inf(1)
	case x < underflow:
		return 0
	}
	k := math.RoundToEven(x * math.Log2E)
	high, low := x-float64(k*ln2High), float64(k*ln2Low)
	r := high - low
	tail := float64(r * r * evaluatePolynomial(r, expSeries))
	return math.Ldexp(1+(high+(tail-low)), int(k))
}

// expSeries holds 1/2!, 1/3!, … 1/13!.
var expSeries = &[12]float64{
	1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
	1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800,
}

// ComputeLog returns the natural logarithm of x to within about one ulp, with the
// special cases of math.Log.
//
// With x = 2**k · (1+f) and s = f/(2+f), log(1+f) = 2s + 2s³/3 + 2s⁵/5 + ….
// Writing 2s as f - s·f leaves the exact f as the leading term.
func ComputeLog(x float64) float64 {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 1):
		return x
	case x < 0:
		return math.NaN()
	case x == 0:
		return math.Inf(-1)
	}
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	k, f := float64(exponent), m-1
	s := f / (2 + f)
	tail := float64(s * s * evaluatePolynomial(s*s, logSeries))
	return float64(k*ln2High) + (f - (float64(s*(f-tail)) - float64(k*ln2Low)))
}

// logSeries holds 2/3, 2/5, … 2/25.
var logSeries = &[12]float64{
	2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21, 2. / 23, 2. / 25,
}

// evaluatePolynomial returns Σ c[i]·x**i. The three groups of four terms do not wait
// for each other, as the steps of Horner's rule would.
func evaluatePolynomial(x float64, c *[12]float64) float64 {
	x2 := x * x
	x4 := x2 * x2
	low := c[0] + float64(x*c[1]) + float64(x2*(c[2]+float64(x*c[3])))
	middle := c[4] + float64(x*c[5]) + float64(x2*(c[6]+float64(x*c[7])))
	high := c[8] + float64(x*c[9]) + float64(x2*(c[10]+float64(x*c[11])))
	return low + float64(x4*(middle+float64(x4*high)))
}
