package forecastdata

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// NewPanel is a stored data set's panel, read again from other sources.
type NewPanel struct {
	// Sources are the ones that it was found in.
	Sources []string
	Notes   []string

	panel      domain.Panel
	source     *dataset.Source
	names      []string // that the panel's transforms read
	foundNames []string // those that source has
}

// ReadNewPanel looks for a panel's series in each source, and in all of them joined.
// It reads the first that has the most. A series that this lacks is missing on every row.
func ReadNewPanel(ctx context.Context, panel domain.Panel, sources []string, options dataset.Options) (NewPanel, error) {
	result := NewPanel{panel: panel}
	for _, series := range panel.Series {
		expression, err := expr.ParseExpression(series.Expression)
		if err != nil {
			return result, err
		}
		result.names = append(result.names, expression.ListColumns()...)
	}
	candidates := slices.Collect(slices.Chunk(sources, 1))
	if len(sources) > 1 {
		candidates = append(candidates, sources)
	}
	for _, candidate := range candidates {
		source, err := dataset.OpenSource(ctx, candidate, options)
		if err != nil {
			return result, err
		}
		foundNames := slices.DeleteFunc(slices.Clone(result.names), func(name string) bool {
			_, err := source.ResolveName(name)
			return err != nil
		})
		if len(foundNames) > len(result.foundNames) {
			result.source = source
			result.foundNames = foundNames
			result.Sources = candidate
		}
		if len(foundNames) == len(result.names) {
			return result, nil
		}
	}
	foundCount, seriesCount := len(result.foundNames), len(result.names)
	if 2*foundCount <= seriesCount {
		return result, usererror.Errorf("%s: only %d of the %d series of panel %s are there; give the panel's source too",
			strings.Join(sources, ", "), foundCount, seriesCount, panel.Name)
	}
	result.Notes = []string{
		fmt.Sprintf("The data has only %d of the %d series of panel %s.", foundCount, seriesCount, panel.Name),
	}
	return result, nil
}

// BuildNewTable returns a data set's table for other data: the series that ListSeries names, and its panels.
func BuildNewTable(
	series timeseries.Table, settings domain.DatasetSettings, origins dataset.OriginDates, panels []NewPanel,
) (timeseries.Table, error) {
	table, err := buildTable(series, settings, noDates)
	if err != nil {
		return table, err
	}
	if len(table.Dates) == 0 {
		return table, usererror.Errorf("the data has no value of %s; give data that does", settings.Target)
	}
	for _, found := range panels {
		selection, err := found.source.SelectAsOf(found.foundNames, getPanelOrigins(found.panel, origins))
		if err != nil {
			return table, err
		}
		selection.Names = found.foundNames
		transformed, err := transformPanel(found.panel, ArrangeColumns(selection.Table, found.names))
		if err != nil {
			return table, err
		}
		table = appendPanelColumns(table, transformed, found.panel.Delay)
	}
	return table, nil
}

// ArrangeColumns returns the named columns of a table. One that the table lacks is missing on every row.
func ArrangeColumns(table timeseries.Table, names []string) timeseries.Table {
	missingColumn := slices.Repeat([]float64{math.NaN()}, len(table.Dates))
	columns := make([][]float64, len(names))
	for j, name := range names {
		if columns[j] = table.GetColumn(name); columns[j] == nil {
			columns[j] = missingColumn
		}
	}
	table.Names = names
	table.Columns = columns
	return table
}
