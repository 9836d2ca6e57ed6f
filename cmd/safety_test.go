//go:build unix

package cmd

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// longSweep stores enough to need several commits.
var longSweep = []string{"ae_sweep", "--set", "epochs=3", "--set", "seed=1..96"}

// TRACKER_KILLS=100 gives the long version. A sweep that ends starts afresh.
func TestKilledSweepResumes(t *testing.T) {
	w, random := newWorkspace(t), rand.New(rand.NewPCG(1, 2))
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("TRACKER_KILLS"), "6"))
	w.requireNoError(err)
	start := time.Now()
	expectedResults := w.computeExpectedResults(longSweep...)
	span := time.Since(start)
	sweep := append([]string{"run"}, longSweep...)
	journals, partial := 0, 0
	for killed := 0; killed < kills; {
		if !w.killAfter(time.Duration(random.Float64()*float64(span)), killed%2 == 1, sweep) {
			w.assertEqualTo(expectedResults, "tracker.db")
			w.requireNoError(os.Remove(w.getPath("tracker.db")))
			continue
		}
		if killed++; w.hasFile("tracker.db-journal") {
			journals++
		}
		code, out := w.runTracker("compare")
		if strings.Contains(out, "no experiments yet") {
			continue
		}
		w.assertExit(0, "ok", "sql", "PRAGMA integrity_check")
		missing := w.assertSubsetOf(expectedResults, "tracker.db")
		if missing > 0 && !strings.Contains(out, strconv.Itoa(missing)) || code != 0 && missing < len(expectedResults) {
			t.Fatalf("with %d runs missing, compare exits %d and says\n%s", missing, code, out)
		}
		if 0 < missing && missing < len(expectedResults) {
			partial++
		}
	}
	w.assertExit(0, "", sweep...)
	w.assertEqualTo(expectedResults, "tracker.db")
	t.Logf("of %d kills, %d left a journal and %d left part of the sweep", kills, journals, partial)
}

func (w workspace) hasFile(name string) bool {
	_, err := os.Stat(w.getPath(name))
	return err == nil
}

// killAfter starts tracker and sends it SIGKILL after a delay or, with inCommit,
// in the first write after that. It reports false if tracker ended first.
func (w workspace) killAfter(delay time.Duration, inCommit bool, args []string) bool {
	cmd, ended := w.newCommand("tracker", args...), make(chan error, 1)
	w.requireNoError(cmd.Start())
	go func() { ended <- cmd.Wait() }()
	time.Sleep(delay)
	for inCommit && len(ended) == 0 && !w.hasHotJournal() {
		time.Sleep(100 * time.Microsecond)
	}
	_ = cmd.Process.Kill() // it may have ended
	err := <-ended
	if cmd.ProcessState.Exited() {
		w.requireNoError(err)
	}
	return !cmd.ProcessState.Exited()
}

// hasHotJournal reports whether a commit is changing the file itself: SQLite
// fills in the journal's first bytes just before.
func (w workspace) hasHotJournal() bool {
	journal, _ := os.ReadFile(w.getPath("tracker.db-journal"))
	return len(journal) > 0 && journal[0] != 0
}

func TestEightWritersOnOneNewFile(t *testing.T) {
	w := newWorkspace(t)
	study := []string{"ae_sweep", "--set", "epochs=3"}
	expectedResults := w.computeExpectedResults(study...)
	var writers errgroup.Group
	for i := range 8 {
		// Halves and sixths overlap, so that some runs are offered twice.
		shard := fmt.Sprintf("%d/6", i)
		if i >= 6 {
			shard = fmt.Sprintf("%d/2", i-6)
		}
		writers.Go(func() error {
			if out, err := w.newCommand("tracker", slices.Concat([]string{"run", "--shard", shard}, study)...).CombinedOutput(); err != nil {
				return fmt.Errorf("shard %s: %w\n%s", shard, err, out)
			}
			return nil
		})
	}
	ended := make(chan error, 1)
	go func() { ended <- writers.Wait() }()
	for len(ended) == 0 {
		if code, out := w.runTracker("compare"); code != 0 && !strings.Contains(out, "no experiments yet") && !strings.Contains(out, "no finished run") {
			t.Errorf("compare exits %d: %s", code, out)
		}
	}
	w.requireNoError(<-ended)
	w.assertEqualTo(expectedResults, "tracker.db")
	count := []string{"sql", "--format", "csv", "SELECT (SELECT count(*) FROM result), (SELECT count(*) FROM vector), count(*) FROM config"}
	w.assertExit(0, w.assertExit(0, "", append(count, "--db", "clean.db")...), count...)
}

