package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"example.com/tracker/internal/atomicfile"
	"example.com/tracker/internal/usererror"
)

// WriteSnapshot writes a compact, checked copy of the file as it is at one moment.
// If experiments are named, the copy holds every version of those and no trace
// of the others, nor, unless keepNotes is set, the notes on runs that it shares with
// them. It never overwrites a file, and out appears only when whole.
func (db *DB) WriteSnapshot(ctx context.Context, outputPath string, experiments []string, keepNotes bool) (err error) {
	if err := checkPathAvailable(outputPath); err != nil {
		return err
	}
	for _, name := range experiments {
		if name == "" || strings.Contains(name, "@") {
			return usererror.Errorf("%q does not name an experiment; a snapshot keeps all its versions, so give the name alone", name)
		}
		if _, err := db.FindExperiment(name); err != nil {
			return err
		}
	}
	batch, err := atomicfile.NewBatch(filepath.Dir(outputPath))
	if err != nil {
		return usererror.Errorf("%s: %w; choose a directory that exists and that you can write to", outputPath, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, batch.Close()) }()
	stagingPath := batch.AddFile(filepath.Base(outputPath))
	if err := db.copyTo(ctx, stagingPath); err != nil {
		return err
	}
	snapshotDB, err := OpenForWriting(stagingPath)
	if err != nil {
		return err
	}
	snapshotDB.path = db.path // errors name the original, since the copy is faithful
	if err := errors.Join(
		snapshotDB.retainExperiments(experiments, keepNotes),
		snapshotDB.checkIntegrityAndHashes(),
		snapshotDB.Close(),
		ctx.Err(),
	); err != nil {
		return err
	}
	if err = batch.CommitExclusive(); errors.Is(err, fs.ErrExist) {
		return newFileExistsError(outputPath)
	}
	return err
}

// checkPathAvailable refuses a name that is taken, or that SQLite would mix up with a
// journal: it deletes one, and applies it to whatever file it lies beside.
func checkPathAvailable(outputPath string) error {
	if outputPath == "" || strings.HasSuffix(outputPath, journalSuffix) {
		return usererror.Errorf("%q cannot name a tracker file; choose a name such as study.db", outputPath)
	}
	for _, path := range []string{outputPath, outputPath + journalSuffix} {
		if _, err := os.Lstat(path); err == nil {
			return newFileExistsError(path)
		}
	}
	return nil
}

func newFileExistsError(path string) error {
	return usererror.Errorf("%s exists, and was left untouched; remove it, or choose another name", path)
}

// copyTo copies the file in one read transaction, to a path that does not exist.
func (db *DB) copyTo(ctx context.Context, path string) error {
	name, err := formatDataSourceName(path, "mode=rwc")
	if err != nil {
		return err
	}
	// A reader is not allowed to write any file, not even a new one.
	_, err = db.sql.ExecContext(ctx, `PRAGMA query_only = 0; VACUUM INTO ?; PRAGMA query_only = 1`, name)
	switch code := getErrorCode(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR:
		return (&DB{path: path}).translateError(err)
	}
	return db.translateError(err)
}

// retainExperiments removes all other experiments, if any are named, and then rewrites
// the file so that no free page holds their bytes.
func (db *DB) retainExperiments(experiments []string, keepNotes bool) error {
	if experiments == nil {
		return nil
	}
	if err := db.enableCacheSpill(); err != nil {
		return err
	}
	err := db.runTransaction(func(tx *sql.Tx) error {
		const isLeftOut = `name NOT IN (SELECT value FROM json_each(?))`
		_, err := tx.Exec(`UPDATE tag SET note = '' WHERE NOT ? AND run IN (SELECT run FROM member
			WHERE version IN (SELECT id FROM version WHERE experiment IN (SELECT id FROM experiment WHERE `+isLeftOut+`)))`,
			keepNotes, encodeStrings(experiments))
		if err != nil {
			return err
		}
		_, err = tx.Exec(`DELETE FROM experiment WHERE `+isLeftOut, encodeStrings(experiments))
		if err != nil {
			return err
		}
		return deleteUnreferencedRows(tx)
	})
	if err != nil {
		return err
	}
	_, err = db.sql.Exec(`VACUUM`)
	return db.translateError(err)
}
