package significance

import (
	"math/rand/v2"
)

// bootstrapSample is one circular block bootstrap sample of every model's losses, on the same dates.
// It has ceil(n / block length) blocks.
type bootstrapSample struct {
	summaries   []blockSummary
	blockLength int
	random      *rand.Rand
	blockStarts []int
	// windowSums is a buffer for one model's centred losses, summed over each window of blockLength
	// dates: the blocks and then, if losses overlap, the windows from the middle of a block to the middle of the next.
	windowSums []float64
	models     [][scaleCount]resampledLosses
}

// resampledLosses is one model's part of a bootstrap sample, on one scale.
type resampledLosses struct {
	originalMean float64
	shift        float64   // the bootstrap sample's mean less originalMean
	deviations   []float64 // each window's mean loss less the bootstrap sample's
}

func newBootstrapSample(summaries []blockSummary, design blockDesign, seed uint64) *bootstrapSample {
	blockCount := (len(summaries[0].blockSums) + design.length - 1) / design.length
	windowCount := blockCount
	if design.horizon > 1 {
		windowCount *= 2
	}
	sample := &bootstrapSample{
		summaries:   summaries,
		blockLength: design.length,
		random:      rand.New(rand.NewPCG(seed, 0)),
		blockStarts: make([]int, blockCount),
		windowSums:  make([]float64, windowCount),
		models:      make([][scaleCount]resampledLosses, len(summaries)),
	}
	for i, summary := range summaries {
		for scale := range summary.scaleCount {
			mean, _ := scale.transformMean(summary.mean)
			sample.models[i][scale] = resampledLosses{originalMean: mean, deviations: make([]float64, windowCount)}
		}
	}
	return sample
}

// drawBlocks replaces the sample with the next one.
func (s *bootstrapSample) drawBlocks() {
	dateCount := int32(len(s.summaries[0].blockSums))
	for block := range s.blockStarts {
		s.blockStarts[block] = int(s.random.Int32N(dateCount))
	}
	blockLength := float64(s.blockLength)
	for i, summary := range s.summaries {
		meanBlockSum := s.sumWindows(summary)
		for scale := range summary.scaleCount {
			losses := &s.models[i][scale]
			mean, derivative := scale.transformMean(summary.mean + meanBlockSum/blockLength)
			losses.shift = mean - losses.originalMean
			factor := derivative / blockLength
			for window, sum := range s.windowSums {
				losses.deviations[window] = (sum - meanBlockSum) * factor
			}
		}
	}
}

// sumWindows fills windowSums for one model, and returns the mean of its blocks' sums.
func (s *bootstrapSample) sumWindows(summary blockSummary) float64 {
	blockCount := len(s.blockStarts)
	total := 0.0
	for block, start := range s.blockStarts {
		s.windowSums[block] = summary.blockSums[start]
		total += summary.blockSums[start]
	}
	sumFirstHalf := func(block int) float64 {
		start := s.blockStarts[block%blockCount]
		return summary.cumulativeSums[start+s.blockLength/2] - summary.cumulativeSums[start]
	}
	for block := range len(s.windowSums) - blockCount {
		s.windowSums[blockCount+block] = s.windowSums[block] - sumFirstHalf(block) + sumFirstHalf(block+1)
	}
	return total / float64(blockCount)
}

// computeSquaredStatistic returns t² for models i and j. With k blocks, and d the difference
// of the two models' deviations in each window, t = the difference of their shifts / √(mean(d²) / k).
func (s *bootstrapSample) computeSquaredStatistic(i, j int, scale lossScale) float64 {
	shift := s.models[i][scale].shift - s.models[j][scale].shift
	if shift == 0 {
		return 0
	}
	a := s.models[i][scale].deviations
	b := s.models[j][scale].deviations
	return shift * shift * float64(len(a)*len(s.blockStarts)) / sumSquaredDifferences(a, b)
}

// sumSquaredDifferences returns Σ (a[i] - b[i])². Two partial sums halve the latency of the additions.
func sumSquaredDifferences(a, b []float64) float64 {
	b = b[:len(a)]
	var evenSum, oddSum float64
	for i := 1; i < len(a); i += 2 {
		evenDifference := a[i-1] - b[i-1]
		oddDifference := a[i] - b[i]
		evenSum += float64(evenDifference * evenDifference)
		oddSum += float64(oddDifference * oddDifference)
	}
	if len(a)%2 == 1 {
		difference := a[len(a)-1] - b[len(a)-1]
		evenSum += float64(difference * difference)
	}
	return evenSum + oddSum
}
