package pca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/scale"
)

// scaledRows stands for the matrix z for which z'z is the covariance of the scaled, weighted series.
type scaledRows struct {
	unscaledRows *mat.Dense
	scaler       scale.Scaler
	inverseSD    []float64
	weights      []float64 // nil if they are equal
	rowDivisor   float64
}

func newScaledRows(x *mat.Dense, weights []float64, standardize bool) (*scaledRows, error) {
	rowCount, seriesCount := x.Dims()
	if rowCount < 2 {
		return nil, errTooFewRows
	}
	z := &scaledRows{unscaledRows: x, scaler: scale.FitWeighted(x, weights), weights: weights, rowDivisor: float64(rowCount - 1)}
	if !standardize {
		z.scaler.SD = slices.Repeat([]float64{1}, seriesCount)
	}
	for _, sd := range z.scaler.SD {
		z.inverseSD = append(z.inverseSD, 1/sd)
	}
	if weights != nil {
		z.rowDivisor = scale.ComputeVarianceDivisor(float64(detmath.ComputeMean(weights)*float64(rowCount)), rowCount)
	}
	return z, nil
}

// copyRow writes a row of z to every stride-th element of destination.
func (z *scaledRows) copyRow(index int, destination []float64, stride int) {
	weight := 1.0
	if z.weights != nil {
		weight = z.weights[index]
	}
	factor := math.Sqrt(weight / z.rowDivisor)
	row := z.unscaledRows.RawRowView(index)
	mean, inverseSD := z.scaler.Mean[:len(row)], z.inverseSD[:len(row)]
	for j, value := range row {
		destination[j*stride] = (value - mean[j]) * inverseSD[j] * factor
	}
}

// buildMatrix returns z itself.
func (z *scaledRows) buildMatrix() *mat.Dense {
	rowCount, seriesCount := z.unscaledRows.Dims()
	matrix := mat.NewDense(rowCount, seriesCount, nil)
	for i := range rowCount {
		z.copyRow(i, matrix.RawRowView(i), 1)
	}
	return matrix
}

// computeCovariance returns the upper triangle of z'z, row-major. It transposes one block of rows at a time.
func (z *scaledRows) computeCovariance(ctx context.Context) ([]float64, error) {
	const maxBlockLength = 120 // not a power of two, whose strides would collide in the cache
	rowCount, seriesCount := z.unscaledRows.Dims()
	covariance := make([]float64, seriesCount*seriesCount)
	block := make([]float64, seriesCount*min(rowCount, maxBlockLength))
	for first := 0; first < rowCount; first += maxBlockLength {
		length := min(maxBlockLength, rowCount-first)
		for i := range length {
			z.copyRow(first+i, block[i:], length)
		}
		if err := addRowProducts(ctx, covariance, mat.NewDense(seriesCount, length, block[:seriesCount*length])); err != nil {
			return nil, err
		}
	}
	return covariance, nil
}

// addRowProducts adds x·x' to the upper triangle of products, which is row-major. It takes
// four rows at a time, which gives independent sums and a quarter of the memory traffic.
func addRowProducts(ctx context.Context, products []float64, x *mat.Dense) error {
	const groupSize = 4
	size, _ := x.Dims()
	for first := 0; first < size; first += groupSize {
		if err := ctx.Err(); err != nil {
			return err
		}
		var group [groupSize][]float64
		for i := range group {
			group[i] = x.RawRowView(min(first+i, size-1))
		}
		for j := first; j < size; j++ {
			sums := computeFourDots(&group, x.RawRowView(j))
			for i := range min(groupSize, j-first+1) {
				products[(first+i)*size+j] += sums[i]
			}
		}
	}
	return nil
}

func computeFourDots(group *[4][]float64, y []float64) [4]float64 {
	x0 := group[0][:len(y)]
	x1 := group[1][:len(y)]
	x2 := group[2][:len(y)]
	x3 := group[3][:len(y)]
	var sum0, sum1, sum2, sum3 float64
	for i, value := range y {
		sum0 += float64(x0[i] * value)
		sum1 += float64(x1[i] * value)
		sum2 += float64(x2[i] * value)
		sum3 += float64(x3[i] * value)
	}
	return [4]float64{sum0, sum1, sum2, sum3}
}
