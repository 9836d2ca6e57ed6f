//go:build unix

package diskspace

import "golang.org/x/sys/unix"

func queryFileSystem(directory string) (availableBytes, totalBytes uint64, err error) {
	var status unix.Statfs_t
	err = unix.Statfs(directory, &status)
	blockSize := uint64(status.Bsize)
	return status.Bavail * blockSize, status.Blocks * blockSize, err
}
