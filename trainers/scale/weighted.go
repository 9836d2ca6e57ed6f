package scale

import (
	"gonum.org/v1/gonum/mat"
)

// FitWeighted is FitColumns with a weight for each row, or FitColumns itself if weights is nil.
// The variance is Σ w·(x - mean)² / ComputeVarianceDivisor(Σw, n), so the sum of the weights does not matter.
func FitWeighted(x *mat.Dense, weights []float64) Scaler {
	if weights == nil {
		return FitColumns(x)
	}
	rowCount, columnCount := x.Dims()
	scaler := NewIdentity(columnCount)
	// Distances from the last row are summed, so that the mean of equal values is exactly that value.
	origin := x.RawRowView(rowCount - 1)[:columnCount]
	mean := scaler.Mean[:columnCount]
	totalWeight := 0.0
	for i, weight := range weights {
		totalWeight += weight
		for j, value := range x.RawRowView(i)[:columnCount] {
			mean[j] += float64(weight * (value - origin[j]))
		}
	}
	for j, sum := range mean {
		mean[j] = origin[j] + sum/totalWeight
	}
	squares := make([]float64, columnCount)
	for i, weight := range weights {
		for j, value := range x.RawRowView(i)[:columnCount] {
			deviation := value - mean[j]
			squares[j] += float64(weight * deviation * deviation)
		}
	}
	divisor := ComputeVarianceDivisor(totalWeight, rowCount)
	for j, sum := range squares {
		scaler.SD[j] = ComputeDivisor(mean[j], sum/divisor)
	}
	return scaler
}

// ComputeVarianceDivisor returns weightSum·(n-1)/n for n rows, by which a weighted
// sum of squared deviations is divided. It is n-1 if every weight is 1.
func ComputeVarianceDivisor(weightSum float64, rowCount int) float64 {
	return weightSum * float64(rowCount-1) / float64(rowCount)
}
