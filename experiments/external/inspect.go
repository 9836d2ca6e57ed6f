package external

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// ComponentCountArgument is the param under which a factor model receives its bottleneck.
const ComponentCountArgument = "n_components"

// InspectProgram sets the program's TakesSeed. A command takes one, and is not started. For
// a class it starts workerCount workers, checks the constructor's arguments, and leaves the workers idle.
func (r *Runner) InspectProgram(ctx context.Context, workerCount int) error {
	if r.program.Estimator == "" {
		r.program.TakesSeed = new(true)
		return nil
	}
	workers := make([]*worker, workerCount)
	var group errgroup.Group
	for i := range workers {
		group.Go(func() (err error) {
			workers[i], err = r.acquireWorker(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, w := range workers {
		r.host.releaseWorker(w)
	}
	constructor := workers[0].startReply.signature
	if err := r.checkArguments(constructor); err != nil {
		return err
	}
	r.program.TakesSeed = new(slices.Contains(constructor.Arguments, "random_state"))
	return nil
}

func (r *Runner) checkArguments(constructor signature) error {
	if constructor.AcceptsAnyArgument {
		return nil
	}
	for _, name := range r.program.ParamNames {
		if !slices.Contains(constructor.Arguments, name) {
			return fmt.Errorf("%s has no argument %s; %s",
				r.program.Estimator, name, usererror.SuggestName(name, constructor.Arguments))
		}
	}
	if r.task == domain.FactorTask && !slices.Contains(constructor.Arguments, ComponentCountArgument) {
		return fmt.Errorf("%s has no argument %s, as which a factor model receives bottleneck",
			r.program.Estimator, ComponentCountArgument)
	}
	return nil
}
