package experiments

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// Runner computes work and saves it.
type Runner struct {
	DB             *store.DB
	GoroutineCount int
	Build          domain.Build
	// Prepare readies DB while the first jobs compute. Nothing is saved before it returns.
	Prepare func() (ProgressFunc, error)
}

// ProgressFunc is told how many runs have finished, and their share of the cost.
type ProgressFunc func(runCount int, costShare float64)

// Summary counts the runs that were saved.
type Summary struct {
	Counts map[domain.Status]int
	// Examples holds, for each status other than StatusDone, a few runs whose models or reasons differ.
	Examples map[domain.Status][]domain.Run
}

const maxExampleCount = 8

func (s Summary) addExample(run domain.Run) {
	examples := s.Examples[run.Status]
	isListed := slices.ContainsFunc(examples, func(example domain.Run) bool {
		return example.Model == run.Model && getReasonKind(example.Reason) == getReasonKind(run.Reason)
	})
	if !isListed && len(examples) < maxExampleCount {
		s.Examples[run.Status] = append(examples, run)
	}
}

// getReasonKind returns a reason's first line without its digits.
func getReasonKind(reason string) string {
	firstLine, _, _ := strings.Cut(reason, "\n")
	return strings.Join(strings.FieldsFunc(firstLine, unicode.IsDigit), "")
}

// GetSavedCount returns how many runs were saved.
func (s Summary) GetSavedCount() int {
	return s.Counts[domain.StatusDone] + s.Counts[domain.StatusDiverged] + s.Counts[domain.StatusFailed]
}

// execution is the state of one call of Runner.Run.
type execution struct {
	Runner
	summary   Summary
	totalCost int64
	progress  progressCounter
}

// RunPlan does the work. If ctx ends, it saves the runs that had finished and returns ctx's error.
func (r Runner) RunPlan(ctx context.Context, work Work) (Summary, error) {
	state := &execution{Runner: r, summary: Summary{Counts: map[domain.Status]int{}, Examples: map[domain.Status][]domain.Run{}}}
	var dependentJobs []backtest.Job
	for _, job := range work.jobs {
		state.totalCost += job.EstimatedCost + 1
		if job.ReadsResults {
			dependentJobs = append(dependentJobs, job)
		}
	}
	independentJobs := slices.DeleteFunc(work.jobs, func(job backtest.Job) bool { return job.ReadsResults })
	err := state.runJobs(ctx, independentJobs)
	if err == nil && dependentJobs != nil {
		err = state.runJobs(ctx, dependentJobs)
	}
	return state.summary, err
}

// runJobs computes on the worker pool, and saves on the calling goroutine, which is the only writer.
func (e *execution) runJobs(ctx context.Context, jobs []backtest.Job) error {
	finished := make(chan resultBatch)
	batches := make(chan []domain.Result)
	computeCtx, cancelComputing := context.WithCancel(ctx)
	defer cancelComputing()

	var group errgroup.Group
	group.Go(func() error {
		defer close(finished)
		return backtest.ComputeJobs(
			computeCtx,
			jobs,
			e.GoroutineCount,
			e.DB.VisitResultsByID,
			func(job backtest.Job, results []domain.Result) error {
				sendResults(finished, results, float64(job.EstimatedCost+1)/float64(e.totalCost))
				return nil
			},
		)
	})
	var saveErr error
	if e.progress.report == nil {
		e.progress.report, saveErr = e.Prepare()
	}
	if saveErr != nil {
		cancelComputing()
		e.progress.report = func(int, float64) {}
	}
	group.Go(func() error {
		defer close(batches)
		collectResults(finished, batches, &e.progress)
		return nil
	})
	for batch := range batches {
		if saveErr == nil {
			saveErr = e.saveResults(batch)
		}
		if saveErr != nil {
			cancelComputing()
		}
	}
	return cmp.Or(saveErr, group.Wait())
}

func (e *execution) saveResults(results []domain.Result) error {
	for i := range results {
		_, environment := results[i].Build.SplitPlatform()
		results[i].Build = e.Build
		results[i].Build.AddEnvironment(environment)
	}
	if err := e.DB.SaveResults(results); err != nil {
		return err
	}
	for _, result := range results {
		e.summary.Counts[result.Status]++
		if result.Status != domain.StatusDone {
			e.summary.addExample(result.Run)
		}
	}
	return nil
}
