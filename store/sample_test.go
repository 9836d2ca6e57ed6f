package store

import (
	"bytes"
	"database/sql"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireErrorContains(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error is %v, expected one with %q", err, part)
		}
	}
}

func readFileBytes(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	return data
}

func readSchema(t *testing.T) string { return string(readFileBytes(t, "../schema.sql")) }

// assertFilesUnchanged fails the test if the files differ at its end from how they are now.
func assertFilesUnchanged(t *testing.T, paths ...string) {
	for _, path := range paths {
		before := readFileBytes(t, path)
		t.Cleanup(func() {
			if !bytes.Equal(readFileBytes(t, path), before) {
				t.Errorf("%s has changed", path)
			}
		})
	}
}

// newSampleDataset is a forecast's data set on days from 1970-01-01, with an instance on every row but the last.
func newSampleDataset(values ...float64) *domain.Dataset {
	d := &domain.Dataset{
		Task:      domain.ForecastTask,
		Table:     timeseries.Table{Frequency: timeseries.Daily, Names: []string{"1Y"}, Columns: [][]float64{values}},
		Settings:  domain.DatasetSettings{Target: "1Y", Inputs: []domain.Input{{Name: "x", Expression: `"1Y"`}}},
		Inputs:    [][]float64{values},
		Instances: map[int][]domain.ForecastInstance{},
	}
	for row := range values {
		if d.Table.Dates = append(d.Table.Dates, timeseries.Date(row)); row > 0 {
			d.Instances[1] = append(d.Instances[1], domain.ForecastInstance{Origin: row - 1, Target: row, Actual: values[row]})
		}
	}
	d.Key = d.ComputeKey()
	return d
}

// newSampleResult has every kind of array. Its data set needs five rows.
func newSampleResult(id domain.RunID, d *domain.Dataset) domain.Result {
	params := domain.NewParams([]*domain.Param{
		{Name: "horizon", Value: domain.NewNumberValue(1)},
		{Name: "classifier", Value: domain.NewStringValue("mda")},
	})
	r := domain.Result{
		Run: domain.Run{
			RunSpec: domain.RunSpec{ID: id, DatasetKey: d.Key, Model: "hybrid", AlgorithmVersion: 1, Params: params, Seed: int64(id)},
			Status:  domain.StatusDone,
			Scores:  domain.NewUndefinedScores(),
			Build:   domain.Build{Version: "v1", Platform: "linux/amd64"},
		},
		Features: domain.Features{FactorCount: 2, Values: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
		Fits: []domain.Fit{{
			LastDate:     1,
			Nets:         []domain.Net{{Name: "segment1", Weights: []float32{0.5, -0.25}, Losses: []float32{3, 2, 1}}},
			Coefficients: []domain.Coefficients{{Name: "scaler", Values: []float64{0.1, 0.2}}},
			Segments:     []domain.Segment{{First: 0, Last: 0, K: 7, P: 1e-40}, {First: 1, Last: 1, K: math.NaN(), P: math.NaN()}},
		}},
	}
	r.Traits = domain.Traits{Label: "mda_nn", ExactFeatures: true, ExactOutputs: true}
	r.Forecasts[domain.Test] = domain.ForecastSeries{
		Origins: []int{1, 3}, FitDates: []timeseries.Date{1, 2}, Values: []float64{1.5, 2.5}, Segments: []int{2, 1},
	}
	r.Scores[domain.Test] = domain.Score{0.5, 0.4, math.NaN(), 0.25, 50}
	return r
}

func newFailedResult(id domain.RunID, d *domain.Dataset) domain.Result {
	r := domain.Result{Run: newSampleResult(id, d).Run}
	r.Status = domain.StatusFailed
	r.Reason = "test failure"
	r.Scores = domain.NewUndefinedScores()
	return r
}

// sampleStudy is one use of a config: it plans the results' runs and the missing ones.
type sampleStudy struct {
	name, config string
	data         *domain.Dataset
	results      []domain.Result
	missing      []domain.RunID
}

func (s sampleStudy) saveTo(db *DB) error {
	runs := slices.Clone(s.missing)
	for _, r := range s.results {
		runs = append(runs, r.ID)
	}
	ref := domain.DatasetRef{Name: "us", Key: s.data.Key, Source: "us.csv"}
	_, err := db.RegisterExperiment(Registration{
		Name:     s.name,
		Task:     s.data.Task,
		Config:   domain.StoredConfig{Text: s.config, Metric: domain.MAE, RegisteredAt: time.Unix(0, 0)},
		Datasets: []PlannedDataset{{DatasetRef: ref, Data: s.data, Runs: runs}},
	})
	if err != nil {
		return err
	}
	return db.SaveResults(s.results)
}

// writeSampleFile writes studies to a new file.
func writeSampleFile(t *testing.T, name string, studies ...sampleStudy) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	db, err := CreateDB(path, readSchema(t))
	requireNoError(t, err)
	for _, s := range studies {
		requireNoError(t, s.saveTo(db))
	}
	requireNoError(t, db.Close())
	return path
}

func openForTest(t *testing.T, open func(string) (*DB, error), path string) *DB {
	t.Helper()
	db, err := open(path)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	return db
}

// runRawSQL runs SQL as another program would, and returns a line for each row.
func runRawSQL(t *testing.T, path, query string) string {
	t.Helper()
	db, _, err := openConnection(path, "")
	requireNoError(t, err)
	var lines []string
	requireNoError(t, db.visitRows(func(rows *sql.Rows) error {
		columns, _ := rows.Columns()
		values := make([]any, len(columns))
		targets := make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		err := rows.Scan(targets...)
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(values...)))
		return err
	}, query))
	requireNoError(t, db.Close())
	return strings.Join(lines, "\n")
}

func assertRows(t *testing.T, path, query string, lines ...string) {
	t.Helper()
	if actual, expected := runRawSQL(t, path, query), strings.Join(lines, "\n"); actual != expected {
		t.Errorf("%s gives\n%s\nexpected\n%s", query, actual, expected)
	}
}
