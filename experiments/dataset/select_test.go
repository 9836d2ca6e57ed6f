package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
)

func TestResolve(t *testing.T) {
	s, err := openTexts(t, Options{}, "Title,Ten years,Two,Prices,Who\nUnit,%,%,%,\ndate,10 Yr,DGS2,CPI,who\n2024-01-12,1,2,3,x\n")
	if err != nil {
		t.Fatal(err)
	}
	for requestedName, expected := range map[string]string{
		"10Y": "10Y", "10 Yr": "10Y", "120 months": "10Y", "ten years": "10Y", "dgs2": "2Y", "cpi": "CPI", "Prices": "CPI",
	} {
		if actual, err := s.ResolveName(requestedName); actual != expected {
			t.Errorf("Resolve(%q) = %q, %v; expected %q", requestedName, actual, err, expected)
		}
	}
	for requestedName, expected := range map[string]string{"CPII": `did you mean "CPI"`, "%": "fits 3 columns", "who": "holds text", "DGS10": "no column", "": "no column"} {
		_, err := s.ResolveName(requestedName)
		assertInputError(t, err, expected)
	}
}

func TestSelectChecksOnlyItsColumns(t *testing.T) {
	s, err := openTexts(t, Options{}, "date,a,b\n2024-01-12,1,2\n2024-01-16,3,4x\n")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		actual, err := s.SelectColumns([]string{"A", "a"})
		assertTable(t, actual, err, "a | 2024-01-12 1 | 2024-01-16 3")
		actual.Columns[0][0], actual.Dates[0] = 9, 0
	}
	_, err = s.SelectColumns([]string{"b"})
	assertInputError(t, err, `"4x" is not a number`)
}

func TestJoinsAndAggregates(t *testing.T) {
	const (
		monthEnd   = "date,a\n2024-01-31,1\n2024-02-29,2\n"
		monthStart = "date,b\n2024-02-01,3\n2024-03-01,4\n"
		daily      = "date,d\n2024-01-29,1\n2024-01-30,2\n2024-01-31,\n2024-02-01,4\n2024-02-02,8\n2024-02-05,16\n"
	)
	monthly, weekly := Options{Frequency: timeseries.Monthly}, Options{Frequency: timeseries.Weekly}
	for _, tc := range []struct {
		name           string
		o              Options
		texts          []string
		expected, note string
	}{
		{"alone", monthly, []string{monthEnd}, "a | 2024-01-31 1 | 2024-02-29 2", ""},
		{"month ends and starts", Options{}, []string{monthEnd, monthStart}, "a,b | 2024-01-01 1 NaN | 2024-02-01 2 3 | 2024-03-01 NaN 4", ""},
		{"last", monthly, []string{daily, monthEnd}, "d,a | 2024-01-01 2 1 | 2024-02-01 NaN 2", "a.csv: left out 2024-02, which is unfinished"},
		{"mean", Options{Frequency: timeseries.Monthly, Aggregate: "mean"}, []string{daily}, "d | 2024-01-01 1.5", "unfinished"},
		{"weeks", weekly, []string{daily}, "d | 2024-02-02 8", "unfinished"},
		{"month ends on a weekend", monthly, []string{"date,d\n2024-08-29,1\n2024-08-30,2\n"}, "d | 2024-08-01 2", ""},
		{"empty month", monthly, []string{"date,d\n2024-01-30,1\n2024-01-31,2\n2024-02-01,\n2024-03-28,3\n2024-03-29,\n"},
			"d | 2024-01-01 2 | 2024-02-01 NaN | 2024-03-01 3", ""},
		{"rows ahead of the data", monthly, []string{daily + "2024-02-28,\n2024-02-29,\n"}, "d | 2024-01-01 2 | 2024-02-01 NaN", "unfinished"},
		{"quarters", Options{Frequency: timeseries.Quarterly}, []string{monthStart + "2024-04-01,5\n"}, "b | 2024-01-01 4", "2024Q2"},
		{"agreeing files", Options{}, []string{cleanFile, "Date,10 Yr\n01/17/2024,4.1\n01/16/2024,4.07\n"}, cleanTable + " | 2024-01-17 NaN 4.1", ""},
		{"differing files", Options{}, []string{"date,x\n2024-01-12,1\n", "date,x\n2024-01-12,2\n"}, "a:x,b:x | 2024-01-12 1 2", "named like a:x"},
		{"differing months", Options{}, []string{monthEnd, "date,a\n2024-01,1\n2024-02,5\n"}, "a:a,b:a | 2024-01-01 1 1 | 2024-02-01 2 5", "named like"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			actual, err := selectAll(openTexts(t, tc.o, tc.texts...))
			assertTable(t, actual, err, tc.expected)
			if notes := strings.Join(actual.Notes, "\n"); !strings.Contains(notes, tc.note) || tc.note == "" && notes != "" {
				t.Errorf("notes %q; expected %q", notes, tc.note)
			}
		})
	}
	_, err := openTexts(t, Options{}, daily, monthEnd)
	assertInputError(t, err, `set frequency = "monthly"`)
	_, err = openTexts(t, weekly, monthEnd)
	assertInputError(t, err, "cannot be made weekly")
}

