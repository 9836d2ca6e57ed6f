package config

import (
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// Splits say where the validation and test periods start. Either may be nil.
type Splits struct{ Validation, Test *SplitBoundary }

// SplitBoundary is the start of a period: a date, or a share of the usable rows.
type SplitBoundary struct {
	location SourceLocation
	percent  float64 // 0 for a date
	date     timeseries.Date
}

func readSplitBoundary(n *node) (*SplitBoundary, error) {
	text, err := n.readText()
	if err != nil {
		return nil, err
	}
	if share, ok := strings.CutSuffix(text, "%"); ok {
		percent, err := strconv.ParseFloat(strings.TrimSpace(share), 64)
		if valid := err == nil && 0 < percent && percent < 100; !valid {
			return nil, n.Errorf(`%q is not a share of the rows; use one above 0%% and below 100%%, such as "80%%"`, text)
		}
		return &SplitBoundary{location: n.SourceLocation, percent: percent}, nil
	}
	period, err := timeseries.ParsePeriod(text)
	if err != nil {
		return nil, n.Errorf(`%w, or give a share of the rows, such as "80%%"`, err)
	}
	return &SplitBoundary{location: n.SourceLocation, date: period.First}, nil
}

// ResolveDates sets the split dates of d. A share counts the usable dates, and every
// part of the sample must get some of them.
func (s Splits) ResolveDates(d *domain.Dataset, usable []timeseries.Date) (err error) {
	minimumRows, before := model.MinTrainingRows, "training"
	resolve := func(b *SplitBoundary) (*timeseries.Date, error) {
		if b == nil {
			return nil, nil
		}
		rows, _ := slices.BinarySearch(usable, b.date)
		if b.percent > 0 {
			const roundoff = 1e-9 // 57.3% of 1000 rows is 573
			rows = int(b.percent*float64(len(usable))/100 + roundoff)
		}
		span := d.Table.Frequency.FormatDateRange(usable)
		switch {
		case rows < minimumRows:
			return nil, b.location.Errorf(
				"it leaves too few rows for %s; choose a later start (the %d usable rows run from %s)",
				before,
				len(usable),
				span,
			)
		case rows == len(usable):
			return nil, b.location.Errorf("the period is empty; choose an earlier start (the usable rows run from %s)", span)
		}
		minimumRows, before = rows+1, "validation, which must start before the test"
		if b.percent > 0 {
			return new(usable[rows]), nil
		}
		return new(d.Table.Dates[d.Table.CountRowsBefore(b.date)]), nil
	}
	if d.Settings.ValidationFrom, err = resolve(s.Validation); err != nil {
		return err
	}
	d.Settings.TestFrom, err = resolve(s.Test)
	return err
}
