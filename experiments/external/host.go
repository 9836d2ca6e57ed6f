// Package external runs users' own models: Python classes, through an embedded
// adapter, and programs that speak the JSON Lines protocol of docs/own-models.md.
package external

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// Host owns the worker processes of one command. It is safe for concurrent use,
// and its zero value refuses to start stored programs.
type Host struct {
	// AllowStoredPrograms is the user's consent to run programs that come from a tracker file.
	AllowStoredPrograms bool

	mutex       sync.Mutex
	workers     []*worker // idle or not
	idleWorkers []*worker // the most recently used last
}

// Runner fits the models of one program.
type Runner struct {
	host    *Host
	program *domain.Program
	task    domain.Task
	// isLocal is set only by NewLocalRunner, for a program from a config file that the user named.
	isLocal bool
	// executablePath, if set, replaces the first word of the command.
	executablePath string
}

// NewStoredRunner returns the runner of a program from a tracker file. It starts
// no process unless the host allows stored programs.
func (h *Host) NewStoredRunner(program *domain.Program, task domain.Task) *Runner {
	return &Runner{host: h, program: program, task: task}
}

// GetProgram returns the program that the runner starts.
func (r *Runner) GetProgram() *domain.Program { return r.program }

// ErrNotAllowed is the refusal to start programs from a tracker file.
var ErrNotAllowed = errors.New("a tracker file never runs code by itself")

// CheckPermission returns ErrNotAllowed, with what would run, if any of the runners may not start its program.
func CheckPermission(runners ...*Runner) error {
	summaries := ""
	for _, r := range runners {
		if !r.isLocal && !r.host.AllowStoredPrograms {
			summaries += "\n  " + r.program.FormatSummary()
		}
	}
	if summaries == "" {
		return nil
	}
	return usererror.Errorf("%w, and this would run:%s\nIf you trust the file, add %s. "+
		"Its table program_file holds the stored files, for `tracker sql` to show",
		ErrNotAllowed, summaries, usererror.Option("allow_commands"))
}

// acquireWorker starts a worker only if none is idle, so a program has at most one for each job slot.
func (r *Runner) acquireWorker(ctx context.Context) (*worker, error) {
	if w := r.host.takeIdleWorker(r); w != nil {
		return w, nil
	}
	w, err := r.startWorker(ctx)
	if err != nil {
		return nil, err
	}
	r.host.mutex.Lock()
	defer r.host.mutex.Unlock()
	r.host.workers = append(slices.DeleteFunc(r.host.workers, (*worker).hasExited), w)
	return w, nil
}

func (h *Host) takeIdleWorker(runner *Runner) *worker {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.idleWorkers = slices.DeleteFunc(h.idleWorkers, (*worker).hasExited)
	for i, w := range slices.Backward(h.idleWorkers) {
		if w.runner == runner {
			h.idleWorkers = slices.Delete(h.idleWorkers, i, i+1)
			return w
		}
	}
	return nil
}

// releaseWorker bounds the memory of a study with many programs, by stopping the longest idle worker.
func (h *Host) releaseWorker(w *worker) {
	maxIdleCount := max(8, 2*runtime.GOMAXPROCS(0))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.idleWorkers = append(h.idleWorkers, w)
	if len(h.idleWorkers) > maxIdleCount {
		go h.idleWorkers[0].stopProgram()
		h.idleWorkers = h.idleWorkers[1:]
	}
}

// Close stops every worker, and waits until their processes have ended.
func (h *Host) Close() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var group sync.WaitGroup
	for _, w := range h.workers {
		group.Go(w.stopProgram)
	}
	group.Wait()
	h.workers = nil
	h.idleWorkers = nil
}
