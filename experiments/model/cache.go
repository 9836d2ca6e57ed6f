package model

import "sync"

// Cache computes each key's value once, however many goroutines ask for it.
// The zero value is empty and ready to use.
type Cache struct{ entries sync.Map }

// GetOrCompute returns the value under a key, which is of a type that is private to the caller.
func GetOrCompute[K comparable, V any](cache *Cache, key K, compute func() (V, error)) (V, error) {
	entry, isCached := cache.entries.Load(key)
	if !isCached {
		entry, _ = cache.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}
