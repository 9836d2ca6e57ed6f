package significance

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// computeFixedBTail returns P(|T| > |t|) in Kiefer and Vogelsang's limit for a Bartlett
// variance whose bandwidth is the share b of the sample. There T = Z/√Q, with Z
// standard normal and, for an independent Brownian bridge W on [0, L], L = 1/b,
//
//	Q = ∫ (W(s+1) - W(s))² ds / L,  W = 0 outside [0, L].
//
// Craig's formula for the normal tail turns that into
//
//	p = 2/π ∫ D(t·cosh u)^(-1/2) / cosh u du  over u > 0,
//
// where D(x)^(-1/2) = E exp(-x²Q/2). Nothing cancels in this integral, so small
// p-values are as good as large ones. The integrand is even and smooth, which
// makes the trapezoid rule converge geometrically.
func computeFixedBTail(t, b float64) float64 {
	const negligible, underflow = 1e-10, 1500
	t = math.Abs(t)
	if t < negligible {
		return 1
	}
	logD, x := newLogDeterminantFunc(1/b), t*math.Sqrt(b)
	peak := logD(x)
	if peak > underflow {
		return 0
	}
	step := 0.8 / math.Sqrt(10+peak) // the higher the peak, the narrower it is
	sum := 0.5
	for u, term := step, 1.0; term > negligible; u += step {
		term = math.Exp((peak-logD(x*math.Cosh(u)))/2) / math.Cosh(u)
		sum += term
	}
	return min(1, 2/math.Pi*step*sum*math.Exp(-peak/2))
}

// newLogDeterminantFunc returns log D for a bridge of length L, as a function of x/√L.
//
// The exact form costs L³. But L·D soon settles to ρ^L·(α + β·L), as the
// determinants of long Toeplitz forms do, so three short bridges give any long one.
func newLogDeterminantFunc(length float64) func(x float64) float64 {
	const middle, spacing = 14.5, 2
	if length <= middle+spacing {
		exact := newBridge(length)
		return func(x float64) float64 { return exact.computeLogLD(x) - math.Log(length) }
	}
	short := newBridge(middle - spacing)
	medium := newBridge(middle)
	long := newBridge(middle + spacing)
	k := (length - middle) / spacing
	return func(x float64) float64 {
		// Fit y(k) = y(0) + k·log ρ + log(1 + k·slope) at k = -1, 0 and 1.
		before := short.computeLogLD(x)
		at := medium.computeLogLD(x)
		after := long.computeLogLD(x)
		slope := math.Sqrt(max(0, -math.Expm1(before+after-2*at)))
		return at + k*(after-at-math.Log1p(slope)) + math.Log1p(k*slope) - math.Log(length)
	}
}

// bridge gives D in closed form. Cut W at whole times and lay the pieces side by
// side. With L = m + r, there are m+1 pieces for a time r and then m for a time
// 1-r. Q charges the squared gaps between neighbouring pieces, so in each of the
// two phases the sine modes of the pieces are independent harmonic oscillators.
// Mehler's formula integrates each out, leaving a Gaussian integral over the
// points where pieces join, which splits into an even and an odd half in time.
type bridge struct {
	modes  []eigenmode
	shapes *mat.Dense // the weight of each mode (columns) at each joint (rows)
}

type eigenmode struct {
	frequency float64 // when x is 1
	duration  float64
	parity    int // 0 if its shape reads the same from both ends, else 1
}

func newBridge(length float64) bridge {
	// A phase of no duration would divide by zero.
	const minDuration = 1e-8
	m := int(length)
	r := min(max(length-float64(m), minDuration), 1-minDuration)
	b := bridge{shapes: mat.NewDense(m, 2*m+1, nil)}
	for _, phase := range []struct {
		pieces   int
		duration float64
	}{{m + 1, r}, {m, 1 - r}} {
		gaps := float64(phase.pieces + 1)
		for k := range phase.pieces {
			angle := math.Pi * float64(k+1) / gaps
			for joint := range m {
				b.shapes.Set(joint, len(b.modes), math.Sqrt(2/gaps)*math.Sin(angle*float64(joint+1)))
			}
			b.modes = append(b.modes, eigenmode{2 * math.Sin(angle/2), phase.duration, k % 2})
		}
	}
	return b
}

// computeLogLD returns log(L·D) at x·√L. With ω = x·frequency and τ = duration,
//
//	L·D = Π sinh(ωτ)/ω · det H₀ · det H₁,  H = Σ stiffness·shape·shapeᵀ,
//
// where a mode's stiffness is ω·tanh(ωτ/2) in the half of its own parity and
// ω/tanh(ωτ/2) in the other.
func (b bridge) computeLogLD(x float64) float64 {
	total := 0.0
	stiffness := [2][]float64{make([]float64, len(b.modes)), make([]float64, len(b.modes))}
	for k, m := range b.modes {
		omega := x * m.frequency
		decay := -math.Expm1(-omega * m.duration) // 1 - exp(-ωτ), which cannot overflow
		total += omega*m.duration + math.Log(decay*(2-decay)/(2*omega))
		tanh := decay / (2 - decay)
		stiffness[m.parity][k], stiffness[1-m.parity][k] = omega*tanh, omega/tanh
	}
	return total + b.computeLogDetH(stiffness[0]) + b.computeLogDetH(stiffness[1])
}

func (b bridge) computeLogDetH(stiffness []float64) float64 {
	joints, _ := b.shapes.Dims()
	h := mat.NewSymDense(joints, nil)
	weightedShape := make([]float64, len(stiffness))
	for i := range joints {
		floats.MulTo(weightedShape, stiffness, b.shapes.RawRowView(i))
		for j := i; j < joints; j++ {
			h.SetSym(i, j, floats.Dot(weightedShape, b.shapes.RawRowView(j)))
		}
	}
	// mat.Cholesky would spend most of its time on a condition number.
	root, ok := lapack64.Potrf(h.RawSymmetric())
	if !ok {
		return math.NaN()
	}
	logDet := 0.0
	for i := range joints {
		logDet += 2 * math.Log(root.Data[i*root.Stride+i])
	}
	return logDet
}
