package nelsonsiegel

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
	"example.com/tracker/trainers/metrics"
)

const treasuryPath = testkit.ExternalDirectory + "us-treasury/par-yields-1990-2023-resaved.csv"

var (
	eightMaturities  = []float64{1, 2, 3, 5, 7, 10, 20, 30}
	elevenMaturities = append([]float64{1.0 / 12, 0.25, 0.5}, eightMaturities...)
)

// modelVariants lists fixed and fitted Nelson-Siegel, then fixed and fitted Svensson.
var modelVariants = []struct {
	svensson bool
	decay    float64
}{{false, 0.7308}, {false, 0}, {true, 0.7308}, {true, 0}}

func mustCreateFitter(t testing.TB, years []float64, svensson bool, decay float64) *Fitter {
	t.Helper()
	f, err := NewFitter(years, svensson, decay)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func readYields(t *testing.T, path string, years []float64) *mat.Dense {
	var names []string
	for _, y := range years {
		names = append(names, strconv.Itoa(int(y))+"Y")
	}
	_, x := testkit.ReadColumns(t, path, names...)
	return x
}

func TestComputeYields(t *testing.T) {
	c := Curve{[]float64{4, -2, 3, 1}, []float64{0.5, 0.25}}
	atTwo := 4 - 2*(1-1/math.E) + 3*(1-2/math.E) + (2 - 3/math.Sqrt(math.E))
	testkit.AssertNear(t, "yields", c.ComputeYields([]float64{0, 1e-12, 2, 1e12}), 1e-10, 2, 2, atTwo, 4)
}

func TestTreasuryBetas(t *testing.T) {
	dates, x := testkit.ReadColumns(t, treasuryPath, "1M", "3M", "6M", "1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "20Y", "30Y")
	yields := x.RawRowView(slices.Index(dates, "07/23/21")) // expected values from NumPy
	testkit.AssertNear(t, "betas", mustCreateFitter(t, elevenMaturities, false, 0.7308).FitYields(yields).Betas, 5e-7, 2.091407, -1.939157, -3.155716)
}

func TestRecoversExactCurves(t *testing.T) {
	for _, expected := range []Curve{
		{[]float64{4, -3, 2}, []float64{0.45}},
		{[]float64{0.5, -0.8, -1.5}, []float64{0.2}},
		{[]float64{4, -2, 3, -2}, []float64{1.4, 0.15}},
		{[]float64{3, -3.5, -4, 2}, []float64{0.6, 0.1}},
		{[]float64{5, -2, 3, -2}, []float64{0.2, 2}},
	} {
		actual := mustCreateFitter(t, elevenMaturities, len(expected.Decays) == 2, 0).FitYields(expected.ComputeYields(elevenMaturities))
		testkit.AssertNear(t, "betas", actual.Betas, 1e-6, expected.Betas...)
		testkit.AssertNear(t, "decays", actual.Decays, 1e-6, expected.Decays...)
	}
	expected := Curve{[]float64{4, -2, 3, -2}, []float64{0.8, 0.2}}
	actual := mustCreateFitter(t, eightMaturities, true, 0.8).FitYields(expected.ComputeYields(eightMaturities))
	testkit.AssertNear(t, "fixed Svensson", append(actual.Betas, actual.Decays...), 1e-9, 4, -2, 3, -2, 0.8, 0.2)
}

func TestFlatAndMissingCurves(t *testing.T) {
	for _, m := range modelVariants {
		for _, level := range []float64{0, 3, -0.1, math.NaN()} {
			flat := slices.Repeat([]float64{level}, 8)
			c := mustCreateFitter(t, eightMaturities, m.svensson, m.decay).FitYields(flat)
			testkit.AssertNear(t, "yields", c.ComputeYields(eightMaturities), 1e-9, flat...)
			testkit.AssertNear(t, "level", c.Betas[:1], 1e-6, level)
		}
	}
}

func TestTooFewMaturities(t *testing.T) {
	for i, requiredCount := range []int{3, 4, 4, 6} {
		m := modelVariants[i]
		mustCreateFitter(t, eightMaturities[:requiredCount], m.svensson, m.decay)
		if _, err := NewFitter(append([]float64{1}, eightMaturities[:requiredCount-1]...), m.svensson, m.decay); err == nil {
			t.Errorf("%+v accepts %d distinct maturities", m, requiredCount-1)
		}
	}
}

func TestInvalidDecayIsRejected(t *testing.T) {
	for _, decay := range []float64{-1, math.NaN(), math.Inf(1)} {
		if _, err := NewFitter(eightMaturities, false, decay); err == nil {
			t.Errorf("a decay of %v is accepted", decay)
		}
	}
}

// A convex problem is solved where the loss is level in each free beta, and
// falls outwards in each that is at its limit.
func TestLimitedFitIsOptimal(t *testing.T) {
	held := 0
	for seed := range uint64(300) {
		yields := testkit.NewRandomSeries(seed, 8)
		at := decayPair{0.9, 0.9 - 0.003*float64(seed)}
		c := newDesignMatrix(eightMaturities, 2).setDecays(at).fitCurve(fitTarget{yields, floats.Dot(yields, yields), 1})
		floats.Sub(yields, c.ComputeYields(eightMaturities))
		for k, beta := range c.Betas {
			unit := Curve{make([]float64, 4), c.Decays}
			unit.Betas[k] = 1
			negativeGradient := floats.Dot(unit.ComputeYields(eightMaturities), yields)
			switch {
			case math.Abs(beta) == 1 && beta*negativeGradient > 0:
				held++
			case math.Abs(beta) <= 1 && (math.Abs(negativeGradient) < 1e-9 || seed == 0): // equal decays leave a beta unused
			default:
				t.Fatalf("seed %d: beta %d is %v with a pull of %v", seed, k, beta, negativeGradient)
			}
		}
	}
	if held < 300 {
		t.Errorf("only %d betas met the limit", held)
	}
}

func TestRealCurves(t *testing.T) {
	japan := testkit.ExternalDirectory + "japan-mof/jgbcme_all.csv"
	for name, tc := range map[string]struct {
		path  string
		years []float64
	}{
		"US monthly":       {testkit.BuiltinDirectory + "us-curve.csv", eightMaturities},
		"US daily":         {treasuryPath, eightMaturities},
		"UK forward":       {testkit.ExternalDirectory + "derived/uk-forward.csv", eightMaturities},
		"Japan":            {japan, eightMaturities},
		"Japan since 1974": {japan, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			x := readYields(t, tc.path, tc.years)
			var mse []float64
			for _, m := range modelVariants {
				mse = append(mse, fitAllRows(t, mustCreateFitter(t, tc.years, m.svensson, m.decay), x))
			}
			if !(mse[3] < min(mse[1], mse[2]) && max(mse[1], mse[2]) < mse[0]) {
				t.Errorf("more freedom should fit better, but the errors are %v", mse)
			}
		})
	}
}

// fitAllRows checks the size of each day's betas, and sums the days' errors.
func fitAllRows(t *testing.T, f *Fitter, x *mat.Dense) (mse float64) {
	for i := range x.RawMatrix().Rows {
		yields := x.RawRowView(i)
		c := f.FitYields(yields)
		size := floats.Norm(yields, math.Inf(1))
		if largest := floats.Norm(c.Betas, math.Inf(1)); !(largest < 10*size && largest < 35) {
			t.Fatalf("betas %v for yields %v", c.Betas, yields)
		}
		mse += metrics.ComputeErrors(yields, c.ComputeYields(f.years)).MSE
	}
	return mse
}

func TestFitIsBitReproducible(t *testing.T) {
	x := readYields(t, testkit.BuiltinDirectory+"us-curve.csv", eightMaturities)
	var all [][]float64
	for _, m := range modelVariants {
		f := mustCreateFitter(t, eightMaturities, m.svensson, m.decay)
		for i := range 300 {
			c := f.FitYields(x.RawRowView(i))
			all = append(all, c.Betas, c.Decays, c.ComputeYields(elevenMaturities))
		}
	}
	testkit.AssertPinnedBits(t, 0x5eeb484712478103, all...)
}

func TestGapFitterUsesTheObservedMaturities(t *testing.T) {
	expected := Curve{Betas: []float64{4, -3, 2}, Decays: []float64{0.45}}
	fitter := NewGapFitter(mustCreateFitter(t, eightMaturities, false, 0.45))
	yields := expected.ComputeYields(eightMaturities)
	for _, gap := range []int{4, 0, 7, 2, 5} {
		yields[gap] = math.NaN()
		actual, _ := fitter.FitYields(yields)
		testkit.AssertNear(t, "betas", actual.Betas, 1e-10, expected.Betas...)
	}
	yields[1] = math.NaN()
	if actual, ok := fitter.FitYields(yields); ok {
		t.Errorf("two yields give the betas %v", actual.Betas)
	}
}
