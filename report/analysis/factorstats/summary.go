package factorstats

import (
	"math"
	"slices"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/detmath"
)

// Summary describes a statistic over the Count seeds that define it. SD uses n-1.
type Summary struct {
	Count              int
	Mean, SD, Min, Max float64
}

func summarizeValues(values []float64) Summary {
	defined := sliceutil.Filter(values, func(x float64) bool { return !math.IsNaN(x) })
	if len(defined) == 0 {
		return Summary{Mean: math.NaN(), SD: math.NaN(), Min: math.NaN(), Max: math.NaN()}
	}
	summary := Summary{Count: len(defined), Min: slices.Min(defined), Max: slices.Max(defined)}
	summary.Mean, summary.SD = detmath.MeanSD(defined)
	return summary
}
