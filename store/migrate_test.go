package store

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"example.com/tracker/internal/domain"
)

// appendMigrations makes the newest format a later one, for one test.
func appendMigrations(t *testing.T, steps ...string) {
	released := migrations
	migrations = slices.Concat(released, steps)
	t.Cleanup(func() { migrations = released })
}

func TestSchemaSetsTheNewestFormat(t *testing.T) {
	path, _, _ := writeOverlappingFiles(t)
	assertRows(t, path, `PRAGMA user_version`, strconv.Itoa(getLatestFormat()))
}

func TestWriterMigrates(t *testing.T) {
	path, _, _ := writeOverlappingFiles(t)
	appendMigrations(t, `CREATE TABLE later (x)`, `INSERT INTO later SELECT name FROM experiment`)
	openForTest(t, OpenForWriting, path)
	openForTest(t, OpenForWriting, path)
	assertRows(t, path, `SELECT x, user_version FROM later, pragma_user_version`, "s "+strconv.Itoa(getLatestFormat()))
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	path, _, _ := writeOverlappingFiles(t)
	assertFilesUnchanged(t, path)
	appendMigrations(t, `CREATE TABLE later (x)`, `DROP TABLE absent`)
	_, err := OpenForWriting(path)
	requireErrorContains(t, err, path, "no such table")
}

func TestReaderGetsAMigratedCopy(t *testing.T) {
	path, _, _ := writeOverlappingFiles(t)
	assertFilesUnchanged(t, path)
	appendMigrations(t, `UPDATE experiment SET name = 'migrated'`)
	db, err := OpenDB(path)
	requireNoError(t, err)
	e, err := db.FindExperiment("")
	requireNoError(t, err)
	if e.Name != "migrated" || db.GetPath() != path {
		t.Errorf("read the name %q from %s, expected the migrated one from %s", e.Name, db.GetPath(), path)
	}
	requireErrorContains(t, db.SaveResults([]domain.Result{newSampleResult(7, newSampleDataset(1, 2, 3, 4, 5))}), "write-protected")
	requireNoError(t, db.Close())
}

func TestWriterRefusesAFileThatWasUpgradedMeanwhile(t *testing.T) {
	path, _, _ := writeOverlappingFiles(t)
	db := openForTest(t, OpenForWriting, path)
	runRawSQL(t, path, `PRAGMA user_version = 99`)
	requireErrorContains(t, db.SaveResults(nil), "format 99, newer")
}

// extractFixture decompresses the file that testdata/format.sh made for a format, and returns its path.
func extractFixture(t *testing.T, format int) string {
	t.Helper()
	compressed, err := gzip.NewReader(bytes.NewReader(readFileBytes(t, fmt.Sprintf("testdata/format%d.db.gz", format))))
	requireNoError(t, err)
	content, err := io.ReadAll(compressed)
	requireNoError(t, err)
	path := filepath.Join(t.TempDir(), "fixture.db")
	requireNoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// The expected rows are those that sqlite3 printed when each fixture was made.
func TestFixtureOfEachFormat(t *testing.T) {
	query := string(readFileBytes(t, "testdata/format.sql"))
	for format := 1; format <= getLatestFormat(); format++ {
		expected := string(bytes.TrimSpace(readFileBytes(t, fmt.Sprintf("testdata/format%d.txt", format))))
		fixture := extractFixture(t, format)
		rewritten := filepath.Join(t.TempDir(), "rewritten.db")
		assertFilesUnchanged(t, fixture)
		requireMerge(t, rewritten, fixture) // checks it, and reads every row
		assertRows(t, rewritten, query, expected)

		migrated := extractFixture(t, format)
		requireNoError(t, openAndClose(OpenForWriting(migrated)))
		assertRows(t, migrated, query, expected)
	}
}
