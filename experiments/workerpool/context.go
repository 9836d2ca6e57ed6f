package workerpool

import "context"

type contextKey struct{}

// NewContext returns a context that carries a pool, for the nested loops of a job.
func NewContext(ctx context.Context, pool *Pool) context.Context {
	return context.WithValue(ctx, contextKey{}, pool)
}

// FromContext returns the pool that ctx carries, or else a pool of one slot.
func FromContext(ctx context.Context) *Pool {
	if pool, isPresent := ctx.Value(contextKey{}).(*Pool); isPresent {
		return pool
	}
	return NewPool(1)
}
