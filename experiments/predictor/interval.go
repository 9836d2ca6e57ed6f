package predictor

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/domain"
)

// addIntervals sets Lower and Upper, and returns a note on the latest interval.
// The half-width is the ceil(share·(n+1))-th smallest of the n absolute errors, on
// the run's last held-out split, that were known at the origin. Bounds are NaN if
// there are too few errors, and for the dates that those errors come from.
func addIntervals(predictions []backtest.Prediction, data *domain.Dataset, r *domain.Result, share float64) string {
	split := domain.Test
	if !r.Scores.HasSplit(split) {
		split = domain.Validation
	}
	f, dates := data.Table.Frequency, data.Table.Dates
	origins, values := r.Forecasts[split].Origins, r.Forecasts[split].Values
	var errors []float64
	var periods []int // in which each error became known
	for _, c := range data.Instances[r.GetHorizon()] {
		if i, found := slices.BinarySearch(origins, c.Origin); found {
			errors = append(errors, math.Abs(values[i]-c.Actual))
			periods = append(periods, f.GetPeriodIndex(dates[c.Target]))
		}
	}
	known, width := -1, math.NaN()
	for i := range predictions {
		p := &predictions[i]
		p.LowerBound, p.UpperBound = math.NaN(), math.NaN()
		if !math.IsNaN(p.Actual) && f.GetPeriodIndex(p.TargetDate) <= f.GetPeriodIndex(dates[len(dates)-1]) {
			continue
		}
		if n := sort.SearchInts(periods, f.GetPeriodIndex(p.OriginDate)+1); n > known {
			known, width = n, computeHalfWidth(errors[:n], share)
		}
		p.LowerBound, p.UpperBound = p.Forecast-width, p.Forecast+width
	}
	switch {
	case known < 0:
		return "Only forecasts beyond the study's dates have an interval."
	case math.IsNaN(width):
		return fmt.Sprintf("There is no interval: %d out-of-sample errors are too few for %.4g%% coverage.", known, 100*share)
	}
	return fmt.Sprintf("The latest interval is the forecast ± %.4g, which covers %.4g%% of the %d %s errors known at its origin.",
		width, 100*share, known, split)
}

// computeHalfWidth sorts errors, and returns NaN if they are too few to cover the share.
func computeHalfWidth(errors []float64, share float64) float64 {
	const roundoff = 1e-9
	rank := int(math.Ceil(share*float64(len(errors)+1) - roundoff))
	if rank > len(errors) {
		return math.NaN()
	}
	slices.Sort(errors)
	return errors[rank-1]
}
