package neuralnet

import (
	"math"
	"math/bits"
	"sync"

	"example.com/tracker/trainers/detmath"
)

// generator is Steele, Lea and Flood's SplitMix64.
type generator uint64

// newGenerator returns the generator of a seed and a role.
func newGenerator(seed int64, role string) generator {
	g := generator(seed)
	for _, b := range []byte(role) {
		g = g.splitStream() ^ generator(b)
	}
	return g.splitStream()
}

func (g *generator) drawUint64() uint64 {
	*g += 0x9e3779b97f4a7c15
	x := uint64(*g)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// splitStream returns a generator for a separate stream.
func (g *generator) splitStream() generator { return generator(g.drawUint64()) }

// drawSigned returns a uniform draw from (-1, 1) that is never zero.
func (g *generator) drawSigned() float32 { return float32(int64(g.drawUint64())>>39|1) / (1 << 24) }

// shuffleIndices is Fisher and Yates's. One draw serves two swaps, as the two leading
// digits of a fraction in the mixed radix (n, n-1). Their bias is below n²/2⁶⁴.
func (g *generator) shuffleIndices(order []int32) {
	local := *g
	for n := len(order); n > 1; n -= 2 {
		i, rest := bits.Mul64(local.drawUint64(), uint64(n))
		j, _ := bits.Mul64(rest, uint64(n-1))
		order[n-1], order[i] = order[i], order[n-1]
		order[n-2], order[j] = order[j], order[n-2]
	}
	*g = local
}

// resampleRows fills order by systematic resampling: a row with a share s of the
// weights appears floor(s·len(order)) times or once more, and s·len(order) times on average.
func (g *generator) resampleRows(order []int32, weights []float64) {
	spacing := detmath.ComputeMean(weights)
	offset := float64(float64(g.drawUint64()>>11) / (1 << 53))
	row := 0
	cumulativeWeight := weights[0]
	for i := range order {
		for position := (float64(i) + offset) * spacing; cumulativeWeight <= position && row+1 < len(weights); {
			row++
			cumulativeWeight += weights[row]
		}
		order[i] = int32(row)
	}
}

// addNoise adds a normal draw times sd to n numbers of x that lie stride apart.
func (g *generator) addNoise(x []float32, n, stride int, sd float32) {
	table := getNormalTable()
	var draw uint64
	for i := range n {
		if i%(64/normalBits) == 0 {
			draw = g.drawUint64()
		}
		x[i*stride] += float32(sd * table[draw%uint64(len(table))])
		draw >>= normalBits
	}
}

// drawDropoutMask sets count numbers of mask that lie stride apart: to 0 with
// probability rate, rounded down to a multiple of 2⁻¹⁶, and otherwise to 1/(1 - rate).
func (g *generator) drawDropoutMask(mask []float32, count, stride int, rate float64) {
	const drawBits = 16
	threshold := uint16(rate * (1 << drawBits))
	keptBits := math.Float32bits((1 << drawBits) / (1<<drawBits - float32(threshold)))
	var draw uint64
	for i := range count {
		if i%(64/drawBits) == 0 {
			draw = g.drawUint64()
		}
		factorBits := keptBits // an integer is selected without a branch
		if uint16(draw) < threshold {
			factorBits = 0
		}
		mask[i*stride] = math.Float32frombits(factorBits)
		draw >>= drawBits
	}
}

const normalBits = 12

// getNormalTable returns the values that noise is drawn from: a fixed sample of the
// normal distribution, by Marsaglia's polar method. It is mirrored and scaled, so
// that its mean is 0 and its variance 1.
var getNormalTable = sync.OnceValue(func() *[1 << normalBits]float32 {
	var table [1 << normalBits]float32
	sample := make([]float64, 0, len(table)/2)
	for g := generator(0); len(sample) < cap(sample); {
		u, v := float64(g.drawSigned()), float64(g.drawSigned())
		if s := float64(u*u) + float64(v*v); s < 1 {
			sample = append(sample, u*math.Sqrt(-2*detmath.ComputeLog(s)/s))
		}
	}
	sd := math.Sqrt(detmath.ComputeDotProduct(sample, sample) / float64(len(sample)))
	for i, z := range sample {
		table[2*i], table[2*i+1] = float32(z/sd), float32(-z/sd)
	}
	return &table
})
