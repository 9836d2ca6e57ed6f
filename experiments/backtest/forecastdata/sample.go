package forecastdata

import (
	"fmt"
	"slices"

	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// NewSample returns what is known on each row of a data set's table.
func NewSample(table timeseries.Table, settings domain.DatasetSettings) (*model.Sample, error) {
	return NewDatasetSample(&domain.Dataset{Table: table, Settings: settings})
}

// NewDatasetSample is NewSample for a data set, whose Inputs it takes as they are unless they are nil.
func NewDatasetSample(data *domain.Dataset) (*model.Sample, error) {
	table, settings := data.Table, data.Settings
	grid := newRegularGrid(table)
	sample := &model.Sample{
		Table:    table,
		Settings: settings,
		RowSteps: grid.rowSteps,
		StepRows: slices.Repeat([]int{-1}, len(grid.Dates)),
		Inputs:   data.Inputs,
		Target:   table.GetColumn(settings.Target),
	}
	for row, step := range grid.rowSteps {
		sample.StepRows[step] = row
	}
	grid.Columns = slices.Clone(grid.Columns)
	for _, delay := range settings.Delays {
		if j := slices.Index(grid.Names, delay.Series); j >= 0 {
			grid.Columns[j] = expr.LagValues(grid.Columns[j], delay.Rows)
		}
	}
	for _, name := range settings.Curve {
		sample.Curve = append(sample.Curve, grid.gatherRows(grid.GetColumn(name)))
	}
	// The last row is no forecast's origin, and nor is any before the first target's.
	originRange := timeseries.Range{
		First: table.Dates[max(0, sample.FindFirstTargetRow()-1)],
		Last:  table.Dates[len(table.Dates)-1] - 1,
	}
	for _, input := range settings.Inputs[len(data.Inputs):] {
		values, err := grid.evaluateExpression(input.Expression, originRange)
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", input.Name, err)
		}
		sample.Inputs = append(sample.Inputs, values)
	}
	for _, panel := range settings.Panels {
		columns := make([][]float64, len(panel.Series))
		for j, series := range panel.Series {
			columns[j] = table.GetColumn(series.Name)
		}
		sample.Panels = append(sample.Panels, columns)
	}
	return sample, nil
}
