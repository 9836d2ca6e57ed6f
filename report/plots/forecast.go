package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

func drawForecasts(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.selectGroups(study)
	if err != nil {
		return figure.Figure{}, err
	}
	result, err := drawPanels("forecasts and actual values", groups, o.drawForecastChart)
	if len(groups) <= 4 {
		result.ColumnCount = 1 // forecasts lie close together, and need the width
	}
	return result, err
}

// selectTimeSeries selects the lines of a chart over time, and the dates that they share.
func (o Options) selectTimeSeries(group *analysis.Group) (*analysis.Sample, []analysis.Selection, error) {
	selections, err := o.selectLines(group)
	if err != nil {
		return nil, nil, err
	}
	return o.buildSample(group, selections)
}

func formatSampleTitle(sample *analysis.Sample) string {
	return fmt.Sprintf("%s, %s period", sample.Group.FormatTitle(), sample.Split)
}

// NewTargetChart returns a chart of a sample's actual values.
func (o Options) NewTargetChart(sample *analysis.Sample) figure.Chart {
	return figure.Chart{
		Title:  formatSampleTitle(sample),
		XLabel: "Date",
		YLabel: o.formatTargetLabel(sample.Group),
		Series: []figure.Series{{Name: "actual", X: figure.NewDatePositions(sample.Dates), Y: sample.Actual, Style: figure.Actual}},
	}
}

// ReadForecastSeries returns a configuration's forecasts on a sample: the median and a band over its seeds.
func ReadForecastSeries(sample *analysis.Sample, name string, runs []*domain.ExperimentRun) (figure.Series, error) {
	var curves [][]float64
	err := sample.VisitPredictions(runs, func(_ *domain.ExperimentRun, values []float64) { curves = append(curves, values) })
	series := newBandSeries(name, curves)
	series.X = figure.NewDatePositions(sample.Dates)
	return series, err
}

func (o Options) drawForecastChart(group *analysis.Group) (figure.Chart, error) {
	if o.Against != "" {
		group = o.restoreBenchmark(group)
	}
	sample, selections, err := o.selectTimeSeries(group)
	if err != nil {
		return figure.Chart{}, err
	}
	chart := o.NewTargetChart(sample)
	chart.Title += describeSelection(selections)
	winner := findWinner(group, selections)
	for _, selection := range selections {
		series, err := ReadForecastSeries(sample, selection.Label, selection.DoneRuns)
		if err != nil {
			return chart, err
		}
		if o.isBenchmark(group, selection) {
			series.Style = figure.Benchmark
		}
		series.IsHighlighted = selection.Label == winner
		chart.Series = append(chart.Series, series)
	}
	return chart, nil
}

func drawCumulativeLoss(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.selectGroups(study)
	if err != nil {
		return figure.Figure{}, err
	}
	return drawPanels("cumulative loss less the benchmark's; a falling line is beating it", groups, o.drawCumulativeChart)
}

// drawCumulativeChart draws, for each model, the running sum of its loss (averaged
// over seeds) less the benchmark's. These are the differences that the tests use.
func (o Options) drawCumulativeChart(group *analysis.Group) (chart figure.Chart, err error) {
	sample, selections, err := o.selectTimeSeries(o.restoreBenchmark(group))
	if err != nil {
		return chart, err
	}
	benchmark, err := group.SelectBenchmark(o.getBenchmarkLabel(group))
	if err != nil {
		return chart, err
	}
	chart = figure.Chart{Title: formatSampleTitle(sample) + describeSelection(selections), XLabel: "Date"}
	winner := findWinner(group, selections)
	if benchmark != nil {
		selections = slices.DeleteFunc(
			selections,
			func(selection analysis.Selection) bool { return selection.FirstRun.ID == benchmark.FirstRun.ID },
		)
	}
	if benchmark == nil || !benchmark.FirstRun.Scores.HasSplit(sample.Split) || len(selections) == 0 {
		return chart, usererror.Errorf("%s needs finished runs of its benchmark and of another model; run the study, or loosen %s",
			group.FormatTitle(), whereOption)
	}
	metric, err := o.resolveMetric(sample)
	if err != nil {
		return chart, err
	}
	if chart.YLabel, err = o.formatLossLabel(metric, group); err != nil {
		return chart, err
	}
	benchmarkLosses, err := sample.ComputeLosses(benchmark.DoneRuns, analysis.GetLoss(metric))
	if err != nil {
		return chart, err
	}
	chart.Levels = []figure.Level{{Name: benchmark.Label}}
	for _, selection := range selections {
		losses, err := sample.ComputeLosses(selection.DoneRuns, analysis.GetLoss(metric))
		if err != nil {
			return chart, err
		}
		floats.Sub(losses, benchmarkLosses)
		chart.Series = append(chart.Series, figure.Series{
			Name:          selection.Label,
			X:             figure.NewDatePositions(sample.Dates),
			Y:             floats.CumSum(losses, losses),
			IsHighlighted: selection.Label == winner,
		})
	}
	return chart, nil
}

// formatLossLabel names the loss that a metric averages, for an axis.
func (o Options) formatLossLabel(metric domain.Metric, group *analysis.Group) (string, error) {
	switch metric {
	case domain.MAE:
		return "Absolute error (" + o.formatMetricUnit(metric, group) + ")", nil
	case domain.MAPE:
		return "Absolute error (% of actual)", nil
	case domain.HitRate:
		return "", usererror.Errorf("hit_rate is not a loss; use %s, mae or mape", metricOption.WithValue("rmse"))
	default:
		return "Squared error (" + o.formatMetricUnit(domain.RMSE, group) + ")²", nil
	}
}
