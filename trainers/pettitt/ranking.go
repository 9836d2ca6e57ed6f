package pettitt

import "math"

// ranking sorts a series once and then ranks any span of it in linear time.
// For each span that splitSpan has made, sorted[start:end] holds that span's own
// rows in order of value.
type ranking struct {
	sortedEntries, scratchEntries []sortEntry
	ranks                         []int32 // by row
}

// sortEntry is a row and a key that orders as its value does. Splitting the key
// packs an entry into 12 bytes.
type sortEntry struct{ highBits, lowBits, row uint32 }

func (e sortEntry) getKey() uint64 { return uint64(e.highBits)<<32 | uint64(e.lowBits) }

func newRanking(x []float64) ranking {
	r := ranking{make([]sortEntry, len(x)), make([]sortEntry, len(x)), make([]int32, len(x))}
	for row, v := range x {
		key := math.Float64bits(math.Abs(v))
		if v < 0 {
			key = -key
		}
		key += 1 << 63
		r.sortedEntries[row] = sortEntry{uint32(key >> 32), uint32(key), uint32(row)}
	}
	radixSort(r.sortedEntries, r.scratchEntries)
	return r
}

// computeCenteredRanks returns 2·rank - (n+1) for each row of s, which is the count of
// smaller values in s less the count of larger ones. Ties share their mid-rank.
func (r ranking) computeCenteredRanks(s rowSpan) []int32 {
	sorted := r.sortedEntries[s.startRow:s.endRow]
	for first, next := 0, 0; first < len(sorted); first = next {
		for next < len(sorted) && sorted[next].getKey() == sorted[first].getKey() {
			next++
		}
		for _, e := range sorted[first:next] {
			r.ranks[e.row] = int32(first - (len(sorted) - next))
		}
	}
	return r.ranks[s.startRow:s.endRow]
}

// splitSpan splits s at breakIndex, and keeps each side in order of value.
func (r ranking) splitSpan(s rowSpan, breakIndex int) {
	next := [2]int{s.startRow, breakIndex}
	for _, e := range r.sortedEntries[s.startRow:s.endRow] {
		side := 0
		if int(e.row) >= breakIndex {
			side = 1
		}
		r.scratchEntries[next[side]] = e
		next[side]++
	}
	copy(r.sortedEntries[s.startRow:s.endRow], r.scratchEntries[s.startRow:s.endRow])
}
