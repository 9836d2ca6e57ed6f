package plots

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/domain"
)

func TestNewBandSeries(t *testing.T) {
	// Expected values: numpy.nanpercentile(curves, [10, 50, 90], axis=0), with NaN after a curve's end.
	series := newBandSeries("", [][]float64{{4, 10}, {1, 30, 5}, {3, 20}, {2, 100, 7}})
	for _, pair := range [][2][]float64{{series.Low, {1.3, 13, 5.2}}, {series.Y, {2.5, 25, 6}}, {series.High, {3.7, 79, 6.8}}} {
		if !floats.EqualApprox(pair[0], pair[1], 1e-12) {
			t.Errorf("actual %v, expected %v", pair[0], pair[1])
		}
	}
	if single := newBandSeries("", [][]float64{{4, 10}}); single.Low != nil || !floats.Equal(single.Y, []float64{4, 10}) {
		t.Errorf("one curve gave %+v, expected itself without a band", single)
	}
}

func TestAverageLossesKeepsLastLossOfStoppedNet(t *testing.T) {
	nets := []domain.Net{
		{Name: "a", Losses: []float32{8, 4}},
		{Name: "b", Losses: []float32{4, 8, 12}},
		{Name: "other", Losses: []float32{99}},
	}
	actual := averageLosses(nets, map[string]float64{"a": 3, "b": 1}, func(net domain.Net) []float32 { return net.Losses })
	if expected := []float64{7, 5, 6}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestSuitsLogAxis(t *testing.T) {
	for expected, axes := range map[bool][][]float64{
		true:  {{0.001, 0.01, 0.1}, {1, 2, 4, 8, 16, 32, 64}},
		false: {{3}, {1, 100}, {1, 2, 3, 4, 5}, {1, 3, 6, 12}},
	} {
		for _, numbers := range axes {
			var axis []domain.Value
			for _, number := range numbers {
				axis = append(axis, domain.NewNumberValue(number))
			}
			if suitsLogAxis(axis) != expected {
				t.Errorf("suitsLogAxis(%v) is not %v", numbers, expected)
			}
		}
	}
}
