package plots

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
	"example.com/tracker/store"
)

func drawLosses(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.selectGroups(study)
	if err != nil {
		return figure.Figure{}, err
	}
	var runs []*domain.ExperimentRun
	for _, group := range groups {
		runs = append(runs, group.Runs...)
	}
	hasLosses, err := FindLabelsWithLosses(study, runs)
	if err != nil {
		return figure.Figure{}, err
	}
	groups, err = filterGroups(groups, "net", func(run *domain.ExperimentRun) bool { return hasLosses[run.Traits.Label] })
	if err != nil {
		return figure.Figure{}, err
	}
	result, err := drawPanels("training loss of the last fit", groups, o.drawLossChart)
	if strings.HasSuffix(result.Title, bandDescription) && slices.ContainsFunc(result.Panels, hasHoldoutSeries) {
		result.Title += " still training"
	}
	return result, err
}

func hasHoldoutSeries(panel figure.Panel) bool {
	chart, _ := panel.(figure.Chart)
	return slices.ContainsFunc(chart.Series, func(series figure.Series) bool { return series.ParentName != "" })
}

// FindLabelsWithLosses returns the set of labels whose first finished run stores a loss curve.
func FindLabelsWithLosses(study *analysis.Study, runs []*domain.ExperimentRun) (map[string]bool, error) {
	runs = sliceutil.Filter(runs, func(run *domain.ExperimentRun) bool { return run.Status == domain.StatusDone })
	runs = sliceutil.DeduplicateBy(runs, func(run *domain.ExperimentRun) string { return run.Traits.Label })
	hasLosses := map[string]bool{}
	err := study.DB.VisitResults(runs, func(run *domain.ExperimentRun, result *domain.Result) error {
		hasLosses[run.Traits.Label] = slices.ContainsFunc(
			result.GetLastFit().Nets,
			func(net domain.Net) bool { return len(net.Losses) > 0 },
		)
		return nil
	}, store.LossKind)
	return hasLosses, err
}

func (o Options) drawLossChart(group *analysis.Group) (chart figure.Chart, err error) {
	const maxBottleneckCount = 8
	if count := len(group.SplitByFactorCount()); o.By == "" && 1 < count && count <= maxBottleneckCount {
		o.By = "bottleneck"
	}
	selections, err := o.selectLines(group)
	if err != nil {
		return chart, err
	}
	chart = figure.Chart{
		Title:  group.FormatTitle() + describeSelection(selections),
		XLabel: "Epoch",
		YLabel: "Mean squared error (standardised)",
		LogY:   true,
	}
	for _, selection := range selections {
		if selection.FirstRun.Dependencies.GetProgramKey() != "" {
			chart.YLabel = "Loss" // a user's model defines its own
		}
		training, holdout, err := ReadLossSeries(group, selection.Label, selection.DoneRuns)
		if err != nil {
			return chart, err
		}
		chart.Series = append(chart.Series, training)
		if len(holdout.Y) > 0 {
			chart.Series = append(chart.Series, holdout)
		}
	}
	return chart, nil
}

// ReadLossSeries returns a configuration's training and holdout loss in the last fit, each as the median
// and a band over the seeds that were still training. A series that is not stored has no values.
func ReadLossSeries(group *analysis.Group, name string, runs []*domain.ExperimentRun) (training, holdout figure.Series, err error) {
	var trainingCurves, holdoutCurves [][]float64
	err = group.Study.DB.VisitResults(runs, func(_ *domain.ExperimentRun, result *domain.Result) error {
		fit := result.GetLastFit()
		weights := computeNetWeights(group, fit)
		trainingCurves = append(trainingCurves, averageLosses(fit.Nets, weights, func(net domain.Net) []float32 { return net.Losses }))
		holdoutCurves = append(
			holdoutCurves,
			averageLosses(fit.Nets, weights, func(net domain.Net) []float32 { return net.HoldoutLosses }),
		)
		return nil
	}, store.LossKind, store.HoldoutLossKind, store.SegmentKind)
	holdout = newEpochSeries(name+" (holdout)", holdoutCurves)
	holdout.ParentName = name
	return newEpochSeries(name, trainingCurves), holdout, err
}

func newEpochSeries(name string, curves [][]float64) figure.Series {
	const maxMarkerCount = 10
	series := newBandSeries(name, curves)
	epochs := make([]float64, len(series.Y))
	for i := range epochs {
		epochs[i] = float64(i + 1)
	}
	series.X = figure.NewNumberPositions(epochs)
	series.HasMarkers = len(epochs) <= maxMarkerCount
	return series
}

// computeNetWeights returns the weight of each net in a fit's loss, by name. A segment's net has its number
// of rows, so that the loss compares with that of one net. Without segments the main or only net has all the weight.
func computeNetWeights(group *analysis.Group, fit domain.Fit) map[string]float64 {
	if len(fit.Nets) == 1 {
		return map[string]float64{fit.Nets[0].Name: 1}
	}
	weights := map[string]float64{"main": 1}
	for i, segment := range fit.Segments {
		dates, _ := listTargets(group, timeseries.Range{First: segment.First, Last: segment.Last})
		weights[fmt.Sprint("segment", i+1)] = float64(len(dates))
	}
	return weights
}

// averageLosses returns the weighted mean of the nets' curves. A net that stopped early keeps its last loss.
func averageLosses(nets []domain.Net, weights map[string]float64, getCurve func(domain.Net) []float32) []float64 {
	nets = sliceutil.Filter(nets, func(net domain.Net) bool { return weights[net.Name] > 0 && len(getCurve(net)) > 0 })
	epochCount := 0
	totalWeight := 0.0
	for _, net := range nets {
		epochCount = max(epochCount, len(getCurve(net)))
		totalWeight += weights[net.Name]
	}
	losses := make([]float64, epochCount)
	for _, net := range nets {
		curve := getCurve(net)
		share := weights[net.Name] / totalWeight
		for epoch := range losses {
			losses[epoch] += share * float64(curve[min(epoch, len(curve)-1)])
		}
	}
	return losses
}
