package model

import (
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// Sample is what is known on each row of a forecast study's table. Models see it through a History.
//
// Lags and horizons count steps on a regular grid, which has a step for each
// row and for each missing period between rows.
type Sample struct {
	Table    timeseries.Table
	Settings domain.DatasetSettings
	RowSteps []int // the step of each row
	StepRows []int // the row of each step, or -1

	Target []float64
	// Inputs and Curve are columns, with delays applied.
	Inputs, Curve [][]float64
	// Panels holds the transformed and delayed columns of each of Settings.Panels.
	Panels [][][]float64
}

// FindFirstTargetRow returns the first row that may be forecast.
func (s *Sample) FindFirstTargetRow() int {
	if s.Settings.From == nil {
		return 0
	}
	return s.Table.CountRowsBefore(*s.Settings.From)
}

// FindRowAtOffset returns the row that lies stepCount steps from another, or -1 if that period has no row.
func (s *Sample) FindRowAtOffset(row, stepCount int) int {
	step := s.RowSteps[row] + stepCount
	if step < 0 || step >= len(s.StepRows) {
		return -1
	}
	return s.StepRows[step]
}

// ShiftRow is like FindRowAtOffset, but also returns -1 if the target is missing there.
func (s *Sample) ShiftRow(row, stepCount int) int {
	shiftedRow := s.FindRowAtOffset(row, stepCount)
	if shiftedRow < 0 || math.IsNaN(s.Target[shiftedRow]) {
		return -1
	}
	return shiftedRow
}

// RequiresOriginTarget reports whether every origin must have the target. Under
// the mean benchmark it need not.
func (s *Sample) RequiresOriginTarget() bool {
	return s.Settings.Benchmark != domain.RoleHistoricalMean
}

// isOrigin reports whether a row has all that the study's models need to forecast from it.
func (s *Sample) isOrigin(row int) bool {
	if s.RequiresOriginTarget() && math.IsNaN(s.Target[row]) {
		return false
	}
	return IsRowComplete(s.Inputs, row) && IsRowComplete(s.Curve, row)
}

// ListInstances returns the forecasts on which models are trained or scored, in order of origin.
func (s *Sample) ListInstances(horizon int) []domain.ForecastInstance {
	firstTargetRow := s.FindFirstTargetRow()
	instances := make([]domain.ForecastInstance, 0, len(s.Target)-firstTargetRow)
	for row := range s.Target {
		if targetRow := s.ShiftRow(row, horizon); targetRow >= firstTargetRow && s.isOrigin(row) {
			instances = append(instances, domain.ForecastInstance{Origin: row, Target: targetRow, Actual: s.Target[targetRow]})
		}
	}
	return instances
}

// HasEqualInputs reports whether two samples have the same dates, inputs, curve and panels.
func (s *Sample) HasEqualInputs(other *Sample) bool {
	areColumnsEqual := func(a, b [][]float64) bool { return slices.EqualFunc(a, b, areValuesEqual) }
	return slices.Equal(s.Table.Dates, other.Table.Dates) &&
		slices.Equal(s.Settings.Inputs, other.Settings.Inputs) && areColumnsEqual(s.Inputs, other.Inputs) &&
		slices.Equal(s.Settings.Curve, other.Settings.Curve) && areColumnsEqual(s.Curve, other.Curve) &&
		slices.EqualFunc(s.Settings.Panels, other.Settings.Panels, func(a, b domain.Panel) bool { return a.Name == b.Name }) &&
		slices.EqualFunc(s.Panels, other.Panels, areColumnsEqual)
}

// areValuesEqual takes missing values to be equal.
func areValuesEqual(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

// IsRowComplete reports whether every column has a value on a row.
func IsRowComplete(columns [][]float64, row int) bool {
	for _, column := range columns {
		if math.IsNaN(column[row]) {
			return false
		}
	}
	return true
}
