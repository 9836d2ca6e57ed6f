package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

func TestBadFilesAreRefusedByNameAndLeftUntouched(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	good := writeSampleFile(t, "good.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data)}})
	whole := readFileBytes(t, good)
	assertFilesUnchanged(t, good)
	for name, tc := range map[string]struct {
		bytes         []byte
		sql, expected string
	}{
		"header cut":    {whole[:50], "", "truncated"},
		"pages cut":     {whole[:8*4096], "", "truncated"},
		"last page cut": {whole[:len(whole)-1], "", "truncated"},
		"text":          {[]byte("date,1Y\n"), "", "not a tracker file"},
		"zeros":         {make([]byte, 8192), "", "not a tracker file"},
		"foreign":       {nil, "CREATE TABLE result (x)", "not a tracker file"},
		"foreign WAL":   {nil, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)", "not a tracker file"},
		"newer":         {whole, "PRAGMA user_version = 99", "format 99, newer"},
		"no format":     {whole, "PRAGMA user_version = 0", "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "bad.db")
			requireNoError(t, os.WriteFile(path, tc.bytes, 0o600))
			if tc.sql != "" {
				runRawSQL(t, path, tc.sql)
			}
			assertFilesUnchanged(t, path)
			_, opening := OpenDB(path)
			_, editing := OpenForWriting(path)
			_, creating := CreateDB(path, readSchema(t))
			_, asSource := MergeFiles(t.Context(), good, readSchema(t), []string{path})
			_, asTarget := MergeFiles(t.Context(), path, readSchema(t), []string{good})
			for _, err := range []error{opening, editing, creating, asSource, asTarget} {
				if requireErrorContains(t, err, path, tc.expected); !usererror.Is(err) {
					t.Errorf("%v is not an input error", err)
				}
			}
			if beside, _ := os.ReadDir(filepath.Dir(path)); len(beside) != 1 {
				t.Errorf("the directory now holds %v", beside)
			}
		})
	}
}

// The copy, taken in the middle of the transaction, is what a kill would leave.
func TestLargeFirstWriteThatIsKilledLeavesAnEmptyFile(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	directory := t.TempDir()
	path := filepath.Join(directory, "a.db")
	killed := filepath.Join(directory, "killed.db")
	db, err := CreateDB(path, readSchema(t))
	requireNoError(t, err)
	requireNoError(t, db.enableCacheSpill())
	requireNoError(t, db.runTransaction(func(tx *sql.Tx) error {
		_, err := tx.Exec(`CREATE TABLE large AS SELECT zeroblob(4000) FROM counter`)
		for _, suffix := range []string{"", "-journal"} {
			requireNoError(t, os.WriteFile(killed+suffix, readFileBytes(t, path+suffix), 0o600))
		}
		return err
	}))
	requireNoError(t, db.Close())
	if left := readFileBytes(t, killed); len(left) == 0 || left[0] != 0 {
		t.Fatal("the file does not lack its header, so the test shows nothing")
	}
	requireMerge(t, killed, writeSampleFile(t, "b.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data)}}))
	assertRows(t, killed, `SELECT count(*) FROM runs`, "1")
}

func TestIntegrityCheckFindsRunWithWrongDataset(t *testing.T) {
	_, path, _ := writeOverlappingFiles(t)
	runRawSQL(t, path, `UPDATE result SET dataset = 1 WHERE seed = 4`)
	requireErrorContains(t, openForTest(t, OpenDB, path).CheckIntegrity(), "run 0000000000000004 is filed under data that is not its own")
}

func TestIntegrityCheckFindsCorruption(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	for change, expected := range map[string]string{
		`UPDATE vector SET start = 1 WHERE kind = 'feature'`:       "run 0000000000000001 is malformed",
		`UPDATE vector SET width = 0 WHERE kind = 'loss'`:          "run 0000000000000001 is malformed",
		`UPDATE vector SET kind = 'other' WHERE kind = 'loss'`:     "run 0000000000000001 is malformed",
		`UPDATE vector SET data = x'000000' WHERE kind = 'weight'`: "run 0000000000000001 is malformed",
		`UPDATE calendar_chunk SET number = 9`:                     "misnumbered",
		`INSERT INTO vector SELECT NULL, result, dataset, fit, kind, name, stride, start, width, data, shared_data, fit_days FROM vector`: "is malformed",
		`DELETE FROM config`:                                   "no config",
		`UPDATE experiment SET current = 2`:                    "s has no current version",
		`UPDATE result SET status = 'failed'`:                  "run 0000000000000001 failed, yet has results",
		`DELETE FROM build`:                                    "a row of result has lost its build",
		`UPDATE shared_blob SET data = zeroblob(length(data))`: "does not match its hash",
	} {
		path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data)}})
		runRawSQL(t, path, change)
		requireErrorContains(t, openForTest(t, OpenDB, path).checkIntegrityAndHashes(), path, expected)
	}
}
