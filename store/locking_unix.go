//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// probeLocking returns an error if the file's file system has no POSIX locks. It takes no lock.
// SQLite cannot tell: it treats ENOLCK as contention, and retries until its timeout.
func probeLocking(file *os.File) error {
	err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &syscall.Flock_t{Type: syscall.F_RDLCK})
	if errors.Is(err, syscall.ENOLCK) || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
