package scaffold

import (
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/scale"
)

const (
	// allMaturities is the target that stands for every maturity.
	allMaturities = "all"
	// minTargetValues leaves some values for lags, training and each split.
	minTargetValues = 12
)

// resolveTargets returns the series that Request.Target names.
func resolveTargets(source *dataset.Source, period timeseries.Range, requested string) ([]string, error) {
	if requested == "" {
		return []string{chooseDefaultTarget(source, period)}, nil
	}
	if name, err := source.ResolveName(requested); err == nil { // a column's own name may hold a comma
		return []string{name}, nil
	}
	if strings.EqualFold(requested, allMaturities) {
		maturities := listTargetMaturities(source, period)
		if len(maturities) == 0 {
			return nil, usererror.Errorf("%s stands for all maturities, but the data has none with enough values; %s",
				targetOption.WithValue(allMaturities), usererror.SuggestName("", source.ListNames()))
		}
		return maturities, nil
	}
	return strings.Split(requested, ","), nil
}

// chooseDefaultTarget returns the first series with enough values. It prefers
// a benchmark rate, under its maturity or its code at FRED, and then a closing quote.
func chooseDefaultTarget(source *dataset.Source, period timeseries.Range) string {
	names := source.ListNames()
	benchmarks := slices.DeleteFunc([]string{"10Y", "GS10", "TB1YR"}, func(name string) bool { return !slices.Contains(names, name) })
	candidates := slices.Concat(benchmarks, listQuoteColumns(names), names)
	for _, name := range candidates {
		if isUsableTarget(source, name, period) {
			return name
		}
	}
	return candidates[0]
}

// isUsableTarget reports whether a series has enough values, which vary. It accepts
// a series with an invalid cell, so that its error is reported.
func isUsableTarget(source *dataset.Source, name string, period timeseries.Range) bool {
	const minRowShare = 0.25
	selection, err := source.SelectColumns([]string{name})
	if err != nil {
		return true
	}
	rows := selection.SliceByRange(period)
	values := rows.DropIncompleteRows().Columns[0]
	isSlower := selection.ColumnInfo[0].Frequency != selection.Frequency
	isSparse := !isSlower && float64(len(values)) < minRowShare*float64(len(rows.Dates))
	return len(values) >= minTargetValues && !isSparse && !scale.IsConstant(values)
}

func listTargetMaturities(source *dataset.Source, period timeseries.Range) []string {
	return slices.DeleteFunc(subsampleMaturities(listMaturities(source)), func(name string) bool {
		return !isUsableTarget(source, name, period)
	})
}

// checkRegularDates rejects a target, such as a policy rate on its decision dates, for which a row is no fixed length of time.
func checkRegularDates(sample timeseries.Table) error {
	if areRegular(sample.Dates, sample.Frequency) {
		return nil
	}
	suggested := timeseries.Yearly
	for _, frequency := range []timeseries.Frequency{timeseries.Quarterly, timeseries.Monthly, timeseries.Weekly} {
		if areRegular(sample.Dates, frequency) {
			suggested = frequency
		}
	}
	return usererror.Errorf("the dates of %s are irregular, so a horizon in rows would be no fixed length of time; "+
		"set %s to take the last value of each %s", sample.Names[0], usererror.Option("frequency").WithValue(string(suggested)), suggested.GetUnitName())
}

// areRegular reports whether at least four in five of the periods with a date are followed by another one.
func areRegular(dates []timeseries.Date, frequency timeseries.Frequency) bool {
	maxStep := 1
	if frequency == timeseries.Daily {
		maxStep = 4 // a weekend and a holiday
	}
	var stepCount, gapCount int
	for i := 1; i < len(dates); i++ {
		step := frequency.GetPeriodIndex(dates[i]) - frequency.GetPeriodIndex(dates[i-1])
		stepCount += min(step, 1)
		if step > maxStep {
			gapCount++
		}
	}
	return 5*gapCount <= stepCount
}
