package eigen

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
)

// buildMatrix returns Q·diag(values)·Q' for a random orthogonal Q.
func buildMatrix(seed uint64, values []float64) *mat.Dense {
	size := len(values)
	var decomposition mat.QR
	decomposition.Factorize(testkit.NewRandomMatrix(seed, size, size))
	var orthogonal, matrix mat.Dense
	decomposition.QTo(&orthogonal)
	matrix.Product(&orthogonal, mat.NewDiagDense(size, values), orthogonal.T())
	return &matrix
}

// assertFactorization checks the count leading pairs of matrix, whose eigenvalues are expected, largest first.
func assertFactorization(t *testing.T, matrix *mat.Dense, expected []float64, count int) {
	t.Helper()
	size := len(expected)
	solver := NewSolver(size)
	if err := solver.FactorizeMatrix(t.Context(), matrix.RawMatrix().Data, count); err != nil {
		t.Fatal(err)
	}
	tolerance := 1e-13 * expected[0]
	vectors := mat.NewDense(count, size, nil)
	for k := range count {
		testkit.AssertNear(t, "eigenvalue", []float64{solver.GetValue(k)}, tolerance, expected[k])
		solver.ComputeVector(k, vectors.RawRowView(k))
		var residual mat.VecDense
		residual.MulVec(matrix, vectors.RowView(k))
		residual.AddScaledVec(&residual, -expected[k], vectors.RowView(k))
		testkit.AssertNear(t, "A·v - λ·v", residual.RawVector().Data, tolerance, make([]float64, size)...)
	}
	var products mat.Dense
	products.Mul(vectors, vectors.T())
	if identity := mat.NewDiagDense(count, slices.Repeat([]float64{1}, count)); !mat.EqualApprox(&products, identity, 1e-13) {
		t.Errorf("the eigenvectors of the spectrum %v are not orthonormal", expected)
	}
}

func TestFactorizeRecoversKnownSpectra(t *testing.T) {
	generators := map[string]func(*rand.Rand) float64{
		"uniform":   (*rand.Rand).Float64,
		"graded":    func(r *rand.Rand) float64 { return math.Pow(10, -20*r.Float64()) },
		"repeated":  func(r *rand.Rand) float64 { return float64(r.IntN(3)) },
		"clustered": func(r *rand.Rand) float64 { return 1 + 1e-14*r.Float64() },
		"huge":      func(r *rand.Rand) float64 { return 1e250 * r.Float64() },
		"tiny":      func(r *rand.Rand) float64 { return 1e-250 * r.Float64() },
	}
	for name, generate := range generators {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(200) {
				random := rand.New(rand.NewPCG(seed, 0))
				values := make([]float64, 1+random.IntN(14))
				for i := range values {
					values[i] = generate(random)
				}
				dense := buildMatrix(seed, values)
				diagonal := mat.DenseCopyOf(mat.NewDiagDense(len(values), values))
				slices.Sort(values)
				slices.Reverse(values)
				assertFactorization(t, dense, values, 1+random.IntN(len(values)))
				assertFactorization(t, diagonal, values, 1+random.IntN(len(values)))
			}
		})
	}
}

func TestVectorDoesNotDependOnCount(t *testing.T) {
	matrix := buildMatrix(1, []float64{9, 5, 4, 1, 0.5, 0.1}).RawMatrix().Data
	solver := NewSolver(6)
	var vectors [2][6]float64
	for i, count := range []int{2, 6} {
		if err := solver.FactorizeMatrix(t.Context(), matrix, count); err != nil {
			t.Fatal(err)
		}
		solver.ComputeVector(1, vectors[i][:])
	}
	if vectors[0] != vectors[1] {
		t.Errorf("the second eigenvector is %v with count 2, and %v with count 6", vectors[0], vectors[1])
	}
}

func TestFactorizeRejectsNonFiniteInput(t *testing.T) {
	for _, matrix := range [][]float64{{math.NaN(), 0, 0, 1}, {1, 0, 0, math.Inf(1)}, {1, math.NaN(), 0, 1}} {
		if err := NewSolver(2).FactorizeMatrix(t.Context(), matrix, 1); err == nil {
			t.Errorf("no error for %v", matrix)
		}
	}
}

func TestFactorizeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := NewSolver(100).FactorizeMatrix(ctx, make([]float64, 100*100), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected context.Canceled", err)
	}
}

func BenchmarkThreeLeadingVectors(b *testing.B) {
	for _, size := range []int{8, 30, 300} {
		values := make([]float64, size)
		for i := range values {
			values[i] = math.Pow(float64(i+1), -3)
		}
		matrix := buildMatrix(1, values).RawMatrix().Data
		solver := NewSolver(size)
		vector := make([]float64, size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if err := solver.FactorizeMatrix(b.Context(), matrix, 3); err != nil {
					b.Fatal(err)
				}
				for rank := range 3 {
					solver.ComputeVector(rank, vector)
				}
			}
		})
	}
}

// A wide panel in a short window has a correlation matrix of low rank, most of whose tridiagonal form is rounding noise.
func TestFactorizeConvergesOnLowRankCorrelations(t *testing.T) {
	const size, rank = 124, 9
	// Under 1% of seeds need the wider tolerance of deflateRow. These do.
	for _, seed := range []uint64{271, 331, 407, 750, 757} {
		rows := testkit.NewRandomMatrix(seed, rank, size)
		for column := range size {
			norm := mat.Norm(rows.ColView(column), 2)
			for row := range rank {
				rows.Set(row, column, rows.At(row, column)/norm)
			}
		}
		var matrix mat.Dense
		matrix.Mul(rows.T(), rows)
		noise := testkit.NewRandomMatrix(seed+1, size, size)
		matrix.Apply(func(i, j int, value float64) float64 { return value + 2e-16*noise.At(min(i, j), max(i, j)) }, &matrix)
		var decomposition mat.SVD
		decomposition.Factorize(rows, mat.SVDNone)
		expected := make([]float64, size)
		for i, singularValue := range decomposition.Values(nil) {
			expected[i] = singularValue * singularValue
		}
		assertFactorization(t, &matrix, expected, 3)
	}
}
