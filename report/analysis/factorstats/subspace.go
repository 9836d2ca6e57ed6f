package factorstats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/detmath"
)

// roundingTolerance is the share of a feature's root mean square below which its
// variation counts as rounding error. Features are float32, accurate to about 1e-7,
// and a net loses a little more.
const roundingTolerance = 1e-5

// centeredVariable is a series less its mean.
type centeredVariable struct {
	values  []float64
	norm    float64 // of values, or NaN if the series is constant
	rawNorm float64 // before centering; rounding error is proportional to it
}

// centerColumns subtracts each column's mean, in place.
func centerColumns(columns [][]float64) []centeredVariable {
	const minDeviation = 1e-12 // above the scores of a component that has no variance
	variables := make([]centeredVariable, len(columns))
	for j, values := range columns {
		n := float64(len(values))
		mean := floats.Sum(values) / n
		floats.AddConst(-mean, values)
		squares := floats.Dot(values, values)
		centered := centeredVariable{values: values, norm: math.Sqrt(squares), rawNorm: math.Sqrt(squares + n*mean*mean)}
		if !(centered.norm > roundingTolerance*centered.rawNorm && centered.norm > minDeviation*math.Sqrt(n)) {
			centered.norm = math.NaN()
		}
		variables[j] = centered
	}
	return variables
}

func (v centeredVariable) isConstant() bool { return math.IsNaN(v.norm) }

// computeCorrelation returns Pearson's r, or NaN if either variable is constant.
func computeCorrelation(a, b centeredVariable) float64 {
	return max(-1, min(1, floats.Dot(a.values, b.values)/(a.norm*b.norm)))
}

// StandardizeFeature returns a feature less its mean and over its sd, both taken on
// the values that are not NaN. A constant feature gives zeros.
func StandardizeFeature(values []float64) []float64 {
	observed := sliceutil.Filter(values, func(x float64) bool { return !math.IsNaN(x) })
	mean, sd := detmath.MeanSD(observed)
	standardized := make([]float64, len(values))
	if !centerColumns([][]float64{observed})[0].isConstant() {
		for i, value := range values {
			standardized[i] = (value - mean) / sd
		}
	}
	return standardized
}

// subspace is the linear combinations of some variables.
type subspace struct {
	variables []centeredVariable // none is constant
	// basis has a column of weights for each dimension. They combine the variables,
	// each divided by its rawNorm, into series that are orthonormal.
	basis *mat.Dense
}

// newSubspace centers columns in place. A constant one adds no dimension, and nor
// does a combination of them that is constant except for rounding error.
func newSubspace(columns ...[]float64) subspace {
	space := subspace{variables: sliceutil.Filter(centerColumns(columns), func(v centeredVariable) bool { return !v.isConstant() })}
	count := len(space.variables)
	var eigen mat.EigenSym
	if count == 0 || !eigen.Factorize(mat.NewSymDense(count, computeInnerProducts(space, space).RawMatrix().Data), true) {
		return subspace{}
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil) // ascending; the last is at least any variable's own, so it is kept
	nullCount := min(count-1, floats.Count(func(x float64) bool { return x <= roundingTolerance*roundingTolerance }, values))
	space.basis = mat.NewDense(count, count-nullCount, nil)
	space.basis.Apply(func(i, j int, _ float64) float64 {
		return vectors.At(i, nullCount+j) / math.Sqrt(values[nullCount+j])
	}, space.basis)
	return space
}

func (s subspace) countDimensions() int {
	if s.basis == nil {
		return 0
	}
	return s.basis.RawMatrix().Cols
}

func computeInnerProducts(a, b subspace) *mat.Dense {
	products := mat.NewDense(len(a.variables), len(b.variables), nil)
	for i, x := range a.variables {
		for j, y := range b.variables {
			products.Set(i, j, floats.Dot(x.values, y.values)/(x.rawNorm*y.rawNorm))
		}
	}
	return products
}

// computeCanonicalCorrelations returns the first count canonical correlations of two
// subspaces, largest first: the singular values of Qa'Qb, for orthonormal bases Qa
// and Qb. Those beyond the dimensions of either subspace are 0.
func computeCanonicalCorrelations(a, b subspace, count int) []float64 {
	correlations := make([]float64, count)
	if a.countDimensions() == 0 || b.countDimensions() == 0 {
		return correlations
	}
	var left, cosines mat.Dense
	left.Mul(a.basis.T(), computeInnerProducts(a, b))
	cosines.Mul(&left, b.basis)
	var svd mat.SVD
	if !svd.Factorize(&cosines, mat.SVDNone) {
		floats.AddConst(math.NaN(), correlations)
		return correlations
	}
	copy(correlations, svd.Values(nil))
	for i, r := range correlations {
		correlations[i] = min(r, 1)
	}
	return correlations
}

// computeRSquared returns the R² of a least-squares fit of y, a subspace of one
// series, on x and an intercept. It is NaN if y is constant.
func computeRSquared(y, x subspace) float64 {
	if y.countDimensions() == 0 {
		return math.NaN()
	}
	r := computeCanonicalCorrelations(y, x, 1)[0]
	return r * r
}

// computeSimilarity returns the mean canonical correlation over the dimensions of
// the larger subspace: 1 if the subspaces are the same, and NaN if both are empty.
func computeSimilarity(a, b subspace) float64 {
	count := max(a.countDimensions(), b.countDimensions())
	return floats.Sum(computeCanonicalCorrelations(a, b, count)) / float64(count)
}
