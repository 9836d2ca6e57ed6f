// Package verify recomputes stored runs from the tracker file alone, and compares all that is stored.
package verify

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/store"
)

// Verifier holds the settings of a verification.
type Verifier struct {
	DB             *store.DB
	Host           *external.Host // runs users' own models
	GoroutineCount int
	SampleSize     int    // how many runs of an experiment to recompute; 0 for all
	SampleSeed     uint64 // selects them
	// StartProgress receives the number of runs that will be recomputed. It returns
	// a function that reports progress, and one that ends the report.
	StartProgress func(runCount int) (report func(runCount int, share float64), finish func())
}

// Summary accounts for each run of an experiment.
type Summary struct {
	Experiment            domain.Experiment
	PassedCount           int
	Mismatches            []string // each names a run, and says how it differs
	FailedCount           int      // skipped, since they have no result
	UnknownAlgorithmCount int      // skipped, since this program lacks their algorithm
	UnsampledCount        int
	MissingCount          int // planned, but not in the file
	// BlockedPrograms were not allowed to start. Of their runs, RescoredCount were
	// checked against their stored outputs, and BlockedCount were skipped.
	BlockedPrograms []*domain.Program
	RescoredCount   int
	BlockedCount    int
}

// VerifyExperiments checks the file's structure, and then each experiment.
func (v Verifier) VerifyExperiments(ctx context.Context, versions []domain.Experiment) ([]Summary, error) {
	if err := v.DB.CheckIntegrity(); err != nil {
		return nil, errors.New(err.Error()) // a failed verification, not an input error
	}
	programs, err := v.DB.ListPrograms()
	if err != nil {
		return nil, err
	}
	registry := experiments.NewStoredRegistry(programs, v.Host)
	programsByKey := map[string]*domain.Program{}
	for _, program := range programs {
		programsByKey[program.ComputeKey()] = program
	}
	var summaries []Summary
	for _, experiment := range versions {
		current := &verification{
			Verifier:   v,
			summary:    Summary{Experiment: experiment},
			registry:   registry,
			programs:   programsByKey,
			mismatches: map[domain.RunID]error{},
			datasets:   map[string]*checkedDataset{},
		}
		if err := current.verifyRuns(ctx); err != nil {
			return nil, err
		}
		for id, err := range current.mismatches {
			current.summary.Mismatches = append(current.summary.Mismatches, fmt.Sprintf("run %s: %v", id, err))
		}
		slices.Sort(current.summary.Mismatches)
		summaries = append(summaries, current.summary)
	}
	return summaries, nil
}

// verification is the state of verifying one experiment.
type verification struct {
	Verifier
	summary    Summary
	registry   model.Registry
	programs   map[string]*domain.Program // by key
	datasets   map[string]*checkedDataset // by key
	mismatches map[domain.RunID]error
}

func (v *verification) verifyRuns(ctx context.Context) error {
	stored, err := v.DB.ReadExperimentRuns(v.summary.Experiment)
	if err != nil {
		return err
	}
	v.summary.MissingCount = stored.MissingCount
	// Two data sets may differ only in name, and then share their runs.
	runs := sliceutil.DeduplicateBy(slices.Concat(stored.Runs, stored.SupersededRuns),
		func(run *domain.ExperimentRun) domain.RunID { return run.ID })
	runs = slices.DeleteFunc(runs, func(run *domain.ExperimentRun) bool { return !v.checkSpec(run) })
	// A study knows all its horizons only after every run has been inspected.
	for _, data := range v.datasets {
		data.checkDerivedValues()
	}
	runs = slices.DeleteFunc(runs, func(run *domain.ExperimentRun) bool {
		return v.recordMismatch(run.ID, v.datasets[run.DatasetKey].err)
	})
	if v.SampleSize > 0 && v.SampleSize < len(runs) {
		random := rand.New(rand.NewPCG(v.SampleSeed, 0))
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		v.summary.UnsampledCount = len(runs) - v.SampleSize
		runs = runs[:v.SampleSize]
	}
	return v.recomputeRuns(ctx, runs)
}

// checkSpec reports whether a run can be recomputed. If not, it counts the run in the summary.
func (v *verification) checkSpec(run *domain.ExperimentRun) bool {
	data := v.getDataset(run.DatasetKey)
	descriptor := v.registry.FindRunDescriptor(run.Task, run.RunSpec)
	switch {
	case data.err != nil:
		v.recordMismatch(run.ID, data.err)
	case run.AlgorithmVersion == domain.ImportedAlgorithmVersion:
		return true
	case experiments.ComputeRunID(run.RunSpec) != run.ID:
		v.recordMismatch(run.ID, errors.New("its id is not that of its data, model, params and seed"))
	case run.Status == domain.StatusFailed:
		v.summary.FailedCount++
	case descriptor == nil && run.Dependencies.GetProgramKey() != "":
		v.recordMismatch(run.ID, errors.New("the file lacks its program"))
	case descriptor == nil:
		v.summary.UnknownAlgorithmCount++
	default:
		info, err := data.inspectRun(run.RunSpec, descriptor)
		if v.recordMismatch(run.ID, err) {
			return false
		}
		if info.AlgorithmVersion == run.AlgorithmVersion {
			return true
		}
		v.summary.UnknownAlgorithmCount++
	}
	return false
}

// recordMismatch records err against a run, and reports whether err is non-nil.
func (v *verification) recordMismatch(id domain.RunID, err error) bool {
	if err != nil {
		v.mismatches[id] = err
	}
	return err != nil
}
