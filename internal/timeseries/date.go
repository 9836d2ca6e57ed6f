// Package timeseries holds the vocabulary of dated data: dates, frequencies,
// maturities and the table that a study reads, stores and reports on.
package timeseries

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/tracker/internal/usererror"
)

// Date is a calendar day, counted from 1970-01-01.
type Date int32

const secondsPerDay = 24 * 60 * 60

// NewDate returns the given day. Like time.Date, it carries a month or day
// that is out of range: day 0 is the last of the month before.
func NewDate(year int, month time.Month, day int) Date {
	if year < 1 || month < time.January || month > time.December {
		return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
	}
	// The same result at a fraction of the cost. Years start in March here, so that a leap day ends its year.
	const daysBeforeEpoch = 719468 // from 0000-03-01
	marchYear, monthIndex := uint(year), uint(month+9)%12
	if month < time.March {
		marchYear--
	}
	daysBeforeYear := 365*marchYear + marchYear/4 - marchYear/100 + marchYear/400
	daysBeforeMonth := (153*monthIndex + 2) / 5
	return Date(int(daysBeforeYear+daysBeforeMonth) + day - 1 - daysBeforeEpoch)
}

// ToTime returns the day's midnight in UTC.
func (d Date) ToTime() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// IsWeekend reports whether the day is a Saturday or a Sunday.
func (d Date) IsWeekend() bool {
	day := d.ToTime().Weekday()
	return day == time.Saturday || day == time.Sunday
}

// String returns YYYY-MM-DD.
func (d Date) String() string { return d.ToTime().Format(time.DateOnly) }

// MarshalText writes YYYY-MM-DD.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	*d = NewDate(t.Date())
	return err
}

// Range is the days from First to Last, both included.
type Range struct{ First, Last Date }

// UnboundedRange contains every date that tracker can read.
var UnboundedRange = Range{NewDate(1, 1, 1), NewDate(9999, 12, 31)}

// Contains reports whether d lies in r.
func (r Range) Contains(d Date) bool { return r.First <= d && d <= r.Last }

var quarterPattern = regexp.MustCompile(`^(\d{4})[- ]?[Qq]([1-4])$`)

// ParsePeriod returns the days of a year, quarter, month or day, written
// 1999, 1999Q2, 1999-05 or 1999-05-31, or in another way that puts the year
// first or names the month.
func ParsePeriod(text string) (Range, error) {
	text = strings.TrimSpace(text)
	if m := quarterPattern.FindStringSubmatch(text); m != nil {
		year, _ := strconv.Atoi(m[1])
		month := time.Month(3*(m[2][0]-'0') - 2)
		return Range{NewDate(year, month, 1), NewDate(year, month+3, 0)}, nil
	}
	dashed := strings.NewReplacer("/", "-", ", ", "-", " ", "-").Replace(text)
	for _, form := range []struct {
		layouts             []string
		years, months, days int
	}{
		{[]string{"2006"}, 1, 0, 0},
		{[]string{"2006-1", "2006M1", "2006m1", "Jan-2006", "January-2006"}, 0, 1, 0},
		{[]string{"2006-1-2", "20060102", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006"}, 0, 0, 1},
	} {
		for _, layout := range form.layouts {
			if t, err := time.Parse(layout, dashed); err == nil {
				return Range{NewDate(t.Date()), NewDate(t.AddDate(form.years, form.months, form.days-1).Date())}, nil
			}
		}
	}
	return Range{}, usererror.Errorf("%q is not a year, month or day; write it like 1999, 1999-05 or 1999-05-31", text)
}

// ParseRange returns the days from the start of one period to the end of
// another. An empty bound is open.
func ParseRange(from, to string) (Range, error) {
	r := UnboundedRange
	if from != "" {
		p, err := ParsePeriod(from)
		if err != nil {
			return r, usererror.Errorf("from: %w", err)
		}
		r.First = p.First
	}
	if to != "" {
		p, err := ParsePeriod(to)
		if err != nil {
			return r, usererror.Errorf("to: %w", err)
		}
		r.Last = p.Last
	}
	if r.First > r.Last {
		return r, usererror.Errorf("the date range is empty: from (%s) is after to (%s); swap or widen them", from, to)
	}
	return r, nil
}
