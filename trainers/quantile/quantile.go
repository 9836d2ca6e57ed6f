// Package quantile computes sample quantiles by linear interpolation.
package quantile

import "math"

// Method is a rule for the index of a quantile among n sorted values. The names are NumPy's.
type Method int

const (
	// Linear puts probability p at index (n-1)·p: R's type 7, and Excel's PERCENTILE.INC.
	Linear Method = iota
	// Weibull puts it at index (n+1)·p - 1, clamped to the values: R's type 6, SPSS and Minitab.
	Weibull
)

// MethodNames holds each Method's name.
var MethodNames = [...]string{"linear", "weibull"}

// ComputePercentile returns the value below which percent of the values lie. sorted
// must be ascending, without NaN. The result is NaN if sorted is empty.
func (m Method) ComputePercentile(sorted []float64, percent float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	count := float64(len(sorted))
	index := (count - 1) * percent / 100
	if m == Weibull {
		index = min(max((count+1)*percent/100-1, 0), count-1)
	}
	lower := sorted[int(index)]
	upper := sorted[int(math.Ceil(index))]
	return lower + float64((index-math.Floor(index))*(upper-lower))
}
