package dataset

import (
	"math"
	"slices"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/timeseries"
)

// observations are the values of a series that are not missing, with their dates.
type observations struct {
	dates  []timeseries.Date
	values []float64
}

// listObservations returns the last maxCount observations of a column.
func listObservations(c *column, values []float64, maxCount int) (observed observations) {
	observed.dates = make([]timeseries.Date, 0, min(maxCount, len(values)))
	observed.values = make([]float64, 0, cap(observed.dates))
	for i := len(values) - 1; i >= 0 && len(observed.dates) < maxCount; i-- {
		if isValue(values[i]) {
			observed.dates = append(observed.dates, c.Dates[i])
			observed.values = append(observed.values, values[i])
		}
	}
	slices.Reverse(observed.dates)
	slices.Reverse(observed.values)
	return observed
}

// inferTableFrequency returns a table's own frequency, unless it has a single date. It then has the frequency of a
// monthly or slower table that has the same first series, and dates its periods alike: on the 1st, or at their end.
func inferTableFrequency(t *table.Table, allTables []*table.Table) timeseries.Frequency {
	series := t.Series[0]
	if slices.ContainsFunc(t.Series, func(s table.Series) bool { return !slices.Equal(s.Dates, series.Dates[:1]) }) {
		return t.Frequency
	}
	for _, other := range allTables {
		if other.Frequency.GetMonthsPerPeriod() == 0 || other.Series[0].Name != series.Name {
			continue
		}
		date, otherDate := series.Dates[0], other.Series[0].Dates[0]
		areLabels := date.ToTime().Day() == 1 && otherDate.ToTime().Day() == 1
		if areLabels || isLastTradingDay(other.Frequency, date) && isLastTradingDay(other.Frequency, otherDate) {
			return other.Frequency
		}
	}
	return t.Frequency
}

// inferColumnFrequency returns the frequency of a column's table, or a slower one if the column has
// values only that often, as monthly prices in a daily file do, or repeats each throughout its period.
func inferColumnFrequency(c *column, values []float64) timeseries.Frequency {
	const minSampleSize, maxSampleSize = 3, 1000 // four years of trading days
	frequency := c.frequency
	if frequency.GetMonthsPerPeriod() > 0 && !slices.ContainsFunc(values, math.IsNaN) {
		return frequency
	}
	observed := listObservations(c, values, maxSampleSize)
	if hasGaps := len(observed.dates) < len(values); hasGaps && len(observed.dates) >= minSampleSize {
		if spacing := dates.InferFrequency(observed.dates); isFaster(frequency, spacing) {
			frequency = spacing
		}
	}
	if isFaster(frequency, timeseries.Monthly) {
		for _, slower := range []timeseries.Frequency{timeseries.Yearly, timeseries.Quarterly, timeseries.Monthly} {
			if observed.isFilledFrom(slower) {
				return slower
			}
		}
	}
	return frequency
}

// isFilledFrom reports whether the observations repeat a series of the given frequency: they change
// in many periods, and only on the first or the last row of a period. A policy rate changes
// on the days of its decisions, and so does not pass.
func (o observations) isFilledFrom(frequency timeseries.Frequency) bool {
	const minChangeCount, minBoundaryShare, minPeriodShare = 3, 0.95, 0.25
	var changeCount, boundaryCount float64
	last := len(o.dates) - 1
	for i := 1; i <= last; i++ {
		if o.values[i] == o.values[i-1] {
			continue
		}
		changeCount++
		// A value that is dated the end of its period first appears on that period's last row.
		if frequency.GetPeriodIndex(o.dates[i-1]) != frequency.GetPeriodIndex(o.dates[min(i+1, last)]) || i == last {
			boundaryCount++
		} else if changeCount > 2*boundaryCount+minChangeCount {
			return false
		}
	}
	if changeCount < minChangeCount {
		return false
	}
	periodCount := float64(frequency.GetPeriodIndex(o.dates[last]) - frequency.GetPeriodIndex(o.dates[0]))
	return boundaryCount >= minBoundaryShare*changeCount && changeCount >= minPeriodShare*periodCount
}
