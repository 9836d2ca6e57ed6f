package timeseries

import (
	"fmt"
	"time"

	"example.com/tracker/internal/textformat"
)

// Frequency is how often a series is observed.
type Frequency string

// The frequencies, fastest first. Daily data need not have every day.
const (
	Daily     Frequency = "daily"
	Weekly    Frequency = "weekly"
	Monthly   Frequency = "monthly"
	Quarterly Frequency = "quarterly"
	Yearly    Frequency = "yearly"
)

// GetMonthsPerPeriod returns the length of a period in months: 0 for daily and weekly data.
func (f Frequency) GetMonthsPerPeriod() int {
	switch f {
	case Monthly:
		return 1
	case Quarterly:
		return 3
	case Yearly:
		return 12
	default:
		return 0
	}
}

// mondayOffset makes weeks, counted from Monday 0001-01-01, positive.
const mondayOffset = 719162

// GetPeriodIndex numbers the day, week (Monday to Sunday), month, quarter or year that
// holds d. Neighbouring periods differ by one.
func (f Frequency) GetPeriodIndex(d Date) int {
	if months := f.GetMonthsPerPeriod(); months > 0 {
		year, month, _ := d.ToTime().Date()
		return (12*year + int(month) - 1) / months
	}
	if f == Weekly {
		return (int(d) + mondayOffset) / 7
	}
	return int(d)
}

// GetPeriodStart returns the first day of a period numbered by GetPeriodIndex.
func (f Frequency) GetPeriodStart(period int) Date {
	if months := f.GetMonthsPerPeriod(); months > 0 {
		return NewDate(0, time.Month(period*months+1), 1)
	}
	if f == Weekly {
		return Date(7*period - mondayOffset)
	}
	return Date(period)
}

// FormatDate writes d as people name its period: 1999-05 for monthly data.
func (f Frequency) FormatDate(d Date) string {
	t := d.ToTime()
	switch f {
	case Monthly:
		return t.Format("2006-01")
	case Quarterly:
		return fmt.Sprintf("%dQ%d", t.Year(), (t.Month()+2)/3)
	case Yearly:
		return t.Format("2006")
	default:
		return d.String()
	}
}

// GetUnitName names the time that a row stands for, such as "month".
func (f Frequency) GetUnitName() string {
	switch f {
	case Weekly:
		return "week"
	case Monthly:
		return "month"
	case Quarterly:
		return "quarter"
	case Yearly:
		return "year"
	default:
		return "trading day"
	}
}

// FormatRowCount formats a count of rows with its unit, such as "3 months".
func (f Frequency) FormatRowCount(n int) string { return textformat.FormatCount(n, f.GetUnitName()) }

// FormatDateRange formats the first and last dates, as in "1993-10 to 2018-04".
func (f Frequency) FormatDateRange(dates []Date) string {
	return f.FormatDate(dates[0]) + " to " + f.FormatDate(dates[len(dates)-1])
}

// DescribeExtent is FormatDateRange with the count, as in "1993-10 to 2018-04 (295 months)".
func (f Frequency) DescribeExtent(dates []Date) string {
	return fmt.Sprintf("%s (%s)", f.FormatDateRange(dates), f.FormatRowCount(len(dates)))
}
