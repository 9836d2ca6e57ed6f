package dates

import (
	"slices"
	"time"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// RowError is why a column of dates cannot be read, and the row that shows it.
type RowError struct {
	RowIndex int
	Cause    error
}

func newRowError(row int, format string, args ...any) *RowError {
	return &RowError{RowIndex: row, Cause: usererror.Errorf(format, args...)}
}

// fieldOrder gives the positions of the year, month and day in an unordered token.
type fieldOrder [3]int

var (
	dayFirst   = fieldOrder{2, 1, 0}
	monthFirst = fieldOrder{2, 0, 1}
	yearFirst  = fieldOrder{0, 1, 2}
)

func (s Token) getFields(o fieldOrder) (y, m, d int) {
	if !s.isUnordered {
		o = yearFirst
	}
	return int(s.fields[o[0]]), int(s.fields[o[1]]), int(s.fields[o[2]])
}

// ResolveDates returns the day of each token; a month, quarter or year is its first
// day. Where the order of day and month is ambiguous, it takes the only order in
// which every date exists or, failing that, the only one that spaces them evenly.
func ResolveDates(tokens []Token) ([]timeseries.Date, *RowError) {
	if row := slices.IndexFunc(tokens, func(s Token) bool { return s.precision != tokens[0].precision }); row >= 0 {
		names := [...]string{"day", "month", "quarter", "year"}
		return nil, newRowError(row, "this date is a %s, but the first is a %s; write them all in one format",
			names[tokens[row].precision], names[tokens[0].precision])
	}
	if rowError := resolveTruncatedOctobers(tokens); rowError != nil {
		return nil, rowError
	}
	if !slices.ContainsFunc(tokens, func(s Token) bool { return s.isUnordered }) {
		days, rowError := convertTokens(tokens, yearFirst)
		if rowError == nil {
			rowError = checkAmbiguousNumbers(tokens, days)
		}
		return days, rowError
	}
	if row := findSwappedRow(tokens); row >= 0 {
		return nil, newRowError(row, "a spreadsheet seems to have swapped the day and month of this date, since it left those "+
			"with a day above 12 as text; use the original file")
	}
	interpretations, rowError := listValidInterpretations(tokens)
	if len(interpretations) == 0 {
		return nil, rowError
	}
	if len(interpretations) == 1 {
		return interpretations[0], nil
	}
	row := 0
	for interpretations[0][row] == interpretations[1][row] {
		row++
	}
	rowError = newRowError(row, "this date could be %s or %s, and the others do not settle it; set %s, such as DD/MM/YYYY or MM/DD/YYYY",
		interpretations[0][row], interpretations[1][row], FormatOption)
	if evenlySpaced := slices.DeleteFunc(
		interpretations,
		func(r []timeseries.Date) bool { return !isEvenlySpaced(r) },
	); len(
		evenlySpaced,
	) == 1 {
		return evenlySpaced[0], nil
	}
	return nil, rowError
}

// checkAmbiguousNumbers rejects numbers that parse as dates, but probably encode other dates.
func checkAmbiguousNumbers(tokens []Token, days []timeseries.Date) *RowError {
	switch {
	case allMatch(tokens, func(s Token) bool { return s.hasPeriodNumber && s.fields[1] <= 4 }) && wrapsAfterFour(tokens) && len(days) > 2:
		return newRowError(0, "the number after the year is never above 4, so it could be a quarter or a month; "+
			"set %s, such as %%Y:%%q or %%Y-%%m", FormatOption)
	case allMatch(tokens, func(s Token) bool { return s.isSerial && s.fields[0] < 1980 }) && !matchesCalendar(days):
		return newRowError(0, "this number is %s to a spreadsheet, but Stata, SAS and R count days from other years; "+
			"set %s to days-since:1970-01-01 for R, days-since:1960-01-01 for Stata and SAS, days-since:1899-12-30 for a spreadsheet, "+
			"or %%Y%%q for quarters", days[0], FormatOption)
	}
	return nil
}

func allMatch[T any](items []T, predicate func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !predicate(item) })
}

// wrapsAfterFour reports whether period 4 of a year is followed by period 1 of the next.
func wrapsAfterFour(tokens []Token) bool {
	seen := map[[2]int16]bool{}
	for _, s := range tokens {
		seen[[2]int16{s.fields[0], s.fields[1]}] = true
	}
	return slices.ContainsFunc(tokens, func(s Token) bool { return s.fields[1] == 4 && seen[[2]int16{s.fields[0] + 1, 1}] })
}

