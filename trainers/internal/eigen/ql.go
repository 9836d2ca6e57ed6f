package eigen

import (
	"context"
	"math"
	"slices"
)

const (
	// deflationTolerance is the size below which an off-diagonal element counts as zero. The matrix is scaled to 1.
	deflationTolerance = 0x1p-53
	maxSweepsPerValue  = 120
)

// rotation is a Givens rotation of two neighbouring coordinates.
type rotation struct{ cosine, sine float64 }

// sweep is one QL step. Its rotations act on the coordinates from first to last, and are stored in that order.
type sweep struct {
	firstIndex, lastIndex int
	rotationIndex         int
}

// diagonalizeTridiagonal finds eigenvalues until the count largest are among them.
func (s *Solver) diagonalizeTridiagonal(ctx context.Context, count int) error {
	s.sweeps = s.sweeps[:0]
	s.rotations = s.rotations[:0]
	s.eigenvalues = s.eigenvalues[:0]
	for first := range s.dimension {
		if err := s.checkContext(ctx); err != nil {
			return err
		}
		// The margin covers the rounding of later sweeps.
		const margin = 1e-12
		upperBound := s.computeUpperBound(first)
		if first >= count && s.diagonal[s.eigenvalues[count-1].index] > upperBound+margin {
			break
		}
		if err := s.deflateRow(first, upperBound); err != nil {
			return err
		}
		s.insertEigenvalue(first)
	}
	return nil
}

// computeUpperBound returns the Frobenius norm of the block that starts at row first.
// It bounds the block's eigenvalues, and is close to the largest if they decay quickly.
func (s *Solver) computeUpperBound(first int) float64 {
	squares := 0.0
	for i := first; i < s.dimension; i++ {
		squares += float64(s.diagonal[i]*s.diagonal[i]) + float64(2*s.offDiagonal[i]*s.offDiagonal[i])
	}
	return math.Sqrt(squares)
}

// deflateRow runs sweeps until row first holds an eigenvalue. The first sweep is shifted by an upper
// bound, which steers the row towards the largest one, so that diagonalize can usually stop early.
func (s *Solver) deflateRow(first int, upperBound float64) error {
	tolerance := deflationTolerance
	for sweepCount := 0; !(math.Abs(s.offDiagonal[first]) <= tolerance); sweepCount++ {
		switch sweepCount {
		case maxSweepsPerValue / 2:
			// In a matrix of low rank, the row can lie in a cluster of rounding noise, whose shifts are lost beside
			// the large elements. That noise is relative to the matrix's norm, which is at most its dimension.
			tolerance *= float64(s.dimension)
		case maxSweepsPerValue:
			return ErrNotConverged
		}
		last := first + 1
		for math.Abs(s.offDiagonal[last]) > tolerance {
			last++
		}
		shift := upperBound
		if sweepCount > 0 {
			shift = s.computeWilkinsonShift(first)
		}
		s.runSweep(first, last, shift)
	}
	return nil
}

// computeWilkinsonShift returns the eigenvalue of the 2×2 block at row first that is nearer to its first element.
func (s *Solver) computeWilkinsonShift(first int) float64 {
	halfGap := float64((s.diagonal[first+1] - s.diagonal[first]) / 2)
	coupling := float64(s.offDiagonal[first] * s.offDiagonal[first])
	return s.diagonal[first] - coupling/(halfGap+math.Copysign(math.Sqrt(float64(halfGap*halfGap)+coupling), halfGap))
}

func (s *Solver) insertEigenvalue(index int) {
	found := eigenvalue{index: index, sweepCount: len(s.sweeps)}
	s.eigenvalues = append(s.eigenvalues, found)
	rank := len(s.eigenvalues) - 1
	for ; rank > 0 && s.diagonal[s.eigenvalues[rank-1].index] < s.diagonal[index]; rank-- {
		s.eigenvalues[rank] = s.eigenvalues[rank-1]
	}
	s.eigenvalues[rank] = found
}

// runSweep makes one implicit QL step on rows first to last, and records its rotations.
// The recurrence divides by the squared radius, so that the next rotation does not wait for a square root.
func (s *Solver) runSweep(first, last int, shift float64) {
	diagonal := s.diagonal[first : last+1]
	offDiagonal := s.offDiagonal[first : last+1]
	start := len(s.rotations)
	s.rotations = slices.Grow(s.rotations, last-first)[:start+last-first]
	rotations := s.rotations[start:]

	pivot := diagonal[last-first] - shift
	current := rotation{cosine: 1, sine: 1}
	transfer := 0.0 // what the previous rotation moved between its diagonal elements
	i := len(rotations) - 1
	for ; i >= 0; i-- {
		bulge := float64(current.sine * offDiagonal[i])
		element := float64(current.cosine * offDiagonal[i])
		squaredRadius := float64(bulge*bulge) + float64(pivot*pivot)
		if squaredRadius < minSquaredNorm {
			pivot = 0 // the matrix splits here
			break
		}
		inverse := 1 / squaredRadius
		radius := math.Sqrt(squaredRadius)
		offDiagonal[i+1] = radius
		current = rotation{cosine: pivot * inverse * radius, sine: bulge * inverse * radius}
		rotations[i] = current
		lower := diagonal[i+1] - transfer
		mixed := float64((diagonal[i]-lower)*bulge) + float64(2*pivot*element)
		transfer = float64(bulge * mixed * inverse)
		diagonal[i+1] = lower + transfer
		pivot = float64(pivot*mixed*inverse) - element
	}
	diagonal[i+1] -= transfer
	offDiagonal[i+1] = pivot
	offDiagonal[last-first] = 0
	s.sweeps = append(s.sweeps, sweep{firstIndex: first + i + 1, lastIndex: last, rotationIndex: start + i + 1})
}

// applyRotations multiplies vector by the rotations of the first sweepCount sweeps, the latest first.
func (s *Solver) applyRotations(sweepCount int, vector []float64) {
	for _, step := range slices.Backward(s.sweeps[:sweepCount]) {
		rotations := s.rotations[step.rotationIndex:][:step.lastIndex-step.firstIndex]
		upper := vector[step.firstIndex:][:len(rotations)]
		lower := vector[step.firstIndex+1:][:len(rotations)]
		carried := vector[step.firstIndex]
		for i, r := range rotations {
			upper[i] = float64(r.cosine*carried) + float64(r.sine*lower[i])
			carried = float64(r.cosine*lower[i]) - float64(r.sine*carried)
		}
		vector[step.lastIndex] = carried
	}
}
