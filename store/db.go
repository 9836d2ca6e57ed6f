// Package store reads and writes the tracker file, a SQLite database that holds
// whole studies. It is the only package with SQL; schema.sql describes the format.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// DB is an open tracker file. It is safe for concurrent use.
type DB struct {
	sql    *sql.DB
	path   string
	schema string  // set if the first write may have to create the tables
	reader querier // for visitRows: sql, or a transaction of it

	completeParams ParamCompleter // may be nil
}

// querier is a connection or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

const (
	// Every file is untrusted. Readers open it for writing too,
	// so that SQLite can roll back the journal of a writer that crashed; it
	// falls back to reading by itself when the file is write-protected.
	// The cache of 8 MB holds the index of 200,000 runs, which is read at random.
	cacheSizePragma = "cache_size(-8000)"
	commonOptions   = "_busy_timeout=60000&_dqs=0&_defensive=1&_pragma=trusted_schema(0)&_pragma=" + cacheSizePragma
	readOptions     = commonOptions + "&mode=rw&_query_only=1"
	// Without cache spills, nothing reaches the file before COMMIT.
	// On macOS only fullfsync flushes the drive's cache; elsewhere it has no effect.
	writeOptions = commonOptions + "&_journal_mode=DELETE&_txlock=immediate&_foreign_keys=1&_pragma=cache_spill(0)" +
		"&_pragma=fullfsync(1)"
)

const dbOption = usererror.Option("db")

// ErrEmpty is wrapped by the error for a file that is absent or holds nothing.
var ErrEmpty = errors.New("no experiments yet")

func newEmptyFileError(path string) error {
	return usererror.Errorf("%s: %w; start one with `tracker run ae_sweep`, or name another file with %s", path, ErrEmpty, dbOption)
}

// OpenDB opens an existing file for reading.
func OpenDB(path string) (*DB, error) { return openExisting(path, readOptions) }

// OpenForWriting opens an existing file for reading and writing.
func OpenForWriting(path string) (*DB, error) { return openExisting(path, writeOptions) }

// CreateDB is OpenForWriting for a file that may not exist yet. The first write
// initialises it with schema, the text of schema.sql.
func CreateDB(path, schema string) (*DB, error) {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, usererror.Errorf("%s: its directory does not exist; create it, or choose another file", path)
	}
	// SQLite would create it too, but checkHeader needs a file on which to test locking.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_ = file.Close() // nothing was written
	}
	if err := checkHeader(path); err != nil {
		return nil, err
	}
	db, format, err := openConnection(path, writeOptions)
	if err != nil {
		return nil, err
	}
	db.schema = schema
	if format == 0 {
		// Linux writes and syncs such pages twice as fast as those of 4 KB. SQLite
		// converts the cache's size to pages when it is set, so it is set again.
		if _, err := db.sql.Exec(`PRAGMA page_size = 16384; PRAGMA ` + cacheSizePragma); err != nil {
			return nil, errors.Join(db.translateError(err), db.Close())
		}
	}
	return db.migrateIfNeeded(format, writeOptions)
}

func openExisting(path, options string) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, usererror.Errorf("%s does not exist, so there are %w; name your tracker file with %s FILE, "+
			"or start with `tracker run ae_sweep`", path, ErrEmpty, dbOption)
	}
	if err := checkHeader(path); err != nil {
		return nil, err
	}
	db, format, err := openConnection(path, options)
	if err != nil {
		return nil, err
	}
	if format == 0 {
		return nil, errors.Join(newEmptyFileError(path), db.Close())
	}
	return db.migrateIfNeeded(format, options)
}

// openConnection opens the file and returns its format, which is 0 if it is empty.
func openConnection(path, options string) (db *DB, format int, err error) {
	name, err := formatDataSourceName(path, options)
	if err != nil {
		return nil, 0, err
	}
	pool, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, 0, err
	}
	db = newDB(pool, path)
	// Reading the schema is what makes SQLite notice a truncated file.
	err = pool.QueryRow(`SELECT user_version FROM pragma_user_version, (SELECT count(*) FROM sqlite_schema)`).Scan(&format)
	if err != nil {
		return nil, 0, errors.Join(db.translateError(err), pool.Close())
	}
	return db, format, nil
}

