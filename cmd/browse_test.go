package cmd

import (
	"io"
	"path/filepath"
	"testing"
)

// A commit needs every reader gone, so a run that succeeds while sql is held up
// in the middle of its output shows that a pager would hold up no sweep.
func TestSQLHoldsNoLockWhileItPrints(t *testing.T) {
	assets := loadAssets(getRepositoryRoot(t))
	db := filepath.Join(t.TempDir(), "study.db")
	tracker := func(stdout io.Writer, args ...string) {
		a := &app{Assets: assets, stdout: stdout, stderr: io.Discard}
		if err := a.runCommandLine(append([]string{"tracker", "--db", db}, args...)); err != nil {
			t.Errorf("%v: %v", args, err)
		}
	}
	tracker(io.Discard, "run", "ae_sweep", "--set", "model=pca")

	pager, pipe := io.Pipe()
	go func() {
		tracker(pipe, "sql", "SELECT * FROM counter, runs", "--format", "csv")
		_ = pipe.Close()
	}()
	if _, err := pager.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	tracker(io.Discard, "run", "ae_sweep", "--set", "model=pca", "--set", "bottleneck=6")
	if n, err := io.Copy(io.Discard, pager); err != nil || n < 1<<20 {
		t.Errorf("the pager received %d more bytes, %v; expected more than any buffer holds", n, err)
	}
}
