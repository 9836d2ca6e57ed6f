package store

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/tracker/internal/domain"
)

func requireMerge(t *testing.T, target string, sources ...string) MergeSummary {
	t.Helper()
	merged, err := MergeFiles(t.Context(), target, readSchema(t), sources)
	requireNoError(t, err)
	return merged
}

// writeOverlappingFiles returns three files that share a name, some data and some runs.
func writeOverlappingFiles(t *testing.T) (a, b, c string) {
	old := newSampleDataset(1, 2, 3, 4, 5)
	revised := newSampleDataset(1, 2, 3, 4, 6)
	other := newSampleDataset(5, 4, 3, 2, 1)
	a = writeSampleFile(t, "a.db", sampleStudy{name: "s", config: "a", data: old, results: []domain.Result{newSampleResult(1, old), newFailedResult(2, old), newSampleResult(3, old)}})
	b = writeSampleFile(t, "b.db",
		sampleStudy{name: "s", config: "b1", data: old, results: []domain.Result{newSampleResult(1, old), newSampleResult(2, old), newFailedResult(3, old)}, missing: []domain.RunID{9}},
		sampleStudy{name: "s", config: "b2", data: old},
		sampleStudy{name: "s", config: "b3", data: revised, results: []domain.Result{newSampleResult(4, revised)}},
		sampleStudy{name: "extra", config: "b4", data: old, results: []domain.Result{newSampleResult(1, old)}})
	c = writeSampleFile(t, "c.db", sampleStudy{name: "s", config: "c", data: other, results: []domain.Result{newSampleResult(5, other)}})
	runRawSQL(t, a, `INSERT INTO tag VALUES ('0000000000000001', 'best', 'mine'), ('0000000000000001', 'plain', '')`)
	runRawSQL(t, b, `INSERT INTO tag VALUES ('0000000000000001', 'best', 'hers'), ('0000000000000001', 'plain', 'why'), ('0000000000000004', 'new', '')`)
	return a, b, c
}

func TestMergeCombinesFilesAndKeepsCurrentVersions(t *testing.T) {
	a, b, _ := writeOverlappingFiles(t)
	assertFilesUnchanged(t, b)
	merged := requireMerge(t, a, b)
	if merged.AddedCount != 1 || merged.ReplacedCount != 1 || merged.ExistingCount != 2 || len(merged.NonCurrentVersions) != 1 || merged.NonCurrentVersions[0].GetReference() != "s@2" {
		t.Errorf("merged %+v", merged)
	}
	assertRows(t, a, `SELECT name, current FROM experiment ORDER BY used DESC`, "s 1", "extra 1")
	assertRows(t, a, `SELECT name, number, group_concat(text ORDER BY c.id) FROM config c JOIN version v ON v.id = c.version
		JOIN experiment e ON e.id = v.experiment GROUP BY 1, 2`, "extra 1 b4", "s 1 b1,b2,a", "s 2 b3")
	assertRows(t, a, `SELECT seed, status, (SELECT count(*) FROM vector WHERE result = r.id) FROM result r ORDER BY 1`,
		"1 done 6", "2 done 6", "3 done 6", "4 done 6")
	assertRows(t, a, `SELECT run FROM member WHERE run NOT IN (SELECT run FROM result)`, "0000000000000009")
	assertRows(t, a, `SELECT name, note FROM tag`, "best mine\nhers", "plain why", "new")

	assertFilesUnchanged(t, a)
	if again := requireMerge(t, a, b, a, b); again.AddedCount+again.ReplacedCount != 0 {
		t.Errorf("a second merge did %+v", again)
	}
}

func TestMergeIntoANewFileCopiesIt(t *testing.T) {
	_, b, _ := writeOverlappingFiles(t)
	target := filepath.Join(t.TempDir(), "new.db")
	requireMerge(t, target, b)
	for _, query := range []string{
		`SELECT name, current FROM experiment ORDER BY used`, `SELECT number, key FROM version ORDER BY 1, 2`,
		`SELECT * FROM runs ORDER BY 1, 2`, `SELECT * FROM forecasts ORDER BY 1, 4`, `SELECT * FROM segments ORDER BY 1, 3`,
		`SELECT * FROM inputs ORDER BY 1, 2`, `SELECT * FROM observations ORDER BY 1, 3`, `SELECT * FROM tag`,
	} {
		assertRows(t, target, query, runRawSQL(t, b, query))
	}
}

