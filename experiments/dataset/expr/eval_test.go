package expr

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

var nan = math.NaN()

// newPeriodTable returns a table of columns x and y that starts in January 2000.
func newPeriodTable(f timeseries.Frequency, x, y []float64) timeseries.Table {
	t := timeseries.Table{Frequency: f, Names: []string{"x", "y"}, Columns: [][]float64{x, y}}
	for i := range x {
		t.Dates = append(t.Dates, f.GetPeriodStart(f.GetPeriodIndex(timeseries.NewDate(2000, time.January, 3))+i))
	}
	return t
}

// newDatedTable returns a table whose column x counts 1, 2, 3 on the given days.
func newDatedTable(t *testing.T, f timeseries.Frequency, days ...string) timeseries.Table {
	t.Helper()
	table := timeseries.Table{Frequency: f, Dates: make([]timeseries.Date, len(days)), Names: []string{"x"}, Columns: [][]float64{nil}}
	for i, day := range days {
		if err := table.Dates[i].UnmarshalText([]byte(day)); err != nil {
			t.Fatal(err)
		}
		table.Columns[0] = append(table.Columns[0], float64(i+1))
	}
	return table
}

func isClose(actual, expected []float64, tolerance float64) bool {
	return slices.EqualFunc(actual, expected, func(a, b float64) bool {
		return math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b)
	})
}

func assertValues(t *testing.T, text string, table timeseries.Table, used timeseries.Range, expected ...float64) {
	t.Helper()
	if actual, err := mustParse(t, text).EvaluateTable(table, used); err != nil || !isClose(actual, expected, 1e-13) {
		t.Errorf("%s = %v, %v; expected %v", text, actual, err, expected)
	}
}

func TestEval(t *testing.T) {
	table := newPeriodTable(timeseries.Monthly, []float64{1, 2, 8, 4}, []float64{3, nan, 5, 9})
	for text, expected := range map[string][]float64{
		"x":                {1, 2, 8, 4},
		"10 - x - 1":       {8, 7, 1, 5},
		"16 / x / 2":       {8, 4, 1, 2},
		"-x + y * 2":       {5, nan, 2, 14},
		"0 * y":            {0, nan, 0, 0},
		"log(x)":           {0, math.Ln2, 3 * math.Ln2, 2 * math.Ln2},
		"logdiff(x)":       {nan, math.Ln2, 2 * math.Ln2, -math.Ln2},
		"logdiff(x, 3)":    {nan, nan, nan, 2 * math.Ln2},
		"diff(y)":          {nan, nan, nan, 4},
		"diff(y, 2)":       {nan, nan, 2, nan},
		"diff(diff(x))":    {nan, nan, 5, -10},
		"lag(x, 0)":        {1, 2, 8, 4},
		"lag(x, 2) + x":    {nan, nan, 9, 6},
		"lag(x, 5) + x":    {nan, nan, nan, nan},
		"y / (x - 2) * 12": {-36, nan, 10, 54}, // the zero divisor meets a missing value
	} {
		assertValues(t, text, table, timeseries.UnboundedRange, expected...)
	}
	assertValues(t, "yoy(x)", newPeriodTable(timeseries.Daily, nil, nil), timeseries.UnboundedRange)
}

func TestYearOnYearCountsRows(t *testing.T) {
	for f, rows := range map[timeseries.Frequency]int{timeseries.Weekly: 52, timeseries.Monthly: 12, timeseries.Quarterly: 4, timeseries.Yearly: 1} {
		x := slices.Repeat([]float64{5}, rows+1)
		x[0] = 4
		assertValues(t, "yoy(x)", newPeriodTable(f, x, x), timeseries.UnboundedRange, append(slices.Repeat([]float64{nan}, rows), 25)...)
	}
}

func TestYearOnYearOfDailyData(t *testing.T) {
	table := newDatedTable(t, timeseries.Daily, "2019-02-28", "2019-03-01", "2019-03-04",
		"2020-02-27", // before the data of 2019
		"2020-02-29", // against 28 February, not 1 March
		"2020-03-04", // its own day is missing, so against 1 March
		"2020-03-08", // 1 March is just a week back
		"2020-03-09")
	table.Columns[0][2] = nan
	assertValues(t, "yoy(x)", table, timeseries.UnboundedRange, nan, nan, nan, nan, 400, 200, 250, nan)
}

