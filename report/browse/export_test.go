package browse

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/experiments"
	"example.com/tracker/internal/domain"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// The studies have twin data sets, runs that diverge, several targets, horizons and
// fits, a gap in the target (2001 to 2008), and arrays of more than one chunk.
var studyConfigs = []string{`
name = "curve"
task = "factors"
[data.us]
source = "builtin:us-curve"
columns = ["1Y", "2Y", "5Y", "10Y"]
from = "2019"
validation_from = "60%"
test_from = "80%"
[data.twin]
source = "builtin:us-curve"
columns = ["1Y", "2Y", "5Y", "10Y"]
from = "2019"
validation_from = "60%"
test_from = "80%"
[data.short]
source = "builtin:us-curve"
columns = ["1Y", "10Y"]
from = "2022-05"
[[grid]]
model = ["ae", "pca"]
bottleneck = [1, 2]
optimizer = "sgd"
learning_rate = [0.01, 1e20]
epochs = 3
[[grid]]
data = "short"
model = "ae"
bottleneck = 1
epochs = 4100
`, `
name = "bills"
task = "forecast"
[data.us]
source = ["builtin:us-macro", "builtin:us-curve"]
target = ["TB1YR", "GS1"]
curve = ["2Y", "10Y"]
from = "1999"
validation_from = "2009-06"
test_from = "2010"
to = "2010"
delays = { CPIAUCSL = 1, TB1YR = 0 }
inputs = { CPI = "logdiff(CPIAUCSL)", change = "diff(TB1YR)" }
[[grid]]
model = "hybrid"
classifier = "bpn"
factors = "pca"
n_factors = 1
horizon = [1, 3]
refit_every = 6
min_segment = 4
epochs = 2
[[grid]]
model = "average"
members = "ar random_walk"
horizon = [1, 3]
`}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runStudy returns a file, open for reading, in which a config has been run.
func runStudy(t *testing.T, text string) (*store.DB, domain.Experiment) {
	t.Helper()
	config := filepath.Join(t.TempDir(), "study.toml")
	path := filepath.Join(t.TempDir(), "study.db")
	requireNoError(t, os.WriteFile(config, []byte(text), 0o600))
	schema, err := os.ReadFile("../../schema.sql")
	requireNoError(t, err)
	plan, err := experiments.NewPlan(t.Context(), experiments.Request{Config: config, DBPath: path})
	requireNoError(t, err)
	db, err := store.CreateDB(path, string(schema))
	requireNoError(t, err)
	register := func() (experiments.ProgressFunc, error) {
		_, err := plan.RegisterExperiment(db)
		return func(int, float64) {}, err
	}
	shards, err := plan.SplitIntoShards(1)
	requireNoError(t, err)
	work, err := plan.NewWork(shards[0])
	requireNoError(t, err)
	_, err = experiments.Runner{DB: db, GoroutineCount: 1, Prepare: register}.RunPlan(t.Context(), work)
	requireNoError(t, errors.Join(err, db.Close()))

	db, err = store.OpenDB(path)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	e, err := db.FindExperiment("")
	requireNoError(t, err)
	return db, e
}

// sortCSVRows makes CSV comparable, since a view promises no order.
func sortCSVRows(csv *bytes.Buffer) []string {
	lines := slices.Collect(strings.Lines(csv.String()))
	slices.Sort(lines[1:])
	return lines
}

func TestExportsEqualTheirSQLViews(t *testing.T) {
	rows := map[string]int{}
	for _, study := range studyConfigs {
		db, e := runStudy(t, study)
		for _, view := range ListViews() {
			var exported, queried bytes.Buffer
			_, err := view.ExportRows(&exported, table.CSV, db, e, nil)
			requireNoError(t, err)
			requireNoError(t, WriteQueryResult(t.Context(), &queried, table.CSV, db, "SELECT * FROM "+view.Name))
			actual := sortCSVRows(&exported)
			expected := sortCSVRows(&queried)
			if len(actual) != len(expected) {
				t.Fatalf("%s of %s has %d lines, and SQL gives %d", view.Name, e.Name, len(actual), len(expected))
			}
			for i := range actual {
				if actual[i] != expected[i] {
					t.Fatalf("%s of %s has\n%swhere SQL gives\n%s", view.Name, e.Name, actual[i], expected[i])
				}
			}
			rows[view.Name] += len(actual) - 1
		}
	}
	for name, n := range rows {
		if n == 0 {
			t.Errorf("no study has any rows in %s", name)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A commit needs every reader gone, so one that succeeds inside Write shows
// that a blocked pipe would hold up no sweep.
func TestExportHoldsNoLockWhileItWrites(t *testing.T) {
	db, e := runStudy(t, studyConfigs[0])
	writer, err := store.OpenForWriting(db.GetPath())
	requireNoError(t, err)
	defer func() { requireNoError(t, writer.Close()) }()
	members, err := writer.ReadExperimentRuns(e)
	requireNoError(t, err)
	var writes string
	losses, err := ParseView("losses")
	requireNoError(t, err)
	_, err = losses.ExportRows(writerFunc(func(p []byte) (int, error) {
		writes += "w"
		return len(p), writer.AddTags(members.Runs[0], []string{writes}, nil)
	}), table.CSV, db, e, nil)
	if err != nil || len(writes) < 3 {
		t.Errorf("actual %v after %d writes; expected several writes, each with a commit", err, len(writes))
	}
}

func TestExportReportsAFailedWrite(t *testing.T) {
	db, e := runStudy(t, studyConfigs[0])
	full := errors.New("disk full")
	for _, view := range ListViews() {
		_, err := view.ExportRows(writerFunc(func([]byte) (int, error) { return 0, full }), table.CSV, db, e, nil)
		if !errors.Is(err, full) {
			t.Errorf("%s: actual %v", view.Name, err)
		}
	}
}

func TestQueryEndsWithItsContextAndStaysReadOnly(t *testing.T) {
	db, _ := runStudy(t, studyConfigs[0])
	ctx, cancel := context.WithCancel(t.Context())
	endless := "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
	err := WriteQueryResult(ctx, writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil }), table.CSV, db, endless)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v, expected the context's error", err)
	}
	other := filepath.Join(t.TempDir(), "other.db")
	err = WriteQueryResult(t.Context(), &bytes.Buffer{}, table.CSV, db, "VACUUM INTO '"+other+"'")
	if _, absent := os.Stat(other); err == nil || absent == nil {
		t.Errorf("after an interrupted query, VACUUM INTO gave %v and its file %v", err, absent)
	}
}
