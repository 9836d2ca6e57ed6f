package forecastdata

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// maxPanelSeries limits the series of all panels of a data set. A fit's time grows with the cube of their number.
const maxPanelSeries = 1000

// codeTransforms are FRED-MD's transforms 1 to 7 (McCracken and Ng, 2016).
var codeTransforms = []string{
	"x",
	"diff(x)",
	"diff(diff(x))",
	"log(x)",
	"logdiff(x)",
	"diff(logdiff(x))",
	"diff(x / lag(x, 1) - 1)",
}

// addPanels reads the config's panels, and adds them to each data set, as of that set's origins.
func addPanels(
	ctx context.Context,
	opener *config.SourceOpener,
	dataConfig config.Data,
	loadedSets []config.LoadedData,
	origins []dataset.OriginDates,
) error {
	seriesCount := 0
	for _, panelConfig := range dataConfig.Panels {
		getLocation := func(key string) config.SourceLocation { return dataConfig.GetLocation("panels", panelConfig.Name, key) }
		source, err := opener.OpenPanelSource(ctx, panelConfig, loadedSets[0].Data.Table.Frequency)
		if err != nil {
			return getLocation("source").Errorf("%w", err)
		}
		selection, err := source.SelectColumns(panelConfig.Columns)
		if err != nil {
			return getLocation("columns").Errorf("%w", err)
		}
		if seriesCount += len(selection.Names); seriesCount > maxPanelSeries {
			return getLocation(
				"columns",
			).Errorf("the panels have %d series, over the limit of %d; list fewer in columns", seriesCount, maxPanelSeries)
		}
		panel, err := resolvePanel(panelConfig, selection)
		if err != nil {
			return getLocation("transform").Errorf("%w", err)
		}
		transformed, err := transformPanel(panel, selection.Table)
		if err != nil {
			return getLocation("transform").Errorf("%w", err)
		}
		if panelConfig.Transform == "" && selection.ColumnInfo[0].TransformCode != "" {
			selection.Notes = append(selection.Notes, fmt.Sprintf(`panel %s uses its series as they are; `+
				`to apply the transform codes in its file, set transform = "tcode"`, panel.Name))
		}
		for i := range loadedSets {
			loaded := &loadedSets[i]
			transformed := transformed
			if panelOrigins := getPanelOrigins(panel, origins[i]); panelOrigins != nil {
				selectionAsOf, err := source.SelectAsOf(panelConfig.Columns, panelOrigins)
				if err == nil {
					transformed, err = transformPanel(panel, selectionAsOf.Table)
				}
				if err != nil {
					return getLocation("columns").Errorf("%w", err)
				}
			}
			isNameInUse := func(name string) bool { return loaded.Data.Table.GetColumn(name) != nil }
			if j := slices.IndexFunc(transformed.Names, isNameInUse); j >= 0 {
				return getLocation(
					"",
				).Errorf("the study also reads a column called %s; rename the panel", transformed.Names[j])
			}
			loaded.Data.Table = appendPanelColumns(loaded.Data.Table, transformed, panel.Delay)
			loaded.Data.Settings.Panels = append(loaded.Data.Settings.Panels, panel)
			loaded.Notes = append(loaded.Notes, selection.Notes...)
		}
	}
	return nil
}

// getPanelOrigins returns nil for a delayed panel, whose values come from an earlier period anyway.
func getPanelOrigins(panel domain.Panel, origins dataset.OriginDates) dataset.OriginDates {
	if panel.Delay > 0 {
		return nil
	}
	return origins
}

