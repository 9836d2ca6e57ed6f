package factor

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// The fixture's features. Of its ten months, the first eight are for training.
var (
	featureA         = []float64{1, 2, 2, 4, 6, 5, 5, 9, 8, 1}
	featureB         = []float64{3, 1, 4, 1, 5, 9, 2, 6, 5, 3}
	featureC         = []float64{2, 7, 1, 8, 2, 8, 1, 8, 2, 8}
	mirroredFeatureA = []float64{-1, -3, -3, -7, -11, -9, -9, -17, -15, -1} // 1 - 2·A
	deadFeature      = make([]float64, 10)
)

// newMonthlyCurves returns ten months from the given one of 2020, each dated on day.
func newMonthlyCurves(month time.Month, day int) *domain.Dataset {
	d := &domain.Dataset{Task: domain.FactorTask, Table: timeseries.Table{
		Frequency: timeseries.Monthly, Names: []string{"1Y", "5Y", "30Y"},
		Columns: [][]float64{
			{1, 1.5, 1.25, 2, 3, 2.5, 2.75, 4, 3.5, 3},
			{2, 2.25, 2.5, 2.5, 3.25, 3.5, 3, 4.25, 4.5, 3.25},
			{3, 3.5, 3.25, 3.75, 3.5, 4, 4.5, 4.25, 5, 4.75},
		},
	}}
	for i := range time.Month(10) {
		d.Table.Dates = append(d.Table.Dates, timeseries.NewDate(2020, month+i, day))
	}
	d.Settings.TestFrom = &d.Table.Dates[8]
	d.Key = d.ComputeKey()
	return d
}

// fixtureRun is a run with the features and errors that a test gives it.
type fixtureRun struct {
	dataset, model, activation string
	seed                       int64
	trainError, testError      float64
	features                   [][]float64
}

func (m fixtureRun) buildResult(id int, d *domain.Dataset) domain.Result {
	params := []*domain.Param{{Name: factorstats.BottleneckParam, Value: domain.NewNumberValue(float64(len(m.features)))}}
	if m.activation != "" {
		params = append(params, &domain.Param{Name: "activation", Value: domain.NewStringValue(m.activation)})
	}
	r := domain.Result{Run: domain.Run{
		RunSpec: domain.RunSpec{ID: domain.RunID(id), DatasetKey: d.Key, Model: m.model, AlgorithmVersion: 1,
			Params: domain.NewParams(params), Seed: m.seed},
		Status: domain.StatusDone, Scores: domain.NewUndefinedScores(),
	}}
	r.Scores[domain.Train] = domain.Score{m.trainError, m.trainError, m.trainError, m.trainError * m.trainError, math.NaN()}
	r.Scores[domain.Test] = domain.Score{m.testError, m.testError, m.testError, m.testError * m.testError, math.NaN()}
	r.Traits = domain.Traits{Label: m.model, FactorCount: len(m.features), SeededFeatures: m.seed != domain.NoSeed}
	if m.seed == domain.NoSeed {
		r.Traits.Role = domain.RoleLinearFactors
	}
	r.Features.FactorCount = len(m.features)
	for i := range d.Table.Dates {
		for _, column := range m.features {
			r.Features.Values = append(r.Features.Values, float32(column[i]))
		}
	}
	return r
}

// newFixtureStudy returns a stored study. us is dated at the start of each month from January,
// and uk at the end of each from March. On us, tanh is the better activation in
// training and relu in the test period.
func newFixtureStudy(t *testing.T) *analysis.Study {
	t.Helper()
	data := map[string]*domain.Dataset{"us": newMonthlyCurves(time.January, 1), "uk": newMonthlyCurves(time.April, 0)}
	planned := map[string][]domain.RunID{}
	var results []domain.Result
	for i, run := range []fixtureRun{
		{"us", "ae", "tanh", 1, 0.5, 0.9, [][]float64{featureC}},
		{"us", "ae", "tanh", 2, 0.5, 0.9, [][]float64{featureB}},
		{"us", "ae", "tanh", 1, 0.2, 2, [][]float64{featureA, featureB}},
		{"us", "ae", "tanh", 2, 0.2, 2, [][]float64{featureA, mirroredFeatureA}},
		{"us", "ae", "tanh", 3, 0.2, 2, [][]float64{featureC, deadFeature}},
		{"us", "ae", "relu", 1, 0.3, 0.1, [][]float64{featureB, featureC}},
		{"us", "pca", "", domain.NoSeed, 0.1, 0.1, [][]float64{mirroredFeatureA, featureC}},
		{"uk", "pca", "", domain.NoSeed, 0.1, 0.1, [][]float64{featureB}},
	} {
		results = append(results, run.buildResult(i+1, data[run.dataset]))
		planned[run.dataset] = append(planned[run.dataset], results[i].ID)
	}
	registration := store.Registration{Name: "made", Task: domain.FactorTask}
	for name, d := range data {
		registration.Datasets = append(registration.Datasets,
			store.PlannedDataset{DatasetRef: domain.DatasetRef{Name: name, Key: d.Key}, Data: d, Runs: planned[name]})
	}
	db := panicOnError(store.CreateDB(filepath.Join(t.TempDir(), "t.db"), string(panicOnError(os.ReadFile("../../schema.sql")))))
	t.Cleanup(func() { _ = db.Close() })
	panicOnError(db.RegisterExperiment(registration))
	if err := db.SaveResults(results); err != nil {
		t.Fatal(err)
	}
	return panicOnError(analysis.LoadStudies(db, nil, computeFixtureResiduals))[0]
}

// computeFixtureResiduals are, on the two test months, 0.01 and 0.07 times the seed at 1Y,
// whose root mean square is 5 basis points times the seed, and 0 elsewhere.
func computeFixtureResiduals(_ *domain.Dataset, r *domain.Result, _ domain.Split) (*mat.Dense, error) {
	seed := float64(r.Seed)
	return mat.NewDense(2, 3, []float64{0.01 * seed, 0, 0, -0.07 * seed, 0, 0}), nil
}

func panicOnError[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func selectWhere(conditions string) Options {
	return Options{Options: factorstats.Options{Where: parseFilter(conditions)}}
}

func selectSides(a, b string) Options {
	return Options{Options: factorstats.Options{A: parseFilter(a), B: parseFilter(b)}}
}

func parseFilter(conditions string) domain.Filter {
	return panicOnError(domain.ParseFilter(strings.Fields(conditions)))
}

// readColumn returns description a program reads under a name in some tables. Null is NaN.
func readColumn(t *testing.T, tables []table.Table, name string) []float64 {
	t.Helper()
	var text bytes.Buffer
	var rows []map[string]json.RawMessage
	if err := table.WriteTables(&text, io.Discard, table.JSON, tables...); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &rows); err != nil {
		t.Fatal(err)
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = math.NaN() // which null leaves as it is
		if err := json.Unmarshal(row[name], &values[i]); err != nil {
			t.Fatalf("column %s: %v", name, err)
		}
	}
	return values
}

func assertClose(t *testing.T, description string, actual []float64, expected ...float64) {
	t.Helper()
	same := len(actual) == len(expected)
	for i := 0; same && i < len(actual); i++ {
		same = math.Abs(actual[i]-expected[i]) < 1e-7 || math.IsNaN(actual[i]) && math.IsNaN(expected[i])
	}
	if !same {
		t.Errorf("%s = %v, expected %v", description, actual, expected)
	}
}
