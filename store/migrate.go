package store

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed" // for the migrations
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// migrations[i] is the SQL that takes format i+1 to format i+2. A new format
// needs its step here, its user_version in schema.sql, and a fixture in
// testdata. Foreign keys are on during a step, so DROP TABLE cascades.
var migrations = []string{format2Migration}

//go:embed migrations/format2.sql
var format2Migration string

// getLatestFormat is the user_version that schema.sql sets.
func getLatestFormat() int { return 1 + len(migrations) }

// ensureSchema brings the file to the newest format. Every write starts with it,
// since another process may have made or migrated the file meanwhile.
func (db *DB) ensureSchema(tx *sql.Tx) error {
	var format int
	if err := tx.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return err
	}
	switch {
	case format == 0:
		_, err := tx.Exec(db.schema)
		return err
	case format > getLatestFormat():
		return newFormatTooNewError(db.path, int64(format))
	}
	for ; format < getLatestFormat(); format++ {
		if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[format-1], format+1)); err != nil {
			return err
		}
	}
	return nil
}

// migrateIfNeeded takes over db, which was just opened with options. If its format is
// an older one, a writer migrates the file and a reader gets a migrated copy.
func (db *DB) migrateIfNeeded(format int, options string) (*DB, error) {
	if format == 0 || format == getLatestFormat() {
		return db, nil
	}
	if options == writeOptions {
		if err := db.runTransaction(func(*sql.Tx) error { return nil }); err != nil {
			return nil, errors.Join(err, db.Close())
		}
		return db, nil
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return openMigratedCopy(db.path)
}

// openMigratedCopy copies a file into a temporary database, and migrates that. SQLite
// deletes such a database with its connection, even if the process is killed.
func openMigratedCopy(path string) (*DB, error) {
	pool, err := sql.Open("sqlite", "file:?"+commonOptions+"&_foreign_keys=1")
	if err != nil {
		return nil, err
	}
	db := newDB(pool, path)
	err = db.restoreFrom(path)
	if err == nil {
		err = db.attemptTransaction(func(*sql.Tx) error { return nil })
	}
	if err == nil {
		_, err = pool.Exec(`PRAGMA query_only = 1`)
	}
	if code := getErrorCode(err); code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
		err = fmt.Errorf("%s has an older format, and its temporary copy could not be written (%s); "+
			"set TMPDIR to a directory with free space", path, err.Error())
	}
	if err != nil {
		return nil, errors.Join(db.translateError(err), db.Close())
	}
	return db, nil
}

// restoreFrom replaces the database's pages with those of a file, which it reads in one transaction.
func (db *DB) restoreFrom(path string) error {
	sourceName, err := formatDataSourceName(path, readOptions)
	if err != nil {
		return err
	}
	conn, err := db.sql.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // only returns it to the pool
	return conn.Raw(func(driverConn any) error {
		restorer, isRestorer := driverConn.(interface {
			NewRestore(sourceName string) (*sqlite.Backup, error)
		})
		if !isRestorer {
			return errors.New("the SQLite driver has no backup interface")
		}
		backup, err := restorer.NewRestore(sourceName)
		if err != nil {
			return err
		}
		const allPages = -1
		_, err = backup.Step(allPages)
		return cmp.Or(err, backup.Finish())
	})
}
