package factorstats

import (
	"fmt"
	"math"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
)

// The improvement that justifies one more feature, in percent. These are heuristics.
const (
	// MinGain is a fall in error. Overlap raises the threshold but does not exclude a
	// feature, since correlated features can still differ in a way that the curve needs.
	MinGain            = 10
	MinGainWithOverlap = 25
	// MinVariance is a share of the series' variance. Without it, every further
	// feature would qualify by halving an error that is already negligible.
	MinVariance = 0.2
)

// Improvement is the effect of each feature added between two bottlenecks, in percent. If they are k apart:
//
//	Gain = 100·(1 - (error after / error before)^(1/k))
//	Variance = 100·(mse before - mse after)/k
//
// mse is on the standardised scale, where each series has variance 1 in training.
type Improvement struct{ Gain, Variance float64 }

// Suggestion is a recommended number of features, or 0 if there can be none, and why.
type Suggestion struct {
	FactorCount int
	Reason      string
}

func computeImprovement(criterion analysis.SelectionCriterion, smaller, larger *analysis.RunAggregate) Improvement {
	const minError = 1e-10 // below this a fit is exact, and a ratio of errors is rounding error
	addedCount := float64(GetBottleneck(larger.FirstRun) - GetBottleneck(smaller.FirstRun))
	var improvement Improvement
	if before := criterion.ComputeMean(smaller); before > minError || math.IsNaN(before) {
		improvement.Gain = 100 * (1 - math.Pow(criterion.ComputeMean(larger)/before, 1/addedCount))
	}
	mseBefore := smaller.SummarizeMetric(criterion.Split, domain.MSE).Mean
	mseAfter := larger.SummarizeMetric(criterion.Split, domain.MSE).Mean
	improvement.Variance = 100 * (mseBefore - mseAfter) / addedCount
	return improvement
}

// suggestFactorCount returns the first bottleneck from which the next is too small an
// improvement, or else the largest. It skips those with a diverged or failed run.
func suggestFactorCount(results []BottleneckResult, criterion analysis.SelectionCriterion) Suggestion {
	results = sliceutil.Filter(results, func(result BottleneckResult) bool { return result.Configuration.FailedCount == 0 })
	if len(results) < 2 {
		return Suggestion{Reason: `it takes two bottlenecks whose runs all finished; try bottleneck = "1..5"`}
	}
	for i, next := range results[1:] {
		current := results[i].Configuration
		improvement := computeImprovement(criterion, current, next.Configuration)
		if shortfall := describeUnmetThreshold(criterion, improvement, next.OverlapShare); shortfall != "" {
			return Suggestion{
				FactorCount: GetBottleneck(current.FirstRun),
				Reason: fmt.Sprintf("on the way to %d, a further feature %s",
					GetBottleneck(next.Configuration.FirstRun), shortfall),
			}
		}
	}
	return Suggestion{
		FactorCount: GetBottleneck(results[len(results)-1].Configuration.FirstRun),
		Reason: fmt.Sprintf("every step up to it cuts the %s enough, and no larger bottleneck could be compared",
			criterion),
	}
}

// describeUnmetThreshold says why an improvement is too small, given the share of the
// seeds whose features then overlap. It returns "" for one that is sufficient.
func describeUnmetThreshold(criterion analysis.SelectionCriterion, improvement Improvement, overlapShare float64) string {
	switch gain := improvement.Gain; {
	case gain <= 0:
		return fmt.Sprintf("does not cut the %s", criterion)
	case overlapShare > 0.5 && gain < MinGainWithOverlap:
		return fmt.Sprintf("cuts the %s by only %.1f%%, and features then overlap in %.0f%% of seeds",
			criterion, gain, 100*overlapShare)
	case gain < MinGain:
		return fmt.Sprintf("cuts the %s by only %.1f%%", criterion, gain)
	case improvement.Variance < MinVariance:
		return fmt.Sprintf("cuts the %s by %.1f%% but recovers only %.3f%% of the variance",
			criterion, gain, improvement.Variance)
	}
	return ""
}
