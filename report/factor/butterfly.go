package factor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/table"
)

// maxDisplayedDates is how many of a butterfly's latest dates people see.
const maxDisplayedDates = 10

// BuildButterflyTables shows a butterfly's hedge weights, spread and z-score, by date.
func BuildButterflyTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	butterflies, err := factorstats.ComputeButterflies(study, o.Options)
	if err != nil {
		return nil, err
	}
	var tables []table.Table
	for _, butterfly := range butterflies {
		tables = append(tables, o.buildButterflyTable(butterfly, format))
	}
	return finishTables(study, format, tables,
		"The spread is the belly less the weighted wings. The weights hedge it against the first two components of the "+
			"covariance of the window's changes. A positive z_score means that the belly yields more than usual, so it is cheap."), nil
}

func (o Options) buildButterflyTable(butterfly factorstats.Butterfly, format table.Format) table.Table {
	result := newTitledTable(formatButterflyTitle(butterfly), format)
	result.Columns = slices.Concat(table.NewColumns("dataset", "date"), table.NewFixedColumns(4, "short_weight", "long_weight"),
		table.NewFixedColumns(2, "spread_bp", "z_score"))
	points := butterfly.Points
	if limit := getDisplayLimit(format, maxDisplayedDates); len(points) > limit {
		result.Notes = append(result.Notes,
			fmt.Sprintf("The last %d of %d dates are shown; the csv format has them all.", limit, len(points)))
		points = points[len(points)-limit:]
	}
	result.Notes = append(result.Notes, o.listLastPointNotes(butterfly)...)
	name := butterfly.Group.Dataset.Name
	basisPoints := getBasisPoints(butterfly.Group)
	if math.IsNaN(basisPoints) {
		result.Notes = append(result.Notes, fmt.Sprintf(
			`spread_bp is null, because the unit is not known; add unit = "percent", "bp" or "decimal" to [data.%s].`, name))
	}
	for _, point := range points {
		labels := []table.Cell{table.NewTextCell(name), table.NewTextCell(point.Date.String())}
		values := newFloatCells(point.ShortWeight, point.LongWeight, point.Spread*basisPoints, point.ZScore)
		result.Rows = append(result.Rows, append(labels, values...))
	}
	return result
}

// listLastPointNotes reports a last point that is from an earlier period than At, or has no spread.
func (o Options) listLastPointNotes(butterfly factorstats.Butterfly) (notes []string) {
	last := butterfly.Points[len(butterfly.Points)-1]
	frequency := butterfly.Group.Data.Table.Frequency
	if o.At != nil && frequency.GetPeriodIndex(*o.At) != frequency.GetPeriodIndex(last.Date) {
		notes = append(notes, fmt.Sprintf("The stored data has no row for %s, so this is the last earlier one, %s.", o.At, last.Date))
	}
	switch {
	case math.IsNaN(last.ShortWeight):
		notes = append(notes, fmt.Sprintf("The changes in the window to %s do not determine the weights.", last.Date))
	case math.IsNaN(last.Spread):
		notes = append(notes, fmt.Sprintf("%s has no spread, because the yield of a leg is blank.", last.Date))
	}
	return notes
}

func formatButterflyTitle(butterfly factorstats.Butterfly) string {
	return fmt.Sprintf("%s: %s butterfly, windows of %s", butterfly.Group.Dataset.Name, strings.Join(butterfly.Legs, "-"),
		butterfly.Group.Data.Table.Frequency.FormatRowCount(butterfly.WindowLength))
}

// DrawButterfly draws a butterfly's z-score through time.
func DrawButterfly(study *analysis.Study, o Options) (figure.Figure, error) {
	butterflies, err := factorstats.ComputeButterflies(study, o.Options)
	result := figure.Figure{
		Title:       "Butterfly hedged against the first two components: above 0 the belly is cheap",
		ColumnCount: 1,
	}
	for _, butterfly := range butterflies {
		var dates []timeseries.Date
		var zScores []float64
		for _, point := range butterfly.Points {
			dates = append(dates, point.Date)
			zScores = append(zScores, point.ZScore)
		}
		result.Panels = append(result.Panels, figure.Chart{
			Title:  formatButterflyTitle(butterfly),
			YLabel: "z-score of the spread",
			Series: []figure.Series{{X: figure.NewDatePositions(dates), Y: zScores}},
			Levels: []figure.Level{{Y: -2}, {Y: 0}, {Y: 2}},
		})
	}
	return result, err
}