func TestPagerOnExportDoesNotBlockASweep(t *testing.T) {
	w := newWorkspace(t)
	w.assertExit(0, "Saved", "run", "ae_sweep", "--set", "epochs=1")
	export := w.newCommand("tracker", "export", "features")
	pager, err := export.StdoutPipe()
	w.requireNoError(err)
	w.requireNoError(export.Start())
	_, err = pager.Read(make([]byte, 1)) // and no more, so that the pipe fills
	w.requireNoError(err)
	w.assertExit(0, "Saved 240 runs", "run", "ae_sweep", "--set", "epochs=2")
	w.requireNoError(export.Process.Kill())
	if err := export.Wait(); err == nil {
		t.Error("export had ended, so the test shows nothing")
	}
}

// A limit on the size of files stands in for a full disk.
func TestFullDisk(t *testing.T) {
	w := newWorkspace(t)
	study := []string{"ae_sweep", "--set", "epochs=1"}
	expectedResults := w.computeExpectedResults(study...)
	w.assertExit(0, "Saved", append([]string{"run", "--shard", "0/8"}, study...)...)
	missing := w.assertSubsetOf(expectedResults, "tracker.db")
	w.assertExit(0, "Saved", append([]string{"run", "--db", "large.db"}, longSweep...)...) // outgrows the cache
	// The limit leaves room for the file as it is, since a full disk still lets its pages be restored.
	info, err := os.Stat(w.getPath("tracker.db"))
	if err != nil {
		t.Fatal(err)
	}
	const blockBytes, spareBlocks = 512, 64
	script := fmt.Sprintf(`ulimit -f %d; exec tracker "$@"`, info.Size()/blockBytes+spareBlocks)
	for _, args := range [][]string{
		append([]string{"run"}, study...), {"merge", "clean.db"}, {"merge", "large.db"}, {"merge", "large.db", "--db", "out.db"},
		{"snapshot", "out.db", "--db", "clean.db"},
	} {
		limited := w.newCommand("sh", append([]string{"-c", script, "sh"}, args...)...)
		out, _ := limited.CombinedOutput()
		if limited.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "the disk is full") {
			t.Fatalf("%s: %v\n%s", args[0], limited.ProcessState, out)
		}
		if w.hasFile("tracker.db-journal") || w.assertSubsetOf(expectedResults, "tracker.db") > missing || w.hasFile("out.db") {
			t.Fatalf("%s lost runs, or left part of a file", args[0])
		}
	}
	w.assertExit(0, "Saved", append([]string{"run"}, study...)...)
	w.assertEqualTo(expectedResults, "tracker.db")
}

func TestFourShardsMergedEqualOneRun(t *testing.T) {
	for _, study := range [][]string{{"ae_sweep", "--set", "epochs=3"}, {"regimes", "--set", "epochs=3"}} {
		w := newWorkspace(t)
		expectedResults := w.computeExpectedResults(study...)
		merge := []string{"merge"}
		for i := range 4 {
			file := fmt.Sprintf("shard%d.db", i)
			w.assertExit(0, "", append([]string{"run", "--db", file, "--shard", fmt.Sprintf("%d/4", i)}, study...)...)
			merge = append(merge, file)
		}
		w.assertExit(0, fmt.Sprintf("%d new runs, 0 in place of failed ones, 0 already there", len(expectedResults)), merge...)
		w.assertEqualTo(expectedResults, "tracker.db")
		w.assertExit(0, w.assertExit(0, "", "compare", "--format", "csv", "--db", "clean.db"), "compare", "--format", "csv")
	}
}
