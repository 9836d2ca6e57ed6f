package timeseries

import (
	"math"
	"slices"

	"example.com/tracker/internal/sliceutil"
)

// Table is a set of named series on shared dates.
type Table struct {
	Frequency Frequency
	Dates     []Date      // strictly ascending
	Names     []string    // distinct
	Columns   [][]float64 // Columns[j][i] is Names[j] on Dates[i]; NaN is missing
}

// GetColumn returns the series with that exact name, or nil.
func (t Table) GetColumn(name string) []float64 {
	if j := slices.Index(t.Names, name); j >= 0 {
		return t.Columns[j]
	}
	return nil
}

// CountRowsBefore returns how many rows are dated before d.
func (t Table) CountRowsBefore(d Date) int {
	n, _ := slices.BinarySearch(t.Dates, d)
	return n
}

// SliceByRange returns the rows dated in r. It shares t's memory.
func (t Table) SliceByRange(r Range) Table {
	lo := t.CountRowsBefore(r.First)
	return t.SliceRows(lo, max(lo, t.CountRowsBefore(r.Last+1)))
}

// SliceRows returns the rows from lo up to, but not including, hi. It shares t's memory.
func (t Table) SliceRows(lo, hi int) Table {
	out := Table{t.Frequency, t.Dates[lo:hi], t.Names, make([][]float64, len(t.Columns))}
	for j, column := range t.Columns {
		out.Columns[j] = column[lo:hi]
	}
	return out
}

// FilterRows returns a copy of the rows that keep accepts.
func (t Table) FilterRows(keep func(row int) bool) Table {
	rows := make([]int, 0, len(t.Dates))
	for i := range t.Dates {
		if keep(i) {
			rows = append(rows, i)
		}
	}
	out := Table{t.Frequency, sliceutil.GatherByIndex(t.Dates, rows), t.Names, make([][]float64, len(t.Columns))}
	for j, column := range t.Columns {
		out.Columns[j] = sliceutil.GatherByIndex(column, rows)
	}
	return out
}

// DropEmptyRows returns a copy of the rows that have a value.
func (t Table) DropEmptyRows() Table {
	return t.FilterRows(func(i int) bool {
		return slices.ContainsFunc(t.Columns, func(column []float64) bool { return !math.IsNaN(column[i]) })
	})
}

// DropIncompleteRows returns a copy of the rows that have every value.
func (t Table) DropIncompleteRows() Table {
	return t.FilterRows(t.IsRowComplete)
}

// IsRowComplete reports whether a row has every value.
func (t Table) IsRowComplete(row int) bool {
	return !slices.ContainsFunc(t.Columns, func(column []float64) bool { return math.IsNaN(column[row]) })
}

// ListBlankNames returns the series that have no value in a row.
func (t Table) ListBlankNames(row int) (names []string) {
	for j, column := range t.Columns {
		if math.IsNaN(column[row]) {
			names = append(names, t.Names[j])
		}
	}
	return names
}

// ComputeChanges returns each row less the one before. The first row's changes are
// NaN, and so are those across a suspension of the series: a step of over a quarter
// of a year that is also over four periods is no one-row change.
func (t Table) ComputeChanges() Table {
	const daysPerMonth = 31
	maxStep := Date(daysPerMonth * max(3, 4*t.Frequency.GetMonthsPerPeriod()))
	changes := t
	changes.Columns = make([][]float64, len(t.Columns))
	for j, column := range t.Columns {
		changes.Columns[j] = make([]float64, len(column))
		for i := range column {
			if i == 0 || t.Dates[i]-t.Dates[i-1] > maxStep {
				changes.Columns[j][i] = math.NaN()
			} else {
				changes.Columns[j][i] = column[i] - column[i-1]
			}
		}
	}
	return changes
}
