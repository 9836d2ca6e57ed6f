package dataset

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/atomicfile"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
)

// maxPartialFileAge is how long the files of a failed download are reused.
const maxPartialFileAge = 6 * time.Hour

// sourceCache is a publisher's source in the user's cache directory: one CSV file and,
// while a download is incomplete, a directory with the files that have arrived.
type sourceCache struct {
	source string
	path   string
}

// newSourceCache makes the origin part of the path, so that a mirror's data is never used as the publisher's.
func newSourceCache(source, origin string) (sourceCache, error) {
	directory, err := os.UserCacheDir()
	if err != nil {
		return sourceCache{}, fmt.Errorf("%s needs a cache directory: %w", source, err)
	}
	name := fmt.Sprintf("%s-%s.csv", strings.ToLower(strings.Replace(source, ":", "-", 1)), computeShortHash(origin))
	return sourceCache{source: source, path: filepath.Join(directory, "tracker", name)}, nil
}

func computeShortHash(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:4])
}

// readTable returns the cached table, with a note on its age, or nil if there is none.
func (c sourceCache) readTable() (*table.Table, error) {
	data, age := readCacheFile(c.path)
	if data == nil {
		return nil, nil
	}
	t, err := parseTable(c.path, bytes.NewReader(data), publishedFileOptions)
	if err != nil {
		return nil, usererror.Errorf(
			"the cached copy of %s is damaged, so download it again with %s: %w",
			c.source,
			usererror.Option("refresh"),
			err,
		)
	}
	ageText := "less than a day"
	if dayCount := int(age.Hours() / 24); dayCount > 0 {
		ageText = textformat.FormatCount(dayCount, "day")
	}
	t.Notes = append(t.Notes, fmt.Sprintf("%s: using the cached copy, downloaded %s ago, whose last date is %s; refresh it for newer data",
		c.source, ageText, findObservedRange(newColumns(c.source, t)).Last))
	return t, nil
}

func (c sourceCache) writeTable(data []byte) error { return writeCacheFile(c.path, data) }

func (c sourceCache) getPartialDirectory() string { return c.path + ".partial" }

func (c sourceCache) getPartialPath(file remoteFile) string {
	return filepath.Join(c.getPartialDirectory(), computeShortHash(file.path))
}

// readPartialFile returns a file that a recent download kept, or nil.
func (c sourceCache) readPartialFile(file remoteFile) []byte {
	if data, age := readCacheFile(c.getPartialPath(file)); age < maxPartialFileAge {
		return data
	}
	return nil
}

// writePartialFile ignores a failure, which costs only a repeated request.
func (c sourceCache) writePartialFile(file remoteFile, data []byte) {
	_ = writeCacheFile(c.getPartialPath(file), data)
}

// removePartialDownload ignores a failure, since the files expire.
func (c sourceCache) removePartialDownload() { _ = os.RemoveAll(c.getPartialDirectory()) }

// readCacheFile returns nil if the file cannot be read.
func readCacheFile(path string) (data []byte, age time.Duration) {
	info, err := os.Stat(path)
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, 0
	}
	return data, time.Since(info.ModTime())
}

func writeCacheFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, data)
}

// formatCSV writes a selection so that it reads back exactly, under the
// publisher's names where those stand by themselves.
func formatCSV(s Selection) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	record := append([]string{"date"}, s.Names...)
	for j, info := range s.ColumnInfo {
		if !number.IsNumber(info.Original) {
			record[j+1] = info.Original
		}
	}
	_ = w.Write(record) // a buffer cannot fail
	for i, date := range s.Dates {
		record[0] = date.String()
		for j, values := range s.Columns {
			record[j+1] = ""
			if isValue(values[i]) {
				record[j+1] = strconv.FormatFloat(values[i], 'f', -1, 64)
			}
		}
		_ = w.Write(record)
	}
	w.Flush()
	return out.Bytes()
}
