package diskspace

import "golang.org/x/sys/windows"

func queryFileSystem(directory string) (availableBytes, totalBytes uint64, err error) {
	path, err := windows.UTF16PtrFromString(directory)
	if err != nil {
		return 0, 0, err
	}
	err = windows.GetDiskFreeSpaceEx(path, &availableBytes, &totalBytes, nil)
	return availableBytes, totalBytes, err
}
