package pca

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/scale"
)

// FitRowsWithLAPACK is FitRows for standardized series and equal weights, by gonum's
// eigensolver, whose last bits depend on the machine. It reproduces runs in files of
// format 1 whose numbers depend on those bits, as a component without variance does.
func FitRowsWithLAPACK(x *mat.Dense, componentCount int, years []float64) (Basis, error) {
	rowCount, seriesCount := x.Dims()
	basis := newBasis(scale.FitColumns(x), componentCount)
	scaled := basis.Scaler.TransformRows(x)
	covariance := make([]float64, seriesCount*seriesCount)
	for i := range rowCount {
		row := scaled.RawRowView(i)
		for j, value := range row {
			detmath.AddScaled(covariance[j*seriesCount+j:(j+1)*seriesCount], value, row[j:])
		}
	}
	for i := range covariance {
		covariance[i] /= float64(rowCount - 1)
	}
	var eigen mat.EigenSym
	if !detmath.IsFinite(detmath.ComputeMean(covariance)) || !eigen.Factorize(mat.NewSymDense(seriesCount, covariance), true) {
		return Basis{}, errors.New("the search for principal components did not converge")
	}
	var ascending mat.Dense
	eigen.VectorsTo(&ascending)
	for k, component := range basis.Components {
		basis.Variances[k] = max(0, eigen.RawValues()[seriesCount-1-k])
		orientComponent(mat.Col(component, seriesCount-1-k, &ascending), k, years)
	}
	return basis, nil
}
