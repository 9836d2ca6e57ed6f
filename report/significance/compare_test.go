package significance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tracker/trainers/metrics"
)

func isClose(actual, expected, tolerance float64) bool {
	return math.Abs(actual-expected) <= tolerance || math.IsNaN(actual) && math.IsNaN(expected)
}

func areAllClose(actual, expected []float64, tolerance float64) bool {
	return slices.EqualFunc(actual, expected, func(a, b float64) bool { return isClose(a, b, tolerance) })
}

func TestDieboldMariano(t *testing.T) {
	for _, tc := range []struct {
		loss         metrics.Loss
		v            VarianceEstimator
		statistic, p float64
	}{
		// scipy.stats.ttest_rel.
		{metrics.Percent, NewHorizonEstimator(1), -2.392491, 0.018767},
		// R's forecast::dm.test 9.0.2 with h = 1, and with h = 4, varestimator = "bartlett".
		{metrics.Squared, NewHorizonEstimator(1), -0.919660, 0.360156},
		{metrics.Squared, NewLagEstimator(0), -0.919660, 0.360156},
		{metrics.Squared, NewLagEstimator(3), -0.663184, 0.508871},
		// Bandwidths 12, 12, 24 and 93: autocovariances by numpy.correlate, p as in TestFixedBTail.
		{metrics.Squared, NewPersistentEstimator(), -0.594866, 0.587926},
		{metrics.Squared, NewHorizonEstimator(2), -0.594866, 0.587926},
		{metrics.Squared, NewHorizonEstimator(12), -0.589310, 0.624223},
		{metrics.Squared, NewHorizonEstimator(60), -0.981963, 0.608380},
	} {
		a := computeLosses(olsForecasts, tc.loss)
		b := computeLosses(randomWalkForecasts, tc.loss)
		actual := ComputeDieboldMariano(a, b, tc.v)
		if actual.Outcome != Tested || !isClose(actual.Statistic, tc.statistic, 5e-7) || !isClose(actual.P, tc.p, 5e-7) {
			t.Errorf("%s, %s: actual %+v, expected %v and %v", tc.loss, tc.v.DescribeMethod(93), actual, tc.statistic, tc.p)
		}
		if swapped := ComputeDieboldMariano(
			b,
			a,
			tc.v,
		); swapped != (Result{Tested, -actual.Mean, -actual.Statistic, actual.P}) {
			t.Errorf("%+v became %+v with the models swapped", actual, swapped)
		}
	}
}

func TestStatisticIsScaleInvariant(t *testing.T) {
	for _, unit := range []float64{1e-200, 1, 1e200} {
		// d = 1, 2, 6 has mean 3 and variance 7.
		actual := ComputeDieboldMariano(
			[]float64{2 * unit, 3 * unit, 7 * unit},
			[]float64{unit, unit, unit},
			NewHorizonEstimator(1),
		)
		if !isClose(actual.Statistic, 3/math.Sqrt(7.0/3), 1e-14) || !isClose(actual.Mean/unit, 3, 1e-14) {
			t.Errorf("unit %v: actual %+v", unit, actual)
		}
	}
}

