package predictor

import (
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
)

func newMonthlyTable(firstYear int, values ...float64) timeseries.Table {
	table := timeseries.Table{Frequency: timeseries.Monthly, Names: []string{"2Y"}, Columns: [][]float64{values}}
	for month := range values {
		table.Dates = append(table.Dates, timeseries.Monthly.GetPeriodStart(12*firstYear+month))
	}
	return table
}

func TestFindUnitMismatch(t *testing.T) {
	stored := newMonthlyTable(2020, 3, 3.2, 3.1, 2.9)
	for _, testCase := range []struct {
		name     string
		table    timeseries.Table
		expected string
	}{
		{"the same dates in decimals", newMonthlyTable(2020, 0.03, 0.032, 0.031), "2Y is a hundredth of"},
		{"the same dates in basis points", newMonthlyTable(2020, 300, 320), "2Y is a hundred times"},
		{"later dates in decimals", newMonthlyTable(2021, 0.025, 0.027), "about a hundredth of"},
		{"later dates in basis points", newMonthlyTable(2021, 410), "about a hundred times"},
		{"lower rates in decimals", newMonthlyTable(2021, 0.004, 0.005), "about a hundredth of"},
		{"higher rates in basis points", newMonthlyTable(2021, 900, 950), "about a hundred times"},
		{"zeros", newMonthlyTable(2021, 0, 0), ""},
		{"revised values", newMonthlyTable(2020, 3.1, 3.3, 3), ""},
		{"a later fall to near zero", newMonthlyTable(2021, 0.2, 0.1, -0.1), ""},
		{"a fall after shared dates", newMonthlyTable(2020, 3, 3.2, 3.1, 2.9, 0.03, 0.03, 0.03), ""},
	} {
		actual := findUnitMismatch(stored, testCase.table)
		if !strings.Contains(actual, testCase.expected) || (actual == "") != (testCase.expected == "") {
			t.Errorf("%s: %q, expected %q", testCase.name, actual, testCase.expected)
		}
	}
}

func TestAnotherCountryIsNoUnitMismatch(t *testing.T) {
	stored := newMonthlyTable(2020, 3, 3.2, 3.1, 2.9)
	table := newMonthlyTable(2020, 0.05, -0.03, 0.01, -0.03)
	for _, each := range []*timeseries.Table{&stored, &table} {
		each.Names = append(each.Names, "30Y")
		each.Columns = append(each.Columns, []float64{4, 4, 4, 4})
	}
	if actual := findUnitMismatch(stored, table); actual != "" {
		t.Errorf("got %q; expected no mismatch, since 2Y is a hundredth only in mean magnitude", actual)
	}
}
