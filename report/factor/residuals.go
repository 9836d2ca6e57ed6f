package factor

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
)

// DrawResiduals draws the root mean squared residual of each series on the last split,
// for the typical configuration of each model: in basis points, if the unit is known.
func DrawResiduals(study *analysis.Study, o Options) (figure.Figure, error) {
	datasets, err := factorstats.ComputeResidualsBySeries(study, o.Options)
	title := "Residuals by series"
	var panels []figure.Panel
	seedCount := 0
	for _, dataset := range datasets {
		panels = append(panels, o.buildResidualChart(dataset))
		for _, model := range dataset.Models {
			seedCount = max(seedCount, model.RMSE[0].Count)
		}
		if timeseries.ParseMaturities(dataset.Sample.Group.Data.Table.Names) != nil {
			title = "Residuals by maturity"
		}
	}
	if seedCount > 1 {
		title += fmt.Sprintf(": mean and range of up to %d seeds", seedCount)
	}
	return newTwoColumnFigure(title, panels), err
}

// chooseResidualUnit returns the unit in which residuals are drawn, and the factor that converts to it.
func (o Options) chooseResidualUnit(group *analysis.Group) (label string, factor float64) {
	const basisPointsLabel = "basis points"
	basisPoints := getBasisPoints(group)
	switch {
	case o.UnitLabel == percentLabel:
		return basisPointsLabel, domain.UnitPercent.GetBasisPoints()
	case o.UnitLabel == "" && !math.IsNaN(basisPoints):
		return basisPointsLabel, basisPoints
	}
	return o.FormatUnit(group), 1
}

func (o Options) buildResidualChart(dataset factorstats.DatasetResiduals) figure.Chart {
	group := dataset.Sample.Group
	names := group.Data.Table.Names
	period := group.Data.Table.Frequency.FormatDateRange(dataset.Sample.Dates)
	unit, factor := o.chooseResidualUnit(group)
	chart := newSeriesChart(fmt.Sprintf("%s: %s, %s", formatDatasetName(group), dataset.Sample.Split, period),
		"RMSE ("+unit+")", names)
	keys := listConfigurationKeys(group.Study)[1:]
	for _, model := range dataset.Models {
		line := newSeriesProfile(analysis.DescribeRun(model.Run, keys), names, nil)
		if factorstats.IsPCA(model.Run) && line.Style == figure.Line {
			line.Style = figure.Benchmark
		}
		hasBand := slices.ContainsFunc(model.RMSE, func(rmse factorstats.Summary) bool { return rmse.Count > 1 })
		for _, rmse := range model.RMSE {
			line.Y = append(line.Y, factor*rmse.Mean)
			if hasBand {
				line.Low = append(line.Low, factor*rmse.Min)
				line.High = append(line.High, factor*rmse.Max)
			}
		}
		chart.Series = append(chart.Series, line)
	}
	return chart
}
