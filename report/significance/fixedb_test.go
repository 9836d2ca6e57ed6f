package significance

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/tracker/trainers/detmath"
)

func TestFixedBTail(t *testing.T) {
	// From the eigenvalues (scipy.linalg.eigvalsh) of the demeaned Bartlett matrix
	// for n = 600, 1200 and 2400, with Richardson's extrapolation in n: by Imhof's
	// inversion up to t = 4, and beyond that by scipy.integrate.quad on Craig's formula.
	statistics := []float64{0.5, 2, 4, 10, 40}
	for b, expected := range map[float64][]float64{
		1:    {0.7905581, 0.3254482, 0.08505534, 1.292976e-3, 8.197837e-13},
		0.7:  {0.7541350, 0.2555559, 0.05122917, 3.720319e-4, 6.269535e-15},
		0.5:  {0.7230166, 0.2016424, 0.03022122, 9.473925e-5, 2.528308e-17},
		0.26: {0.6772071, 0.1277379, 9.167282e-3, 3.283567e-6, 3.318264e-23},
		0.13: {0.6484061, 0.08560766, 2.368363e-3, 2.840038e-8, 5.596222e-32},
		0.06: {0.6318192, 0.06346639, 6.078408e-4, 3.507335e-11, 3.7778e-46},
		0.04: {0.6269549, 0.05734136, 3.420733e-4, 6.867901e-13},
		0.02: {0.6220393, 0.05134445, 1.656521e-4, 7.411191e-16},
	} {
		for i, p := range expected {
			if actual := computeFixedBTail(statistics[i], b); !isClose(actual/p, 1, 5e-6) {
				t.Errorf("b = %v, t = %v: p = %v, expected %v", b, statistics[i], actual, p)
			}
		}
	}
}

func TestFixedBMatchesPublishedCriticalValues(t *testing.T) {
	// Kiefer and Vogelsang (2005), Table 1: cubics in b, fitted to simulated quantiles.
	for level, c := range map[float64][4]float64{
		0.10: {1.6449, 2.1859, 0.3142, -0.3427},
		0.05: {1.9600, 2.9694, 0.4160, -0.5324},
		0.02: {2.3263, 4.1618, 0.5368, -0.9060},
	} {
		for i := 1.0; i <= 50; i++ {
			b := i / 50
			critical := c[0] + b*(c[1]+b*(c[2]+b*c[3]))
			if !(computeFixedBTail(0.975*critical, b) > level && level > computeFixedBTail(1.025*critical, b)) {
				t.Errorf("b = %v: the %v critical value is not within 2.5%% of %v", b, level, critical)
			}
		}
	}
}

func TestFixedBMatchesASimulation(t *testing.T) {
	const n, trials, critical = 100, 40000, 2.5
	random := rand.New(rand.NewPCG(2, 0))
	x, ones := make([]float64, n), make([]float64, n)
	for i := range ones {
		ones[i] = 1
	}
	beyond := map[int]float64{5: 0, 30: 0, 100: 0} // by bandwidth
	for range trials {
		for i := range x {
			x[i] = random.NormFloat64()
		}
		mean := detmath.ComputeMean(x)
		detmath.AddScaled(x, -mean, ones)
		for m := range beyond {
			if math.Abs(mean) > critical*math.Sqrt(computeBartlettVariance(x, m)/n) {
				beyond[m]++
			}
		}
	}
	for m, count := range beyond {
		if p := computeFixedBTail(critical, float64(m)/n); !isClose(count/trials, p, 3*math.Sqrt(p/trials)) {
			t.Errorf("bandwidth %d: p = %v, simulated %v", m, p, count/trials)
		}
	}
}

func TestFixedBTendsToTheNormal(t *testing.T) {
	for _, x := range []float64{0.1, 1.96, 5} {
		if actual, expected := computeFixedBTail(x, 1e-5), math.Erfc(x/math.Sqrt2); !isClose(actual/expected, 1, 3e-3) {
			t.Errorf("t = %v: p = %v, expected about %v", x, actual, expected)
		}
	}
}

func TestFixedBFallsFromOneToZero(t *testing.T) {
	for _, b := range []float64{1, 0.999999999999, 1. / 3, 0.1, 1 / 16.5, 0.06, 0.01, 0.0041, 0.0013} {
		last := computeFixedBTail(0, b)
		if last != 1 {
			t.Errorf("b = %v: p = %v at t = 0", b, last)
		}
		for x := 1e-9; x < 1e20; x *= 2 {
			p := computeFixedBTail(x, b)
			if !(p >= 0 && p <= last*(1+1e-6)) {
				t.Fatalf("b = %v: p goes from %v to %v at t = %v", b, last, p, x)
			}
			last = p
		}
		if last != 0 {
			t.Errorf("b = %v: p ends at %v", b, last)
		}
	}
}

func BenchmarkFixedBTail(b *testing.B) {
	for b.Loop() {
		computeFixedBTail(2, 0.01)
	}
}
