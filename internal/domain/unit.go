package domain

import (
	"math"

	"example.com/tracker/internal/timeseries"
)

// GetBasisPoints returns how many basis points a value of 1 is, or NaN if the unit is unknown.
func (u Unit) GetBasisPoints() float64 {
	switch u {
	case UnitPercent:
		return 100
	case UnitBasisPoints:
		return 1
	case UnitDecimal:
		return 10_000
	}
	return math.NaN()
}

// InferUnit returns UnitPercent for yields that can be in no other unit, and otherwise "".
// The series must all be maturities. A value above 1 or below -0.05 rules out decimals,
// and all must be below 25 in size. A low curve in basis points can lie in that range
// too, so most moves from row to row must also be under 0.2 in daily or weekly data,
// and under 1 in slower data.
func InferUnit(levels timeseries.Table) Unit {
	if timeseries.ParseMaturities(levels.Names) == nil {
		return ""
	}
	largeMove := 1.0
	if levels.Frequency == timeseries.Daily || levels.Frequency == timeseries.Weekly {
		largeMove = 0.2
	}
	excludesDecimals := false
	moveCount, largeMoveCount := 0, 0
	for _, column := range levels.Columns {
		for i, value := range column {
			if math.Abs(value) >= 25 {
				return ""
			}
			excludesDecimals = excludesDecimals || value > 1 || value < -0.05
			if i == 0 || value == column[i-1] || math.IsNaN(value-column[i-1]) {
				continue
			}
			moveCount++
			if math.Abs(value-column[i-1]) >= largeMove {
				largeMoveCount++
			}
		}
	}
	if excludesDecimals && 2*largeMoveCount <= moveCount {
		return UnitPercent
	}
	return ""
}

// GetUnit returns the unit of a factor study's series, or of a forecast study's curve: the one in
// its settings, or else the one that its values show. The rows before the splits are tried on their
// own first, so that no later row can change the unit of a fit.
func (d *Dataset) GetUnit() Unit {
	if d.Settings.Unit != "" {
		return d.Settings.Unit
	}
	rates := d.GetLevels()
	if d.Task == ForecastTask {
		rates.Names = d.Settings.Curve
		rates.Columns = nil
		for _, name := range rates.Names {
			rates.Columns = append(rates.Columns, d.Table.GetColumn(name))
		}
	}
	trainingRowCount, _ := d.GetSplitRows(Validation)
	if unit := InferUnit(rates.SliceRows(0, trainingRowCount)); unit != "" {
		return unit
	}
	return InferUnit(rates)
}

// DeclareUnit records the unit that a config declares, if a model may need it and GetUnit would give
// another. So declaring the evident unit changes no run id.
func (d *Dataset) DeclareUnit(unit Unit) {
	if hasRates := d.Task == FactorTask || d.Settings.Curve != nil; hasRates && unit != "" && unit != d.GetUnit() {
		d.Settings.Unit = unit
	}
}
