package classify

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
)

// minRelativeSpread is added to the spread within classes in every direction, as a
// share of the total spread in that direction. It keeps the pooled covariance
// invertible, and its square is too small to matter anywhere else.
const minRelativeSpread = 1e-5

// FitDiscriminant fits linear discriminant analysis, as R's MASS::lda does. A row
// x goes to the first class c with the greatest
//
//	x'S⁻¹m[c] - m[c]'S⁻¹m[c]/2 + log n[c]
//
// where m[c] and n[c] are the class's mean and size, and S is the pooled
// covariance within classes, divided by the number of rows less that of classes.
//
// Inputs that are constant, or combinations of earlier inputs, are ignored. An
// input that is constant within classes but differs between them separates them
// perfectly, so it decides first, and the others choose among the classes that
// it leaves tied.
func FitDiscriminant(x *mat.Dense, class []int, classCount int) Classifier {
	if x == nil {
		return newMajorityClassifier(class, classCount)
	}
	// The rule is the same in any basis. In an orthonormal one the redundant
	// inputs are gone, and the total spread is 1 in every direction.
	total, scaler := qr.FactorStandardized(x)
	sizes := countClassSizes(class, classCount)
	means := computeClassMeans(total.Q, class, sizes)
	within := factorWithinClassDeviations(total.Q, class, means)

	degreesOfFreedom := len(class)
	for _, size := range sizes {
		degreesOfFreedom -= min(size, 1)
	}
	pooled := float64(max(degreesOfFreedom, 1))

	d := discriminantClassifier{center: scaler.Mean}
	for c, w := range means {
		within.SolveTransposed(w)
		offset := detmath.ComputeLog(float64(sizes[c])) - float64(pooled/2*detmath.ComputeDotProduct(w, w))
		within.SolveTriangular(w)
		total.SolveTriangular(w)
		for j, sd := range scaler.SD {
			w[j] *= pooled / sd
		}
		d.weights = append(d.weights, w)
		d.offsets = append(d.offsets, offset)
	}
	return d
}

// computeClassMeans returns each class's mean of each column; 0 for an empty class.
func computeClassMeans(columns [][]float64, class, sizes []int) [][]float64 {
	means := make([][]float64, len(sizes))
	for c := range means {
		means[c] = make([]float64, len(columns))
	}
	for j, column := range columns {
		for i, v := range column {
			means[class[i]][j] += v
		}
		for c, size := range sizes {
			means[c][j] /= float64(max(size, 1))
		}
	}
	return means
}

// factorWithinClassDeviations decomposes the deviations from the class means, so that R'R is
// their matrix of sums of products, with minRelativeSpread² added to its diagonal.
func factorWithinClassDeviations(columns [][]float64, class []int, means [][]float64) qr.QR {
	f := qr.NewQR(len(class)+len(columns), len(columns))
	for j, column := range columns {
		for i, v := range column {
			f.Q[j][i] = v - means[class[i]][j]
		}
		f.Q[j][len(class)+j] = minRelativeSpread
	}
	f.FactorizeMatrix()
	return f
}

// discriminantClassifier scores class c as offsets[c] + weights[c]·(row - center).
type discriminantClassifier struct {
	center, offsets []float64
	weights         [][]float64
}

func (d discriminantClassifier) PredictClasses(_ context.Context, rows [][]float64) ([]int, error) {
	classes := make([]int, len(rows))
	for i, row := range rows {
		classes[i] = d.predictClass(row)
	}
	return classes, nil
}

func (d discriminantClassifier) predictClass(row []float64) int {
	best, highest := 0, math.Inf(-1)
	for c, weights := range d.weights {
		score := d.offsets[c]
		for j, w := range weights {
			score += float64(w * (row[j] - d.center[j]))
		}
		if score > highest {
			best, highest = c, score
		}
	}
	return best
}
