package experiments

import (
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/diskspace"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// Work is a shard's runs, and the jobs that compute those not yet stored.
type Work struct {
	PlannedCount, StoredCount int

	jobs         []backtest.Job
	minimumBytes int64
}

// GetPendingCount returns how many runs are left to compute.
func (w Work) GetPendingCount() int { return w.PlannedCount - w.StoredCount }

// NewWork returns what is left to do of some of the plan's runs.
func (p *Plan) NewWork(runs []*domain.RunSpec) (Work, error) {
	pending := slices.DeleteFunc(slices.Clone(runs), p.IsCompleted)
	work := Work{PlannedCount: len(runs), StoredCount: len(runs) - len(pending)}
	var err error
	work.jobs, err = p.planJobs(pending)
	for _, job := range work.jobs {
		work.minimumBytes += job.MinimumBytes
	}
	return work, err
}

// CheckDiskSpace refuses work whose results cannot fit beside the tracker file.
func (w Work) CheckDiskSpace(dbPath string) error {
	availableBytes, isKnown := diskspace.GetAvailableBytes(filepath.Dir(dbPath))
	if !isKnown || uint64(w.minimumBytes) <= availableBytes {
		return nil
	}
	return usererror.Errorf("the results of %d runs need at least %s, and the disk of %s has %s free; "+
		"shorten the grid, raise refit_every, lower epochs, or write to another disk",
		w.GetPendingCount(), humanize.Bytes(uint64(w.minimumBytes)), dbPath, humanize.Bytes(availableBytes))
}