func TestColumnInfo(t *testing.T) {
	text := "date,1 Mo,cpi\n2024-01-30,1,\n2024-01-31,1,5\n2024-02-28,1,\n2024-02-29,1,6\n2024-03-28,1,\n2024-03-29,1,7\n"
	actual, err := selectAll(openTexts(t, Options{Frequency: timeseries.Monthly, Aggregate: "mean"}, text))
	if expected := []Column{{Original: "1 Mo", Frequency: timeseries.Daily, IsAverage: true}, {Original: "cpi", Frequency: timeseries.Monthly}}; !slices.Equal(actual.ColumnInfo, expected) {
		t.Errorf("actual %v, %v; expected %v", actual.ColumnInfo, err, expected)
	}
}

func TestBuiltin(t *testing.T) {
	// The options for the user's files must not touch these.
	o := Options{FileOptions: FileOptions{Encoding: "utf-16le", Sheet: "x", DateFormat: "%Y-%d-%m"}}
	s, err := OpenSource(t.Context(), []string{"builtin:us-curve", "builtin:us-macro"}, o)
	if err != nil {
		t.Fatal(err)
	}
	actual, err := s.SelectColumns([]string{"10Y", "M2SL", "TB1YR"})
	if err != nil {
		t.Fatal(err)
	}
	// 1959-01 to 2022-09; the curve's file starts with 7.39 in 1977-02.
	if len(actual.Dates) != 765 || actual.GetColumn("10Y")[actual.CountRowsBefore(timeseries.NewDate(1977, 2, 1))] != 7.39 {
		t.Errorf("actual %d rows from %s", len(actual.Dates), actual.Dates[0])
	}
	if !actual.ColumnInfo[0].IsAverage || actual.ColumnInfo[1].IsAverage || !actual.ColumnInfo[2].IsAverage {
		t.Errorf("only the rates are averages: %v", actual.ColumnInfo)
	}
	for source, expected := range map[string]string{"builtin:us": "builtin:us-curve", "fred:a&b": "fred:ID", "absent.csv": "no such file", ".": "directory"} {
		_, err := OpenSource(t.Context(), []string{source}, Options{})
		assertInputError(t, err, expected)
	}
}

func TestSingleRowContinuesMonthlyFile(t *testing.T) {
	const monthEnds = "date,a\n2023-11-30,1\n2023-12-29,2\n"
	const expected = "a | 2023-11-01 1 | 2023-12-01 2 | 2024-01-01 3"
	actual, err := selectAll(openTexts(t, Options{}, "date,a\n2024-01,3\n", "date,a\n2023-11,1\n2023-12,2\n"))
	assertTable(t, actual, err, expected)
	actual, err = selectAll(openTexts(t, Options{}, monthEnds, "date,a\n2024-01-31,3\n"))
	assertTable(t, actual, err, expected)
	_, err = openTexts(t, Options{}, monthEnds, "date,a\n2024-01-02,3\n")
	assertInputError(t, err, "b.csv is daily")
}

func TestAllowJumps(t *testing.T) {
	const header = "date,10Y\n"
	earlier := header + formatDailyRows(0, 3)
	later := formatDailyRows(10, 0)
	for _, texts := range [][]string{{earlier, header + later}, {earlier + later}, {earlier + "\n" + later}} {
		_, err := selectAll(openTexts(t, Options{}, texts...))
		assertInputError(t, err, "set allow_jumps")
		actual, err := selectAll(openTexts(t, Options{FileOptions: FileOptions{AllowJumps: true}}, texts...))
		if err != nil || len(actual.Dates) != 20 {
			t.Errorf("%q: %d rows, error %v; expected 20 rows", texts, len(actual.Dates), err)
		}
	}
}

func TestPlausibleJumpsAreAccepted(t *testing.T) {
	shiftedRows := formatDailyRows(0, 3) + formatDailyRows(10, 0)
	var withContinuousSeries, policyRate strings.Builder
	for i, line := range strings.Fields(shiftedRows) {
		fmt.Fprintf(&withContinuousSeries, "%s,%d\n", line, i%3)
		fmt.Fprintf(&policyRate, "%s,%d\n", timeseries.NewDate(2024, 1, 1+i), i/5+20*(i/10))
	}
	for text, expectedNoteCount := range map[string]int{
		"date,exchange rate\n" + shiftedRows:            1,
		"date,2Y,10Y\n" + withContinuousSeries.String(): 0,
		"date,1W\n" + policyRate.String():               0,
	} {
		actual, err := selectAll(openTexts(t, Options{}, text))
		if err != nil || len(actual.Notes) != expectedNoteCount {
			t.Errorf("%q: notes %q, error %v; expected %d notes", text, actual.Notes, err, expectedNoteCount)
		}
	}
}

