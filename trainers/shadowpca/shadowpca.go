// Package shadowpca is PCA of yields that have a lower bound. Its decoder is
//
//	y = Floor + g(m + W·z),  g(x) = (1.05·x + 0.95·√(x² + 1)) / 2
//
// for yields y in percent. The link g has slope 1 far above the floor and 0.05
// far below it, so a factor moves a yield less as the yield nears the floor.
// Results have the same bits on every machine.
package shadowpca

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/pca"
)

// Model is a fitted shadow PCA. Its basis holds m and W, the weighted mean and
// leading eigenvectors of the shadow rates g⁻¹(y - Floor).
type Model struct {
	Floor float64 // in percent: the lowest training yield, or 0 if that is positive
	Basis pca.Basis
}

// FitYields fits componentCount factors to yields in percent, with a row per date and no gaps.
// weights and years are as in pca.FitRows.
func FitYields(ctx context.Context, yields *mat.Dense, weights, years []float64, componentCount int) (Model, error) {
	rowCount, seriesCount := yields.Dims()
	floor := 0.0
	for i := range rowCount {
		for _, yield := range yields.RawRowView(i) {
			if yield < floor {
				floor = yield
			}
		}
	}
	shadowRates := mat.NewDense(rowCount, seriesCount, nil)
	for i := range rowCount {
		rates := shadowRates.RawRowView(i)
		for j, yield := range yields.RawRowView(i) {
			rates[j] = invertLink(yield - floor)
		}
	}
	basis, err := pca.FitRows(ctx, shadowRates, weights, pca.Options{ComponentCount: componentCount, Years: years})
	return Model{Floor: floor, Basis: basis}, err
}

// DecodeFactors fills yields with the curve that the factors stand for.
func (m Model) DecodeFactors(factors, yields []float64) {
	m.Basis.DecodeScores(factors, yields)
	for j, shadowRate := range yields {
		value, _ := applyLink(shadowRate)
		yields[j] = m.Floor + value
	}
}

// applyLink returns g(x) and its derivative.
func applyLink(x float64) (value, slope float64) {
	root := math.Sqrt(float64(x*x) + 1)
	return float64(0.525*x) + float64(0.475*root), 0.525 + 0.475*x/root
}

// invertLink returns the x for which g(x) = y.
func invertLink(y float64) float64 {
	return float64(10.5*y) - float64(9.5*math.Sqrt(float64(y*y)+0.05))
}
