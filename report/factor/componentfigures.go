package factor

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
)

// DrawScree draws the variance that the leading components of each data set explain.
func DrawScree(study *analysis.Study, o Options) (figure.Figure, error) {
	const maxComponentCount = 8
	datasets, err := factorstats.ComputeExplainedVariance(study, o.Options)
	var panels []figure.Panel
	for _, explained := range datasets {
		count := min(maxComponentCount, len(explained.Percent))
		positions := figure.NewCategoryPositions(factorstats.ListNumberedNames("", count))
		panels = append(panels, figure.Chart{
			Title:  formatPanelTitle(explained.Group, explained.Dates),
			XLabel: fmt.Sprintf("Component, of %d", len(explained.Percent)),
			YLabel: "Variance explained (%)",
			Series: []figure.Series{
				{Name: "Each component", X: positions, Y: explained.Percent[:count], Style: figure.Bars},
				{Name: "Cumulative", X: positions, Y: explained.Cumulative[:count], HasMarkers: true},
			},
		})
	}
	return newTwoColumnFigure(o.formatFigureTitle("Explained variance"), panels), err
}

// DrawLoadings draws the first three components of each data set, by series.
func DrawLoadings(study *analysis.Study, o Options) (figure.Figure, error) {
	datasets, err := factorstats.ComputeLoadings(study, o.Options, factorstats.TypicalFactorCount)
	var panels []figure.Panel
	for _, loadings := range datasets {
		names := loadings.Group.Data.Table.Names
		chart := newSeriesChart(formatPanelTitle(loadings.Group, loadings.Dates), "Loading", names)
		for k, name := range factorstats.ListNumberedNames("PC", len(loadings.Components)) {
			chart.Series = append(chart.Series, newSeriesProfile(name, names, loadings.Components[k]))
		}
		panels = append(panels, chart)
	}
	return newTwoColumnFigure(o.formatFigureTitle("Loadings"), panels), err
}

// DrawExplainedHistory draws the cumulative variance that the first three components of a rolling window explain.
func DrawExplainedHistory(study *analysis.Study, o Options) (figure.Figure, error) {
	histories, err := factorstats.ComputeComponentHistory(study, o.Options, factorstats.TypicalFactorCount)
	result := figure.Figure{Title: "Explained variance of the " + o.describeScaling() + ", through time", ColumnCount: 1}
	for _, history := range histories {
		chart := figure.Chart{Title: formatHistoryTitle(history), YLabel: "Variance explained (%)"}
		for k := range history.Windows[0].Percent {
			name := "PC1"
			if k > 0 {
				name = fmt.Sprintf("PC1 to PC%d", k+1)
			}
			chart.Series = append(chart.Series, newHistoryLine(name, history, func(window factorstats.WindowComponents) float64 {
				return floats.Sum(window.Percent[:k+1])
			}))
		}
		result.Panels = append(result.Panels, chart)
	}
	return result, err
}

// DrawLoadingHistory draws the loadings of a rolling window: a panel for each of
// the first three components, with a line for each of a few evenly spaced series.
func DrawLoadingHistory(study *analysis.Study, o Options) (figure.Figure, error) {
	const maxLineCount = 5
	histories, err := factorstats.ComputeComponentHistory(study, o.Options, factorstats.TypicalFactorCount)
	result := figure.Figure{Title: "Loadings of the " + o.describeScaling() + ", through time", ColumnCount: 1}
	for _, history := range histories {
		names := history.Group.Data.Table.Names
		lineCount := min(maxLineCount, len(names))
		for k, component := range factorstats.ListNumberedNames("PC", len(history.Windows[0].Loadings)) {
			chart := figure.Chart{
				Title:  formatHistoryTitle(history),
				YLabel: "Loading on " + component,
				Levels: []figure.Level{{Y: 0}},
			}
			for line := range lineCount {
				j := line * (len(names) - 1) / (lineCount - 1)
				chart.Series = append(chart.Series, newHistoryLine(names[j], history, func(window factorstats.WindowComponents) float64 {
					return window.Loadings[k][j]
				}))
			}
			result.Panels = append(result.Panels, chart)
		}
	}
	return result, err
}

func newHistoryLine(
	name string, history factorstats.ComponentHistory, getValue func(factorstats.WindowComponents) float64,
) figure.Series {
	var dates []timeseries.Date
	var values []float64
	for _, window := range history.Windows {
		dates = append(dates, window.LastDate)
		values = append(values, getValue(window))
	}
	return figure.Series{Name: name, X: figure.NewDatePositions(dates), Y: values}
}

func formatHistoryTitle(history factorstats.ComponentHistory) string {
	length := history.Group.Data.Table.Frequency.FormatRowCount(history.WindowLength)
	return fmt.Sprintf("%s: windows of %s, at their last date", formatDatasetName(history.Group), length)
}

func (o Options) formatFigureTitle(statistic string) string {
	title := statistic + " of the " + o.describeScaling()
	if !o.HasWindow() {
		title += ", on the training rows"
	}
	return title
}
