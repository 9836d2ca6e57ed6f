package factorstats

import (
	"maps"
	"slices"

	"example.com/tracker/internal/timeseries"
)

// MinCommonDates is the fewest dates on which a correlation is informative: two always give ±1.
const MinCommonDates = 3

// Calendar is the periods in which two data sets both have a complete row.
type Calendar struct {
	Frequency        timeseries.Frequency // the slower of the two
	HasFasterDataset bool
	Dates            []timeseries.Date
	rowsA, rowsB     []int
}

// newCalendar matches rows by the period of the slower data, so that a month's
// first and last day are the same month. Faster data gives its last row in each period.
func newCalendar(a, b timeseries.Table) *Calendar {
	calendar := &Calendar{Frequency: a.Frequency, HasFasterDataset: a.Frequency != b.Frequency}
	if b.Frequency.GetMonthsPerPeriod() > a.Frequency.GetMonthsPerPeriod() || a.Frequency == timeseries.Daily {
		calendar.Frequency = b.Frequency
	}
	lastRowsA := findLastRowsByPeriod(a, calendar.Frequency)
	lastRowsB := findLastRowsByPeriod(b, calendar.Frequency)
	for _, period := range slices.Sorted(maps.Keys(lastRowsA)) {
		if rowB, isCommon := lastRowsB[period]; isCommon {
			calendar.Dates = append(calendar.Dates, a.Dates[lastRowsA[period]])
			calendar.rowsA = append(calendar.rowsA, lastRowsA[period])
			calendar.rowsB = append(calendar.rowsB, rowB)
		}
	}
	return calendar
}

func findLastRowsByPeriod(table timeseries.Table, frequency timeseries.Frequency) map[int]int {
	lastRows := make(map[int]int, len(table.Dates))
	allRows := rowRange{end: len(table.Dates)}
	for _, row := range allRows.listCompleteRows(table) {
		lastRows[frequency.GetPeriodIndex(table.Dates[row])] = row
	}
	return lastRows
}

// HasEnoughDates reports whether correlations are defined on the calendar.
func (c *Calendar) HasEnoughDates() bool { return len(c.Dates) >= MinCommonDates }

// computeCorrelations returns the correlation of each of a's columns, by row, with each of
// b's. It is NaN for a column that is constant on the common dates, or if those are too few.
func (c *Calendar) computeCorrelations(a, b [][]float64) [][]float64 {
	rowsA, rowsB := c.rowsA, c.rowsB
	if !c.HasEnoughDates() {
		rowsA, rowsB = nil, nil
	}
	variablesB := centerColumns(gatherRows(b, rowsB))
	matrix := make([][]float64, len(a))
	for i, x := range centerColumns(gatherRows(a, rowsA)) {
		for _, y := range variablesB {
			matrix[i] = append(matrix[i], computeCorrelation(x, y))
		}
	}
	return matrix
}
