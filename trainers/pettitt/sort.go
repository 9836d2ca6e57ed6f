package pettitt

import "math/bits"

// radixSort orders entries by key, several times faster than a comparison sort.
// It distributes them into buckets by the highest bits in which their keys differ,
// then sorts each bucket. scratch has the same length as entries.
func radixSort(entries, scratch []sortEntry) {
	const digitBits, insertionSortLimit = 8, 48
	if len(entries) <= insertionSortLimit {
		insertionSort(entries)
		return
	}
	minKey, maxKey := entries[0].getKey(), entries[0].getKey()
	for _, e := range entries {
		minKey, maxKey = min(minKey, e.getKey()), max(maxKey, e.getKey())
	}
	if minKey == maxKey {
		return
	}
	shift := uint(max(0, bits.Len64(maxKey-minKey)-digitBits))
	bucket := func(e sortEntry) uint8 { return uint8((e.getKey() - minKey) >> shift) }

	var next [1 << digitBits]int
	for _, e := range entries {
		next[bucket(e)]++
	}
	start := 0
	for b, size := range next {
		next[b], start = start, start+size
	}
	for _, e := range entries {
		b := bucket(e)
		scratch[next[b]] = e
		next[b]++
	}
	copy(entries, scratch)

	start = 0
	for _, end := range next {
		if end-start > 1 {
			radixSort(entries[start:end], scratch[start:end])
		}
		start = end
	}
}

func insertionSort(entries []sortEntry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].getKey() > e.getKey(); i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
