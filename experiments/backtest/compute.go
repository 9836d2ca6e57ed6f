package backtest

import (
	"context"

	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
)

// ComputeJobs runs jobs on goroutineCount goroutines, and passes each one's results
// to emit, which must be safe for concurrent use. The runs of a job that returns an
// error are failed runs. It clears each job as it starts, to free what jobs share.
func ComputeJobs(
	ctx context.Context,
	jobs []Job,
	goroutineCount int,
	readResults ResultReader,
	emit func(Job, []domain.Result) error,
) error {
	pool := workerpool.NewPool(goroutineCount)
	ctx = workerpool.NewContext(ctx, pool)
	return pool.RunJobs(ctx, len(jobs), func(i int) error {
		job := jobs[i]
		jobs[i] = Job{}
		var results []domain.Result
		err := workerpool.RecoverPanic(func() (err error) {
			results, err = job.computeResults(ctx, readResults)
			return err
		})
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			results = make([]domain.Result, len(job.Runs))
			for j, spec := range job.Runs {
				results[j] = NewResult(*spec, domain.Traits{Label: spec.Model})
				markFailed(&results[j], err)
			}
		}
		return emit(job, results)
	})
}
