package expr

import (
	"math"
	"slices"
	"time"

	"example.com/tracker/internal/timeseries"
)

const (
	// maxHolidayDays is the most days between daily rows that count as adjacent.
	maxHolidayDays = 14
	// maxFillRows is the most rows put into one gap. No formula reaches across
	// so many, and a stray date centuries away then costs little memory.
	maxFillRows = 2 * maxLookback
)

// FillCalendarGaps returns t with rows of NaN in its gaps, so that counting rows counts
// time and no lag or difference bridges a gap. Each missing week, month, quarter
// or year gets a row, dated at its start. Daily data get one for each weekday in
// a gap of over 14 days; the rows around a weekend or a holiday stay adjacent.
// A gap gets at most 10,000 rows. Without gaps the result shares t's memory.
func FillCalendarGaps(t timeseries.Table) timeseries.Table {
	hasGap := false
	for i := 1; i < len(t.Dates) && !hasGap; i++ {
		hasGap = t.Dates[i]-t.Dates[i-1] > 1 && appendGap(nil, t.Frequency, t.Dates[i-1], t.Dates[i]) != nil
	}
	if !hasGap {
		return t
	}
	dates := make([]timeseries.Date, 0, len(t.Dates))
	rows := make([]int, len(t.Dates)) // where each row of t goes
	for i, d := range t.Dates {
		if i > 0 {
			dates = appendGap(dates, t.Frequency, t.Dates[i-1], d)
		}
		rows[i] = len(dates)
		dates = append(dates, d)
	}
	out := timeseries.Table{Frequency: t.Frequency, Dates: dates, Names: t.Names, Columns: make([][]float64, len(t.Columns))}
	for j, column := range t.Columns {
		out.Columns[j] = slices.Repeat([]float64{math.NaN()}, len(dates))
		for i, v := range column {
			out.Columns[j][rows[i]] = v
		}
	}
	return out
}

// appendGap appends the dates that are missing between two neighbouring rows.
func appendGap(dates []timeseries.Date, f timeseries.Frequency, before, after timeseries.Date) []timeseries.Date {
	from, to := f.GetPeriodIndex(before), f.GetPeriodIndex(after)
	if f == timeseries.Daily && to-from <= maxHolidayDays {
		return dates
	}
	full := len(dates) + maxFillRows
	for period := from + 1; period < to && len(dates) < full; period++ {
		d := f.GetPeriodStart(period)
		if f != timeseries.Daily || !d.IsWeekend() {
			dates = append(dates, d)
		}
	}
	return dates
}

// LagValues returns a copy of x moved n rows later, starting with NaN. It panics if n
// is negative.
func LagValues(x []float64, n int) []float64 { return shiftValues(x, n, math.NaN()) }

func shiftValues[T any](x []T, n int, fill T) []T {
	out := make([]T, len(x))
	n = min(n, len(x))
	for i := range n {
		out[i] = fill
	}
	copy(out[n:], x)
	return out
}

// shiftByYear returns x as it stood a year before each row of t: 52 weeks, 12
// months, 4 quarters or 1 year back. For daily data that is the last value on,
// or up to a week before, the same date of the year before.
func shiftByYear(x []cell, t timeseries.Table) []cell {
	if months := t.Frequency.GetMonthsPerPeriod(); months > 0 {
		return shiftValues(x, 12/months, newMissingCell())
	}
	if t.Frequency == timeseries.Weekly {
		return shiftValues(x, 52, newMissingCell())
	}
	out := make([]cell, len(x))
	next, last := 0, -1 // the first row after then, and the last value before it
	for i, d := range t.Dates {
		year, month, day := d.ToTime().Date()
		if month == time.February {
			day = min(day, 28)
		}
		then := timeseries.NewDate(year-1, month, day)
		for ; next < i && t.Dates[next] <= then; next++ {
			if !x[next].isMissing() {
				last = next
			}
		}
		out[i] = newMissingCell()
		if last >= 0 && then-t.Dates[last] <= 7 {
			out[i] = x[last]
		}
	}
	return out
}
