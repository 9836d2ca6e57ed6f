// Package factor renders the statistics of package factorstats as tables and figures.
package factor

import (
	"cmp"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
)

// Options choose what a table or figure shows. The zero value is a sensible default.
type Options struct {
	factorstats.Options
	// UnitLabel, if set, names the data's unit on the axes of figures.
	UnitLabel string
}

const (
	percentLabel     = "%"
	unknownUnitLabel = "data's units"
)

// FormatUnit names the unit of a data set's target or, without one, of its series.
func (o Options) FormatUnit(group *analysis.Group) string {
	series := group.Data.GetLevels()
	if target := group.Data.Settings.Target; target != "" {
		series.Columns = [][]float64{series.GetColumn(target)}
		series.Names = []string{target}
	}
	return o.formatSeriesUnit(group, series)
}

func (o Options) formatSeriesUnit(group *analysis.Group, levels timeseries.Table) string {
	unit := cmp.Or(group.Dataset.Unit, domain.InferUnit(levels))
	if unit == domain.UnitPercent {
		unit = percentLabel
	}
	return cmp.Or(o.UnitLabel, string(unit), unknownUnitLabel)
}

// getBasisPoints returns how many basis points a value of 1 in a factor data set is, or NaN if its unit is unknown.
func getBasisPoints(group *analysis.Group) float64 {
	return cmp.Or(group.Dataset.Unit, group.Data.GetUnit()).GetBasisPoints()
}

// describeScaling names what a PCA analyses, as in "standardised series (correlation PCA)".
func (o Options) describeScaling() string {
	if o.CentersOnly {
		return "centred series (covariance PCA)"
	}
	return "standardised series (correlation PCA)"
}
