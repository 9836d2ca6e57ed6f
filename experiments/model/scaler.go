package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/scale"
)

// FitNetScaler is scale.Fit for the inputs or outputs of a net. A constant column
// gets an infinite SD, so that it is 0 on every row, and is always restored as its
// mean. With any finite SD, what an untrained weight makes of its later values
// would depend on the data's units.
func FitNetScaler(x *mat.Dense) scale.Scaler {
	return FitWeightedNetScaler(x, nil)
}

// FitWeightedNetScaler is FitNetScaler with a weight for each row, or nil for equal weights.
func FitWeightedNetScaler(x *mat.Dense, weights []float64) scale.Scaler {
	scaler := scale.FitWeighted(x, weights)
	for j, deviation := range scaler.SD {
		if deviation == 1 && scale.IsConstant(mat.Col(nil, j, x)) {
			scaler.SD[j] = math.Inf(1)
		}
	}
	return scaler
}

// InverseTransform overwrites standardised row-major values with the original
// scale's. It accepts a scaler from FitNetScaler.
func InverseTransform(scaler scale.Scaler, values []float64) {
	columnCount := len(scaler.Mean)
	for j, deviation := range scaler.SD {
		if math.IsInf(deviation, 1) {
			deviation = 0
		}
		for i := j; i < len(values); i += columnCount {
			values[i] = float64(values[i]*deviation) + scaler.Mean[j]
		}
	}
}

// StoreScaler stores a scaler as its means, then its standard deviations.
func StoreScaler(name string, scaler scale.Scaler) domain.Coefficients {
	return domain.Coefficients{Name: name, Values: slices.Concat(scaler.Mean, scaler.SD)}
}

// RestoreScaler returns the named scaler of a stored fit.
func RestoreScaler(state domain.Fit, name string, columnCount int) (scale.Scaler, error) {
	values, err := RestoreCoefficients(state, name, 2*columnCount)
	if err != nil {
		return scale.Scaler{}, err
	}
	return scale.Scaler{Mean: values[:columnCount:columnCount], SD: values[columnCount:]}, nil
}

// RestoreCoefficients returns the named values of a stored fit.
func RestoreCoefficients(state domain.Fit, name string, expectedLength int) ([]float64, error) {
	values := state.GetCoefficients(name)
	if len(values) != expectedLength {
		return nil, ErrInvalidState
	}
	return values, nil
}
