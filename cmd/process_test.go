package cmd

import (
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// workspace is a directory in which a test runs tracker as a process.
type workspace struct {
	*testing.T
	directory   string
	environment []string
}

func newWorkspace(t *testing.T) workspace {
	return workspace{t, t.TempDir(), append(os.Environ(), rootEnvironmentVariable+"="+getRepositoryRoot(t), "TRACKER_DB=")}
}

func (w workspace) getPath(name string) string { return w.directory + string(os.PathSeparator) + name }

func (w workspace) requireNoError(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) newCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), program, args...)
	cmd.Dir, cmd.Env = w.directory, w.environment
	return cmd
}

// runTracker runs tracker, and returns its exit code and all that it printed.
func (w workspace) runTracker(args ...string) (int, string) {
	w.Helper()
	cmd := w.newCommand("tracker", args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		w.requireNoError(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

// assertExit runs tracker, which must exit with code and print the expected text.
func (w workspace) assertExit(code int, expected string, args ...string) string {
	w.Helper()
	actual, out := w.runTracker(args...)
	if actual != code || !strings.Contains(out, expected) {
		w.Fatalf("tracker %q: expected exit code %d and %q, actual %d and\n%s", args, code, expected, actual, out)
	}
	return out
}

// executeSQL changes tracker.db as another program would.
func (w workspace) executeSQL(statement string) {
	w.Helper()
	db, err := sql.Open("sqlite", w.getPath("tracker.db"))
	w.requireNoError(err)
	_, err = db.Exec(statement)
	w.requireNoError(errors.Join(err, db.Close()))
}

// readResults reads every run of a file's default experiment, and counts the missing.
func (w workspace) readResults(name string) (results map[domain.RunID]domain.Result, missing int) {
	w.Helper()
	db, err := store.OpenDB(w.getPath(name))
	w.requireNoError(err)
	defer func() { w.requireNoError(db.Close()) }()
	w.requireNoError(db.CheckIntegrity())
	e, err := db.FindExperiment("")
	w.requireNoError(err)
	members, err := db.ReadExperimentRuns(e)
	w.requireNoError(err)
	results = map[domain.RunID]domain.Result{}
	w.requireNoError(db.VisitResults(members.Runs, func(_ *domain.ExperimentRun, r *domain.Result) error {
		results[r.ID] = *r
		return nil
	}))
	return results, members.MissingCount
}

// assertSubsetOf checks that a file plans the runs of a clean one, and that each
// that it has is whole. It returns how many are missing.
func (w workspace) assertSubsetOf(expectedResults map[domain.RunID]domain.Result, name string) int {
	w.Helper()
	results, missing := w.readResults(name)
	if len(results)+missing != len(expectedResults) {
		w.Fatalf("%s has %d runs and lacks %d, of %d", name, len(results), missing, len(expectedResults))
	}
	for id, actual := range results {
		expected := expectedResults[id]
		if difference := store.FindDifference(&actual, &expected); difference != "" {
			w.Fatalf("%s: run %s: %s", name, id, difference)
		}
	}
	return missing
}

func (w workspace) assertEqualTo(expectedResults map[domain.RunID]domain.Result, name string) {
	w.Helper()
	if missing := w.assertSubsetOf(expectedResults, name); missing > 0 {
		w.Fatalf("%s lacks %d runs", name, missing)
	}
}

// computeExpectedResults runs a study, undisturbed, into clean.db.
func (w workspace) computeExpectedResults(args ...string) map[domain.RunID]domain.Result {
	w.Helper()
	w.assertExit(0, "Saved", append([]string{"run", "--db", "clean.db"}, args...)...)
	results, _ := w.readResults("clean.db")
	return results
}
