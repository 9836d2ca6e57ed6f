package pca

import (
	"context"
	"errors"
	"fmt"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/eigen"
	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/scale"
)

var errTooFewRows = errors.New("principal components need at least 2 rows")

// Options say which components a fit finds.
type Options struct {
	// ComponentCount is how many leading components are kept: at most the number of series.
	ComponentCount int
	// Standardize divides each series by its standard deviation, for a correlation PCA.
	// Otherwise the series are only centered, for a covariance PCA.
	Standardize bool
	// Years holds each series' maturity, or is nil if the series are not maturities.
	// It fixes the signs: on a curve the first three components are level up, slope
	// long minus short and curvature belly up. Any other component has its largest loading positive.
	Years []float64
}

// CovarianceFitter finds principal components from a covariance matrix, such as
// that of a rolling window. It allocates nothing once it has been used, and is
// not safe for concurrent use.
type CovarianceFitter struct {
	options Options
	solver  *eigen.Solver
	matrix  []float64 // the covariance or correlation that is factorized
	basis   Basis
}

// NewCovarianceFitter returns a fitter for seriesCount series.
func NewCovarianceFitter(seriesCount int, options Options) *CovarianceFitter {
	return &CovarianceFitter{
		options: options,
		solver:  eigen.NewSolver(seriesCount),
		matrix:  make([]float64, seriesCount*seriesCount),
		basis:   newBasis(scale.NewIdentity(seriesCount), options.ComponentCount),
	}
}

func newBasis(scaler scale.Scaler, componentCount int) Basis {
	basis := Basis{Scaler: scaler, Variances: make([]float64, componentCount)}
	for range componentCount {
		basis.Components = append(basis.Components, make([]float64, len(scaler.Mean)))
	}
	return basis
}

// FitCovariance returns the components of series with the given mean and covariance, which is
// row-major and read in its upper triangle only. The next call overwrites the result.
func (f *CovarianceFitter) FitCovariance(ctx context.Context, mean, covariance []float64) (Basis, error) {
	copy(f.basis.Scaler.Mean, mean)
	if f.options.Standardize {
		covariance = f.computeCorrelation(mean, covariance)
	}
	if err := f.solver.FactorizeMatrix(ctx, covariance, f.options.ComponentCount); err != nil {
		return Basis{}, fmt.Errorf("principal components: %w", err)
	}
	for k, component := range f.basis.Components {
		f.basis.Variances[k] = f.solver.GetValue(k)
		f.solver.ComputeVector(k, component)
		orientComponent(component, k, f.options.Years)
	}
	return f.basis, nil
}

// FitMoments is FitCovariance on the inputs of the stacked rows that parts summarise.
// It agrees with FitRows on the same rows and weights, to rounding.
func (f *CovarianceFitter) FitMoments(ctx context.Context, parts ...*moments.Moments) (Basis, error) {
	rowCount, weightSum := 0, 0.0
	for _, part := range parts {
		rowCount += part.RowCount
		weightSum += part.WeightSum
	}
	if rowCount < 2 {
		return Basis{}, errTooFewRows
	}
	mean := f.basis.Scaler.Mean
	clear(mean)
	for _, part := range parts {
		share := part.WeightSum / weightSum
		for i := range mean {
			mean[i] += float64(share * part.GetMean(i))
		}
	}
	clear(f.matrix)
	n := len(mean)
	inverseDivisor := 1 / scale.ComputeVarianceDivisor(weightSum, rowCount)
	for _, part := range parts {
		for i := range n {
			covariances := f.matrix[i*n+i : (i+1)*n]
			detmath.AddScaled(covariances, inverseDivisor, part.GetUpperRow(i)[i:n])
			// The distance between a part's mean and the overall one adds to the covariance.
			weightedOffset := inverseDivisor * part.WeightSum * (part.GetMean(i) - mean[i])
			for j := i; weightedOffset != 0 && j < n; j++ {
				covariances[j-i] += float64(weightedOffset * (part.GetMean(j) - mean[j]))
			}
		}
	}
	return f.FitCovariance(ctx, mean, f.matrix)
}

// computeCorrelation sets the scaler's SD, and returns the covariance of the standardized series.
func (f *CovarianceFitter) computeCorrelation(mean, covariance []float64) []float64 {
	n := len(mean)
	sd := f.basis.Scaler.SD
	for i := n - 1; i >= 0; i-- {
		sd[i] = scale.ComputeDivisor(mean[i], covariance[i*n+i])
		for j := i; j < n; j++ {
			f.matrix[i*n+j] = covariance[i*n+j] / (sd[i] * sd[j])
		}
	}
	return f.matrix
}