// matchesCalendar reports whether days are all firsts of months, or weekdays with
// a Monday among them. Counted from 1960 or 1970, such dates would be neither.
func matchesCalendar(days []timeseries.Date) bool {
	return allMatch(days, func(d timeseries.Date) bool { return d.ToTime().Day() == 1 }) ||
		!slices.ContainsFunc(days, timeseries.Date.IsWeekend) &&
			slices.ContainsFunc(days, func(d timeseries.Date) bool { return d.ToTime().Weekday() == time.Monday })
}

// findSwappedRow returns a row that was misread by a spreadsheet that expected
// the other order of day and month, or -1. Such a program converts every date
// that it can, wrongly, and no other.
func findSwappedRow(tokens []Token) int {
	if slices.ContainsFunc(tokens, func(s Token) bool {
		return s.isUnordered && max(s.fields[0], s.fields[1]) <= 12 || !s.isUnordered && s.fields[2] > 12
	}) {
		return -1
	}
	return slices.IndexFunc(tokens, func(s Token) bool { return !s.isUnordered && s.fields[1] != s.fields[2] })
}

// listValidInterpretations returns the distinct interpretations in which every date exists,
// and the error of the invalid one that failed at the latest row.
func listValidInterpretations(tokens []Token) (interpretations [][]timeseries.Date, latestError *RowError) {
	orders := []fieldOrder{dayFirst, monthFirst}
	if !slices.ContainsFunc(tokens, func(s Token) bool { return s.isUnordered && !s.hasShortYear }) {
		orders = append(orders, yearFirst)
	}
	for _, o := range orders {
		days, rowError := convertTokens(tokens, o)
		switch {
		case o == yearFirst && (rowError != nil || !isEvenlySpaced(days) && !isMostMonotonic(days, interpretations)):
			// Nearly any dd/mm/yy is also a valid yy/mm/dd, so that needs more proof.
		case rowError != nil:
			if latestError == nil || rowError.RowIndex > latestError.RowIndex {
				latestError = rowError
			}
		case !slices.ContainsFunc(interpretations, func(r []timeseries.Date) bool { return slices.Equal(r, days) }):
			interpretations = append(interpretations, days)
		}
	}
	return interpretations, latestError
}

// isMostMonotonic reports whether days change direction less often than in any of
// the other interpretations, of which there must be some.
func isMostMonotonic(days []timeseries.Date, others [][]timeseries.Date) bool {
	countReversals := func(days []timeseries.Date) (n int) {
		days = slices.Compact(slices.Clone(days))
		for i := 2; i < len(days); i++ {
			if (days[i] > days[i-1]) != (days[i-1] > days[i-2]) {
				n++
			}
		}
		return n
	}
	return len(others) > 0 && allMatch(others, func(other []timeseries.Date) bool { return countReversals(days) < countReversals(other) })
}

// convertTokens returns the date of each token, with unordered fields read in the given order.
// Two-digit years never put all the dates more than a year in the future.
func convertTokens(tokens []Token, order fieldOrder) ([]timeseries.Date, *RowError) {
	nextYear := time.Now().AddDate(1, 0, 0)
	pivot := findCenturyPivot(tokens, order, nextYear.Year()%100)
	if pivot == 0 {
		return nil, newRowError(0, "two-digit years cannot distinguish centuries; write them with four digits")
	}
	days, rowError := convertWithPivot(tokens, order, pivot)
	if rowError == nil && tokens[0].hasShortYear && slices.Min(days) > timeseries.NewDate(nextYear.Date()) {
		return convertWithPivot(tokens, order, 0)
	}
	return days, rowError
}

// convertWithPivot puts two-digit years below pivot in the 2000s, and the others in the 1900s.
func convertWithPivot(tokens []Token, order fieldOrder, pivot int) ([]timeseries.Date, *RowError) {
	days := make([]timeseries.Date, len(tokens))
	for row, token := range tokens {
		year, month, day := token.getFields(order)
		if token.hasShortYear && year < pivot {
			year += 2000
		} else if token.hasShortYear {
			year += 1900
		}
		days[row] = timeseries.NewDate(year, time.Month(month), day)
		isPastMonthEnd := day > 28 && days[row] >= timeseries.NewDate(year, time.Month(month+1), 1)
		if year < 1 || month < 1 || month > 12 || day < 1 || isPastMonthEnd {
			return nil, newRowError(
				row,
				"there is no day %d of month %d in %d; correct the date, or set %s",
				day,
				month,
				year,
				FormatOption,
			)
		}
	}
	return days, nil
}

