package plots

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

// drawPanels draws a chart for each group, in two columns if there are more than two.
// If any series has a band, the title says what it is.
func drawPanels(title string, groups []*analysis.Group, drawChart func(*analysis.Group) (figure.Chart, error)) (figure.Figure, error) {
	result := figure.Figure{Title: title, ColumnCount: 1}
	if len(groups) > 2 {
		result.ColumnCount = 2
	}
	for _, group := range groups {
		chart, err := drawChart(group)
		if err != nil {
			return result, err
		}
		if slices.ContainsFunc(chart.Series, func(series figure.Series) bool { return series.Low != nil }) {
			result.Title = title + ", " + bandDescription
		}
		result.Panels = append(result.Panels, chart)
	}
	return result, nil
}

func (o Options) formatMetricUnit(metric domain.Metric, group *analysis.Group) string {
	unit := o.FormatUnit(group)
	if unit == "%" { // which would read as a relative error
		unit = "% points"
	}
	switch {
	case metric == domain.MAPE || metric == domain.HitRate:
		return "%"
	case metric == domain.MSE && !group.IsForecast():
		return "standardised"
	case metric == domain.MSE:
		return unit + ", squared"
	}
	return unit
}

func (o Options) formatTargetLabel(group *analysis.Group) string {
	return group.GetTarget() + " (" + o.FormatUnit(group) + ")"
}
