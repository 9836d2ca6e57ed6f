// Package workerpool limits how many goroutines compute at once, across nested loops.
package workerpool

import (
	"cmp"
	"context"
	"fmt"
)

// Pool limits how many goroutines compute at once: each needs one of its slots.
// Calls of RunEach may nest, so a long job spreads over the cores that are idle.
type Pool struct {
	idleSlots     chan struct{} // slots that nobody holds
	slotTransfers chan struct{} // hands a slot straight to a call of RunEach that is waiting for one
}

// NewPool returns a pool of slotCount slots, one of which the caller holds.
func NewPool(slotCount int) *Pool {
	p := &Pool{idleSlots: make(chan struct{}, slotCount), slotTransfers: make(chan struct{})}
	for range slotCount - 1 {
		p.idleSlots <- struct{}{}
	}
	return p
}

// RunEach calls task for 0 to taskCount-1, starting them in order, in the caller's slot and
// any that come free. It stops at the first error, and reports a panic as one.
func (p *Pool) RunEach(ctx context.Context, taskCount int, task func(i int) error) error {
	if taskCount == 1 && ctx.Err() == nil {
		return RecoverPanic(func() error { return task(0) })
	}
	return p.runLoop(ctx, taskCount, false, task)
}

// RunJobs is RunEach for the outermost loop. It starts a job only with a slot that
// no job under way can use. Jobs then finish one after another, not all at once,
// so few are held in memory and one is saved while the next is computed.
func (p *Pool) RunJobs(ctx context.Context, jobCount int, task func(i int) error) error {
	return p.runLoop(ctx, jobCount, true, task)
}

func (p *Pool) runLoop(ctx context.Context, taskCount int, isOutermost bool, task func(i int) error) (err error) {
	completions := make(chan error)
	var nextIndex, runningCount int
	hasMoreWork := func() bool {
		if nextIndex < taskCount {
			err = cmp.Or(err, ctx.Err())
		}
		return nextIndex < taskCount && err == nil
	}
	startTask := func() {
		go func(i int) { completions <- RecoverPanic(func() error { return task(i) }) }(nextIndex)
		nextIndex++
		runningCount++
	}
	if hasMoreWork() {
		startTask()
	}
	for runningCount > 0 {
		var idleSlots, handoff chan struct{}
		if hasMoreWork() {
			idleSlots = p.idleSlots
			if !isOutermost {
				handoff = p.slotTransfers
			}
		}
		select {
		case <-idleSlots:
			startTask()
		case <-handoff:
			startTask()
		case result := <-completions:
			runningCount--
			err = cmp.Or(err, result)
			switch {
			case hasMoreWork() && (!isOutermost || runningCount == 0):
				startTask()
			case runningCount > 0: // the last slot is the caller's again
				p.releaseSlot()
			}
		}
	}
	return err
}

func (p *Pool) releaseSlot() {
	select {
	case p.slotTransfers <- struct{}{}:
	default:
		p.idleSlots <- struct{}{}
	}
}

// CountIdleSlots returns how many slots nobody holds.
func (p *Pool) CountIdleSlots() int { return len(p.idleSlots) }

// RecoverPanic calls task, and returns a panic as an error, so that one bad job cannot
// take a whole sweep with it.
func RecoverPanic(task func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	return task()
}