// findCenturyPivot returns the lowest two-digit year that is in the 1900s: 50, or less in a
// column that has such years and also earlier ones, which either run up to 50 without a gap
// or lie after nextYear, with a gap before them.
func findCenturyPivot(tokens []Token, order fieldOrder, nextYear int) int {
	const defaultPivot = 50
	var isPresent [100]bool
	for _, token := range tokens {
		if token.hasShortYear {
			year, _, _ := token.getFields(order)
			isPresent[year] = true
		}
	}
	if !slices.Contains(isPresent[defaultPivot:], true) {
		return defaultPivot
	}
	pivot := defaultPivot
	for pivot > 0 && isPresent[pivot] && isPresent[pivot-1] {
		pivot--
	}
	firstGap := nextYear
	for firstGap < pivot && isPresent[firstGap] {
		firstGap++
	}
	return min(pivot, firstGap+1)
}

// resolveTruncatedOctobers decides, in place, whether 2015.1 is January or is October without
// its trailing zero, as a spreadsheet writes 2015.10.
func resolveTruncatedOctobers(tokens []Token) *RowError {
	var hasPaddedMonth, hasUnpaddedMonth, hasLateMonth, hasOctober bool
	for _, token := range tokens {
		if month := token.fields[1]; token.precision == monthPrecision {
			hasPaddedMonth = hasPaddedMonth || month < 10 && !token.hasShortFraction
			hasUnpaddedMonth = hasUnpaddedMonth || month > 1 && token.hasShortFraction
			hasLateMonth = hasLateMonth || month > 10
			hasOctober = hasOctober || month == 10
		}
	}
	for row, token := range tokens {
		if !token.hasShortFraction || token.fields[1] != 1 {
			continue
		}
		isBesideOctober := slices.ContainsFunc(tokens[max(0, row-1):min(len(tokens), row+2)], func(other Token) bool {
			return other.fields[0] == token.fields[0] && (other.fields[1] == 9 || other.fields[1] == 11)
		})
		switch {
		case hasPaddedMonth && !hasUnpaddedMonth, !hasOctober && (isBesideOctober || hasLateMonth && !hasUnpaddedMonth):
			tokens[row].fields[1] = 10
		case token.hasPeriodNumber:
			return newRowError(
				row,
				"%d.1 could be January, October or a quarter; set %s to %%Y.%%m or %%Y.%%q",
				token.fields[0],
				FormatOption,
			)
		}
	}
	return nil
}

// isEvenlySpaced reports whether the dates fill nine tenths of the days (or
// weekdays, if all are), weeks, months, quarters or years from their first to their last.
func isEvenlySpaced(days []timeseries.Date) bool {
	days = slices.Compact(slices.Sorted(slices.Values(days)))
	if len(days) < 3 {
		return false
	}
	f := InferFrequency(days)
	first := days[0]
	last := days[len(days)-1]
	periods := f.GetPeriodIndex(last) - f.GetPeriodIndex(first) + 1
	if f == timeseries.Daily && !slices.ContainsFunc(days, timeseries.Date.IsWeekend) {
		periods -= 2 * (timeseries.Weekly.GetPeriodIndex(last) - timeseries.Weekly.GetPeriodIndex(first))
	}
	return 10*len(days) >= 9*periods
}

// InferFrequency returns the frequency of ascending, distinct dates: the one that
// fits their median gap, provided that no period holds two of them. Anything
// irregular is daily.
func InferFrequency(days []timeseries.Date) timeseries.Frequency {
	if len(days) < 2 {
		return timeseries.Daily
	}
	for _, c := range []struct {
		frequency      timeseries.Frequency
		minGap, maxGap timeseries.Date
	}{{timeseries.Yearly, 355, 1 << 30}, {timeseries.Quarterly, 85, 1 << 30}, {timeseries.Monthly, 26, 1 << 30}, {timeseries.Weekly, 6, 14}} {
		matchingGapCount, distinct := 0, true
		period := c.frequency.GetPeriodIndex(days[0])
		for i := 1; i < len(days) && distinct; i++ {
			previousPeriod := period
			period = c.frequency.GetPeriodIndex(days[i])
			distinct = period != previousPeriod
			if gap := days[i] - days[i-1]; c.minGap <= gap && gap <= c.maxGap {
				matchingGapCount++
			}
		}
		if distinct && 2*matchingGapCount >= len(days)-1 {
			return c.frequency
		}
	}
	return timeseries.Daily
}
