package model

import (
	"errors"
	"math/bits"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/moments"
)

const (
	// TrainOnParam names the param of TrainOnParams.
	TrainOnParam = "train_on"
	// OwnDataset is the name in train_on of the data set that a run is scored on.
	OwnDataset = "self"
)

// TrainOnParams let a factor model be fitted to other data sets than the one that it is scored on.
// The engine applies them: Fit receives a window for each of those data sets.
type TrainOnParams struct {
	TrainOn DatasetNames `param:"train_on" default:"self" implicit:"true" help:"data sets whose rows are stacked for the fit, such as \"us+jp\""`
}

// DatasetNames is a value of the param train_on.
type DatasetNames string

// ParseParam implements ParamParser.
func (DatasetNames) ParseParam(value domain.Value, _ *domain.Dataset) (domain.Value, error) {
	names := DatasetNames(value.Text).ListNames()
	if slices.Contains(names, "") {
		return value, errors.New(`a name is empty; join the names of data sets with +, as in "us+jp"`)
	}
	return domain.ParseValue(strings.Join(names, "+")), nil
}

// ListNames returns each name.
func (n DatasetNames) ListNames() []string {
	names := strings.Split(string(n), "+")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// AgeWeights gives a training row the weight
//
//	0.5^(age in rows / HalfLife) × (1 + age in years / 0.25)^-Power
//
// A HalfLife of 0 makes the first factor 1, so the zero value weights all rows equally.
type AgeWeights struct{ HalfLife, Power float64 }

// AgeWeightsProvider is an optional interface of the params of a factor model that weights its training rows.
type AgeWeightsProvider interface {
	GetAgeWeights() AgeWeights
}

// powerWeightTables holds the result of tabulatePowerWeights for each power, since every refit needs it.
var powerWeightTables Cache

// tabulatePowerWeights returns the second factor of a weight for each age in days, up to at least maxAge.
func (w AgeWeights) tabulatePowerWeights(maxAge timeseries.Date) []float64 {
	const daysPerQuarter = 365.25 / 4
	type tableKey struct {
		power  float64
		length int
	}
	key := tableKey{power: w.Power, length: 1 << bits.Len(uint(maxAge))}
	table, _ := GetOrCompute(&powerWeightTables, key, func() ([]float64, error) {
		weights := make([]float64, key.length)
		for age := range weights {
			weights[age] = detmath.ComputeExp(-w.Power * detmath.ComputeLog(1+float64(age)/daysPerQuarter))
		}
		return weights, nil
	})
	return table
}

// computeWeights returns the weight of each complete row of the windows, or nil if they are equal.
func (w AgeWeights) computeWeights(windows []Curves, rowCount int) []float64 {
	if w == (AgeWeights{}) {
		return nil
	}
	var endDates []timeseries.Date
	for _, window := range windows {
		if dates := window.GetDates(); len(dates) > 0 {
			endDates = append(endDates, dates[0], dates[len(dates)-1])
		}
	}
	lastDate := slices.Max(endDates)
	powerWeights := w.tabulatePowerWeights(lastDate - slices.Min(endDates))
	weights := make([]float64, 0, rowCount)
	for _, window := range windows {
		hasGaps := window.HasGaps()
		for i, date := range window.GetDates() {
			if !hasGaps || window.IsRowComplete(i) {
				weights = append(weights,
					moments.ComputeWeight(window.GetRowCount()-1-i, w.HalfLife)*powerWeights[lastDate-date])
			}
		}
	}
	return weights
}

// StackCurves returns the complete rows of all windows, which the caller does not modify, and
// their weights, or nil for equal ones. Ages in rows count from the last row of each window, and
// ages in years from the latest date of all.
func StackCurves(windows []Curves, ageWeights AgeWeights) (rows *mat.Dense, weights []float64) {
	rowCount := 0
	for _, window := range windows {
		rowCount += window.CountCompleteRows()
	}
	weights = ageWeights.computeWeights(windows, rowCount)
	if len(windows) == 1 && !windows[0].HasGaps() {
		return windows[0].GetMatrix(), weights
	}
	columnCount := windows[0].GetColumnCount()
	values := make([]float64, 0, rowCount*columnCount)
	for _, window := range windows {
		for i := range window.GetRowCount() {
			if window.IsRowComplete(i) {
				values = append(values, window.GetRow(i)...)
			}
		}
	}
	return mat.NewDense(rowCount, columnCount, values), weights
}
