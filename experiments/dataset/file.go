package dataset

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/usererror"
)

// The first bytes of files that are not text.
const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xd0\xcf\x11\xe0"
)

// Records is a file read row by row, with its columns known by name.
type Records = table.Records

// ReadRecords reads a file in which a date may repeat. If it has several
// columns of dates, the one headed "date" dates its rows.
func ReadRecords(path string, o Options) (*Records, error) {
	return readFile(path, o.FileOptions, func(l *table.Layout) (*Records, error) { return l.ReadRecords("date") })
}

// readFile finds a file's table, and reads it with read.
func readFile[T any](path string, o FileOptions, read func(*table.Layout) (*T, error)) (*T, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usererror.Errorf(
			"%s: %w; give the path of a CSV, TSV or xlsx file, or a source such as builtin:us-curve",
			path,
			errors.Unwrap(err),
		)
	} else if err != nil {
		return nil, usererror.Errorf("%w", err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, usererror.Errorf("%s is a directory; name a file in it", path)
	}
	if err := rows.CheckBytes(path, info.Size(), rows.MaxTextBytes); err != nil {
		return nil, err
	}
	layout, err := findTable(path, f, o)
	if err != nil {
		return nil, err
	}
	return read(layout)
}

func parseTable(location string, r io.Reader, o FileOptions) (*table.Table, error) {
	layout, err := findTable(location, r, o)
	if err != nil {
		return nil, err
	}
	return layout.ReadTable()
}

// findTable finds the table in text, a workbook or a zip archive, whatever the file's extension is.
func findTable(location string, content io.Reader, o FileOptions) (*table.Layout, error) {
	finder, err := newTableFinder(o)
	if err != nil {
		return nil, err
	}
	return finder.findInFile(location, content)
}

// tableFinder holds validated FileOptions.
type tableFinder struct {
	sheet        string
	encoding     encoding.Encoding
	tableOptions table.Options
	isInArchive  bool
}

func newTableFinder(o FileOptions) (finder tableFinder, err error) {
	// The default is UTF-8, in which invalid bytes matter only in the cells that are used.
	finder = tableFinder{sheet: o.Sheet, encoding: encoding.Nop}
	finder.tableOptions = table.Options{Missing: o.Missing, AllowJumps: o.AllowJumps}
	if o.Encoding != "" {
		if finder.encoding, err = htmlindex.Get(o.Encoding); err != nil {
			return finder, usererror.Errorf("%s %q is unknown; use a name such as utf-8, windows-1252, shift_jis or utf-16le",
				usererror.Option("encoding"), o.Encoding)
		}
	}
	switch o.MaturityUnit {
	case "":
	case "months":
		finder.tableOptions.MonthsPerMaturityUnit = 1
	case "years":
		finder.tableOptions.MonthsPerMaturityUnit = 12
	default:
		return finder, usererror.Errorf("%s %q is unknown; choose from months, years", usererror.Option("maturity_unit"), o.MaturityUnit)
	}
	finder.tableOptions.DateFormat, err = dates.NewFormat(o.DateFormat)
	return finder, err
}

func (f tableFinder) findInFile(location string, file io.Reader) (*table.Layout, error) {
	content := bufio.NewReader(file)
	switch magic, _ := content.Peek(len(zipMagic)); string(magic) {
	case zipMagic:
		return f.findInZip(location, content)
	case oleMagic:
		return nil, usererror.Errorf("%s is an old (xls) or password-protected workbook; save it as xlsx or CSV", location)
	}
	return table.DetectLayout(rows.NewTextReader(location, content, f.encoding, f.tableOptions.DateFormat), f.tableOptions)
}
