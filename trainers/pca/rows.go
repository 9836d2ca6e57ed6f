package pca

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/eigen"
	"example.com/tracker/trainers/scale"
)

// FitRows finds the leading components of x, which has a row per observation and
// no gaps. weights has a value for each row, or is nil for equal weights; their
// sum does not matter. With n rows, the components from the nth on have no
// variance, and their directions are arbitrary.
//
// The time is O(n·p·min(n, p)) for p series, so wide data is as fast as its transpose.
func FitRows(ctx context.Context, x *mat.Dense, weights []float64, options Options) (Basis, error) {
	factorized, err := factorizeRows(ctx, x, weights, options)
	if err != nil {
		return Basis{}, err
	}
	basis := newBasis(factorized.scaler, options.ComponentCount)
	basis.TotalVariance = factorized.trace
	copy(basis.Variances, factorized.variances)
	for k, component := range basis.Components {
		if err := ctx.Err(); err != nil {
			return Basis{}, err
		}
		if factorized.wideRows == nil {
			factorized.solver.ComputeVector(k, component)
		} else {
			computeComponentFromRows(factorized.solver, factorized.wideRows, basis.Components[:k+1])
		}
		orientComponent(component, k, options.Years)
	}
	return basis, nil
}

// ComputeVariances returns the variance of every component of x, the largest
// first, one for each series. It is faster than FitRows, as it finds no loadings.
func ComputeVariances(ctx context.Context, x *mat.Dense, standardize bool) ([]float64, error) {
	_, seriesCount := x.Dims()
	factorized, err := factorizeRows(ctx, x, nil, Options{ComponentCount: seriesCount, Standardize: standardize})
	if err != nil {
		return nil, err
	}
	return factorized.variances, nil
}

// factorization is that of z'z for the scaled rows z or, if z has fewer rows
// than columns, that of z·z', which has the same nonzero eigenvalues.
type factorization struct {
	scaler    scale.Scaler
	solver    *eigen.Solver
	wideRows  *mat.Dense // z, if z·z' was factorized
	trace     float64
	variances []float64 // one for each requested component
}

func factorizeRows(ctx context.Context, x *mat.Dense, weights []float64, options Options) (*factorization, error) {
	z, err := newScaledRows(x, weights, options.Standardize)
	if err != nil {
		return nil, err
	}
	rowCount, seriesCount := x.Dims()
	size := min(rowCount, seriesCount)
	result := &factorization{
		scaler:    z.scaler,
		solver:    eigen.NewSolver(size),
		variances: make([]float64, options.ComponentCount),
	}
	var products []float64
	if rowCount < seriesCount {
		result.wideRows = z.buildMatrix()
		products = make([]float64, size*size)
		err = addRowProducts(ctx, products, result.wideRows)
	} else {
		products, err = z.computeCovariance(ctx)
	}
	if err != nil {
		return nil, err
	}
	for i := range size {
		result.trace += products[i*size+i]
	}
	count := min(options.ComponentCount, size)
	if err := result.solver.FactorizeMatrix(ctx, products, count); err != nil {
		return nil, fmt.Errorf("principal components: %w", err)
	}
	for k := range count {
		result.variances[k] = result.solver.GetValue(k)
	}
	return result, nil
}

// computeComponentFromRows fills the last of components, given the factorization
// of z·z': it is z'u for the eigenvector u. Where that has no variance, it is any
// unit vector that is orthogonal to the earlier components.
func computeComponentFromRows(solver *eigen.Solver, z *mat.Dense, components [][]float64) {
	const minVarianceRatio = 1e-14 // to the first component's; smaller eigenvalues are rounding error
	rank := len(components) - 1
	component, earlier := components[rank], components[:rank]
	rowCount, seriesCount := z.Dims()
	if rank < rowCount && solver.GetValue(rank) > minVarianceRatio*solver.GetValue(0) {
		rowWeights := make([]float64, rowCount)
		solver.ComputeVector(rank, rowWeights)
		for i, weight := range rowWeights {
			detmath.AddScaled(component, weight, z.RawRowView(i))
		}
	} else {
		// The series that the earlier components cover least is certainly outside their span.
		coverage := make([]float64, seriesCount)
		for _, other := range earlier {
			for j, loading := range other {
				coverage[j] += float64(loading * loading)
			}
		}
		component[floats.MinIdx(coverage)] = 1
	}
	for _, other := range earlier {
		detmath.AddScaled(component, -detmath.ComputeDotProduct(other, component), other)
	}
	length := math.Sqrt(detmath.ComputeDotProduct(component, component))
	for j := range component {
		component[j] /= length
	}
}
