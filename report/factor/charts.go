package factor

import (
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

// formatDatasetName says too if the data set's rows are changes.
func formatDatasetName(group *analysis.Group) string {
	if group.Data.Settings.Differenced {
		return group.Dataset.Name + " (changes)"
	}
	return group.Dataset.Name
}

func formatPanelTitle(group *analysis.Group, dates []timeseries.Date) string {
	return formatDatasetName(group) + ": " + group.Data.Table.Frequency.FormatDateRange(dates)
}

// newSeriesChart returns an empty chart whose x axis is a data set's series.
func newSeriesChart(title, yLabel string, names []string) figure.Chart {
	chart := figure.Chart{Title: title, XLabel: "Maturity", YLabel: yLabel, Levels: []figure.Level{{Y: 0}}}
	if timeseries.ParseMaturities(names) == nil {
		chart.XLabel = "Series"
	}
	return chart
}

// newSeriesProfile draws a value for each series: a line along a curve, and
// otherwise bars, since the series then have no order.
func newSeriesProfile(name string, names []string, values []float64) figure.Series {
	if timeseries.ParseMaturities(names) == nil {
		return figure.Series{Name: name, X: figure.NewCategoryPositions(names), Y: values, Style: figure.Bars}
	}
	return figure.Series{Name: name, X: figure.NewCategoryPositions(names), Y: values, HasMarkers: true}
}

func newTwoColumnFigure(title string, panels []figure.Panel) figure.Figure {
	return figure.Figure{Title: title, Panels: panels, ColumnCount: min(2, len(panels))}
}
