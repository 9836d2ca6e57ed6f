package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// assertContents compares the whole directory, so it also finds a leaked staging directory.
func assertContents(t *testing.T, directory string, expected map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(directory)
	requireNoError(t, err)
	actual := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(directory, entry.Name())) // empty for a directory
		actual[entry.Name()] = string(content)
	}
	if !maps.Equal(actual, expected) {
		t.Errorf("the directory contains %q, expected %q", actual, expected)
	}
}

func TestWriteFileReplacesContentAndKeepsPermissions(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "a")
	requireNoError(t, os.WriteFile(path, []byte("old"), 0o600))
	requireNoError(t, WriteFile(path, []byte("new")))
	assertContents(t, directory, map[string]string{"a": "new"})
	info, err := os.Stat(path)
	requireNoError(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v, expected 0600", info.Mode())
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "a")
	requireNoError(t, WriteFile(path, []byte("old")))
	err := WriteStream(path, func(output io.Writer) error {
		_, _ = io.WriteString(output, "partial")
		return io.ErrShortWrite
	})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("the error is %v, expected that of the writer", err)
	}
	assertContents(t, directory, map[string]string{"a": "old"})
}

func TestCommitChecksAllDestinationsFirst(t *testing.T) {
	directory := t.TempDir()
	requireNoError(t, WriteFile(filepath.Join(directory, "a"), []byte("old")))
	requireNoError(t, os.Mkdir(filepath.Join(directory, "b"), 0o700))
	batch, err := NewBatch(directory)
	requireNoError(t, err)
	requireNoError(t, batch.WriteFile("a", []byte("new")))
	requireNoError(t, batch.WriteFile("b", []byte("new")))
	if err := batch.CommitFiles(); !errors.Is(err, ErrNotRegular) {
		t.Errorf("the error is %v, expected ErrNotRegular", err)
	}
	requireNoError(t, batch.Close())
	assertContents(t, directory, map[string]string{"a": "old", "b": ""})
}

func TestCommitExclusiveKeepsExistingFile(t *testing.T) {
	directory := t.TempDir()
	commit := func(content string) error {
		batch, err := NewBatch(directory)
		requireNoError(t, err)
		requireNoError(t, batch.WriteFile("a", []byte(content)))
		return errors.Join(batch.CommitExclusive(), batch.Close())
	}
	requireNoError(t, commit("first"))
	if err := commit("second"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the error is %v, expected fs.ErrExist", err)
	}
	assertContents(t, directory, map[string]string{"a": "first"})
}
