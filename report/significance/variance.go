package significance

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// VarianceEstimator is how a test allows for losses that are correlated from date to
// date. A test needs more dates than its horizon, and at least two.
type VarianceEstimator struct {
	horizon int
	fixedB  bool
}

// NewHorizonEstimator is the default for forecasts made so many rows ahead. At horizon 1
// it gives the paired t-test. Beyond that losses overlap, and it gives a Bartlett
// variance with bandwidth max(2·horizon, floor(1.3·√n)) and fixed-b p-values.
func NewHorizonEstimator(horizon int) VarianceEstimator {
	return VarianceEstimator{horizon: max(horizon, 1), fixedB: horizon > 1}
}

// NewPersistentEstimator is the default for losses that persist without overlapping, such as
// reconstruction errors: the fixed-b test of NewHorizonEstimator, with a horizon of 1.
func NewPersistentEstimator() VarianceEstimator { return VarianceEstimator{horizon: 1, fixedB: true} }

// NewLagEstimator gives Bartlett weights to so many autocovariances, with the correction of
// Harvey, Leybourne and Newbold and p-values from Student's t. It equals R's
// forecast::dm.test with h = lags + 1 and varestimator = "bartlett". With 0 lags it is
// the paired t-test. It panics if lags is negative.
func NewLagEstimator(lags int) VarianceEstimator {
	if lags < 0 {
		panic("significance: negative lags")
	}
	return VarianceEstimator{horizon: min(lags, math.MaxInt-1) + 1}
}

// IsShortSample reports whether losses overlap and n dates are under six horizons. With equally
// good forecasts and a nominal 5%, the default test of absolute errors rejects 7.5% of
// the time at eight horizons, 11% at three and 21% at just over one.
func (v VarianceEstimator) IsShortSample(n int) bool { return v.horizon > 1 && n/6 < v.horizon }

// DefaultMethodDescription describes the default estimators of all horizons h at once.
const DefaultMethodDescription = "paired t-test for forecasts one row ahead, and otherwise a Bartlett variance " +
	"with bandwidth max(2h, 1.3 √n) and fixed-b p-values"

// DescribeMethod describes the method as it applies to n dates, for a note under a table.
func (v VarianceEstimator) DescribeMethod(n int) string {
	switch {
	case v.fixedB:
		return fmt.Sprintf("Bartlett variance with bandwidth %d, fixed-b p-values", v.getBandwidth(n))
	case v.horizon > 1:
		return fmt.Sprintf("Bartlett variance up to lag %d, Harvey-Leybourne-Newbold correction", v.horizon-1)
	}
	return "paired t-test"
}

// DescribeRule is DescribeMethod for tests whose numbers of dates n differ.
func (v VarianceEstimator) DescribeRule() string {
	if v.fixedB {
		return fmt.Sprintf("Bartlett variance with bandwidth max(%d, 1.3 √n), fixed-b p-values", 2*v.horizon)
	}
	return v.DescribeMethod(0)
}

// getBandwidth returns the first lag whose weight is zero. Under fixed-b it stops at
// n: a wider one would scale the statistic and its distribution alike.
func (v VarianceEstimator) getBandwidth(n int) int {
	if !v.fixedB {
		return v.horizon
	}
	return min(n, max(2*v.horizon, int(13*math.Sqrt(float64(n))/10)))
}

// testMean returns the statistic and the two-sided p-value of a mean, given the
// deviations from it.
func (v VarianceEstimator) testMean(mean float64, deviations []float64) (statistic, p float64) {
	bandwidth := v.getBandwidth(len(deviations))
	n := float64(len(deviations))
	m := float64(bandwidth)
	statistic = mean / math.Sqrt(computeBartlettVariance(deviations, bandwidth)/n)
	if v.fixedB {
		return statistic, computeFixedBTail(statistic, m/n)
	}
	statistic *= math.Sqrt((n-m)*(n-m+1)) / n
	return statistic, 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.Survival(math.Abs(statistic))
}

// computeBartlettVariance returns the long-run variance Σ (1 - |j|/m)·γ(j) over lags |j| < m,
// where γ(j) = Σ x[t]·x[t+j] / n. That is the sum of the squared totals of a
// window of m rows sliding onto and off x, over n·m, which takes linear time
// and cannot be negative.
func computeBartlettVariance(x []float64, m int) float64 {
	var window, squares float64
	for t := range len(x) + m - 1 {
		if t >= m {
			window -= x[t-m]
		}
		if t < len(x) {
			window += x[t]
		}
		squares += float64(window * window)
	}
	return squares / float64(len(x)) / float64(m)
}
