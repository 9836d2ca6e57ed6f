package factor

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
)

// DrawSurface draws each data set's curve through time. That of a forecast
// study is its curve setting or, without one, the maturities among its series.
func DrawSurface(study *analysis.Study, o Options) (figure.Figure, error) {
	groups, err := o.SelectDatasets(study)
	if err != nil {
		return figure.Figure{}, err
	}
	result := figure.Figure{ColumnCount: 1}
	for _, group := range removeColumnSubsets(groups) {
		if curve := selectCompleteCurves(group.Data); len(curve.Names) > 1 && len(curve.Dates) > 1 {
			result.Panels = append(result.Panels, figure.Surface{
				Title:      group.Dataset.Name + ": " + curve.Frequency.DescribeExtent(curve.Dates),
				Label:      "Yield (" + o.formatSeriesUnit(group, curve) + ")",
				Dates:      curve.Dates,
				Maturities: curve.Names,
				Values:     curve.Columns,
			})
		}
	}
	if result.Panels == nil {
		key := "columns"
		if study.Task == domain.ForecastTask {
			key = "curve"
		}
		return result, usererror.Errorf("%s has no curve to draw; list two or more maturities, such as 2Y and 10Y, in the config's %s",
			study.GetReference(), key)
	}
	return result, nil
}

// selectCompleteCurves returns the complete rows of the levels of a data set's maturities.
func selectCompleteCurves(data *domain.Dataset) timeseries.Table {
	names := data.Settings.Curve
	if names == nil {
		names = data.Table.Names
	}
	return factorstats.SelectCurve(data.GetLevels(), names).DropIncompleteRows()
}

// removeColumnSubsets leaves out each data set that is only some of another's
// series, from the same source and period: it would look the same.
func removeColumnSubsets(groups []*analysis.Group) []*analysis.Group {
	return sliceutil.Filter(groups, func(group *analysis.Group) bool {
		return !slices.ContainsFunc(groups, func(other *analysis.Group) bool { return isColumnSubset(group, other) })
	})
}

func isColumnSubset(subset, superset *analysis.Group) bool {
	inner, outer := subset.Data.Table, superset.Data.Table
	hasSamePeriod := inner.Dates[0] == outer.Dates[0] && inner.Dates[len(inner.Dates)-1] == outer.Dates[len(outer.Dates)-1]
	hasOtherSeries := slices.ContainsFunc(inner.Names, func(name string) bool { return !slices.Contains(outer.Names, name) })
	return subset.Dataset.Source == superset.Dataset.Source && hasSamePeriod && len(inner.Names) < len(outer.Names) && !hasOtherSeries
}
