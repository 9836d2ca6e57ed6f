// Package table finds the dated series in rows of cells. It works from their
// shape: which column holds dates, where the dated rows start, which row names
// the columns, and which of those hold numbers.
package table

import (
	"cmp"
	"slices"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Table is what a file or sheet holds.
type Table struct {
	Frequency    timeseries.Frequency
	Series       []Series // in file order, with distinct names
	TextHeadings []string // the headings of the columns that are no series
	Notes        []string
}

// Series is a column of numbers, or the rows of one key in long form.
type Series struct {
	Name     string
	Original string   // its heading in the file
	BaseName string   // its name, if no other series had the same
	Aliases  []string // its cells in other header rows
	// TransformCode is its cell in a row of transform codes, as FRED-MD has.
	TransformCode string
	// CurveStem is the rest of its heading, if BaseName is a maturity within that, as in CMT_10Y.
	CurveStem       string
	HasPercentSigns bool
	Notes           []string // to be shown if it is used
	Dates           []timeseries.Date
	// ReadValues returns a new slice with the value on each date, NaN if it is
	// missing, or the error of the first bad cell.
	ReadValues func() ([]float64, error)

	group string
}

// ReadTable reads the rest of the rows.
func (l *Layout) ReadTable() (*Table, error) {
	b := l.newBody()
	b.findExtraDateColumns()
	if err := b.readRows(); err != nil {
		return nil, err
	}
	sorted := b.sortRowsByDate()
	b.findSections()
	b.convertTenorColumns(sorted)
	days := b.listDistinctDates(sorted)
	t := &Table{Frequency: dates.InferFrequency(days)}
	if g := b.groupRows(sorted); len(g.keyColumns) > 0 {
		var err error
		if t.Series, err = b.pivotGroups(g, sorted); err != nil {
			return nil, err
		}
	} else {
		b.addColumns(t, sorted, days)
	}
	if err := b.checkSeries(t.Series); err != nil {
		return nil, err
	}
	assignMaturityNames(t.Series)
	assignUniqueNames(t.Series)
	if err := b.checkLevelShift(t.Series); err != nil {
		return nil, err
	}
	t.Notes = b.notes
	return t, nil
}

// sortRowsByDate returns the rows by date; those of one date stay in file order.
func (b *body) sortRowsByDate() []int32 {
	sorted := make([]int32, len(b.days))
	for i := range sorted {
		sorted[i] = int32(i)
	}
	if !slices.IsSorted(b.days) {
		slices.SortFunc(sorted, func(i, j int32) int { return cmp.Or(int(b.days[i]-b.days[j]), int(i-j)) })
	}
	return sorted
}

func (b *body) listDistinctDates(sorted []int32) []timeseries.Date {
	days := make([]timeseries.Date, len(sorted))
	for i, row := range sorted {
		days[i] = b.days[row]
	}
	return slices.Compact(days)
}

func (b *body) addColumns(t *Table, sorted []int32, days []timeseries.Date) {
	columns := b.columns
	// Beside an SDMX observation, any other number is an attribute of it.
	if index := slices.IndexFunc(columns, func(c *column) bool { return c.original == "OBS_VALUE" }); index >= 0 {
		columns = columns[index : index+1]
	}
	for _, c := range columns {
		switch {
		case c.original == "" && c.countNumbers() == 0:
		case c.isText():
			t.TextHeadings = append(t.TextHeadings, c.original)
		case c.original == "" && b.header.names.LineNumber > 0 && 2*c.counts[number.Missing] > len(sorted):
			b.addLineNotef(b.header.names.LineNumber, "left out column %d, which has no name and few numbers", c.index+1)
		default:
			t.Series = append(t.Series, b.newSeries(c.heading, c, sorted, days))
		}
	}
}

func (b *body) newSeries(h heading, c *column, seriesRows []int32, days []timeseries.Date) Series {
	original := h.getLabel(c.index)
	return Series{
		Original:        original,
		BaseName:        cmp.Or(h.maturity, original),
		Aliases:         h.aliases,
		TransformCode:   h.transformCode,
		HasPercentSigns: len(c.percentRows) > 0 && slices.ContainsFunc(seriesRows, c.isPercentAt),
		Notes:           b.clearSentinels(h, c, seriesRows),
		Dates:           days,
		ReadValues:      func() ([]float64, error) { return b.readColumn(c, seriesRows, days) },
		group:           h.group,
	}
}

func (b *body) checkSeries(all []Series) error {
	for _, s := range all {
		if isUndecodable(s.Original) {
			return b.newLineErrorf(
				max(1, b.header.names.LineNumber),
				"the name %s cannot be decoded; %w",
				quoteCell(s.Original),
				errEncodingRemedy,
			)
		}
	}
	if len(all) > 0 {
		return nil
	}
	for _, c := range b.columns {
		for row := range int32(len(b.days)) {
			if c.getTextCode(row) >= 0 {
				_, err := b.resolveCell(c, row)
				return usererror.Errorf("found no column of numbers: %w", err)
			}
		}
	}
	return usererror.Errorf(
		"%s: found dates, but no column of numbers; separate the cells with commas, semicolons or tabs",
		b.reader.Location,
	)
}