func TestOutcomesWithoutAStatistic(t *testing.T) {
	b := []float64{0.1, 0.2, 0.7}
	for name, tc := range map[string]struct {
		a, b     []float64
		v        VarianceEstimator
		expected Outcome
	}{
		"the same":         {b, b, NewHorizonEstimator(1), Identical},
		"both perfect":     {[]float64{0, 0}, []float64{0, 0}, NewPersistentEstimator(), Identical},
		"the last bit":     {[]float64{0.1, math.Nextafter(0.2, 1), math.Nextafter(0.7, 1)}, b, NewHorizonEstimator(1), Identical},
		"a tenth more":     {[]float64{0.2, 0.3, 0.8}, b, NewHorizonEstimator(2), Constant},
		"no dates":         {nil, nil, NewHorizonEstimator(1), TooFewDates},
		"one date":         {[]float64{1}, []float64{2}, NewLagEstimator(0), TooFewDates},
		"one horizon long": {[]float64{1, 2, 3}, b, NewHorizonEstimator(3), TooFewDates},
		"too many lags":    {[]float64{1, 2, 3}, b, NewLagEstimator(2), TooFewDates},
		"the most lags":    {[]float64{1, 2, 3}, b, NewLagEstimator(math.MaxInt), TooFewDates},
		"undefined":        {[]float64{1, math.NaN(), 3}, b, NewHorizonEstimator(1), NotFinite},
		"infinite":         {b, []float64{1, math.Inf(1), 3}, NewHorizonEstimator(1), NotFinite},
	} {
		for _, actual := range []Result{ComputeDieboldMariano(tc.a, tc.b, tc.v), ComputeClarkWest(tc.a, tc.b, tc.v)} {
			if actual.Outcome != tc.expected || !math.IsNaN(actual.Statistic) || !math.IsNaN(actual.P) {
				t.Errorf("%s: actual %+v, expected %q", name, actual, tc.expected)
			}
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, tc := range [][2]string{
		{NewHorizonEstimator(1).DescribeMethod(4), "paired t-test"},
		{NewHorizonEstimator(12).DescribeMethod(93), "Bartlett variance with bandwidth 24, fixed-b p-values"},
		{NewPersistentEstimator().DescribeMethod(4900), "Bartlett variance with bandwidth 91, fixed-b p-values"},
		{NewLagEstimator(3).DescribeMethod(93), "Bartlett variance up to lag 3, Harvey-Leybourne-Newbold correction"},
		{NewHorizonEstimator(12).DescribeMethod(20), "Bartlett variance with bandwidth 20, fixed-b p-values"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("actual %q, expected %q", tc[0], tc[1])
		}
	}
}

func TestClarkWest(t *testing.T) {
	// The benchmark forecasts 0.
	//
	//	actual  larger  its error²  refund  adjusted  benchmark's error²   d
	//	   2       1        1         1        0             4            -4
	//	  -1       1        4         1        3             1             2
	//	   4       2        4         4        0            16           -16
	//
	// d has mean -6 and variance (4 + 64 + 100)/2 = 84, so t = -6/√28. With two
	// degrees of freedom P(T < t) = 1/2 + t/(2·√(2 + t²)) = 1/2 - 3/√92.
	adjusted := ComputeAdjustedLoss([]float64{2, -1, 4}, []float64{1, 1, 2}, []float64{0, 0, 0})
	if !slices.Equal(adjusted, []float64{0, 3, 0}) {
		t.Fatalf("adjusted loss = %v", adjusted)
	}
	benchmark := []float64{4, 1, 16}
	actual := ComputeClarkWest(adjusted, benchmark, NewHorizonEstimator(1))
	if !isClose(actual.Statistic, -6/math.Sqrt(28), 1e-14) || !isClose(actual.P, 0.5-3/math.Sqrt(92), 1e-14) {
		t.Errorf("actual %+v", actual)
	}
	if worse := ComputeClarkWest(benchmark, adjusted, NewHorizonEstimator(1)); !isClose(worse.P, 0.5+3/math.Sqrt(92), 1e-14) {
		t.Errorf("a worse model actual %+v", worse)
	}

	// scipy.stats.ttest_1samp(f, 0, alternative="greater") on Clark and West's f.
	actual = ComputeClarkWest(
		ComputeAdjustedLoss(actualRates, olsForecasts, randomWalkForecasts),
		computeLosses(randomWalkForecasts, metrics.Squared),
		NewHorizonEstimator(1),
	)
	if !isClose(actual.Statistic, -2.300092, 5e-7) || !isClose(actual.P, 0.011852, 5e-7) {
		t.Errorf("ols against the random walk: actual %+v", actual)
	}
}

// simulateOverlappingLosses returns the losses of a forecast whose error is the sum of
// the last horizon normal shocks, an MA(horizon-1).
func simulateOverlappingLosses(random *rand.Rand, n, horizon int, loss metrics.Loss) []float64 {
	walk := make([]float64, n+horizon)
	for t := 1; t < len(walk); t++ {
		walk[t] = walk[t-1] + random.NormFloat64()
	}
	losses := make([]float64, n)
	for t := range losses {
		losses[t] = loss.ComputeLoss(walk[t+horizon], walk[t])
	}
	return losses
}

func TestDefaultHoldsItsSize(t *testing.T) {
	const n, trials = 93, 5000
	for _, horizon := range []int{1, 6, 12} {
		for _, loss := range []metrics.Loss{metrics.Squared, metrics.Absolute} {
			random := rand.New(rand.NewPCG(1, 0))
			rejections := 0.0
			for range trials {
				a := simulateOverlappingLosses(random, n, horizon, loss)
				b := simulateOverlappingLosses(random, n, horizon, loss)
				if ComputeDieboldMariano(a, b, NewHorizonEstimator(horizon)).P <= 0.05 {
					rejections++
				}
			}
			if rate := rejections / trials; rate < 0.03 || rate > 0.08 {
				t.Errorf("horizon %d, %s: rejected %v of equally good pairs at 5%%", horizon, loss, rate)
			}
		}
	}
}

func BenchmarkDieboldMariano(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	x := simulateOverlappingLosses(
		random,
		100000,
		6,
		metrics.Squared,
	)
	y := simulateOverlappingLosses(
		random,
		100000,
		6,
		metrics.Squared,
	)
	for b.Loop() {
		ComputeDieboldMariano(x, y, NewHorizonEstimator(6))
	}
}
