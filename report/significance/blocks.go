package significance

import (
	"math"

	"example.com/tracker/trainers/detmath"
)

// lossScale is a scale on which mean losses are compared. Equal expected losses are equal on both.
type lossScale int

const (
	// linearScale tests the difference of two means. It detects a model that adds a constant to the loss.
	linearScale lossScale = iota
	// logScale tests their ratio. It detects a model that multiplies the loss, whose
	// difference is too skewed and variable for a test in a short sample.
	logScale
	scaleCount
)

// transformMean returns a mean loss on the scale, and the derivative that converts its standard error.
func (s lossScale) transformMean(mean float64) (value, derivative float64) {
	if s == linearScale {
		return mean, 1
	}
	return detmath.ComputeLog(mean), 1 / mean
}

// blockSummary describes one model's losses, in a unit that all models share.
type blockSummary struct {
	mean          float64
	meanMagnitude float64
	// cumulativeSums[t] is the sum of the centred losses before date t. The dates wrap around for one block.
	cumulativeSums []float64
	// blockSums holds, for each date, the sum of the centred losses in the circular block that starts there.
	blockSums []float64
	// scaleCount is the number of scales that apply: logScale needs a positive mean loss in every block.
	scaleCount lossScale
}

func newBlockSummaries(losses [][]float64, blockLength int) []blockSummary {
	// Scaling by a power of 2 is exact, and keeps squares from overflowing or vanishing.
	largestMagnitude := 0.0
	for _, modelLosses := range losses {
		largestMagnitude = max(largestMagnitude, detmath.ComputeMeanMagnitude(modelLosses))
	}
	_, exponent := math.Frexp(largestMagnitude)
	summaries := make([]blockSummary, len(losses))
	for i, modelLosses := range losses {
		scaledLosses := make([]float64, len(modelLosses))
		for date, loss := range modelLosses {
			scaledLosses[date] = math.Ldexp(loss, -exponent)
		}
		summaries[i] = newBlockSummary(scaledLosses, blockLength)
	}
	return summaries
}

func newBlockSummary(losses []float64, blockLength int) blockSummary {
	dateCount := len(losses)
	summary := blockSummary{
		mean:           detmath.ComputeMean(losses),
		meanMagnitude:  detmath.ComputeMeanMagnitude(losses),
		cumulativeSums: make([]float64, dateCount+blockLength+1),
		blockSums:      make([]float64, dateCount),
		scaleCount:     scaleCount,
	}
	for date := range dateCount + blockLength {
		summary.cumulativeSums[date+1] = summary.cumulativeSums[date] + (losses[date%dateCount] - summary.mean)
	}
	for date := range summary.blockSums {
		summary.blockSums[date] = summary.cumulativeSums[date+blockLength] - summary.cumulativeSums[date]
		if summary.mean+summary.blockSums[date]/float64(blockLength) <= roundingTolerance*summary.meanMagnitude {
			summary.scaleCount = logScale
		}
	}
	return summary
}

// computeCapturedShare returns the share of the long-run variance that sums of blockLength dates
// capture, for the squares of errors that are each a sum of horizon normal shocks:
//
//	Σ (1 - |j|/blockLength)·ρ(j) / Σ ρ(j),  ρ(j) = (1 - |j|/horizon)²,  over lags |j| < horizon
//
// It is 1 for a horizon of at most 1, and about 0.75 if blockLength equals a long horizon.
func computeCapturedShare(horizon, blockLength int) float64 {
	captured := 1.0
	total := 1.0
	for lag := 1; lag < horizon; lag++ {
		overlap := 1 - float64(lag)/float64(horizon)
		correlations := float64(2 * overlap * overlap) // at lag and -lag
		captured += float64(correlations * (1 - float64(lag)/float64(blockLength)))
		total += correlations
	}
	return captured / total
}
