package dataset

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/tracker/internal/timeseries"
)

// maxHolidayDays is the longest usual closure of a market, with its weekend.
const maxHolidayDays = 4

// getPeriodLabel returns the date that stands for a period: its first day or, for
// a week, its Friday.
func getPeriodLabel(f timeseries.Frequency, period int) timeseries.Date {
	if f == timeseries.Weekly {
		return f.GetPeriodStart(period) + timeseries.Date(time.Friday-time.Monday)
	}
	return f.GetPeriodStart(period)
}

// resampledSeries is a column at the source's frequency.
type resampledSeries struct {
	dates  []timeseries.Date
	values []float64
	note   string // names a period that was left out as unfinished
}

// resampleColumn returns a column at the source's frequency, as it was known on the origin dates.
func (s *Source) resampleColumn(c *column, values []float64, origins OriginDates) resampledSeries {
	series := resampledSeries{dates: c.Dates, values: values}
	var valuesAsOf map[int]float64
	if len(origins) > 0 {
		valuesAsOf = s.computeValuesAsOf(c, values, origins)
	}
	if c.frequency != s.frequency || s.isJoined && s.frequency != timeseries.Daily {
		series = s.aggregatePeriods(c, values)
	}
	if len(valuesAsOf) > 0 {
		series.replaceValues(s.frequency, valuesAsOf)
	}
	return series
}

// aggregatePeriods returns, for each period, the last or the mean of the values dated
// within it, or NaN if it has none. It may overwrite values.
func (s *Source) aggregatePeriods(c *column, values []float64) (series resampledSeries) {
	frequency, end := s.frequency, len(values)
	if c.frequency != frequency {
		end = countCompletePeriodRows(c, end-1, frequency)
		// A series may stop in mid-period, though its table goes on.
		for i := countCompletePeriodRows(c, findLastPublishedRow(c.Dates, values), frequency); i < len(values); i++ {
			if isValue(values[i]) {
				values[i] = math.NaN()
				label := getPeriodLabel(frequency, frequency.GetPeriodIndex(c.Dates[i]))
				series.note = fmt.Sprintf("%s: left out %s, which is unfinished", c.source, frequency.FormatDate(label))
			}
		}
	}
	for start := 0; start < end; {
		period := frequency.GetPeriodIndex(c.Dates[start])
		rowCount, _ := slices.BinarySearch(c.Dates[start:end], frequency.GetPeriodStart(period+1))
		series.dates = append(series.dates, getPeriodLabel(frequency, period))
		series.values = append(series.values, s.aggregateValues(values[start:start+rowCount]))
		start += rowCount
	}
	return series
}

func isValue(v float64) bool { return !math.IsNaN(v) }

func (s *Source) aggregateValues(values []float64) float64 {
	last := math.NaN()
	var sum, count float64
	for _, v := range values {
		if isValue(v) {
			last = v
			sum += v
			count++
		}
	}
	if s.aggregatesByMean && count > 0 {
		return sum / count
	}
	return last
}

// findLastPublishedRow returns the row up to which a series has been published: that of
// its last value, or an empty one in the days after, which is a holiday. Empty
// rows further on were written ahead of the data.
func findLastPublishedRow(dates []timeseries.Date, values []float64) int {
	last := len(values) - 1
	for last > 0 && !isValue(values[last]) {
		last--
	}
	after, _ := slices.BinarySearch(dates, dates[last]+maxHolidayDays+1)
	return after - 1
}

// countCompletePeriodRows counts the rows, up to the given one, whose period of frequency f
// is over by then. Daily data ends on a weekday, unless it has rows for weekends.
func countCompletePeriodRows(c *column, row int, f timeseries.Frequency) int {
	day := c.Dates[row]
	next := c.frequency.GetPeriodStart(c.frequency.GetPeriodIndex(day) + 1)
	switch {
	case c.frequency == timeseries.Weekly:
		next = day + 7
	case c.frequency == timeseries.Daily && !slices.ContainsFunc(c.Dates[max(0, row-7):row+1], timeseries.Date.IsWeekend):
		for next.IsWeekend() {
			next++
		}
	}
	n, _ := slices.BinarySearch(c.Dates[:row+1], f.GetPeriodStart(f.GetPeriodIndex(next)))
	return n
}
