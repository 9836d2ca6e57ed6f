package shadowpca

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
)

func fitBuiltinCurve(t *testing.T, shift float64) (Model, *mat.Dense) {
	t.Helper()
	_, yields := testkit.ReadColumns(t, testkit.BuiltinDirectory+"us-curve.csv", "1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "30Y")
	floats.AddConst(shift, yields.RawMatrix().Data)
	model, err := FitYields(t.Context(), yields, nil, []float64{1, 2, 3, 5, 7, 10, 30}, 3)
	if err != nil {
		t.Fatal(err)
	}
	return model, yields
}

func TestLinkMatchesItsFormulaAndInverse(t *testing.T) {
	for _, x := range []float64{-50, -1, 0, 0.3, 15} {
		value, _ := applyLink(x)
		testkit.AssertNear(t, "g(x) and its inverse", []float64{value, invertLink(value)}, 1e-11,
			(1.05*x+0.95*math.Hypot(x, 1))/2, x)
	}
}

func TestFloorIsZeroOrTheLowestYield(t *testing.T) {
	positive, _ := fitBuiltinCurve(t, 0)
	negative, yields := fitBuiltinCurve(t, -1)
	testkit.AssertNear(t, "floors", []float64{positive.Floor, negative.Floor}, 0, 0, mat.Min(yields))
}

func TestEncodeRecoversFactorsDespiteGaps(t *testing.T) {
	model, _ := fitBuiltinCurve(t, -1)
	yields := make([]float64, 7)
	model.DecodeFactors([]float64{-12, 2, 0.5}, yields)
	yields[0] = math.NaN()
	yields[4] = math.NaN()
	factors := make([]float64, 3)
	NewEncoder(7, 3).EncodeYields(model, yields, factors)
	testkit.AssertNear(t, "factors", factors, 1e-9, -12, 2, 0.5)
}

func TestEncodeFindsALocalMinimumWithPinnedBits(t *testing.T) {
	model, yields := fitBuiltinCurve(t, 0)
	encoder := NewEncoder(7, 3)
	decoded := make([]float64, 7)
	var allFactors [][]float64
	for i := range yields.RawMatrix().Rows {
		factors := make([]float64, 3)
		encoder.EncodeYields(model, yields.RawRowView(i), factors)
		allFactors = append(allFactors, factors)
		model.DecodeFactors(factors, decoded)
		distance := floats.Distance(decoded, yields.RawRowView(i), 2)
		for k := range factors {
			for _, step := range []float64{-1e-4, 1e-4} {
				moved := append([]float64(nil), factors...)
				moved[k] += step
				if model.DecodeFactors(moved, decoded); floats.Distance(decoded, yields.RawRowView(i), 2) < distance {
					t.Fatalf("row %d: moving factor %d by %v lowers the error", i, k, step)
				}
			}
		}
	}
	testkit.AssertPinnedBits(t, 0x32dbd4445261186a, allFactors[:300]...)
}
