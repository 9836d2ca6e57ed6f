package plots

import (
	"math"
	"slices"

	"example.com/tracker/report/figure"
	"example.com/tracker/trainers/quantile"
)

// bandDescription says in a title what newBandSeries draws.
const bandDescription = "median and 10–90% band over seeds"

// newBandSeries returns the median of some curves and, if there are several, the band from
// their 10th to their 90th percentile. At each index it uses the curves that are long enough
// and not NaN, so the series is as long as the longest. The caller sets its positions.
func newBandSeries(name string, curves [][]float64) figure.Series {
	series := figure.Series{Name: name}
	if len(curves) == 1 {
		series.Y = curves[0]
		return series
	}
	length := 0
	for _, curve := range curves {
		length = max(length, len(curve))
	}
	var values []float64
	for i := range length {
		values = values[:0]
		for _, curve := range curves {
			if i < len(curve) && !math.IsNaN(curve[i]) {
				values = append(values, curve[i])
			}
		}
		if len(values) == 0 {
			values = append(values, math.NaN())
		}
		slices.Sort(values)
		series.Low = append(series.Low, quantile.Linear.ComputePercentile(values, 10))
		series.Y = append(series.Y, quantile.Linear.ComputePercentile(values, 50))
		series.High = append(series.High, quantile.Linear.ComputePercentile(values, 90))
	}
	return series
}
