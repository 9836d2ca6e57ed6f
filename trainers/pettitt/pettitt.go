// Package pettitt finds shifts in the level of a series with Pettitt's (1979)
// rank test, and splits the series at them. The values must not be NaN.
package pettitt

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// Break is the likeliest single shift in a series.
type Break struct {
	Index int     // rows before the break; 0 if the series is constant
	K     float64 // Pettitt's statistic
	P     float64 // its approximate p-value, which assumes independent values
}

// FindBreak returns the first t at which |U(t)| is greatest, where
//
//	U(t) = Σ sign(x[i] - x[j]) over i < t ≤ j
//	K    = max |U(t)|
//	P    = min(1, 2·exp(-6K² / (n³ + n²)))
//
// A series without two different values gives K = 0 and P = 1. P underflows to
// 0 for a clear break in a long series. The time taken is linear in n.
func FindBreak(x []float64) Break {
	return newRanking(x).findStrongestBreak(rowSpan{0, len(x)}).Break
}

// Segment is a range of rows between breaks.
type Segment struct {
	Start, End int     // the rows from Start up to but not including End
	K, P       float64 // of the break that ends it; NaN for the last segment
}

// SplitSeries splits x into at most maxSegmentCount segments, returned in order.
//
// It tests the whole series, then both halves, then their halves, and so on.
// Within a level the smallest p-value is split first, and the earlier of two equal
// ones. A segment is not split if it is constant, if its p-value is above alpha,
// or if its strongest break would leave a side with fewer than minSegmentRows rows.
func SplitSeries(x []float64, maxSegmentCount, minSegmentRows int, alpha float64) []Segment {
	r := newRanking(x)
	out := []Segment{{End: len(x), K: math.NaN(), P: math.NaN()}}
	for level := []rowSpan{{0, len(x)}}; len(level) > 0 && len(out) < maxSegmentCount; {
		candidates := r.listSplitCandidates(level, max(minSegmentRows, 1), alpha)
		level = nil
		for _, c := range candidates[:min(len(candidates), maxSegmentCount-len(out))] {
			breakIndex := c.startRow + c.Index
			out = append(out, Segment{End: breakIndex, K: c.K, P: c.P})
			if len(out) < maxSegmentCount {
				r.splitSpan(c.rowSpan, breakIndex)
				level = append(level, rowSpan{c.startRow, breakIndex}, rowSpan{breakIndex, c.endRow})
			}
		}
	}
	slices.SortFunc(out, func(a, b Segment) int { return cmp.Compare(a.End, b.End) })
	for i := 1; i < len(out); i++ {
		out[i].Start = out[i-1].End
	}
	return out
}

// rowSpan is the rows from start up to but not including end.
type rowSpan struct{ startRow, endRow int }

// splitCandidate is the strongest break of a span.
type splitCandidate struct {
	rowSpan
	Break
	exponent float64 // -6K²/(n³+n²), which orders p-values that underflow
}

// listSplitCandidates returns the breaks that may be made in one level, the strongest first.
func (r ranking) listSplitCandidates(level []rowSpan, minSegmentRows int, alpha float64) []splitCandidate {
	var candidates []splitCandidate
	for _, s := range level {
		c := r.findStrongestBreak(s)
		if c.P <= alpha && min(c.Index, s.endRow-s.startRow-c.Index) >= minSegmentRows {
			candidates = append(candidates, c)
		}
	}
	slices.SortFunc(candidates, func(a, b splitCandidate) int {
		return cmp.Or(cmp.Compare(a.exponent, b.exponent), cmp.Compare(a.startRow, b.startRow))
	})
	return candidates
}

// findStrongestBreak tests one span. U(t) is the running sum of its centred ranks.
func (r ranking) findStrongestBreak(s rowSpan) splitCandidate {
	var u, k int64
	index := 0
	for i, rank := range r.computeCenteredRanks(s) {
		u += int64(rank)
		if size := max(u, -u); size > k {
			k, index = size, i+1
		}
	}
	if k == 0 {
		return splitCandidate{rowSpan: s, Break: Break{P: 1}}
	}
	n, statistic := float64(s.endRow-s.startRow), float64(k)
	exponent := -6 * statistic * statistic / (n * n * (n + 1))
	return splitCandidate{s, Break{index, statistic, min(1, 2*detmath.ComputeExp(exponent))}, exponent}
}

// ComputeAutocorrelation returns the lag-1 autocorrelation of x, as R's acf defines it,
// or NaN if x is constant. The test rejects far too often when this is well
// above 0: on a random walk it nearly always does.
func ComputeAutocorrelation(x []float64) float64 {
	mean := detmath.ComputeMean(x)
	var lagged, squares, previous float64
	for _, v := range x {
		deviation := v - mean
		lagged += float64(deviation * previous)
		squares += float64(deviation * deviation)
		previous = deviation
	}
	return lagged / squares
}
