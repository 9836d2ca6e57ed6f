// Package diskspace reports the free space of a file system.
package diskspace

// GetAvailableBytes returns how much the current user can still write in a
// directory. isKnown is false if the directory or its file system does not say.
func GetAvailableBytes(directory string) (byteCount uint64, isKnown bool) {
	availableBytes, totalBytes, err := queryFileSystem(directory)
	return availableBytes, err == nil && totalBytes > 0
}
