package experiments

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// planConfig plans a config, written into dir, with --set overrides.
func planConfig(t *testing.T, directory, text string, overrides ...string) (*Plan, error) {
	t.Helper()
	path := filepath.Join(directory, "study.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return NewPlan(t.Context(), Request{
		Config: path, Overrides: config.Overrides{Assignments: overrides}, DBPath: filepath.Join(directory, "none.db"), ShippedConfigs: os.DirFS(".."),
	})
}

func mustPlan(t *testing.T, text string, overrides ...string) *Plan {
	t.Helper()
	plan, err := planConfig(t, t.TempDir(), text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func readShippedConfig(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../configs/" + name + ".toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// formatRunName tells a plan's runs apart, whatever their data.
func formatRunName(run domain.RunSpec) string {
	return fmt.Sprintf("%s %s %d", run.Model, run.Params.GetJSON(), run.Seed)
}

// computeResults computes runs on goroutineCount goroutines, and returns them by name.
func computeResults(t *testing.T, plan *Plan, runs []*domain.RunSpec, goroutineCount int) map[string]*domain.Result {
	t.Helper()
	var mutex sync.Mutex
	byName := map[string]*domain.Result{}
	byID := map[domain.RunID]*domain.Result{}
	readResults := func(ids []domain.RunID, visit func(*domain.Result) error) (err error) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, id := range ids {
			err = errors.Join(err, visit(byID[id]))
		}
		return err
	}
	collectResults := func(_ backtest.Job, results []domain.Result) error {
		mutex.Lock()
		defer mutex.Unlock()
		for i, result := range results {
			byName[formatRunName(result.RunSpec)] = &results[i]
			byID[result.ID] = &results[i]
		}
		return nil
	}
	for _, readsResults := range []bool{false, true} {
		jobs := slices.DeleteFunc(mustPlanJobs(t, plan, runs), func(job backtest.Job) bool { return job.ReadsResults != readsResults })
		if err := backtest.ComputeJobs(t.Context(), jobs, goroutineCount, readResults, collectResults); err != nil {
			t.Fatal(err)
		}
	}
	if len(byName) != len(runs) {
		t.Fatalf("computed %d of %d runs", len(byName), len(runs))
	}
	return byName
}

func mustPlanJobs(t *testing.T, plan *Plan, runs []*domain.RunSpec) []backtest.Job {
	t.Helper()
	jobs, err := plan.planJobs(runs)
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func computeAllResults(t *testing.T, plan *Plan) map[string]*domain.Result {
	t.Helper()
	return computeResults(t, plan, plan.listDistinctRuns(), 2)
}

// findResult returns the one result whose name holds all the parts.
func findResult(t *testing.T, results map[string]*domain.Result, parts ...string) *domain.Result {
	t.Helper()
	var found []*domain.Result
next:
	for name, r := range results {
		for _, part := range parts {
			if !strings.Contains(name, part) {
				continue next
			}
		}
		found = append(found, r)
	}
	if len(found) != 1 {
		t.Fatalf("%d results match %q", len(found), parts)
	}
	return found[0]
}

func assertNear(t *testing.T, what string, actual, expected, tolerance float64) {
	t.Helper()
	if isNear := math.Abs(actual-expected) <= tolerance; !isNear {
		t.Errorf("%s = %v, expected %v", what, actual, expected)
	}
}

func readTable(t *testing.T, sources ...string) timeseries.Table {
	t.Helper()
	source, err := dataset.OpenSource(t.Context(), sources, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	selection, err := source.SelectColumns(nil)
	if err != nil {
		t.Fatal(err)
	}
	return selection.Table
}

// writeTable saves a table as CSV, and returns the override that reads it.
func writeTable(t *testing.T, table timeseries.Table) string {
	t.Helper()
	text := []byte("date," + strings.Join(table.Names, ",") + "\n")
	for i, date := range table.Dates {
		text = append(text, date.String()...)
		for _, column := range table.Columns {
			text = strconv.AppendFloat(append(text, ','), column[i], 'g', -1, 64)
		}
		text = append(text, '\n')
	}
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return "source=" + path
}

// getPublishedSource returns the override that reads a publisher's file, or skips the test.
func getPublishedSource(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the publishers' files are absent")
	}
	return "source=" + path
}
