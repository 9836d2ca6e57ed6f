// Package jump detects different series that have been concatenated into one.
package jump

import (
	"math"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// AllowOption is the setting by which the user accepts jumps.
const AllowOption usererror.Option = "allow_jumps"

// strictRatio is how many times the largest other change a jump must be where the evidence is weak.
const strictRatio = 10

// Jump is a change between two successive values that come from different parts of a series.
type Jump struct {
	FromIndex, ToIndex int
	// MaxInnerChange is the largest absolute change between successive values of one part.
	MaxInnerChange float64
}

// FindFirstJump returns the first change between parts that is far larger than any within a part.
// values[i], which may be NaN, is dated dates[i] (ascending) and comes from the part getPart(i).
//
// As in a random walk, the limit grows with the square root of the time between the two
// values, so parts that lie years apart may differ more. Nothing is found if the parts
// are constant, or too short to show how much the series varies.
func FindFirstJump(dates []timeseries.Date, values []float64, getPart func(index int) int) (Jump, bool) {
	const minInnerCount, largeSampleSize = 8, 200
	var candidates []Jump
	var maxInnerChange, innerDayCount, innerCount float64
	previous := -1
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if previous >= 0 && getPart(previous) != getPart(i) {
			candidates = append(candidates, Jump{FromIndex: previous, ToIndex: i})
		} else if previous >= 0 {
			maxInnerChange = max(maxInnerChange, math.Abs(value-values[previous]))
			innerDayCount += float64(dates[i] - dates[previous])
			innerCount++
		}
		previous = i
	}
	if innerCount < minInnerCount || maxInnerChange == 0 {
		return Jump{}, false
	}
	maxRatio := 5.0
	if innerCount < largeSampleSize { // a small sample rarely contains a large change, though the series has them
		maxRatio = strictRatio
	}
	for _, candidate := range candidates {
		stepCount := float64(dates[candidate.ToIndex]-dates[candidate.FromIndex]) * innerCount / innerDayCount
		limit := maxRatio * maxInnerChange * math.Sqrt(max(1, stepCount))
		if math.Abs(values[candidate.ToIndex]-values[candidate.FromIndex]) > limit {
			candidate.MaxInnerChange = maxInnerChange
			return candidate, true
		}
	}
	return Jump{}, false
}

// IsVariable reports whether a series has enough changes for FindLevelShift to judge it: at least
// eight, in at least half of its steps. A policy rate, which moves only in jumps, does not.
func IsVariable(values []float64) bool {
	const minChangeCount = 8
	stepCount, changeCount := 0, 0
	previous := math.NaN()
	for _, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if !math.IsNaN(previous) {
			stepCount++
			if value != previous {
				changeCount++
			}
		}
		previous = value
	}
	return changeCount >= minChangeCount && 2*changeCount >= stepCount
}

// FindLevelShift is FindFirstJump for a series whose parts are unknown. It returns the largest change,
// if that is over ten times any other, and has at least four values on either side.
func FindLevelShift(dates []timeseries.Date, values []float64) (Jump, bool) {
	const minPartSize = 4
	var largestChange, secondChange float64
	var shiftIndex, countBefore, valueCount int
	previous := math.NaN()
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if change := math.Abs(value - previous); change > largestChange {
			secondChange, largestChange = largestChange, change
			shiftIndex, countBefore = i, valueCount
		} else if change > secondChange {
			secondChange = change
		}
		previous = value
		valueCount++
	}
	if largestChange <= strictRatio*secondChange || min(countBefore, valueCount-countBefore) < minPartSize {
		return Jump{}, false
	}
	return FindFirstJump(dates, values, func(index int) int { return min(index/shiftIndex, 1) })
}
