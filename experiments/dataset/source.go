package dataset

import (
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset/internal/maturity"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Source is the series of one or more sources, ready to be selected.
type Source struct {
	files            []sourceFile
	columns          []*column // in the order of Names
	frequency        timeseries.Frequency
	aggregatesByMean bool // aggregate by the mean
	isJoined         bool // there are several sources
	cellCount        int
	notes            []string
}

// sourceFile is a source that has been read.
type sourceFile struct {
	name         string
	frequency    timeseries.Frequency
	textHeadings []string // the headings of its columns that are no series
}

// formatLocation names the sources in a message.
func (s *Source) formatLocation() string {
	names := make([]string, len(s.files))
	for i, f := range s.files {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

// ListNames returns the numeric series under tracker's names: maturities by length,
// then the rest in file order.
func (s *Source) ListNames() []string { return listColumnNames(s.columns) }

func listColumnNames(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// ResolveName returns tracker's name for a name as typed: that name itself, the
// file's own, a cell of another header row, another spelling of a maturity, or
// any of these in another letter case. A name that fits several series is an error.
func (s *Source) ResolveName(name string) (string, error) {
	c, err := s.findColumn(name)
	if err != nil {
		return "", err
	}
	return c.Name, nil
}

func (s *Source) findColumn(requestedName string) (*column, error) {
	if index := slices.IndexFunc(s.columns, func(c *column) bool { return c.Name == requestedName }); index >= 0 {
		return s.columns[index], nil
	}
	name := strings.Join(strings.Fields(requestedName), " ")
	isSameName := func(other string) bool { return strings.EqualFold(strings.Join(strings.Fields(other), " "), name) }
	spelled := maturity.ParseSpelling(name)
	for _, matches := range []func(*column) bool{
		func(c *column) bool { return c.BaseName == name },
		func(c *column) bool { return c.Original == name },
		func(c *column) bool { return isSameName(c.Name) || isSameName(c.BaseName) || isSameName(c.Original) },
		func(c *column) bool { return c.BaseName == spelled },
		func(c *column) bool { return slices.ContainsFunc(c.Aliases, isSameName) },
	} {
		found := slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool { return !matches(c) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, usererror.Errorf(
				"%s: %q fits %d columns; %s",
				s.formatLocation(),
				requestedName,
				len(found),
				usererror.SuggestName("", listColumnNames(found)),
			)
		}
	}
	for _, f := range s.files {
		if slices.ContainsFunc(f.textHeadings, isSameName) {
			return nil, usererror.Errorf(
				"%s: column %q holds text, not numbers; %s",
				f.name,
				requestedName,
				usererror.SuggestName("", s.ListNames()),
			)
		}
	}
	return nil, usererror.Errorf(
		"%s: there is no column %q; %s",
		s.formatLocation(),
		requestedName,
		usererror.SuggestName(requestedName, s.ListNames()),
	)
}
