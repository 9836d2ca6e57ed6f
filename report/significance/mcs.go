package significance

import (
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// ResampleCount is the number of bootstrap samples behind a confidence set. The
// standard error of a p-value is then at most 0.005.
const ResampleCount = 10000

// ConfidenceSet is a model confidence set at every level at once: the set with confidence
// 1-α holds the models whose P is above α.
type ConfidenceSet struct {
	Outcome     Outcome   // Tested, TooFewDates or NotFinite
	P           []float64 // one per model, 1 for the best; NaN unless Tested
	BlockLength int       // dates in a bootstrap block
}

// ComputeConfidenceSet returns the model confidence set of Hansen, Lunde and Nason for
// losses[model][date], by their range statistic
//
//	max |g(mean(a)) - g(mean(b))| / its standard error
//
// over the pairs of models still in the set, and over two scales g: the identity, as in their paper, and the logarithm.
// The worse model of the extreme pair is eliminated, until one is left. A model's P is
// the largest p-value of any step up to its own, and identical models share one.
//
// P-values come from a circular bootstrap with blocks of max(horizon, floor(√n))
// dates; several models need dates for minBlockCount blocks. The sample's standard error is
// that of its circular block sums, corrected by computeCapturedShare for the overlap
// that blocks cut. Each bootstrap sample is studentised by its own standard error
// (Götze and Künsch), so that the distribution includes the error of that
// estimate, which is large in short samples.
// The result depends on the seed, but not on the machine or the order of the models.
func ComputeConfidenceSet(losses [][]float64, horizon int, seed uint64) ConfidenceSet {
	return computeConfidenceSet(losses, horizon, seed, ResampleCount)
}

// minBlockCount is the fewest blocks from which a bootstrap sample can estimate a variance.
const minBlockCount = 2

func computeConfidenceSet(losses [][]float64, horizon int, seed uint64, resampleCount int) ConfidenceSet {
	if len(losses) == 0 {
		return ConfidenceSet{Outcome: Tested}
	}
	dateCount := len(losses[0])
	set := ConfidenceSet{
		Outcome:     Tested,
		P:           newNaNSlice(len(losses)),
		BlockLength: max(1, horizon, int(math.Sqrt(float64(dateCount)))),
	}
	for _, modelLosses := range losses {
		requireEqualLengths(modelLosses, losses[0])
	}
	hasNonFiniteLoss := func(modelLosses []float64) bool { return !detmath.IsFinite(detmath.ComputeMeanMagnitude(modelLosses)) }
	switch {
	case dateCount == 0 || len(losses) > 1 && dateCount/minBlockCount < set.BlockLength:
		set.Outcome = TooFewDates
	case slices.ContainsFunc(losses, hasNonFiniteLoss):
		set.Outcome = NotFinite
	case len(losses) == 1:
		set.P[0] = 1
	default:
		design := blockDesign{length: set.BlockLength, horizon: horizon}
		set.P = computeSetPValues(newBlockSummaries(losses, design.length), design, seed, resampleCount)
	}
	return set
}

// blockDesign says how dates are grouped into blocks.
type blockDesign struct {
	length  int
	horizon int // losses overlap if it is above 1
}

// pairStatistic compares one model with another.
type pairStatistic struct {
	value float64 // the t that is largest in magnitude over the scales; positive if the first model is worse
	// varyingScales omits a scale on which the losses differ by a constant, since resampling that says nothing.
	varyingScales []lossScale
}

func computePairStatistic(a, b blockSummary, design blockDesign) (statistic pairStatistic) {
	effectiveLength := float64(design.length) * computeCapturedShare(design.horizon, design.length)
	for scale := range min(a.scaleCount, b.scaleCount) {
		meanA, derivativeA := scale.transformMean(a.mean)
		meanB, derivativeB := scale.transformMean(b.mean)
		sumOfSquares := 0.0
		for date, blockSum := range a.blockSums {
			difference := float64(blockSum*derivativeA) - float64(b.blockSums[date]*derivativeB)
			sumOfSquares += float64(difference * difference)
		}
		standardError := math.Sqrt(sumOfSquares/effectiveLength) / float64(len(a.blockSums))
		tolerance := roundingTolerance * max(a.meanMagnitude*derivativeA, b.meanMagnitude*derivativeB)
		value := 0.0
		switch {
		case standardError > tolerance:
			value = (meanA - meanB) / standardError
			statistic.varyingScales = append(statistic.varyingScales, scale)
		case math.Abs(meanA-meanB) > tolerance:
			value = math.Copysign(math.Inf(1), meanA-meanB)
		}
		if math.Abs(value) > math.Abs(statistic.value) {
			statistic.value = value
		}
	}
	return statistic
}

// computeSetPValues returns each model's P. The order of elimination does not depend on any
// p-value, so each bootstrap sample evaluates the steps last first: a step then adds
// one model's pairs to the range, instead of searching all pairs again.
func computeSetPValues(summaries []blockSummary, design blockDesign, seed uint64, resampleCount int) []float64 {
	statistics := make([][]pairStatistic, len(summaries))
	for i, a := range summaries {
		statistics[i] = make([]pairStatistic, len(summaries))
		for j, b := range summaries[:i] {
			statistic := computePairStatistic(a, b, design)
			statistics[i][j] = statistic
			statistics[j][i] = pairStatistic{value: -statistic.value, varyingScales: statistic.varyingScales}
		}
	}
	order, ranges := eliminateModels(statistics)
	exceedanceCounts := make([]int, len(order))
	sample := newBootstrapSample(summaries, design, seed)
	for range resampleCount {
		sample.drawBlocks()
		squaredRange := 0.0
		for step, i := range slices.Backward(order) {
			for _, j := range order[step+1:] {
				for _, scale := range statistics[i][j].varyingScales {
					squaredRange = max(squaredRange, sample.computeSquaredStatistic(i, j, scale))
				}
			}
			if squaredRange >= ranges[step]*ranges[step] && !math.IsInf(ranges[step], 1) {
				exceedanceCounts[step]++
			}
		}
	}
	pValues := make([]float64, len(order))
	largestCount := 0
	for step, i := range order {
		largestCount = max(largestCount, exceedanceCounts[step])
		pValues[i] = float64(largestCount) / float64(resampleCount)
	}
	return pValues
}

// eliminateModels returns the models in the order that they leave the set, and the
// range statistic as each leaves: 0 for the last.
func eliminateModels(statistics [][]pairStatistic) (order []int, ranges []float64) {
	remaining := make([]int, len(statistics))
	for i := range remaining {
		remaining[i] = i
	}
	for len(remaining) > 0 {
		worstIndex := 0
		largestStatistic := 0.0
		for index, i := range remaining {
			for _, j := range remaining {
				if value := statistics[i][j].value; value > largestStatistic {
					worstIndex = index
					largestStatistic = value
				}
			}
		}
		order = append(order, remaining[worstIndex])
		ranges = append(ranges, largestStatistic)
		remaining = slices.Delete(remaining, worstIndex, worstIndex+1)
	}
	return order, ranges
}
