package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/importer"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// expectedResultFunc returns what a stored result should be.
type expectedResultFunc func(stored *domain.Result) (domain.Result, error)

func (v *verification) recomputeRuns(ctx context.Context, runs []*domain.ExperimentRun) error {
	var importedRuns, blockedRuns []*domain.ExperimentRun
	var specs []*domain.RunSpec
	runsByID := map[domain.RunID]*domain.ExperimentRun{}
	for _, run := range runs {
		if run.AlgorithmVersion == domain.ImportedAlgorithmVersion {
			importedRuns = append(importedRuns, run)
			continue
		}
		if v.isBlocked(run) {
			blockedRuns = append(blockedRuns, run)
			continue
		}
		specs = append(specs, &run.RunSpec)
		runsByID[run.ID] = run
	}
	v.compareResults(importedRuns, func(stored *domain.Result) (domain.Result, error) {
		return importer.ScoreImportedRun(v.datasets[stored.DatasetKey].storedData, stored.RunSpec, stored.Forecasts)
	})
	v.checkBlockedRuns(blockedRuns)
	jobs, err := backtest.PlanJobs(specs, func(key string) backtest.Study { return v.datasets[key].study })
	if err != nil {
		return fmt.Errorf("%s: a run has params that tracker never writes (%w); get a fresh copy", v.DB.GetPath(), err)
	}
	reportProgress, finishProgress := v.StartProgress(len(specs))
	defer finishProgress()
	var mutex sync.Mutex
	comparedCount := 0
	compareJob := func(_ backtest.Job, results []domain.Result) error {
		mutex.Lock()
		defer mutex.Unlock()
		v.compareJobResults(results, runsByID)
		comparedCount = min(len(specs), comparedCount+len(results))
		reportProgress(comparedCount, float64(comparedCount)/float64(len(specs)))
		return nil
	}
	if err := backtest.ComputeJobs(ctx, jobs, v.GoroutineCount, v.DB.VisitResultsByID, compareJob); err != nil {
		return err
	}
	return backtest.ComputeJobs(ctx, v.planScratchJobs(specs), v.GoroutineCount, v.DB.VisitResultsByID, compareJob)
}

// planScratchJobs withdraws the mismatch of each run that may have been fitted from scratch, to compare it with such a fit.
func (v *verification) planScratchJobs(specs []*domain.RunSpec) (jobs []backtest.Job) {
	for _, spec := range specs {
		if v.mismatches[spec.ID] == nil {
			continue
		}
		if job, differs := backtest.PlanScratchJob(spec, v.datasets[spec.DatasetKey].study); differs {
			delete(v.mismatches, spec.ID)
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// compareJobResults releases each result after its comparison, so that a large job's memory is freed gradually.
func (v *verification) compareJobResults(results []domain.Result, runsByID map[domain.RunID]*domain.ExperimentRun) {
	runs := make([]*domain.ExperimentRun, len(results))
	indices := map[domain.RunID]int{}
	for i := range results {
		runs[i] = runsByID[results[i].ID]
		indices[results[i].ID] = i
	}
	v.compareResults(runs, func(stored *domain.Result) (domain.Result, error) {
		expected := results[indices[stored.ID]]
		results[indices[stored.ID]] = domain.Result{}
		return expected, nil
	})
}

// compareResults counts each run as passed or mismatched.
func (v *verification) compareResults(runs []*domain.ExperimentRun, getExpected expectedResultFunc) {
	remaining := runs
	err := workerpool.RecoverPanic(func() error {
		return v.DB.VisitResults(runs, func(run *domain.ExperimentRun, stored *domain.Result) error {
			remaining = remaining[1:]
			mismatch := workerpool.RecoverPanic(func() error { return compareResult(stored, getExpected) })
			if !v.recordMismatch(run.ID, mismatch) {
				v.summary.PassedCount++
			}
			return nil
		})
	})
	switch {
	case len(remaining) == 1:
		v.recordMismatch(remaining[0].ID, err)
	case err != nil: // reading the remaining runs one by one isolates the unreadable ones
		for singleRun := range slices.Chunk(remaining, 1) {
			v.compareResults(singleRun, getExpected)
		}
	}
}

func compareResult(stored *domain.Result, getExpected expectedResultFunc) error {
	expected, err := getExpected(stored)
	switch {
	case err != nil:
		return err
	case expected.ID != stored.ID:
		return errors.New("its id is not that of its forecasts")
	case expected.Status == domain.StatusFailed:
		return errors.New("it fails when recomputed: " + expected.Reason)
	}
	if difference := store.FindDifference(stored, &expected); difference != "" {
		return errors.New("stored against recomputed: " + difference)
	}
	return nil
}