func newDB(pool *sql.DB, path string) *DB {
	pool.SetMaxOpenConns(1)
	return &DB{sql: pool, path: path, reader: pool}
}

// formatDataSourceName escapes the path, since ?, # and % mean something in a URI.
func formatDataSourceName(path, options string) (string, error) {
	abs, err := filepath.Abs(path)
	// Windows paths, too, must start with a slash: file:///C:/study.db.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: options}
	return uri.String(), err
}

// GetPath returns the path that the file was opened with.
func (db *DB) GetPath() string { return db.path }

// Close releases the file.
func (db *DB) Close() error { return db.sql.Close() }

// runTransaction runs change in a transaction. It waits up to ten minutes for a lock
// that another program holds, such as a sqlite3 shell in the middle of a query.
func (db *DB) runTransaction(change func(*sql.Tx) error) error {
	const maxAttempts = 10
	for attempt := 1; ; attempt++ {
		err := db.attemptTransaction(change)
		switch isBusy := getErrorCode(err) == sqlite3.SQLITE_BUSY; {
		case !isBusy:
			return db.translateError(db.rollBackJournal(err))
		case attempt == maxAttempts:
			return db.translateError(err)
		}
	}
}

// rollBackJournal returns a write's error after restoring the file. When the disk
// fills, SQLite leaves the file partly changed until the next read.
func (db *DB) rollBackJournal(err error) error {
	if err != nil {
		_, _ = db.sql.Exec(`PRAGMA user_version`) // if this fails too, the journal is still there
	}
	return err
}

func (db *DB) attemptTransaction(change func(*sql.Tx) error) error {
	tx, err := db.sql.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	// After a full disk SQLite has rolled back already, and says so here.
	defer func() { _ = tx.Rollback() }()
	if err := db.ensureSchema(tx); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// enableCacheSpill bounds the memory of long transactions: changes that outgrow the cache
// go into the file, where only its journal can undo them.
func (db *DB) enableCacheSpill() error {
	_, err := db.sql.Exec(`PRAGMA cache_spill = ON`)
	return db.translateError(err)
}

func getErrorCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// translateError adds the file's name and a fix to SQLite's errors. A translated
// error has no SQLite code, so that a merge cannot attribute it to a second file.
func (db *DB) translateError(err error) error {
	if isLockError(err) {
		return newLockingError(db.path, err)
	}
	switch getErrorCode(err) {
	case 0:
		return err
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return newDamagedFileError(db.path)
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%s: the disk is full or failing (%s); saved runs are safe: "+
			"free some space, then repeat the command", db.path, err.Error())
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return usererror.Errorf("%s: the file or its directory is write-protected (%s); "+
			"copy it, with any -journal file beside it, to a directory of your own", db.path, err.Error())
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("%s: another program has held the file for too long; close it, then repeat the command", db.path)
	}
	return fmt.Errorf("%s: %w", db.path, err)
}

// visitRows calls scan for every row of a query. The file is locked against writers
// meanwhile, so scan must not wait for a reader of its output.
func (db *DB) visitRows(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.reader.Query(query, args...)
	if err != nil {
		return db.translateError(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return db.translateError(err)
		}
	}
	return db.translateError(rows.Err())
}

// queryColumn returns the values of a query with one column.
func queryColumn[T any](db *DB, query string, args ...any) (values []T, err error) {
	err = db.visitRows(func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	}, query, args...)
	return values, err
}

func (db *DB) queryStrings(query string, args ...any) ([]string, error) {
	return queryColumn[string](db, query, args...)
}

// queryRunIDs returns the ids that a query selects, ascending.
func (db *DB) queryRunIDs(query string, args ...any) ([]domain.RunID, error) {
	ids, err := queryColumn[domain.RunID](db, query, args...)
	slices.Sort(ids)
	return ids, err
}