func TestMergeIgnoresTheOrderOfFiles(t *testing.T) {
	a, b, c := writeOverlappingFiles(t)
	var first []byte
	for _, order := range [][]string{{a, b, c}, {c, b, a}, {b, c, a}} {
		target := filepath.Join(t.TempDir(), "new.db")
		if requireMerge(t, target, order...); first == nil {
			first = readFileBytes(t, target)
		}
		if !bytes.Equal(readFileBytes(t, target), first) {
			t.Errorf("the order %v gives another file", order)
		}
	}
}

func TestFailedMergeChangesNothing(t *testing.T) {
	a, b, c := writeOverlappingFiles(t)
	assertFilesUnchanged(t, a)
	absent := filepath.Join(t.TempDir(), "new.db")
	runRawSQL(t, b, `UPDATE result SET test_mae = 0.41 WHERE seed = 1`)
	runRawSQL(t, c, `UPDATE calendar_chunk SET days = CAST(replace(days, '4', '5') AS BLOB)`)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, target := range []string{a, absent} {
		_, err := MergeFiles(t.Context(), target, readSchema(t), []string{a, b})
		requireErrorContains(t, err, "nothing was merged", "run 0000000000000001 in "+b+": test mae is 0.41 against 0.4")
		_, err = MergeFiles(t.Context(), target, readSchema(t), []string{a, c})
		requireErrorContains(t, err, c, "does not match its hash")
		_, err = MergeFiles(cancelled, target, readSchema(t), []string{b})
		requireErrorContains(t, err, context.Canceled.Error())
	}
	if _, err := os.Stat(absent); err == nil {
		t.Error("a failed merge left a new file")
	}
}

func TestMergeCopiesSeveralBatches(t *testing.T) {
	study := sampleStudy{name: "s", data: newSampleDataset(1, 2, 3, 4, 5)}
	for id := range domain.RunID(2*maxRunsPerBatch + 1) {
		study.results = append(study.results, newSampleResult(id, study.data))
	}
	target := filepath.Join(t.TempDir(), "new.db")
	requireMerge(t, target, writeSampleFile(t, "a.db", study))
	assertRows(t, target, `SELECT count(DISTINCT run), count(*) FROM forecasts`, "513 1026")
}

func TestLargeRunsAreReadInBatches(t *testing.T) {
	study := sampleStudy{name: "s", data: newSampleDataset(1, 2, 3, 4, 5)}
	for id := range domain.RunID(8) {
		r := newSampleResult(id, study.data)
		if id > 1 {
			r.Fits[0].Nets[0].Weights = slices.Repeat([]float32{float32(id)}, maxBytesPerBatch/6) // two thirds of the limit
		}
		study.results = append(study.results, r)
	}
	target := filepath.Join(t.TempDir(), "new.db")
	requireMerge(t, target, writeSampleFile(t, "a.db", study))
	db := openForTest(t, OpenDB, target)
	e, err := db.FindExperiment("s")
	requireNoError(t, err)
	members, err := db.ReadExperimentRuns(e)
	requireNoError(t, err)
	if first, err := db.readResults(members.Runs, nil); err != nil || len(first) != 4 {
		t.Errorf("read %d runs at once (%v), expected the two small ones and two large", len(first), err)
	}
	visited := 0
	requireNoError(t, db.VisitResults(members.Runs, func(_ *domain.ExperimentRun, r *domain.Result) error {
		if text := FindDifference(r, &study.results[visited]); text != "" {
			t.Errorf("run %d: %s", visited, text)
		}
		visited++
		return nil
	}))
	if visited != 8 {
		t.Errorf("visited %d runs of 8", visited)
	}
}