func TestEvalErrors(t *testing.T) {
	table := newPeriodTable(timeseries.Yearly, []float64{1, -0.25, 2, 4, 8}, []float64{1, 0, 1e200, 1, 1})
	for text, expected := range map[string][]string{
		"1 + logdiff(x)":  {"logdiff(x): x is -0.25 at 2001", "diff instead of logdiff"},
		"-log(y * 2)":     {"log(y * 2): y * 2 is 0 at 2001"},
		"1 / (x / y)":     {"x / y: the divisor y is 0 at 2001"},
		"log(y / y)":      {"y / y: the divisor y is 0 at 2001"},
		"yoy(y)":          {"y is 0 a year before 2002"},
		"1 / (y * y + 1)": {"y * y: ", "1e+200", "2002", "too large"},
		"z":               {`no column "z"`, "x, y"},
	} {
		_, err := mustParse(t, text).EvaluateTable(table, timeseries.UnboundedRange)
		assertInputError(t, text, err, expected...)
	}

	from2003 := timeseries.Range{First: table.Dates[3], Last: timeseries.UnboundedRange.Last}
	assertValues(t, "logdiff(x)", table, from2003, nan, nan, nan, math.Ln2, math.Ln2)
	_, err := mustParse(t, "lag(logdiff(x), 1)").EvaluateTable(table, from2003)
	assertInputError(t, "a lag that carries the failure into use", err, "x is -0.25 at 2001")
}

func TestFillCalendarGaps(t *testing.T) {
	for _, tc := range []struct {
		f              timeseries.Frequency
		have, expected []string
	}{
		{timeseries.Monthly, []string{"1999-11-30", "2000-02-29"}, []string{"1999-12-01", "2000-01-01"}},
		{timeseries.Monthly, []string{"2000-01-01", "2000-02-29"}, nil},
		{timeseries.Quarterly, []string{"1999-10-01", "2000-04-01"}, []string{"2000-01-01"}},
		{timeseries.Yearly, []string{"1968-12-31", "1970-12-31"}, []string{"1969-01-01"}},
		{timeseries.Weekly, []string{"2024-03-22", "2024-03-28"}, nil},
		{timeseries.Weekly, []string{"2024-03-22", "2024-04-05"}, []string{"2024-03-25"}},
		{timeseries.Daily, []string{"2024-03-01", "2024-03-15"}, nil},
		{timeseries.Daily, []string{"2024-03-01", "2024-03-16"}, []string{
			"2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07", "2024-03-08",
			"2024-03-11", "2024-03-12", "2024-03-13", "2024-03-14", "2024-03-15",
		}},
	} {
		actual := FillCalendarGaps(newDatedTable(t, tc.f, tc.have...))
		expected := newDatedTable(t, tc.f, slices.Insert(tc.have, 1, tc.expected...)...)
		values := slices.Concat([]float64{1}, slices.Repeat([]float64{nan}, len(tc.expected)), []float64{2})
		if !slices.Equal(actual.Dates, expected.Dates) || !isClose(actual.Columns[0], values, 0) {
			t.Errorf("%s %v: actual %v", tc.f, tc.have, actual)
		}
	}
}

func TestGapFillIsBounded(t *testing.T) {
	table := FillCalendarGaps(newDatedTable(t, timeseries.Daily, "0001-01-01", "9999-12-31"))
	if len(table.Dates) != 10002 {
		t.Fatalf("actual %d rows", len(table.Dates))
	}
	assertValues(t, "diff(x, 5000)", table, timeseries.UnboundedRange, slices.Repeat([]float64{nan}, 10002)...)
}

func TestLag(t *testing.T) {
	for n, expected := range [][]float64{{1, 2}, {nan, 1}, {nan, nan}, {nan, nan}} {
		if actual := LagValues([]float64{1, 2}, n); !isClose(actual, expected, 0) {
			t.Errorf("Lag by %d = %v, expected %v", n, actual, expected)
		}
	}
}

// FuzzExpr checks that a formula is either refused as bad input, or survives
// printing and gives finite or missing values that later rows do not change.
func FuzzExpr(f *testing.F) {
	for _, text := range []string{
		`diff("10Y" - yoy(x), 2)`, `LogDiff(x) / lag(y, 3)`, `-(x + 1e308) * -.5 - log('a''b')`, `10Y`, `lag(x, -1)`,
	} {
		f.Add(text)
	}
	whole := newPeriodTable(timeseries.Quarterly, []float64{1, 2, 0, -3, nan, 5, 1e300, 7, 8, 9}, []float64{3, 1, 4, 1, 5, 9, 2, 6, 5, 3})
	early := timeseries.Range{First: whole.Dates[0], Last: whole.Dates[6]}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := ParseExpression(text)
		if err == nil {
			if again := mustParse(t, e.String()); !reflect.DeepEqual(e, again) {
				t.Fatalf("%s reads back as %s", e, again)
			}
			e, err = e.RenameColumns(func(name string) (string, error) { return whole.Names[name[0]%2], nil })
		}
		if err != nil {
			assertInputError(t, text, err)
			return
		}
		all, errAll := e.EvaluateTable(whole, early)
		part, errPart := e.EvaluateTable(whole.SliceByRange(early), early)
		if errAll != nil || errPart != nil {
			if !usererror.Is(errAll) || !usererror.Is(errPart) || errAll.Error() != errPart.Error() {
				t.Fatalf("%s: later rows changed the error from %v to %v", e, errPart, errAll)
			}
			return
		}
		if !isClose(all[:len(part)], part, 0) || slices.ContainsFunc(all, func(v float64) bool { return math.IsInf(v, 0) }) {
			t.Fatalf("%s = %v, and %v without the later rows", e, all, part)
		}
	})
}
