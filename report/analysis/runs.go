package analysis

import (
	"example.com/tracker/internal/domain"
)

// runSet is a set of runs. Two studies that share a run each have their own pointer to it.
type runSet map[*domain.ExperimentRun]bool

func newRunSet(runs []*domain.ExperimentRun) runSet {
	set := make(runSet, len(runs))
	for _, run := range runs {
		set[run] = true
	}
	return set
}

func (s runSet) containsRun(run *domain.ExperimentRun) bool { return s[run] }

// filterRuns differs from sliceutil.Filter in returning nil if no run matches, which callers test for.
func filterRuns(runs []*domain.ExperimentRun, predicate func(*domain.ExperimentRun) bool) []*domain.ExperimentRun {
	var kept []*domain.ExperimentRun
	for _, run := range runs {
		if predicate(run) {
			kept = append(kept, run)
		}
	}
	return kept
}

// IsDone reports whether a run has results.
func IsDone(run *domain.ExperimentRun) bool { return run.Status == domain.StatusDone }

func isImported(run *domain.ExperimentRun) bool {
	return run.AlgorithmVersion == domain.ImportedAlgorithmVersion
}

func getLabel(run *domain.ExperimentRun) string { return run.Traits.Label }

// matchLabel returns a predicate for the runs with a label.
func matchLabel(label string) func(*domain.ExperimentRun) bool {
	return func(run *domain.ExperimentRun) bool { return run.Traits.Label == label }
}
