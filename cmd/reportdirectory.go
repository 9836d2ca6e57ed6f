package cmd

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/atomicfile"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/html"
)

const manifestName = ".tracker-report.json"

// reportManifest holds the SHA-256 digest of each file that the last report wrote to a directory, by name.
type reportManifest map[string]string

func computeDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// readManifest returns an empty manifest if the directory has none that is valid.
func readManifest(directory string) (manifest reportManifest) {
	data, err := os.ReadFile(filepath.Join(directory, manifestName))
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return nil
	}
	return manifest
}

// hasDigest reports whether path is a regular file with one of the digests.
func hasDigest(path string, digests ...string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && slices.Contains(digests, computeDigest(data))
}

// updateReportDirectory writes a report's files, and deletes those of the last report that are not among them.
// It replaces or deletes only files that are as a report wrote them. Any other clash
// is an error before anything is written, unless --force is set.
func updateReportDirectory(c *cli.Context, directory string, files []html.File) error {
	oldManifest := readManifest(directory)
	newManifest := reportManifest{}
	var clashingNames []string
	for _, file := range files {
		newManifest[file.Name] = computeDigest(file.Data)
		path := filepath.Join(directory, file.Name)
		if _, err := os.Lstat(path); err != nil || hasDigest(path, oldManifest[file.Name], newManifest[file.Name]) {
			continue
		}
		if err := checkDestination(c, path); err != nil {
			return err
		}
		clashingNames = append(clashingNames, file.Name)
	}
	if clashingNames != nil && !c.Bool("force") {
		return usererror.Errorf("%s has files that no report wrote, or that were edited since: %s. Nothing was written; "+
			"give -o another directory, or add --force to replace them", directory, textformat.JoinNames(clashingNames))
	}
	manifestData, err := json.MarshalIndent(newManifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return usererror.Errorf("%w; give -o a directory that you can write to", err)
	}
	if err := replaceFiles(c, directory, append(files, html.File{Name: manifestName, Data: manifestData})); err != nil {
		return err
	}
	return removeStaleFiles(directory, oldManifest, newManifest)
}

// removeStaleFiles goes by the directory's entries, so that a name in a manifest cannot reach outside it.
func removeStaleFiles(directory string, oldManifest, newManifest reportManifest) error {
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(directory, name)
		if oldManifest[name] != "" && newManifest[name] == "" && hasDigest(path, oldManifest[name]) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// replaceFiles writes files into a directory. None replaces an older file until all are complete.
func replaceFiles(c *cli.Context, directory string, files []html.File) (err error) {
	_, stop := newInterruptContext(c) // Ctrl-C must not leave a staging directory behind
	defer stop()
	batch, err := atomicfile.NewBatch(directory)
	if err != nil {
		return newDestinationError(err)
	}
	defer func() { err = errors.Join(err, batch.Close()) }()
	for _, file := range files {
		if err := batch.WriteFile(file.Name, file.Data); err != nil {
			return newDestinationError(err)
		}
	}
	return newDestinationError(batch.CommitFiles())
}
