package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

// errorPoint is the error of the configuration that represents one position on one line.
type errorPoint struct {
	analysis.Selection
	analysis.MetricSummary
}

func drawErrors(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.selectGroups(study)
	if err != nil {
		return figure.Figure{}, err
	}
	var runs []*domain.ExperimentRun
	for i, group := range groups {
		runs = append(runs, group.Runs...)
		groups[i] = o.restoreBenchmark(group)
	}
	o.By = cmp.Or(o.By, chooseAxisKey(runs))
	result := figure.Figure{Title: "error by " + o.By}
	if slices.ContainsFunc(runs, func(run *domain.ExperimentRun) bool { return run.Seed != domain.NoSeed }) {
		result.Title += ", mean ± sd over seeds"
	}
	for _, panelGroups := range o.partitionIntoPanels(groups) {
		chart, err := o.drawErrorChart(panelGroups)
		if err != nil {
			return result, err
		}
		result.Panels = append(result.Panels, chart)
	}
	result.ColumnCount = min(2, len(result.Panels))
	return result, nil
}

// chooseAxisKey returns the first numeric param that varies within a label, or else
// the first of any type, or else the label.
func chooseAxisKey(runs []*domain.ExperimentRun) string {
	var keysWithinLabels []string
	for _, labelRuns := range sliceutil.GroupBy(runs, func(run *domain.ExperimentRun) string { return run.Traits.Label }) {
		keysWithinLabels = append(keysWithinLabels, analysis.ListVaryingParams(labelRuns)...)
	}
	keys := sliceutil.Filter(analysis.ListVaryingParams(runs), func(key string) bool { return slices.Contains(keysWithinLabels, key) })
	keys = append(keys, "label")
	isNumeric := func(key string) bool {
		return slices.ContainsFunc(runs, func(run *domain.ExperimentRun) bool {
			value, _ := run.GetValue(key)
			return value.IsNumeric
		})
	}
	return keys[max(0, slices.IndexFunc(keys, isNumeric))]
}

// partitionIntoPanels returns the groups of each panel. Horizons and bottlenecks share
// a panel only if they are its axis.
func (o Options) partitionIntoPanels(groups []*analysis.Group) (panels [][]*analysis.Group) {
	if o.By == "horizon" {
		return sliceutil.GroupBy(groups, (*analysis.Group).FormatDataName)
	}
	for _, group := range groups {
		parts := []*analysis.Group{group}
		if o.By != "bottleneck" {
			parts = group.SplitByFactorCount()
		}
		for _, part := range parts {
			if slices.ContainsFunc(part.Runs, func(run *domain.ExperimentRun) bool { return hasKey(run, o.By) }) {
				panels = append(panels, []*analysis.Group{part})
			}
		}
	}
	return panels
}

// chooseLineKey returns the key that distinguishes lines. A label includes the
// classifier and the factors, so it cannot do that when they are the axis.
func (o Options) chooseLineKey() string {
	if o.By == "classifier" || o.By == "factors" || o.By == "model" {
		return "model"
	}
	return "label"
}

func (o Options) drawErrorChart(groups []*analysis.Group) (chart figure.Chart, err error) {
	var points []errorPoint
	for _, group := range groups {
		selections, err := group.SelectForDisplay([]string{o.chooseLineKey(), o.By})
		if err != nil {
			return chart, err
		}
		sample, selections, err := o.buildSample(group, selections)
		if err != nil {
			return chart, err
		}
		metric, err := o.resolveMetric(sample)
		if err != nil {
			return chart, err
		}
		groupPoints, err := computeErrorPoints(sample, selections, metric)
		if err != nil {
			return chart, err
		}
		points = append(points, groupPoints...)
		o.Metric = &metric
		chart.Title = o.formatErrorTitle(sample) + describeSelection(selections)
		chart.YLabel = fmt.Sprintf("%s %s (%s)", sample.Split, metric, o.formatMetricUnit(metric, group))
	}
	chart.XLabel = o.By
	if o.By == "horizon" {
		chart.XLabel += " (" + groups[0].Data.Table.Frequency.GetUnitName() + "s)"
	}
	o.addErrorSeries(&chart, groups[0], points)
	return chart, nil
}

