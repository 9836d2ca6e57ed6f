package significance

import (
	"cmp"
	"math"
	"slices"
)

// AdjustHolm returns p-values adjusted so that the chance of any false rejection among
// them is at most the level that they are read at. Of m values, the i-th smallest
// is multiplied by m-i+1, raised to the one before it and capped at 1. A NaN
// stands for a test that was not made: it stays NaN and does not count in m.
func AdjustHolm(p []float64) []float64 {
	var order []int
	for i, v := range p {
		if !math.IsNaN(v) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted := newNaNSlice(len(p))
	runningMax := 0.0
	for rank, i := range order {
		runningMax = max(runningMax, float64(len(order)-rank)*p[i])
		adjusted[i] = min(runningMax, 1)
	}
	return adjusted
}

// FormatStars returns "**" for a p-value of at most 1%, "*" for at most 5%, and
// nothing for any other or for NaN.
func FormatStars(p float64) string {
	switch {
	case p <= 0.01:
		return "**"
	case p <= 0.05:
		return "*"
	}
	return ""
}
