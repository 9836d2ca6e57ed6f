package scale

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
)

func TestTransformUsesFittedStatistics(t *testing.T) {
	s := FitColumns(testkit.NewMatrixFromColumns([]float64{1, 3, 5}, []float64{7, 7, 7}))
	x := mat.NewDense(2, 3, []float64{9, 8, 99, 0, 7, 99}).Slice(0, 2, 0, 2).(*mat.Dense)
	z := s.TransformRows(x)
	testkit.AssertNear(t, "Apply", testkit.FlattenMatrix(z), 0, 3, 1, -1.5, 0)
	testkit.AssertNear(t, "Undo", testkit.FlattenMatrix(s.InverseTransformRows(z)), 0, 9, 8, 0, 7)
	testkit.AssertNear(t, "the input", testkit.FlattenMatrix(x), 0, 9, 8, 0, 7)
}

func TestRoundingNoiseIsNotAmplified(t *testing.T) {
	var line, spread, small, high []float64
	for i, u := range testkit.NewRandomSeries(1, 300) {
		at := float64(i)
		line = append(line, (1000+0.01*(at+1))-(1000+0.01*at))
		spread = append(spread, (u+8.3)-(u+5.3)-3)
		small, high = append(small, 1e-10*u), append(high, 1e6+u)
	}
	for name, tc := range map[string]struct {
		x        []float64
		constant bool
	}{
		"changes of a line":         {line, true},
		"changes of a fixed spread": {spread, true},
		"one row":                   {[]float64{4}, true},
		"small values":              {small, false},
		"small moves":               {high, false},
	} {
		if sd := FitColumns(testkit.NewMatrixFromColumns(tc.x)).SD[0]; (sd == 1) != tc.constant || IsConstant(tc.x) != tc.constant {
			t.Errorf("%s: SD %v, Constant %v; expected constant %v", name, sd, IsConstant(tc.x), tc.constant)
		}
	}
}

func TestScalerIsBitReproducible(t *testing.T) {
	s := FitColumns(testkit.NewRandomMatrix(1, 100, 5))
	x := testkit.NewRandomMatrix(2, 100, 5)
	testkit.AssertPinnedBits(t, 0x77e9bb37c5505907, testkit.FlattenMatrix(s.TransformRows(x)), testkit.FlattenMatrix(s.InverseTransformRows(x)))
}
