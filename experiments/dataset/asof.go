package dataset

import (
	"math"
	"slices"
	"time"

	"example.com/tracker/internal/timeseries"
)

// OriginDates gives, by period index, the day on which a forecast's target was observed.
// A period without an entry is an origin at its own end.
type OriginDates map[int]timeseries.Date

// FindOriginDates returns the origin dates of a target that reads the named series: in each period,
// the day of their last value. It returns nil for daily data, whose rows are days already, and for a
// target that stands for whole periods, being an average or dated the 1st throughout.
func (s *Source) FindOriginDates(targetNames []string) (OriginDates, error) {
	columns, err := s.findColumns(targetNames)
	if err != nil || s.frequency == timeseries.Daily {
		return nil, err
	}
	origins := OriginDates{}
	for _, c := range columns {
		values, err := c.ReadValues()
		if err != nil {
			return nil, err
		}
		observed := listObservations(c, values, len(values))
		if observed.hasPeriodLabels() || s.describeColumn(c, values).IsAverage {
			return nil, nil
		}
		hasValue := map[int]bool{} // false for a period that is left out as unfinished
		series := s.resampleColumn(c, values, nil)
		for i, date := range series.dates {
			hasValue[s.frequency.GetPeriodIndex(date)] = isValue(series.values[i])
		}
		for _, date := range observed.dates {
			period := s.frequency.GetPeriodIndex(date)
			if origin, exists := origins[period]; hasValue[period] && (!exists || origin < date) {
				origins[period] = date
			}
		}
	}
	return origins, nil
}

// hasPeriodLabels reports whether the dates name months or longer periods, not the days of observation.
func (o observations) hasPeriodLabels() bool {
	return !slices.ContainsFunc(o.dates, func(date timeseries.Date) bool { return date.ToTime().Day() != 1 })
}

func (o observations) endsOn(date timeseries.Date) bool {
	return len(o.dates) > 0 && o.dates[len(o.dates)-1] == date
}

// computeValuesAsOf returns, by period index, what was known of a column on each origin
// date, for the periods in which the column goes on after that date.
func (s *Source) computeValuesAsOf(c *column, values []float64, origins OriginDates) map[int]float64 {
	observed := listObservations(c, values, len(values))
	if observed.hasPeriodLabels() && !c.isAverage {
		return nil
	}
	isCoarse := c.frequency == s.frequency || c.frequency.GetMonthsPerPeriod() > 0
	valuesAsOf := map[int]float64{}
	for period, origin := range origins {
		periodStart := s.frequency.GetPeriodStart(period)
		nextStart := s.frequency.GetPeriodStart(period + 1)
		isAtPeriodEnd := isLastTradingDay(s.frequency, origin)
		// A month-end file dated the 31st describes the same close as one dated Friday the 29th.
		if isAtPeriodEnd && isCoarse {
			continue
		}
		cutoff := origin
		if c.isAverage { // known only once its period is over, whatever its date
			cutoff = c.frequency.GetPeriodStart(c.frequency.GetPeriodIndex(origin)) - 1
		}
		end, _ := slices.BinarySearch(observed.dates, cutoff+1)
		hasLaterValue := end < len(observed.dates) && observed.dates[end] < nextStart
		// A column that ends on the origin date has finished what the forecast needs of the period.
		endsAtOrigin := observed.endsOn(origin) && !isAtPeriodEnd && c.frequency != s.frequency
		if !hasLaterValue && !endsAtOrigin {
			continue
		}
		windowStart := s.frequency.GetPeriodStart(period - 1)
		if isAtPeriodEnd {
			windowStart = periodStart
		} else if s.aggregatesByMean && c.frequency != s.frequency {
			windowStart += origin - periodStart + 1 // one period back from the origin
		}
		start, _ := slices.BinarySearch(observed.dates[:end], windowStart)
		valuesAsOf[period] = s.aggregateValues(observed.values[start:end])
	}
	return valuesAsOf
}

// isLastTradingDay reports whether a date can be the last of its period on which a market is open.
func isLastTradingDay(frequency timeseries.Frequency, date timeseries.Date) bool {
	nextStart := frequency.GetPeriodStart(frequency.GetPeriodIndex(date) + 1)
	return nextStart-date <= maxHolidayDays && (frequency != timeseries.Weekly || date.ToTime().Weekday() != time.Thursday)
}

// replaceValues sets the values of the given periods. It adds the period after its last, which was left out as unfinished.
func (r *resampledSeries) replaceValues(frequency timeseries.Frequency, valuesByPeriod map[int]float64) {
	period := math.MinInt
	for i, date := range r.dates {
		period = frequency.GetPeriodIndex(date)
		if value, exists := valuesByPeriod[period]; exists {
			r.values[i] = value
		}
	}
	if value, exists := valuesByPeriod[period+1]; exists && r.note != "" {
		r.dates = append(r.dates, getPeriodLabel(frequency, period+1))
		r.values = append(r.values, value)
		r.note = ""
	}
}
