package quantile

import (
	"math"
	"testing"
)

func TestComputePercentile(t *testing.T) {
	// Expected values: numpy.percentile([1, 2, 4, 8], [1, 25, 50, 75, 99], method=...).
	percents := []float64{1, 25, 50, 75, 99}
	for method, expected := range map[Method][]float64{
		Linear:  {1.03, 1.75, 3, 5, 7.88},
		Weibull: {1, 1.25, 3, 7, 8},
	} {
		for i, percent := range percents {
			if actual := method.ComputePercentile([]float64{1, 2, 4, 8}, percent); !(math.Abs(actual-expected[i]) < 1e-12) {
				t.Errorf("%s percentile %v = %v, expected %v", MethodNames[method], percent, actual, expected[i])
			}
		}
		if actual := method.ComputePercentile(nil, 50); !math.IsNaN(actual) {
			t.Errorf("the median of no values is %v, expected NaN", actual)
		}
	}
}
