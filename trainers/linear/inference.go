package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
	"example.com/tracker/trainers/scale"
)

// ComputeRSquared returns 1 - Σ w·e² / Σ w·(y - mean)², with the weighted mean. It is NaN if y is constant.
func ComputeRSquared(y, residuals, weights []float64) float64 {
	if scale.IsConstant(y) {
		return math.NaN()
	}
	mean := scale.FitWeighted(mat.NewDense(len(y), 1, y), weights).Mean[0]
	var unexplained, total float64
	for i, weight := range weights {
		unexplained += float64(weight * residuals[i] * residuals[i])
		total += float64(weight * (y[i] - mean) * (y[i] - mean))
	}
	return 1 - unexplained/total
}

// ComputeNeweyWestErrors returns the standard errors of the intercept and slopes of
// a weighted least-squares fit to x, which may be nil. With X = [1 x] and the scores
// s[t] = w[t]·e[t]·X[t], they are the square roots of the diagonal of
//
//	(X'WX)⁻¹ · Σ (1 - |l| / (lagCount + 1)) Σ s[t]·s[t-l]' · (X'WX)⁻¹,  |l| ≤ lagCount
//
// with no small-sample factor. The error is NaN for a coefficient that constant or
// collinear inputs leave unidentified, and for all if no degree of freedom is left.
func ComputeNeweyWestErrors(x *mat.Dense, residuals, weights []float64, lagCount int) []float64 {
	factor, scaler := factorWeightedInputs(x, weights)
	inputCount := len(factor.Q)
	weightSum := float64(detmath.ComputeMean(weights) * float64(len(weights)))
	// influences[j][t] is row t's term in the estimation error of coefficient j.
	influences := make([][]float64, 1+inputCount)
	for j := range influences {
		influences[j] = make([]float64, len(residuals))
	}
	row := make([]float64, inputCount)
	for t, residual := range residuals {
		for j, column := range factor.Q {
			row[j] = column[t] * math.Sqrt(weights[t]) * residual
		}
		factor.SolveTriangular(row)
		for j := range row {
			row[j] /= scaler.SD[j]
			influences[1+j][t] = row[j]
		}
		influences[0][t] = weights[t]*residual/weightSum - detmath.ComputeDotProduct(row, scaler.Mean)
	}
	standardErrors := make([]float64, len(influences))
	for j, influence := range influences {
		standardErrors[j] = math.Sqrt(computeBartlettSum(influence, lagCount))
	}
	if rank := markUnidentified(standardErrors, factor); len(residuals) <= 1+rank {
		return slices.Repeat([]float64{math.NaN()}, len(standardErrors))
	}
	return standardErrors
}

// factorWeightedInputs decomposes the standardized inputs, with each row multiplied by the square root of its weight.
func factorWeightedInputs(x *mat.Dense, weights []float64) (qr.QR, scale.Scaler) {
	if x == nil {
		return qr.QR{}, scale.Scaler{}
	}
	factor := qr.NewQR(x.Dims())
	scaler := scale.FitWeighted(x, weights)
	for j, column := range factor.Q {
		if scale.IsConstant(mat.Col(column, j, x)) {
			clear(column)
			continue
		}
		for t, value := range column {
			column[t] = math.Sqrt(weights[t]) * (value - scaler.Mean[j]) / scaler.SD[j]
		}
	}
	factor.FactorizeMatrix()
	return factor, scaler
}

// computeBartlettSum returns Σ (1 - |l| / (lagCount + 1)) Σ x[t]·x[t-l]. That equals the
// sum of the squared sums of all windows of lagCount + 1 values, over lagCount + 1.
func computeBartlettSum(x []float64, lagCount int) float64 {
	var windowSum, sum float64
	for t := range len(x) + lagCount {
		if t < len(x) {
			windowSum += x[t]
		}
		if t > lagCount {
			windowSum -= x[t-lagCount-1]
		}
		sum += float64(windowSum * windowSum)
	}
	return sum / float64(lagCount+1)
}

// markUnidentified sets to NaN the error of each dependent input, of the inputs
// that it depends on and, unless it is constant, of the intercept. It returns the rank.
func markUnidentified(standardErrors []float64, factor qr.QR) (rank int) {
	const minDependence = 1e-6 // in SDs of the dependent input per SD of the other
	dependence := make([]float64, len(factor.R))
	for j, row := range factor.R {
		if row[j] != 0 {
			rank++
			continue
		}
		standardErrors[1+j] = math.NaN()
		for i := range dependence {
			dependence[i] = factor.R[i][j]
		}
		factor.SolveTriangular(dependence)
		for i, coefficient := range dependence {
			if math.Abs(coefficient) > minDependence {
				standardErrors[0] = math.NaN()
				standardErrors[1+i] = math.NaN()
			}
		}
	}
	return rank
}
