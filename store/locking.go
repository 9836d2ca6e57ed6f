package store

import (
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"example.com/tracker/internal/usererror"
)

// isLockError reports whether SQLite's call to lock a file failed, for a reason other than contention.
func isLockError(err error) bool {
	sqliteErr, isSQLiteErr := errors.AsType[*sqlite.Error](err)
	if !isSQLiteErr {
		return false
	}
	code := sqliteErr.Code()
	return code == sqlite3.SQLITE_IOERR_LOCK || code == sqlite3.SQLITE_IOERR_RDLOCK || code == sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK
}

func newLockingError(path string, cause error) error {
	return usererror.Errorf("%s: its file system does not support file locks (%s), which SQLite needs; "+
		"use a tracker file on a local disk, or have locks enabled: the mount option flock on Lustre, the lock service on NFS",
		path, cause.Error())
}
