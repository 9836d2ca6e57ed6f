package eigen

import (
	"context"
	"math"

	"example.com/tracker/trainers/detmath"
)

// minSquaredNorm is the squared length below which a vector counts as zero. The matrix is scaled to 1.
const minSquaredNorm = 1e-200

// reduceToTridiagonal fills diagonal and offDiagonal, and leaves the reflectors in matrix.
func (s *Solver) reduceToTridiagonal(ctx context.Context) error {
	n := s.dimension
	for i := range n - 1 {
		if err := s.checkContext(ctx); err != nil {
			return err
		}
		s.diagonal[i] = s.matrix[i*n+i]
		reflector := s.matrix[i*n+i+1 : (i+1)*n]
		tailSquares := detmath.ComputeDotProduct(reflector[1:], reflector[1:])
		if tailSquares < minSquaredNorm {
			s.offDiagonal[i] = reflector[0]
			s.reflectorScales[i] = 0
			continue
		}
		norm := -math.Copysign(math.Sqrt(float64(reflector[0]*reflector[0])+tailSquares), reflector[0])
		reflector[0] -= norm
		s.offDiagonal[i] = norm
		s.reflectorScales[i] = -1 / (norm * reflector[0])
		reflectBlock(s.matrix[(i+1)*(n+1):], n, reflector, s.reflectorScales[i], s.workspace)
	}
	s.diagonal[n-1] = s.matrix[n*n-1]
	s.offDiagonal[n-1] = 0
	return nil
}

// reflectBlock replaces the upper triangle of a symmetric block A, whose rows
// are stride apart, by that of H·A·H, with H = I - scale·v·v':
//
//	p = scale·A·v,  w = p - (scale/2)·(v'p)·v,  A -= v·w' + w·v'
func reflectBlock(block []float64, stride int, v []float64, scale float64, workspace []float64) {
	w := workspace[:len(v)]
	curvature := 0.0
	// Row i adds to w[i+1:] only, so from the last row up each w[i] is written before it is added to.
	for i := len(v) - 1; i >= 0; i-- {
		row := block[i*stride:][:len(v)]
		element := v[i]
		sum := 0.0
		for j := i + 1; j < len(v); j++ {
			sum += float64(row[j] * v[j])
			w[j] += float64(row[j] * element)
		}
		w[i] = sum + float64(row[i]*element)
		curvature += float64((w[i] + sum) * element)
	}
	correction := curvature * scale * scale / 2
	for i := len(v) - 1; i >= 0; i-- {
		row := block[i*stride:][:len(v)]
		vi := v[i]
		wi := float64(scale*w[i]) - float64(correction*vi)
		w[i] = wi
		for j := i; j < len(v); j++ {
			row[j] -= float64(vi*w[j]) + float64(wi*v[j])
		}
	}
}

// applyReflections maps an eigenvector of the tridiagonal matrix to that of the input.
func (s *Solver) applyReflections(vector []float64) {
	n := s.dimension
	for i := n - 3; i >= 0; i-- {
		reflector := s.matrix[i*n+i+1 : (i+1)*n]
		tail := vector[i+1:]
		detmath.AddScaled(tail, -s.reflectorScales[i]*detmath.ComputeDotProduct(reflector, tail), reflector)
	}
}
