package factorstats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/moments"
)

// minWindowRows is the fewest rows that have two principal components.
const minWindowRows = 3

// rowRange is the rows from start up to, but not including, end.
type rowRange struct{ start, end int }

// listCompleteRows returns the indices of the rows in the range that have every series.
func (r rowRange) listCompleteRows(table timeseries.Table) []int {
	rows := make([]int, 0, r.end-r.start)
	for row := r.start; row < r.end; row++ {
		if table.IsRowComplete(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (r rowRange) selectCompleteRows(table timeseries.Table) timeseries.Table {
	return table.SliceRows(r.start, r.end).DropIncompleteRows()
}

func getTrainSplitRows(data *domain.Dataset) rowRange {
	_, end := data.GetSplitRows(domain.Train)
	return rowRange{end: end}
}

// getTrainingRows returns the training rows on which all of a run's stored features come from one fit.
// In a walk-forward run those are its first fit's, since each later fit has its own mean and axes.
// If that window has too few complete rows, as it can with train_on, the earlier rows join it.
func getTrainingRows(data *domain.Dataset, run *domain.ExperimentRun) rowRange {
	windowLength := run.Params.GetInt("window")
	if windowLength == 0 && run.Params.GetInt("refit_every") == 0 {
		return getTrainSplitRows(data)
	}
	end, _ := data.GetSplitRows(domain.Validation)
	window := rowRange{start: max(0, end-cmp.Or(windowLength, end)), end: end}
	if len(window.listCompleteRows(data.Table)) < minWindowRows {
		window.start = 0
	}
	return window
}

// SelectCurve returns the maturities among a table's series, shortest first.
func SelectCurve(table timeseries.Table, names []string) timeseries.Table {
	curve := timeseries.Table{Frequency: table.Frequency, Dates: table.Dates}
	for _, name := range slices.SortedStableFunc(slices.Values(names), timeseries.CompareByMaturity) {
		if timeseries.IsMaturity(name) {
			curve.Names = append(curve.Names, name)
			curve.Columns = append(curve.Columns, table.GetColumn(name))
		}
	}
	return curve
}

// countRowsUpToAt returns how many rows are dated At or earlier: all of them if At is nil.
func (o Options) countRowsUpToAt(table timeseries.Table) (int, error) {
	if o.At == nil {
		return len(table.Dates), nil
	}
	rowCount := table.CountRowsBefore(*o.At + 1)
	if rowCount == 0 {
		return 0, usererror.Errorf("%s is before the first row; choose a date within %s",
			o.At, table.Frequency.FormatDateRange(table.Dates))
	}
	return rowCount, nil
}

// checkWindowLength reports a window that the given dates, which are those available to it, cannot fill.
// rowName says what a row is.
func checkWindowLength(length int, dates []timeseries.Date, rowName string) error {
	switch {
	case length < minWindowRows:
		return usererror.Errorf("a window of %s is too short; it needs at least %d",
			textformat.FormatCount(length, rowName), minWindowRows)
	case len(dates) == 0:
		return usererror.Errorf(
			"a window of %d %ss is longer than the data, which has none up to that date; choose a later date",
			length,
			rowName,
		)
	case length > len(dates):
		return usererror.Errorf("a window of %d %ss is longer than the data, which has %d up to %s; lower %s",
			length, rowName, len(dates), dates[len(dates)-1], usererror.Option("window"))
	}
	return nil
}

// selectWindow returns the complete rows that At and Window choose or, if neither is set, the training rows.
func (o Options) selectWindow(data *domain.Dataset) (timeseries.Table, error) {
	if !o.HasWindow() {
		return getTrainSplitRows(data).selectCompleteRows(data.Table), nil
	}
	end, err := o.countRowsUpToAt(data.Table)
	if err != nil {
		return timeseries.Table{}, err
	}
	length := cmp.Or(o.Window, end)
	if err := checkWindowLength(length, data.Table.Dates[:end], "row"); err != nil {
		return timeseries.Table{}, err
	}
	rows := data.Table.SliceRows(end-length, end).DropIncompleteRows()
	if len(rows.Dates) < minWindowRows {
		return rows, usererror.Errorf("only %d of the window's %d rows have every series; lengthen the window",
			len(rows.Dates), length)
	}
	return rows, nil
}

// HasWindow reports whether At or Window is set.
func (o Options) HasWindow() bool { return o.At != nil || o.Window != 0 }

func convertToMatrix(table timeseries.Table) *mat.Dense {
	matrix := mat.NewDense(len(table.Dates), len(table.Columns), nil)
	for j, column := range table.Columns {
		matrix.SetCol(j, column)
	}
	return matrix
}

// newMomentsWindow returns running moments over the complete rows of some columns.
func newMomentsWindow(columns [][]float64) *moments.Window {
	return moments.NewWindow(moments.Layout{InputCount: len(columns)}, 0, func(index int, row []float64) bool {
		for j, column := range columns {
			row[j] = column[index]
		}
		return !slices.ContainsFunc(row, math.IsNaN)
	})
}