func TestJumpBetweenFilesIsRejected(t *testing.T) {
	const header = "date,10Y\n"
	earlier := header + formatDailyRows(0, 3)
	_, err := selectAll(openTexts(t, Options{}, earlier, header+formatDailyRows(10, 0)))
	assertInputError(t, err, "a.csv, b.csv: column 10Y seems to be a different series in each, since it goes from 3 on 2024-01-10 to 0.01")
	for name, later := range map[string]string{"adjacent": formatDailyRows(10, 3.03), "years later": formatDailyRows(2000, 0)} {
		if actual, err := selectAll(openTexts(t, Options{}, header+later, earlier)); err != nil || len(actual.Dates) != 20 {
			t.Errorf("%s: %d rows, error %v; expected 20 rows", name, len(actual.Dates), err)
		}
	}
}

func TestForwardFilledColumnsHaveTheirOwnFrequency(t *testing.T) {
	text := "date,monthly,from_month_end,quarterly,policy,constant\n"
	for date := timeseries.NewDate(2020, 1, 1); date < timeseries.NewDate(2022, 1, 1); date++ {
		if !date.IsWeekend() {
			text += fmt.Sprintf("%s,%d,%d,%d,%d,1\n", date, timeseries.Monthly.GetPeriodIndex(date),
				timeseries.Monthly.GetPeriodIndex(date+1), timeseries.Quarterly.GetPeriodIndex(date), date/42)
		}
	}
	actual, err := selectAll(openTexts(t, Options{}, text))
	requireNoError(t, err)
	for j, expected := range []timeseries.Frequency{timeseries.Monthly, timeseries.Monthly, timeseries.Quarterly, timeseries.Daily, timeseries.Daily} {
		if actual.ColumnInfo[j].Frequency != expected {
			t.Errorf("%s is %s; expected %s", actual.Names[j], actual.ColumnInfo[j].Frequency, expected)
		}
	}
}

func TestInputsAreSelectedAsOfOriginDates(t *testing.T) {
	const (
		monthStart = "date,y\n2024-02-01,1\n2024-03-04,2\n2024-04-02,3\n"
		daily      = "date,x\n2024-01-31,10\n2024-02-01,20\n2024-02-29,30\n2024-03-01,40\n2024-03-05,50\n2024-04-02,60\n2024-04-03,70\n"
		monthEnd   = "date,x\n2024-01-31,10\n2024-02-29,20\n2024-03-31,30\n2024-04-30,40\n"
	)
	for _, tc := range []struct{ name, aggregate, target, input, expected string }{
		{"daily input", "", monthStart, daily, "2024-01-01 NaN 10 | 2024-02-01 1 20 | 2024-03-01 2 40 | 2024-04-01 3 60"},
		{"mean of the month to the origin", "mean", monthStart, daily, "2024-01-01 NaN 10 | 2024-02-01 1 15 | 2024-03-01 2 35 | 2024-04-01 3 55"},
		{"unfinished target", "", strings.Replace(daily, "x", "y", 1), daily, "2024-01-01 10 10 | 2024-02-01 30 30 | 2024-03-01 50 50"},
		{"month-end input", "", monthStart, monthEnd, "2024-01-01 NaN 10 | 2024-02-01 1 10 | 2024-03-01 2 20 | 2024-04-01 3 30"},
		{"period labels", "", "date,y\n2024-02-01,1\n2024-03-01,2\n", monthEnd, "2024-01-01 NaN 10 | 2024-02-01 1 20 | 2024-03-01 2 30 | 2024-04-01 NaN 40"},
		{"last trading days", "", "date,y\n2024-02-29,1\n2024-03-28,2\n", monthEnd, "2024-01-01 NaN 10 | 2024-02-01 1 20 | 2024-03-01 2 30 | 2024-04-01 NaN 40"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source, err := openTexts(t, Options{Frequency: timeseries.Monthly, Aggregate: tc.aggregate}, tc.target, tc.input)
			requireNoError(t, err)
			origins, err := source.FindOriginDates([]string{"y"})
			requireNoError(t, err)
			actual, err := source.SelectAsOf([]string{"y", "x"}, origins)
			assertTable(t, actual, err, "y,x | "+tc.expected)
		})
	}
}

func TestPercentColumnsAreIdentified(t *testing.T) {
	actual, err := selectAll(openTexts(t, Options{}, "date,2Y,5Y\n2024-01-12,4%,4\n"))
	requireNoError(t, err)
	if !actual.ColumnInfo[0].IsPercent || actual.ColumnInfo[1].IsPercent {
		t.Errorf("columns = %+v; expected only the first in percent", actual.ColumnInfo)
	}
}
