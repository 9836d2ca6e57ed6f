// Package testenv finds the optional programs that some tests need.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"sync"
	"testing"
)

var (
	hasPython = sync.OnceValue(func() bool {
		const script = "import importlib.util, sys; sys.exit(importlib.util.find_spec('sklearn') is None)"
		return exec.Command(cmp.Or(os.Getenv("TRACKER_PYTHON"), "python3"), "-c", script).Run() == nil
	})
	hasR = sync.OnceValue(func() bool { return exec.Command("Rscript", "-e", "library(jsonlite)").Run() == nil })
)

// RequirePython skips a test unless $TRACKER_PYTHON, or python3, has scikit-learn.
func RequirePython(t testing.TB) {
	t.Helper()
	requireProgram(t, hasPython(), "Python with scikit-learn")
}

// RequireR skips a test unless Rscript has jsonlite.
func RequireR(t testing.TB) {
	t.Helper()
	requireProgram(t, hasR(), "R with jsonlite")
}

// requireProgram fails the test if $TRACKER_TEST_INTERPRETERS is set, as it is in CI.
func requireProgram(t testing.TB, isInstalled bool, name string) {
	t.Helper()
	switch {
	case isInstalled:
	case os.Getenv("TRACKER_TEST_INTERPRETERS") != "":
		t.Fatalf("%s is not installed", name)
	default:
		t.Skipf("%s is not installed", name)
	}
}
