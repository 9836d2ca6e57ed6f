package forecastdata

import (
	"math"
	"slices"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
)

// noDates is the range of an expression whose undefined values are all missing, and never errors.
var noDates = timeseries.Range{First: 1, Last: 0}

// ListSeries returns the source's series that the target, the curve and the inputs read, with the target's first.
func ListSeries(settings domain.DatasetSettings) ([]string, error) {
	targetSeries, err := listTargetSeries(settings)
	if err != nil {
		return nil, err
	}
	inputSeries := slices.Clone(settings.Curve)
	for _, input := range settings.Inputs {
		expression, err := expr.ParseExpression(input.Expression)
		if err != nil {
			return nil, err
		}
		inputSeries = append(inputSeries, expression.ListColumns()...)
	}
	return sliceutil.Deduplicate(slices.Concat(targetSeries, config.SortInStoredOrder(inputSeries))), nil
}

func listTargetSeries(settings domain.DatasetSettings) ([]string, error) {
	if settings.TargetExpression == "" {
		return []string{settings.Target}, nil
	}
	expression, err := expr.ParseExpression(settings.TargetExpression)
	if err != nil {
		return nil, err
	}
	return config.SortInStoredOrder(expression.ListColumns()), nil
}

// buildTable takes the series of ListSeries, and returns the rows that a forecast
// counts, with the target first. A computed target must be defined on the dates in scoredRange.
func buildTable(
	series timeseries.Table,
	settings domain.DatasetSettings,
	scoredRange timeseries.Range,
) (timeseries.Table, error) {
	targetSeries, err := listTargetSeries(settings)
	if err != nil {
		return series, err
	}
	table := selectObservedRows(series, len(targetSeries), settings.Benchmark == domain.RoleHistoricalMean)
	if settings.TargetExpression == "" {
		return table, nil
	}
	target, err := newRegularGrid(table).evaluateExpression(settings.TargetExpression, scoredRange)
	table.Names = slices.Concat([]string{settings.Target}, table.Names)
	table.Columns = slices.Concat([][]float64{target}, table.Columns)
	return table, err
}

// selectObservedRows drops empty rows and, from daily data, holidays: the days that
// lack one of the first targetSeriesCount series. With keepsEarlyRows, the days
// before those series start are kept, since they can be origins.
func selectObservedRows(table timeseries.Table, targetSeriesCount int, keepsEarlyRows bool) timeseries.Table {
	if table.Frequency != timeseries.Daily {
		return table.DropEmptyRows()
	}
	if !slices.ContainsFunc(
		table.Columns[:targetSeriesCount],
		func(column []float64) bool { return slices.ContainsFunc(column, math.IsNaN) },
	) {
		return table
	}
	isEarly := keepsEarlyRows
	return table.FilterRows(func(row int) bool {
		hasTarget := model.IsRowComplete(table.Columns[:targetSeriesCount], row)
		isEarly = isEarly && !hasTarget
		return hasTarget ||
			isEarly && slices.ContainsFunc(table.Columns, func(column []float64) bool { return !math.IsNaN(column[row]) })
	})
}

// regularGrid is a table with a row of NaN for each missing period, on which lags count time.
type regularGrid struct {
	timeseries.Table
	rowSteps []int // the grid's row for each row of the original table
}

func newRegularGrid(table timeseries.Table) regularGrid {
	grid := regularGrid{Table: expr.FillCalendarGaps(table), rowSteps: make([]int, len(table.Dates))}
	step := 0
	for row, date := range table.Dates {
		for grid.Dates[step] < date {
			step++
		}
		grid.rowSteps[row] = step
	}
	return grid
}

// evaluateExpression returns a value for each row of the original table. See expr.Expr.Eval for requiredRange.
func (g regularGrid) evaluateExpression(text string, requiredRange timeseries.Range) ([]float64, error) {
	expression, err := expr.ParseExpression(text)
	if err != nil {
		return nil, err
	}
	values, err := expression.EvaluateTable(g.Table, requiredRange)
	if err != nil {
		return nil, err
	}
	return g.gatherRows(values), nil
}

// gatherRows returns the values, of a column of the grid, on the rows of the original table. It may share their memory.
func (g regularGrid) gatherRows(values []float64) []float64 {
	if len(values) == len(g.rowSteps) {
		return values
	}
	return sliceutil.GatherByIndex(values, g.rowSteps)
}