func (o Options) formatErrorTitle(sample *analysis.Sample) string {
	group := sample.Group
	title := group.FormatTitle()
	if o.By == "horizon" {
		title = group.FormatDataName()
	}
	if sample.IsPartial {
		title += ", " + group.Data.Table.Frequency.FormatDateRange(sample.Dates)
	}
	return title
}

func computeErrorPoints(sample *analysis.Sample, selections []analysis.Selection, metric domain.Metric) ([]errorPoint, error) {
	points := make([]errorPoint, len(selections))
	for i, selection := range selections {
		runs, err := sample.RescoreRuns(selection.DoneRuns)
		if err != nil {
			return nil, err
		}
		rescored := analysis.RunAggregate{DoneRuns: runs}
		points[i] = errorPoint{Selection: selection, MetricSummary: rescored.SummarizeMetric(sample.Split, metric)}
	}
	if !slices.ContainsFunc(points, func(point errorPoint) bool { return !math.IsNaN(point.Mean) }) {
		return nil, usererror.Errorf("%s has no %s on these dates; choose another %s", sample.Group.FormatTitle(), metric, metricOption)
	}
	return points, nil
}

// maxWhiskerCount is how many positions along an axis have room for whiskers. More get a band.
const maxWhiskerCount = 12

// listAxisValues returns the value of By for each point that has one.
func (o Options) listAxisValues(points []errorPoint) (values []domain.Value) {
	for _, point := range points {
		if value, ok := point.FirstRun.GetValue(o.By); ok {
			values = append(values, value)
		}
	}
	return values
}

// addErrorSeries draws a line, or bars if the axis is categorical, for each model that
// has the param. A model that lacks it is a horizontal line.
func (o Options) addErrorSeries(chart *figure.Chart, group *analysis.Group, points []errorPoint) {
	axis := slices.Compact(slices.SortedFunc(slices.Values(o.listAxisValues(points)), domain.Value.Compare))
	isCategorical := len(axis) == 0 || !axis[len(axis)-1].IsNumeric
	chart.LogX = !isCategorical && suitsLogAxis(axis)
	chart.LogY = !isCategorical && !group.IsForecast()

	getLineName := func(point errorPoint) string {
		if o.By == o.chooseLineKey() {
			return ""
		}
		return analysis.DescribeRun(point.FirstRun, []string{o.chooseLineKey()})
	}
	for _, linePoints := range sliceutil.GroupBy(points, getLineName) {
		series := figure.Series{Name: getLineName(linePoints[0]), HasMarkers: true, HasWhiskers: len(axis) <= maxWhiskerCount}
		for _, point := range linePoints {
			series.Y = append(series.Y, point.Mean)
			series.Low = append(series.Low, max(0, point.Mean-point.SD))
			series.High = append(series.High, point.Mean+point.SD)
		}
		values := o.listAxisValues(linePoints)
		isBenchmark := series.Name != "" && series.Name == o.getBenchmarkLabel(group)
		switch isConstant := len(values) < len(linePoints); {
		case isConstant && isBenchmark:
			chart.Levels = append(chart.Levels, figure.Level{Name: series.Name, Y: series.Y[0]})
			continue
		case isConstant:
			series = figure.Series{
				Name:       series.Name,
				Y:          slices.Repeat(series.Y[:1], len(axis)),
				Style:      figure.Dashed,
				HasMarkers: len(axis) == 1,
			}
			values = axis
		case isCategorical:
			series.Style = figure.Bars
		case isBenchmark:
			series.Style = figure.Benchmark
		}
		series.X = newPositions(values, isCategorical)
		chart.Series = append(chart.Series, series)
	}
}

// suitsLogAxis reports whether half of some ascending values, such as learning
// rates, lie in the lowest fifth of their range.
func suitsLogAxis(axis []domain.Value) bool {
	low := axis[0].Number
	return axis[len(axis)/2].Number-low < (axis[len(axis)-1].Number-low)/5
}

func newPositions(values []domain.Value, isCategorical bool) figure.Positions {
	names := make([]string, len(values))
	numbers := make([]float64, len(values))
	for i, value := range values {
		names[i] = value.Text
		numbers[i] = value.Number
	}
	if isCategorical {
		return figure.NewCategoryPositions(names)
	}
	return figure.NewNumberPositions(numbers)
}
