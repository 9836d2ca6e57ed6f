package detmath

import (
	"math"
	"testing"

	"example.com/tracker/trainers/internal/testkit"
)

func computeULPDistance(a, b float64) float64 {
	return math.Abs(float64(int64(math.Float64bits(a) - math.Float64bits(b))))
}

func TestExpAndLogAgreeWithMath(t *testing.T) {
	// The standard library may itself be an ulp out.
	for _, magnitude := range []float64{1e-9, 0.5, 3, 700} {
		for _, u := range testkit.NewRandomSeries(1, 20000) {
			x := magnitude * u
			y := math.Exp(x)
			if actual := ComputeExp(x); computeULPDistance(actual, y) > 2 {
				t.Fatalf("Exp(%v) = %v, expected %v", x, actual, y)
			}
			if actual := ComputeLog(y); computeULPDistance(actual, math.Log(y)) > 2 {
				t.Fatalf("Log(%v) = %v, expected %v", y, actual, math.Log(y))
			}
		}
	}
}

func TestSpecialValues(t *testing.T) {
	inf := math.Inf(1)
	nan := math.NaN()
	smallest := math.SmallestNonzeroFloat64
	testkit.AssertNear(t, "Exp", testkit.MapValues([]float64{0, inf, -inf, nan, 709.79, 1e300, -745, -745.2}, ComputeExp), 0,
		1, inf, 0, nan, inf, inf, smallest, 0)
	testkit.AssertNear(t, "Log", testkit.MapValues([]float64{1, 0, -1, inf, -inf, nan, smallest, math.MaxFloat64}, ComputeLog), 0,
		0, -inf, nan, inf, nan, nan, -1074*math.Ln2, 1024*math.Ln2)
}

func TestMeanSD(t *testing.T) {
	nan := math.NaN()
	for name, tc := range map[string]struct {
		x        []float64
		mean, sd float64
	}{
		"plain":         {[]float64{2, 4, 9}, 5, math.Sqrt(13)},
		"far from zero": {[]float64{1e12 + 2, 1e12 + 4, 1e12 + 9}, 1e12 + 5, math.Sqrt(13)},
		"equal":         {[]float64{0.1, 0.1, 0.1}, 0.1, 0},
		"one":           {[]float64{3}, 3, nan},
		"none":          {nil, nan, nan},
		"infinite":      {[]float64{math.Inf(1), 1}, math.Inf(1), nan},
	} {
		mean, sd := MeanSD(tc.x)
		testkit.AssertNear(t, name, []float64{mean, sd}, 0, tc.mean, tc.sd)
	}
}

func TestIsFinite(t *testing.T) {
	for x, expected := range map[float64]bool{
		0: true, -math.MaxFloat64: true, math.Inf(1): false, math.Inf(-1): false, math.NaN(): false,
	} {
		if IsFinite(x) != expected {
			t.Errorf("IsFinite(%v) is not %v", x, expected)
		}
	}
}

func TestDotAndAddScaled(t *testing.T) {
	x := []float64{1, 2, 3}
	AddScaled(x, 2, []float64{4, -5, 6})
	testkit.AssertNear(t, "sum, then its dot", append(x, ComputeDotProduct(x, []float64{1, 2, 3})), 0, 9, -8, 15, 38)
}

func TestBitsArePinned(t *testing.T) {
	x := testkit.NewRandomSeries(2, 5000)
	y := testkit.NewRandomSeries(3, 5000)
	AddScaled(y, 7.3, x)
	mean, sd := MeanSD(y)
	logs := testkit.MapValues(y, func(v float64) float64 { return ComputeLog(math.Abs(v)) })
	testkit.AssertPinnedBits(t, 0xe1f229d40a8002e3, y, testkit.MapValues(y, ComputeExp), logs, []float64{mean, sd, ComputeDotProduct(x, y)})
}
