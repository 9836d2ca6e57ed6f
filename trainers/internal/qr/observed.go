package qr

import "math"

// SolveObserved fills coefficients with the least-squares fit of y on the
// columns, over the rows in which y is not NaN. If the columns are dependent on
// those rows, as they are on too few, every coefficient is NaN.
func SolveObserved(columns [][]float64, y, coefficients []float64) {
	decomposition := NewQR(len(y), len(columns))
	observed := make([]float64, len(y))
	for i, value := range y {
		if math.IsNaN(value) {
			continue // a row of zeros has no effect on the fit
		}
		observed[i] = value
		for k, column := range columns {
			decomposition.Q[k][i] = column[i]
		}
	}
	decomposition.FactorizeMatrix()
	decomposition.ProjectVector(coefficients, observed)
	decomposition.SolveTriangular(coefficients)
	for k := range columns {
		if decomposition.R[k][k] == 0 {
			for j := range coefficients {
				coefficients[j] = math.NaN()
			}
			return
		}
	}
}
