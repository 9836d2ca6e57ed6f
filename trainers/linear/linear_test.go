package linear

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
	"example.com/tracker/trainers/metrics"
)

func TestAgreesWithScikitLearn(t *testing.T) {
	x, y := newSmallProblem()
	testkit.AssertNear(t, "three inputs", FitLeastSquares(x.Slice(0, 6, 0, 3).(*mat.Dense), y).Coefficients, 1e-10,
		-23.639575795632, -3.124719672278, -7.396066939768, 16.884848847292)
	// LinearRegression on inputs divided by their sd gives the shortest solution.
	testkit.AssertNear(t, "three rows", FitLeastSquares(x.Slice(0, 3, 0, 4).(*mat.Dense), y[:3]).Coefficients, 1e-10,
		-11.836065443948, 0.175393582312, -1.494171497355, 0.514745478159, 4.888846653362)
}

func TestBillRateForecasts(t *testing.T) {
	train, test := testkit.LoadBillStudy(t)
	var changes, forecasts []float64
	for i, rate := range train.Rate {
		changes = append(changes, math.Log(rate/train.Base[i]))
	}
	m := FitLeastSquares(train.Inputs, changes)
	for i, base := range test.Base {
		forecasts = append(forecasts, base*math.Exp(m.Predict(test.Inputs.RawRowView(i))))
	}
	e := metrics.ComputeErrors(test.Rate, forecasts) // expected values from NumPy
	testkit.AssertNear(t, "errors", []float64{e.RMSE, e.MAE, e.MAPE}, 5e-7, 0.212988, 0.155405, 3.392399)
}

func TestDegenerateInputs(t *testing.T) {
	a := testkit.NewRandomSeries(1, 40)
	line := func(intercept, slope float64) []float64 {
		return testkit.MapValues(a, func(v float64) float64 { return intercept + slope*v })
	}
	y := line(1, 6)
	for name, tc := range map[string]struct {
		x        *mat.Dense
		expected []float64
	}{
		"duplicated":       {testkit.NewMatrixFromColumns(a, a), []float64{1, 3, 3}},
		"collinear":        {testkit.NewMatrixFromColumns(a, line(5, -3)), []float64{6, 3, -1}},
		"constant":         {testkit.NewMatrixFromColumns(line(0.1, 0), a), []float64{1, 0, 6}},
		"all but constant": {testkit.NewMatrixFromColumns(line(0.1, 1e-15), a), []float64{1, 0, 6}},
		"large units":      {testkit.NewMatrixFromColumns(line(0, 1e12), a), []float64{1, 3e-12, 3}},
	} {
		testkit.AssertNear(t, name, FitLeastSquares(tc.x, y).Coefficients, 1e-12, tc.expected...)
	}
}

func TestInterceptOnly(t *testing.T) {
	testkit.AssertNear(t, "no inputs", []float64{FitLeastSquares(nil, []float64{1, 2, 6}).Predict(nil)}, 0, 3)
	testkit.AssertNear(
		t,
		"one row",
		FitLeastSquares(testkit.NewRandomMatrix(1, 1, 2), []float64{4}).Coefficients,
		0,
		4,
		0,
		0,
	)
}

func TestNearlyCollinearInputsKeepPrecision(t *testing.T) {
	// y is 1 + x + x² + … + x⁵ on 0..20, as in NIST's Wampler1.
	x, y := mat.NewDense(21, 5, nil), make([]float64, 21)
	x.Apply(func(i, j int, _ float64) float64 { return math.Pow(float64(i), float64(j+1)) }, x)
	for i := range y {
		y[i] = 1 + mat.Sum(x.RowView(i))
	}
	testkit.AssertNear(t, "coefficients", FitLeastSquares(x, y).Coefficients, 1e-8, 1, 1, 1, 1, 1, 1)
}

func TestPinnedBits(t *testing.T) {
	testkit.AssertPinnedBits(
		t,
		0x245c04afff014499,
		FitLeastSquares(testkit.NewRandomMatrix(1, 90, 7), testkit.NewRandomSeries(2, 90)).Coefficients,
	)
}

func BenchmarkFit(b *testing.B) {
	x := testkit.NewRandomMatrix(1, 400, 4)
	y := testkit.NewRandomSeries(2, 400)
	for b.Loop() {
		FitLeastSquares(x, y)
	}
}
