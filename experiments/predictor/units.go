package predictor

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
)

// unitFactor is a ratio between decimals, percent and basis points.
type unitFactor struct {
	factor      float64
	description string
}

// unitFactors lists the more extreme factors first, since a ratio that reaches one reaches the milder one too.
var unitFactors = []unitFactor{
	{1e-4, "a ten-thousandth of"},
	{1e4, "ten thousand times"},
	{1e-2, "a hundredth of"},
	{1e2, "a hundred times"},
}

// isReachedBy reports whether a ratio of magnitudes is within a factor of 2 of the unit's, or further from 1.
func (u unitFactor) isReachedBy(ratio float64) bool {
	const tolerance = 2
	if u.factor < 1 {
		return ratio < u.factor*tolerance
	}
	return ratio > u.factor/tolerance
}

// nearestRowCount is how many rows of each side are compared if they share no date.
const nearestRowCount = 12

// findUnitMismatch describes a series of table that is in another unit than in
// stored, or returns "". Both tables have the same columns.
//
// A series is in another unit if it is a multiple of its stored self on the dates
// that they share. Otherwise rates can really be a hundred times lower, so every
// series must be off by about that factor or more, and lie outside its stored range.
func findUnitMismatch(stored, table timeseries.Table) string {
	var ratios []float64
	areAllDisjoint := true
	for j, name := range stored.Names {
		storedSeries := selectObserved(stored, j)
		series := selectObserved(table, j)
		if len(storedSeries.Dates) == 0 || len(series.Dates) == 0 {
			continue
		}
		storedValues, values := listSharedValues(storedSeries, series)
		for _, unit := range unitFactors {
			if isMultiple(values, storedValues, unit.factor) {
				return fmt.Sprintf("%s is %s the values", name, unit.description)
			}
		}
		if len(values) == 0 {
			storedValues = listValuesNear(storedSeries, series.Dates[0])
			values = listValuesNear(series, storedSeries.Dates[0])
		}
		if ratio := detmath.ComputeMeanMagnitude(values) / detmath.ComputeMeanMagnitude(storedValues); ratio > 0 && !math.IsInf(ratio, 0) {
			ratios = append(ratios, ratio)
			areAllDisjoint = areAllDisjoint && hasDisjointMagnitudes(storedSeries.Columns[0], series.Columns[0])
		}
	}
	for _, unit := range unitFactors {
		if len(ratios) > 0 && areAllDisjoint && unit.isReachedBy(slices.Min(ratios)) && unit.isReachedBy(slices.Max(ratios)) {
			return fmt.Sprintf("the data is about %s the values", unit.description)
		}
	}
	return ""
}

// listSharedValues pairs each value of a series with the stored one of the same period, where there is one.
func listSharedValues(stored, series timeseries.Table) (storedValues, values []float64) {
	frequency := stored.Frequency
	for row, date := range series.Dates {
		period := frequency.GetPeriodIndex(date)
		storedRow := stored.CountRowsBefore(frequency.GetPeriodStart(period))
		if storedRow < len(stored.Dates) && frequency.GetPeriodIndex(stored.Dates[storedRow]) == period {
			storedValues = append(storedValues, stored.Columns[0][storedRow])
			values = append(values, series.Columns[0][row])
		}
	}
	return storedValues, values
}

// isMultiple reports whether values[i] is factor · storedValues[i], apart from revisions and rounding.
func isMultiple(values, storedValues []float64, factor float64) bool {
	const maxRelativeError = 0.25
	var errorSum, magnitudeSum float64
	for i, value := range values {
		errorSum += math.Abs(value/factor - storedValues[i])
		magnitudeSum += math.Abs(storedValues[i])
	}
	return errorSum < maxRelativeError*magnitudeSum
}

func selectObserved(table timeseries.Table, columnIndex int) timeseries.Table {
	table.Names = table.Names[columnIndex : columnIndex+1]
	table.Columns = table.Columns[columnIndex : columnIndex+1]
	return table.DropIncompleteRows()
}

// listValuesNear returns the values of the rows around a date.
func listValuesNear(series timeseries.Table, date timeseries.Date) []float64 {
	row := series.CountRowsBefore(date)
	return series.Columns[0][max(0, row-nearestRowCount):min(len(series.Dates), row+nearestRowCount)]
}

// hasDisjointMagnitudes reports whether the largest |value| of one column is below nine tenths of the other's.
func hasDisjointMagnitudes(first, second []float64) bool {
	a, b := sortMagnitudes(first), sortMagnitudes(second)
	return a[len(a)-1] < b[len(b)/10] || b[len(b)-1] < a[len(a)/10]
}

func sortMagnitudes(column []float64) (magnitudes []float64) {
	for _, value := range column {
		magnitudes = append(magnitudes, math.Abs(value))
	}
	slices.Sort(magnitudes)
	return magnitudes
}
