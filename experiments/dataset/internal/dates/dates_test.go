package dates

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/tracker/internal/timeseries"
)

// resolveCells reads cells that are separated by bars, and formats the result.
func resolveCells(t *testing.T, format, cells string) string {
	t.Helper()
	f, err := NewFormat(format)
	if err != nil {
		t.Fatal(err)
	}
	var tokens []Token
	for cell := range strings.SplitSeq(cells, "|") {
		s, ok := f.ParseToken(cell)
		if !ok {
			return "not a date"
		}
		tokens = append(tokens, s)
	}
	days, rowError := ResolveDates(tokens)
	if rowError != nil {
		return rowError.Cause.Error()
	}
	return fmt.Sprint(days)
}

func TestParseDateSpellings(t *testing.T) {
	for expected, cells := range map[string][]string{
		"[2005-01-04]": {"2005-01-04", "2005/1/4", "20050104", "38356", "38356.75", "04 Jan 05", "4-Jan-2005", "04jan2005", "January 4th, 2005",
			"Tue, 4 Jan 2005", "2005-01-04T23:30:00-05:00", "4. Januar 2005", "H17.1.4", "平成17年1月4日", "2005年1月4日"},
		"[2020-04-01]": {"2020-04", "2020M04", "202004", "2020.04", "4/2020", "Apr 2020", "Apr-20", "2020Q2", "2020-Q2", "2020:Q2", "Q2 2020", "2Q2020"},
		"[2019-05-01]": {"R1.5.1", "令和元年5月1日"},
		"[1962-01-31]": {"1/31/62", "31.01.62", "1/31/1962 4:00 PM"},
		"not a date":   {"4.33", "2020,5", "1871.5", "10Y", "1.5 Month", "12:30", "-2020", "1234", "4-Jan", "Total"},
	} {
		for _, cell := range cells {
			if actual := resolveCells(t, "", cell); actual != expected {
				t.Errorf("%q: actual %s; expected %s", cell, actual, expected)
			}
		}
	}
}

func TestResolveDates(t *testing.T) {
	for _, tc := range []struct{ format, cells, expected string }{
		{"", "01/02/2024|13/02/2024", "[2024-02-01 2024-02-13]"},
		{"", "11/1/1959|12/1/1959|1/1/1960", "[1959-11-01 1959-12-01 1960-01-01]"},
		{"", "1/11/1959|1/12/1959|1/1/1960", "[1959-11-01 1959-12-01 1960-01-01]"},
		{"", "1/1/2020|2/1/2020|3/1/2020", "date_format"},
		{"", "24/01/15|24/01/16|24/01/17", "date_format"},
		{"", "19/01/15|19/01/16|19/02/20|19/03/21|20/03/02", "2015-01-19 or 2019-01-15"},
		{"", "1/1/2020|2/1/2020|3/1/2020|4/1/2020|7/1/2020|8/1/2020|9/1/2020|10/1/2020", "do not settle"},
		{"", "2019:3|2019:4|2020:1", "a quarter or a month"},
		{"%Y:%q", "2019:3|2019:04|2020:1", "[2019-07-01 2019-10-01 2020-01-01]"},
		{"%Y:%m", "2019:3|2019:4|2020:1", "[2019-03-01 2019-04-01 2020-01-01]"},
		{"", "20193|20194|20201", "Stata"},
		{"", "21916|21917|21920", "Stata"}, // 2020-01-02, 03 and 06 there
		{"", "21916|21947", "[1960-01-01 1960-02-01]"},
		{"", "21916|21919", "[1960-01-01 1960-01-04]"},
		{"", "28/02/20|31/02/20", "no day 31 of month 2"},
		{"", "2024-11-01|2024-12-01|01/16/2024", "swapped"},
		{"", "Dec-49|Jan-50", "[1949-12-01 1950-01-01]"},
		{"", "2020-01-31|2020-02", "this date is a month"},
		{"%d/%m/%Y", "1/2/2024|2024-02-03", "[2024-02-01 2024-02-03]"},
		{"mm/dd/yy hh:mm", "01/02/24 10:00", "[2024-01-02]"},
		{"%y%m%d", "240102", "[2024-01-02]"},
		{"MMM YY", "Feb 99", "[1999-02-01]"},
		{"", "2015.09|2015.1|2015.11", "[2015-09-01 2015-10-01 2015-11-01]"},
		{"", "1871.0899999999999|1871.0999999999999", "[1871-09-01 1871-10-01]"},
		{"", "2015.1|2016.1", "could be January, October"},
		{"%Y.%m", "2015.1|2015.11|2015.12", "[2015-10-01 2015-11-01 2015-12-01]"},
		{"%Y.%m", "2015.12|2016.1|2016.2", "[2015-12-01 2016-01-01 2016-02-01]"},
		{"%Y.%m", "2015.1|2015.2|2015.9|2015.1", "[2015-01-01 2015-02-01 2015-09-01 2015-10-01]"},
		{"", "01/31/47|02/28/47", "[1947-01-31 1947-02-28]"},
		{"", "01/31/47|01/31/62|01/31/05", "[1947-01-31 1962-01-31 2005-01-31]"},
		{"", "01/31/25|01/31/40", "[2025-01-31 2040-01-31]"},
		{"days-since:1970-01-01", "-1|0|18631", "[1969-12-31 1970-01-01 2021-01-04]"},
		{"days-since:1960-01-01", "21916.0|2020-01-03", "[2020-01-02 2020-01-03]"},
		{"DD.MM.YYYY", "01/02/2024", "not a date"},
	} {
		if actual := resolveCells(t, tc.format, tc.cells); !strings.Contains(actual, tc.expected) {
			t.Errorf("%s as %q: actual %s; expected %s", tc.cells, tc.format, actual, tc.expected)
		}
	}
}

// A run of weekdays, written by package time, is read back or refused.
func TestWeekdaysAreNeverMisread(t *testing.T) {
	layouts := []string{"02/01/2006", "1/2/2006", "02.01.06", "01/02/06", "2 Jan 06"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var cells []string
		var expected []timeseries.Date
		layout, n := layouts[random.IntN(len(layouts))], 1+random.IntN(30)
		for d := timeseries.NewDate(1950, 1, 1+random.IntN(27000)); len(expected) < n; d++ {
			if day := d.ToTime().Weekday(); day != time.Saturday && day != time.Sunday {
				cells = append(cells, d.ToTime().Format(layout))
				expected = append(expected, d)
			}
		}
		if actual := resolveCells(t, "", strings.Join(cells, "|")); actual != fmt.Sprint(expected) && !strings.Contains(actual, "do not settle") {
			t.Fatalf("%v: actual %s", cells, actual)
		}
	}
}
