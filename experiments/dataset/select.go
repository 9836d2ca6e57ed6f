package dataset

import (
	"slices"

	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Selection is a table of chosen series. It shares no memory with its Source.
type Selection struct {
	timeseries.Table
	ColumnInfo []Column // one for each of Names
	Notes      []string // for the user: what was assumed or left out
}

// Column describes a selected series.
type Column struct {
	Original  string               // its name in the file
	Frequency timeseries.Frequency // at which it is observed, before aggregation
	IsAverage bool                 // known to be the mean over each period
	IsPercent bool                 // known to be in percent: a built-in or downloaded rate, or cells with percent signs
	// TransformCode is its cell in the file's row of FRED-MD transform codes, or empty.
	TransformCode string
}

// SelectColumns returns the named series, or all for nil, aggregated and joined on
// date, oldest first. Names are resolved, and a series named twice comes once.
// Every date of a selected series has a row, even with no values in it.
func (s *Source) SelectColumns(names []string) (Selection, error) { return s.SelectAsOf(names, nil) }

// SelectAsOf is Select for a forecast's inputs: no value in a row was observed after that row's origin date.
func (s *Source) SelectAsOf(names []string, origins OriginDates) (Selection, error) {
	columns, err := s.findColumns(names)
	if err != nil {
		return Selection{}, err
	}
	selection := Selection{Table: timeseries.Table{Frequency: s.frequency, Names: listColumnNames(columns)}, Notes: slices.Clone(s.notes)}
	columnDates := make([][]timeseries.Date, len(columns))
	for j, c := range columns {
		values, err := c.ReadValues()
		if err != nil {
			return Selection{}, err
		}
		selection.ColumnInfo = append(selection.ColumnInfo, s.describeColumn(c, values))
		selection.Notes = append(selection.Notes, c.Notes...)
		series := s.resampleColumn(c, values, origins)
		if series.note != "" && !slices.Contains(selection.Notes, series.note) {
			selection.Notes = append(selection.Notes, series.note)
		}
		columnDates[j] = series.dates
		selection.Columns = append(selection.Columns, series.values)
		selection.Dates = mergeDates(selection.Dates, series.dates)
		if err := rows.CheckSize(s.formatLocation(), len(selection.Dates), len(columns)); err != nil {
			return Selection{}, err
		}
	}
	if len(columns) > 0 && len(selection.Dates) == 0 {
		return Selection{}, usererror.Errorf("%s: the data does not reach the end of one %s period; choose a faster frequency",
			s.formatLocation(), s.frequency)
	}
	for j := range columns {
		selection.Columns[j] = alignValues(selection.Columns[j], columnDates[j], selection.Dates, timeseries.Daily)
	}
	return selection, nil
}

func (s *Source) describeColumn(c *column, values []float64) Column {
	frequency := inferColumnFrequency(c, values)
	return Column{
		Original:      c.Original,
		Frequency:     frequency,
		IsAverage:     c.isAverage || s.aggregatesByMean && isFaster(frequency, s.frequency),
		IsPercent:     c.isPercent,
		TransformCode: c.TransformCode,
	}
}

func (s *Source) findColumns(names []string) ([]*column, error) {
	if names == nil {
		return s.columns, nil
	}
	var columns []*column
	for _, name := range names {
		c, err := s.findColumn(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// mergeDates merges two ascending lists of dates. It may return a, but never b.
func mergeDates(a, b []timeseries.Date) []timeseries.Date {
	if slices.Equal(a, b) {
		return a
	}
	if len(a) == 0 {
		return slices.Clone(b)
	}
	out := make([]timeseries.Date, 0, max(len(a), len(b)))
	for _, d := range b {
		for ; len(a) > 0 && a[0] <= d; a = a[1:] {
			if a[0] < d {
				out = append(out, a[0])
			}
		}
		out = append(out, d)
	}
	return append(out, a...)
}
