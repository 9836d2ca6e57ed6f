package store

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

func TestMigratedSchemaEqualsNewSchema(t *testing.T) {
	migrated := extractFixture(t, 1)
	requireNoError(t, openAndClose(OpenForWriting(migrated)))
	created, _, _ := writeOverlappingFiles(t)
	for _, query := range []string{
		`SELECT name, sql FROM sqlite_schema WHERE type IN ('view', 'index') ORDER BY name`,
		`SELECT t.name, c.* FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1, 2`,
		`SELECT t.name, k."from", k."table", k.on_delete FROM sqlite_schema t, pragma_foreign_key_list(t.name) k ORDER BY 1, 2`,
	} {
		assertRows(t, migrated, query, runRawSQL(t, created, query))
	}
}

func openAndClose(db *DB, err error) error {
	if err != nil {
		return err
	}
	return db.Close()
}

// newWalkForwardResult forecasts each origin's row number, from a fit that ends on the day before.
func newWalkForwardResult(id domain.RunID, data *domain.Dataset) domain.Result {
	result := domain.Result{Run: newSampleResult(id, data).Run}
	series := &result.Forecasts[domain.Test]
	for _, instance := range data.Instances[1] {
		series.Origins = append(series.Origins, instance.Origin)
		series.FitDates = append(series.FitDates, timeseries.Date(instance.Origin-1))
		series.Values = append(series.Values, float64(instance.Origin))
	}
	return result
}

func TestWalkForwardRunsShareStorageAcrossChunks(t *testing.T) {
	const rowCount = maxChunkLength + 200
	values := make([]float64, rowCount)
	for row := range values {
		values[row] = float64(row)
	}
	data := newSampleDataset(values...)
	results := []domain.Result{newWalkForwardResult(1, data), newWalkForwardResult(2, data)}
	path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: results})

	// The target and the input share two chunks, and so do the fit dates of the two runs.
	assertRows(t, path, `SELECT count(*) FROM shared_blob`, "4")
	assertRows(t, path, `SELECT count(*) FROM forecasts WHERE run LIKE '%2' AND actual = forecast + 1
		AND unixepoch(fit) / 86400 = forecast - 1 AND unixepoch(origin) / 86400 = forecast AND unixepoch(date) / 86400 = actual`,
		fmt.Sprint(rowCount-1))
	db := openForTest(t, OpenDB, path)
	requireNoError(t, db.checkIntegrityAndHashes())
	requireNoError(t, db.VisitResultsByID([]domain.RunID{1, 2}, func(stored *domain.Result) error {
		if difference := FindDifference(stored, &results[stored.ID-1]); difference != "" {
			t.Errorf("run %s: %s", stored.ID, difference)
		}
		return nil
	}))
}

func TestLossesViewHasHoldoutLoss(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	withHoldout := newSampleResult(2, data)
	withHoldout.Fits[0].Nets[0].HoldoutLosses = []float32{6, 5, float32(math.Inf(1))}
	path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data), withHoldout}})
	copied := filepath.Join(t.TempDir(), "copy.db")
	requireMerge(t, copied, path)
	assertRows(t, copied, `SELECT loss, holdout_loss FROM losses ORDER BY run, epoch`,
		"3 <nil>", "2 <nil>", "1 <nil>", "3 6", "2 5", "1 <nil>")
}

func TestSupersededRuns(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	path := filepath.Join(t.TempDir(), "a.db")
	db := openForTest(t, func(path string) (*DB, error) { return CreateDB(path, readSchema(t)) }, path)
	newResult := func(id domain.RunID, model string, depth float64, algorithmVersion int, dependencies *domain.Dependencies) domain.Result {
		result := newSampleResult(id, data)
		result.Model = model
		result.Params = domain.NewParams([]*domain.Param{{Name: "depth", Value: domain.NewNumberValue(depth)}})
		result.AlgorithmVersion = algorithmVersion
		result.Dependencies = dependencies
		return result
	}
	// runAndAssert registers and saves results, and checks the current runs in Go and in SQL.
	runAndAssert := func(expectedIDs []domain.RunID, programs []*domain.Program, results ...domain.Result) {
		t.Helper()
		planned := PlannedDataset{DatasetRef: domain.DatasetRef{Name: "us", Key: data.Key}, Data: data}
		for _, result := range results {
			planned.Runs = append(planned.Runs, result.ID)
			planned.Dependencies = append(planned.Dependencies, ListCurrentDependencies([]domain.RunSpec{result.RunSpec})...)
		}
		_, err := db.RegisterExperiment(Registration{Name: "s", Task: data.Task, Datasets: []PlannedDataset{planned}, Programs: programs})
		requireNoError(t, err)
		requireNoError(t, db.SaveResults(results))
		experiment, err := db.FindExperiment("s")
		requireNoError(t, err)
		runs, err := db.ReadExperimentRuns(experiment)
		requireNoError(t, err)
		var readIDs []domain.RunID
		for _, run := range runs.Runs {
			readIDs = append(readIDs, run.ID)
		}
		slices.Sort(readIDs)
		viewIDs, err := db.queryRunIDs(`SELECT run FROM runs`)
		requireNoError(t, err)
		if !slices.Equal(readIDs, expectedIDs) || !slices.Equal(viewIDs, expectedIDs) {
			t.Errorf("Go reads %v and the view has %v; expected %v", readIDs, viewIDs, expectedIDs)
		}
	}

	// A newer algorithm supersedes only the runs with its params.
	runAndAssert([]domain.RunID{1, 2}, nil, newResult(1, "net", 1, 1, nil), newResult(2, "net", 2, 1, nil))
	runAndAssert([]domain.RunID{2, 3}, nil, newResult(3, "net", 1, 2, nil))

	// The combination that was planned last is current, also when it is stored already.
	ofOne := newResult(4, "combination", 0, 1, &domain.Dependencies{Runs: []domain.RunID{2}})
	ofTwo := newResult(5, "combination", 0, 1, &domain.Dependencies{Runs: []domain.RunID{2, 3}})
	runAndAssert([]domain.RunID{2, 3, 4}, nil, ofOne)
	runAndAssert([]domain.RunID{2, 3, 5}, nil, ofTwo)
	runAndAssert([]domain.RunID{2, 3, 4}, nil, ofOne)

	// Editing a program supersedes its runs of all params, and undoing the edit restores them.
	newProgram := func(argument string) *domain.Program {
		return &domain.Program{Model: "own", ProgramDefinition: domain.ProgramDefinition{Command: []string{"program", argument}}}
	}
	original := newProgram("a")
	edited := newProgram("b")
	first := newResult(6, "own", 1, 1, &domain.Dependencies{ProgramKey: original.ComputeKey()})
	pooled := newResult(7, "own", 2, 1, &domain.Dependencies{ProgramKey: original.ComputeKey(), DatasetKeys: []string{data.Key}})
	runAndAssert([]domain.RunID{2, 3, 4, 6, 7}, []*domain.Program{original}, first, pooled)
	runAndAssert([]domain.RunID{2, 3, 4, 8}, []*domain.Program{edited}, newResult(8, "own", 1, 1, &domain.Dependencies{ProgramKey: edited.ComputeKey()}))
	runAndAssert([]domain.RunID{2, 3, 4, 6, 7}, []*domain.Program{original}, first)
}
