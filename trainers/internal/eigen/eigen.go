// Package eigen finds the leading eigenvalues and eigenvectors of a covariance
// matrix. Unlike gonum's solver, it gives the same bits on every machine, can be
// cancelled, allocates nothing when it is reused, and computes only the
// eigenvectors that are requested.
//
// Householder reflections reduce the matrix to tridiagonal form, and implicit QL
// sweeps diagonalize that (Golub and Van Loan, Matrix Computations, section 8.3).
// The reflections and rotations are recorded instead of accumulated, so an
// eigenvector costs O(n²) and does not depend on how many others are requested.
package eigen

import (
	"context"
	"errors"
	"math"

	"example.com/tracker/trainers/detmath"
)

// The errors of Factorize, besides the context's.
var (
	ErrNotFinite    = errors.New("the covariance matrix has a value that is not finite")
	ErrNotConverged = errors.New("the eigenvalue iteration did not converge")
)

// minCancellableSize is the order below which a factorization takes so little time that it ignores its context.
const minCancellableSize = 64

// Solver factorizes symmetric positive semidefinite matrices of one size. It is not safe for concurrent use.
type Solver struct {
	dimension int
	// matrix is the scaled input. Afterwards row i holds reflector i to the right of the diagonal.
	matrix          []float64
	reflectorScales []float64 // reflection i is I - reflectorScales[i]·v·v'
	scale           float64   // the input's largest diagonal element
	diagonal        []float64
	offDiagonal     []float64
	workspace       []float64
	sweeps          []sweep
	rotations       []rotation
	eigenvalues     []eigenvalue // those found so far, largest first
}

// eigenvalue locates a converged element of the diagonal.
type eigenvalue struct {
	index      int
	sweepCount int // the sweeps up to its convergence; later ones do not affect its eigenvector
}

// NewSolver returns a solver for matrices with size rows and columns.
func NewSolver(size int) *Solver {
	return &Solver{
		dimension:       size,
		matrix:          make([]float64, size*size),
		reflectorScales: make([]float64, size),
		diagonal:        make([]float64, size),
		offDiagonal:     make([]float64, size),
		workspace:       make([]float64, size),
	}
}

// FactorizeMatrix finds the count largest eigenvalues of matrix, which is row-major.
// Only the upper triangle is read, and it is not modified.
func (s *Solver) FactorizeMatrix(ctx context.Context, matrix []float64, count int) error {
	if err := s.loadScaled(matrix); err != nil {
		return err
	}
	if err := s.reduceToTridiagonal(ctx); err != nil {
		return err
	}
	return s.diagonalizeTridiagonal(ctx, count)
}

// loadScaled copies matrix so that its largest element is 1, which keeps squares from overflowing.
func (s *Solver) loadScaled(matrix []float64) error {
	n := s.dimension
	s.scale = 0
	for i := range n {
		if element := matrix[i*n+i]; !detmath.IsFinite(element) {
			return ErrNotFinite
		} else if element > s.scale {
			s.scale = element
		}
	}
	inverse := 1 / s.scale
	if math.IsInf(inverse, 0) {
		inverse = 0
	}
	scaled := s.matrix[:len(matrix)]
	for i, element := range matrix {
		scaled[i] = element * inverse
	}
	return nil
}

// GetValue returns the eigenvalue of the given rank, where 0 is the largest.
// A zero eigenvalue that rounding made negative is returned as 0.
func (s *Solver) GetValue(rank int) float64 {
	return max(0, s.diagonal[s.eigenvalues[rank].index]*s.scale)
}

// ComputeVector fills vector with the unit eigenvector of GetValue(rank).
func (s *Solver) ComputeVector(rank int, vector []float64) {
	found := s.eigenvalues[rank]
	clear(vector)
	vector[found.index] = 1
	s.applyRotations(found.sweepCount, vector)
	s.applyReflections(vector)
}

func (s *Solver) checkContext(ctx context.Context) error {
	if s.dimension < minCancellableSize {
		return nil
	}
	return ctx.Err()
}
