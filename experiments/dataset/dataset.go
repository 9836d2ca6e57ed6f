// Package dataset reads dated series from files, built-in sets and publishers,
// and joins them into one table. docs/data.md describes what it accepts.
package dataset

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// FileOptions describe the user's own files, never built-in or downloaded data.
type FileOptions struct {
	Sheet, Encoding, DateFormat string
	MaturityUnit                string // of maturities that are bare numbers: "months", "years", or "" to infer it
	// Missing lists further codes for a missing value. If it is empty but not nil, -999 and the like are numbers.
	Missing []string
	// AllowJumps accepts a series that jumps as if two different ones had been concatenated.
	AllowJumps bool
}

// publishedFileOptions read built-in and downloaded data, whose jumps are real.
var publishedFileOptions = FileOptions{AllowJumps: true}

// WithDefaults returns the options, with those that are not set taken from defaults.
func (o FileOptions) WithDefaults(defaults FileOptions) FileOptions {
	o.Sheet = cmp.Or(o.Sheet, defaults.Sheet)
	o.Encoding = cmp.Or(o.Encoding, defaults.Encoding)
	o.DateFormat = cmp.Or(o.DateFormat, defaults.DateFormat)
	o.MaturityUnit = cmp.Or(o.MaturityUnit, defaults.MaturityUnit)
	o.AllowJumps = o.AllowJumps || defaults.AllowJumps
	if o.Missing == nil {
		o.Missing = defaults.Missing
	}
	return o
}

// GetCodeOptions returns the options that say what a publisher's numbers stand for, and so
// carry over to its newer files, unlike those that say how one file was saved.
func (o FileOptions) GetCodeOptions() FileOptions {
	codeOptions := FileOptions{MaturityUnit: o.MaturityUnit, Missing: o.Missing, AllowJumps: o.AllowJumps}
	if format, _ := dates.NewFormat(o.DateFormat); format.CountsDays() {
		codeOptions.DateFormat = o.DateFormat
	}
	return codeOptions
}

// Options say how sources are read.
type Options struct {
	FileOptions

	Frequency timeseries.Frequency // "" keeps the data's own
	Aggregate string               // "last" (the default) or "mean"

	Refresh bool // download again, whatever is cached
	// Progress, if set, wraps the body of each download. size is -1 if unknown.
	Progress func(name string, size int64, body io.Reader) io.ReadCloser
}

const (
	builtinScheme = "builtin"
	aggregateMean = "mean"
)

// IsPath reports whether source is a file, not a built-in set or a publisher.
func IsPath(source string) bool {
	scheme, _, ok := strings.Cut(source, ":")
	return !ok || scheme != builtinScheme && !isPublisher(scheme)
}

// OpenSource reads every source: paths, built-in sets and publishers.
func OpenSource(ctx context.Context, sources []string, o Options) (*Source, error) {
	if err := o.validateOptions(sources); err != nil {
		return nil, err
	}
	s := &Source{frequency: o.Frequency, aggregatesByMean: o.Aggregate == aggregateMean, isJoined: len(sources) > 1}
	var tables []*table.Table
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t, err := readSource(ctx, source, o)
		if err != nil {
			return nil, err
		}
		if err := s.addFile(source, t); err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	var columns []*column
	for i, t := range tables {
		t.Frequency = inferTableFrequency(t, tables)
		s.files[i].frequency = t.Frequency
		columns = append(columns, newColumns(sources[i], t)...)
	}
	if err := s.resolveFrequency(); err != nil {
		return nil, err
	}
	s.columns, s.notes = mergeColumns(columns, s.notes, o.AllowJumps)
	return s, nil
}

// frequencies lists them fastest first.
var frequencies = []timeseries.Frequency{timeseries.Daily, timeseries.Weekly, timeseries.Monthly, timeseries.Quarterly, timeseries.Yearly}

func isFaster(a, b timeseries.Frequency) bool {
	return slices.Index(frequencies, a) < slices.Index(frequencies, b)
}

func (o Options) validateOptions(sources []string) error {
	switch {
	case len(sources) == 0 || slices.Contains(sources, ""):
		return usererror.Errorf("a source is missing; give a file, or a name such as builtin:us-curve")
	case o.Frequency != "" && !slices.Contains(frequencies, o.Frequency):
		return usererror.Errorf("frequency %q is unknown; choose from daily, weekly, monthly, quarterly, yearly", o.Frequency)
	case o.Aggregate != "" && o.Aggregate != "last" && o.Aggregate != aggregateMean:
		return usererror.Errorf("aggregate %q is unknown; choose from last, mean", o.Aggregate)
	}
	return nil
}

func readSource(ctx context.Context, source string, o Options) (*table.Table, error) {
	switch {
	case IsPath(source):
		return readFile(source, o.FileOptions, (*table.Layout).ReadTable)
	case isBuiltin(source):
		return readBuiltin(source)
	}
	return fetchFromPublisher(ctx, source, o)
}

// addFile records a source, within the limits that all of them share.
func (s *Source) addFile(source string, t *table.Table) error {
	s.files = append(s.files, sourceFile{name: source, textHeadings: t.TextHeadings})
	s.notes = append(s.notes, t.Notes...)
	for _, one := range t.Series {
		s.cellCount += len(one.Dates)
	}
	return rows.CheckCells(s.formatLocation(), s.cellCount)
}

// resolveFrequency checks that every source can be brought to one frequency.
func (s *Source) resolveFrequency() error {
	slowest := s.files[0]
	for _, f := range s.files {
		if isFaster(slowest.frequency, f.frequency) {
			slowest = f
		}
	}
	slowestOption := usererror.Option("frequency").WithValue(string(slowest.frequency))
	for _, f := range s.files {
		if s.frequency == "" && f.frequency != slowest.frequency {
			return usererror.Errorf("%s is %s, but %s is %s; set %s to join them",
				f.name, f.frequency, slowest.name, slowest.frequency, slowestOption)
		}
	}
	if s.frequency == "" {
		s.frequency = slowest.frequency
	}
	if isFaster(s.frequency, slowest.frequency) {
		return usererror.Errorf("%s is %s, and cannot be made %s; set %s or slower",
			slowest.name, slowest.frequency, s.frequency, slowestOption)
	}
	return nil
}

func newUnknownSourceError(source string) error {
	known := []string{"builtin:us-curve", "builtin:us-macro", "treasury:par", "fred:ID", "mof:jgb", "boe:spot", "boe:forward", "ecb:spot"}
	return usererror.Errorf("there is no source %q; choose from %s, or give a file", source, strings.Join(known, ", "))
}
