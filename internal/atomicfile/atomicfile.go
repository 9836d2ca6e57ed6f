// Package atomicfile writes files so that a reader, or a crash, sees either the
// previous content or the complete new content.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNotRegular is wrapped by the error for a destination that is a directory or a device.
var ErrNotRegular = errors.New("exists and is not a regular file")

// Batch stages files in a hidden subdirectory of their destination directory.
// No destination changes before a commit. The caller must call Close.
type Batch struct {
	directory        string
	stagingDirectory string
	names            []string
}

// NewBatch starts a batch of files for a directory that exists. Its error is an
// *fs.PathError for that directory.
func NewBatch(directory string) (*Batch, error) {
	stagingDirectory, err := os.MkdirTemp(directory, ".tracker-")
	if pathErr, isPathErr := errors.AsType[*fs.PathError](err); isPathErr {
		return nil, &fs.PathError{Op: "write to", Path: directory, Err: pathErr.Err}
	}
	if err != nil {
		return nil, err
	}
	return &Batch{directory: directory, stagingDirectory: stagingDirectory}, nil
}

// AddFile adds a base name to the batch, and returns the staging path at which the caller must create it.
func (b *Batch) AddFile(name string) string {
	b.names = append(b.names, name)
	return filepath.Join(b.stagingDirectory, name)
}

// WriteFile stages data under a base name.
func (b *Batch) WriteFile(name string, data []byte) error {
	return os.WriteFile(b.AddFile(name), data, 0o666)
}

// CommitFiles moves the staged files to their destinations, after it has synced all of
// them. A file that replaces another keeps that file's permissions.
func (b *Batch) CommitFiles() error {
	for _, name := range b.names {
		if err := b.prepareFile(name); err != nil {
			return err
		}
	}
	for _, name := range b.names {
		if err := b.moveFile(name); err != nil {
			return err
		}
	}
	return nil
}

// CommitExclusive is Commit for destinations that must not exist. If one does,
// it is left unchanged and the error wraps fs.ErrExist.
func (b *Batch) CommitExclusive() error {
	for _, name := range b.names {
		if err := syncFile(filepath.Join(b.stagingDirectory, name)); err != nil {
			return err
		}
		// An empty file reserves the name, since not every file system has hard links.
		placeholder, err := os.OpenFile(filepath.Join(b.directory, name), os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(placeholder.Close(), b.moveFile(name)); err != nil {
			return err
		}
	}
	return nil
}

// Close deletes the staging directory, with any files that were not committed.
func (b *Batch) Close() error { return os.RemoveAll(b.stagingDirectory) }

func (b *Batch) prepareFile(name string) error {
	stagingPath := filepath.Join(b.stagingDirectory, name)
	if err := syncFile(stagingPath); err != nil {
		return err
	}
	destination := filepath.Join(b.directory, name)
	existing, err := os.Stat(destination)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !existing.Mode().IsRegular():
		return &fs.PathError{Op: "replace", Path: destination, Err: ErrNotRegular}
	}
	_ = os.Chmod(stagingPath, existing.Mode().Perm()) // FAT and some network shares have no permissions
	return nil
}

func (b *Batch) moveFile(name string) error {
	return os.Rename(filepath.Join(b.stagingDirectory, name), filepath.Join(b.directory, name))
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// WriteStream creates or replaces path with the output of write. If write fails, path is unchanged.
func WriteStream(path string, write func(io.Writer) error) (err error) {
	batch, err := NewBatch(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, batch.Close()) }()
	file, err := os.Create(batch.AddFile(filepath.Base(path)))
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return batch.CommitFiles()
}

// WriteFile creates or replaces path with data.
func WriteFile(path string, data []byte) error {
	return WriteStream(path, func(output io.Writer) error {
		_, err := output.Write(data)
		return err
	})
}
