// Package sliceutil picks from and groups slices, keeping their order.
package sliceutil

import "slices"

// GatherByIndex returns the values at the given positions.
func GatherByIndex[T any](values []T, indices []int) []T {
	gathered := make([]T, len(indices))
	for i, index := range indices {
		gathered[i] = values[index]
	}
	return gathered
}

// GroupBy splits list into the groups with equal keys, in order of appearance.
func GroupBy[T any, K comparable](list []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range list {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i = len(groups)
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Deduplicate returns a new list without repeats, in order of appearance.
func Deduplicate[T comparable](list []T) []T {
	return DeduplicateBy(list, func(item T) T { return item })
}

// DeduplicateBy returns a new list of the first item with each key.
func DeduplicateBy[T any, K comparable](list []T, key func(T) K) (distinctItems []T) {
	seen := map[K]bool{}
	for _, item := range list {
		if k := key(item); !seen[k] {
			seen[k] = true
			distinctItems = append(distinctItems, item)
		}
	}
	return distinctItems
}

// Filter returns a new slice of the items that isKept accepts.
func Filter[T any](list []T, isKept func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !isKept(item) })
}
