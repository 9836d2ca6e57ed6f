package workerpool

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// concurrencyGauge counts what is under way, and remembers the most.
type concurrencyGauge struct {
	mutex                  sync.Mutex
	currentCount, maxCount int
}

func (g *concurrencyGauge) addCount(n int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.currentCount += n
	g.maxCount = max(g.maxCount, g.currentCount)
}

// The clock is synctest's, so the durations count steps of work.
func TestPoolUsesExactlyItsSlots(t *testing.T) {
	for _, c := range []struct {
		slotCount int
		parts     []int // of each job
		stepCount int
	}{
		{1, []int{3, 2}, 5},
		{4, []int{8}, 2},
		{2, []int{1, 7}, 4},
		{3, []int{1, 1, 1, 1, 1, 1}, 2},
		{2, []int{10, 4, 10, 10, 6}, 20},
	} {
		synctest.Test(t, func(t *testing.T) {
			var jobs, parts concurrencyGauge
			pool, start := NewPool(c.slotCount), time.Now()
			err := pool.RunJobs(t.Context(), len(c.parts), func(job int) error {
				jobs.addCount(1)
				defer jobs.addCount(-1)
				return pool.RunEach(t.Context(), c.parts[job], func(int) error {
					parts.addCount(1)
					defer parts.addCount(-1)
					time.Sleep(time.Second)
					return nil
				})
			})
			stepCount := int(time.Since(start) / time.Second)
			if err != nil || stepCount != c.stepCount || parts.maxCount != c.slotCount || jobs.maxCount > c.slotCount || pool.CountIdleSlots() != c.slotCount-1 {
				t.Errorf("%+v: error %v, %d steps, at most %d parts and %d jobs at once, %d slots idle after",
					c, err, stepCount, parts.maxCount, jobs.maxCount, pool.CountIdleSlots())
			}
		})
	}
}

func TestPoolStopsAtAnErrorAPanicOrCancellation(t *testing.T) {
	for _, expected := range []string{"no good", "internal error: oops", "context canceled"} {
		ctx, cancel := context.WithCancel(t.Context())
		callCount := 0
		err := NewPool(1).RunEach(ctx, 10, func(int) error {
			switch callCount++; {
			case callCount < 3:
			case expected == "no good":
				return errors.New(expected)
			case expected == "context canceled":
				cancel()
			default:
				panic("oops")
			}
			return nil
		})
		if cancel(); err == nil || err.Error() != expected || callCount != 3 {
			t.Errorf("error %v after %d calls, expected %q after 3", err, callCount, expected)
		}
	}
}
