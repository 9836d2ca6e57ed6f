package metrics

import (
	"math"
	"testing"

	"example.com/tracker/trainers/internal/testkit"
)

func listErrors(e Errors) []float64 { return []float64{e.RMSE, e.MAE, e.MAPE, e.MSE} }

func TestComputeErrors(t *testing.T) {
	nan := math.NaN()
	testkit.AssertNear(
		t,
		"a negative actual",
		listErrors(ComputeErrors([]float64{2, -4}, []float64{3, -11})),
		0,
		5,
		4,
		112.5,
		25,
	)
	testkit.AssertNear(t, "a zero actual", listErrors(ComputeErrors([]float64{0, 1}, []float64{1, 2})), 0, 1, 1, nan, 1)
	testkit.AssertNear(t, "no values", listErrors(ComputeErrors(nil, nil)), 0, nan, nan, nan, nan)

	_, test := testkit.LoadBillStudy(t) // expected values from NumPy
	testkit.AssertNear(
		t,
		"random walk",
		listErrors(ComputeErrors(test.Rate, test.Base))[:3],
		5e-7,
		0.219317,
		0.170860,
		3.748308,
	)
}

func TestLosses(t *testing.T) {
	computed := []float64{
		Squared.ComputeLoss(-4, -1),
		Absolute.ComputeLoss(-1, -4),
		Percent.ComputeLoss(-4, -1),
		Percent.ComputeLoss(0, 1),
	}
	testkit.AssertNear(t, "losses", computed, 0, 9, 3, 75, math.NaN())
}

func TestHitRate(t *testing.T) {
	base := []float64{1, 1, 1, 1, 1, math.NaN()}
	actual := []float64{2, 0, 2, 2, 1, 2}
	predicted := []float64{3, -1, 0, 1, 2, 2} // hit, hit, miss, no change predicted, no move, no base
	computed := []float64{
		ComputeHitRate(base, actual, predicted),
		ComputeHitRate(base, actual, base),
		ComputeHitRate(base, base, predicted),
	}
	testkit.AssertNear(t, "hit rates", computed, 0, 50, math.NaN(), math.NaN())
}

func TestHasNearZeroValue(t *testing.T) {
	for _, tc := range []struct {
		actual   []float64
		expected bool
	}{
		{[]float64{3, 5, 1}, false},
		{[]float64{-3e-6, 5e-6}, false},
		{[]float64{3, 5, -0.2}, true},
		{[]float64{0, 0}, true},
		{nil, false},
	} {
		if computed := HasNearZeroValue(tc.actual); computed != tc.expected {
			t.Errorf("NearZero(%v) = %v", tc.actual, computed)
		}
	}
}

func TestPinnedBits(t *testing.T) {
	actual := testkit.NewRandomSeries(1, 500)
	predicted := testkit.NewRandomSeries(2, 500)
	var all []float64
	for n := 1; n <= len(actual); n++ {
		all = append(all, listErrors(ComputeErrors(actual[:n], predicted[:n]))...)
	}
	testkit.AssertPinnedBits(t, 0xc688fe463ec21f52, all)
}

func BenchmarkComputeErrors(b *testing.B) {
	actual := testkit.NewRandomSeries(1, 30000)
	predicted := testkit.NewRandomSeries(2, 30000)
	for b.Loop() {
		ComputeErrors(actual, predicted)
	}
}

func BenchmarkComputeHitRate(b *testing.B) {
	base := testkit.NewRandomSeries(
		3,
		30000,
	)
	actual := testkit.NewRandomSeries(
		1,
		30000,
	)
	predicted := testkit.NewRandomSeries(
		2,
		30000,
	)
	for b.Loop() {
		ComputeHitRate(base, actual, predicted)
	}
}