// resolvePanel gives each series its transform as an expression over the panel's
// source, and the name PANEL:SERIES, under which the data set stores it.
func resolvePanel(panelConfig config.Panel, selection dataset.Selection) (domain.Panel, error) {
	panel := domain.Panel{Name: panelConfig.Name, Delay: panelConfig.Delay}
	for _, name := range config.SortInStoredOrder(selection.Names) {
		transform, err := chooseTransform(panelConfig, selection.ColumnInfo[slices.Index(selection.Names, name)])
		if err != nil {
			return panel, err
		}
		expression, err := resolveExpression(transform, func(variable string) (string, error) {
			if !strings.EqualFold(variable, "x") {
				return "", fmt.Errorf(`%q is unknown; write "tcode", or an expression in x such as "logdiff(x)"`, variable)
			}
			return name, nil
		})
		if err != nil {
			return panel, err
		}
		if expression.ListColumns() == nil {
			return panel, fmt.Errorf(
				`%s does not use x; write "tcode", or an expression in x such as "logdiff(x)"`,
				expression,
			)
		}
		panel.Series = append(panel.Series, domain.Input{Name: panel.Name + ":" + name, Expression: expression.String()})
	}
	return panel, nil
}

func chooseTransform(panelConfig config.Panel, column dataset.Column) (string, error) {
	switch {
	case panelConfig.Transform == "":
		return "x", nil
	case !strings.EqualFold(panelConfig.Transform, "tcode"):
		return panelConfig.Transform, nil
	case column.TransformCode == "":
		return "", fmt.Errorf(`%s has no transform code for %s; add a row labelled "Transform:" under its header, `+
			`or write an expression such as "logdiff(x)"`, panelConfig.FormatSourceNames(), column.Original)
	}
	code, err := strconv.ParseFloat(column.TransformCode, 64)
	if err != nil || code != math.Trunc(code) || code < 1 || code > float64(len(codeTransforms)) {
		return "", fmt.Errorf(
			"%s gives %s the unknown transform code %q; use a code from 1 to %d, or leave the series out of columns",
			panelConfig.FormatSourceNames(),
			column.Original,
			column.TransformCode,
			len(codeTransforms),
		)
	}
	return codeTransforms[int(code)-1], nil
}

// transformPanel returns the panel's series on the rows of its own source. An undefined value is missing.
func transformPanel(panel domain.Panel, source timeseries.Table) (timeseries.Table, error) {
	source = source.DropEmptyRows()
	grid := newRegularGrid(source)
	transformed := timeseries.Table{Frequency: source.Frequency, Dates: source.Dates}
	for _, series := range panel.Series {
		values, err := grid.evaluateExpression(series.Expression, noDates)
		if err != nil {
			return transformed, err
		}
		transformed.Names = append(transformed.Names, series.Name)
		transformed.Columns = append(transformed.Columns, values)
	}
	return transformed, nil
}

// appendPanelColumns returns table with the panel's values as they were known on each of its rows.
func appendPanelColumns(table, panel timeseries.Table, delay int) timeseries.Table {
	panelRows := matchDelayedRows(table, panel, delay)
	table.Names = slices.Concat(table.Names, panel.Names)
	table.Columns = slices.Clip(table.Columns)
	for _, column := range panel.Columns {
		aligned := slices.Repeat([]float64{math.NaN()}, len(panelRows))
		for row, panelRow := range panelRows {
			if panelRow >= 0 {
				aligned[row] = column[panelRow]
			}
		}
		table.Columns = append(table.Columns, aligned)
	}
	return table
}

// matchDelayedRows returns, for each row of table, the panel's row that lies delay
// periods earlier, or -1. In daily data the periods are the table's rows and, before its start, the panel's.
func matchDelayedRows(table, panel timeseries.Table, delay int) []int {
	frequency := table.Frequency
	rowsByPeriod := make(map[int]int, len(panel.Dates))
	for row, date := range panel.Dates {
		rowsByPeriod[frequency.GetPeriodIndex(date)] = row
	}
	earlyRowCount := panel.CountRowsBefore(table.Dates[0])
	panelRows := make([]int, len(table.Dates))
	for row, date := range table.Dates {
		period := frequency.GetPeriodIndex(date) - delay
		if frequency == timeseries.Daily {
			if row < delay {
				panelRows[row] = max(-1, earlyRowCount+row-delay)
				continue
			}
			period = frequency.GetPeriodIndex(table.Dates[row-delay])
		}
		panelRow, exists := rowsByPeriod[period]
		if !exists {
			panelRow = -1
		}
		panelRows[row] = panelRow
	}
	return panelRows
}
