package plots

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

func drawBreaks(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.selectGroups(study)
	if err != nil {
		return figure.Figure{}, err
	}
	isSegmented := func(run *domain.ExperimentRun) bool {
		return hasKey(run, "segments") && run.Dependencies.GetProgramKey() == ""
	}
	if groups, err = filterGroups(groups, "model with segments", isSegmented); err != nil {
		return figure.Figure{}, err
	}
	return drawPanels("Pettitt breaks and segment means, in the last fit of the best model with segments", groups, o.drawBreakChart)
}

func (o Options) drawBreakChart(group *analysis.Group) (figure.Chart, error) {
	selections, err := group.SelectForDisplay([]string{"dataset"})
	if err != nil {
		return figure.Chart{}, err
	}
	if len(selections) == 0 {
		return figure.Chart{}, newNoConfigurationError(group)
	}
	result, err := group.Study.DB.ReadResult(selections[0].FirstRun) // the breaks do not depend on the seed
	if err != nil {
		return figure.Chart{}, err
	}
	segments := result.GetLastFit().Segments
	dates, values := listTargets(group, timeseries.UnboundedRange)
	chart := figure.Chart{
		Title: fmt.Sprintf(
			"%s, %s%s",
			group.FormatTitle(),
			textformat.FormatCount(len(segments), "segment"),
			describeSelection(selections),
		),
		XLabel: "Date",
		YLabel: o.formatTargetLabel(group),
		Series: []figure.Series{{Name: "actual", X: figure.NewDatePositions(dates), Y: values, Style: figure.Actual}},
	}
	for i, segment := range segments {
		_, segmentValues := listTargets(group, timeseries.Range{First: segment.First, Last: segment.Last})
		chart.Means = append(chart.Means, figure.Mean{First: segment.First, Last: segment.Last, Y: stat.Mean(segmentValues, nil)})
		if i < len(segments)-1 {
			chart.Breaks = append(
				chart.Breaks,
				figure.Break{Date: segment.Last, Label: group.Data.Table.Frequency.FormatDate(segment.Last)},
			)
		}
	}
	return chart, nil
}

// listTargets returns the values that are forecast within a period.
func listTargets(group *analysis.Group, period timeseries.Range) (dates []timeseries.Date, values []float64) {
	for _, instance := range group.Data.Instances[group.Horizon] {
		if date := group.Data.Table.Dates[instance.Target]; period.Contains(date) {
			dates = append(dates, date)
			values = append(values, instance.Actual)
		}
	}
	return dates, values
}
