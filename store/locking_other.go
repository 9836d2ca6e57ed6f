//go:build !unix

package store

import "os"

// probeLocking does nothing on systems without POSIX locks.
func probeLocking(*os.File) error { return nil }
