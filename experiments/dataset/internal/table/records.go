package table

import (
	"slices"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/internal/timeseries"
)

// Records is a table read as a list of dated rows whose columns are known by
// name, so that a date may repeat.
type Records struct{ body *body }

// ReadRecords reads the rest of the rows. Of several columns of dates, the one with
// the given heading dates them.
func (l *Layout) ReadRecords(dateHeading string) (*Records, error) {
	if c := slices.IndexFunc(l.readHeader().names.Cells, func(name string) bool { return matchesPhrase(name, dateHeading) }); c >= 0 {
		l.dateColumnIndex = c
	}
	b := l.newBody()
	return &Records{b}, b.readRows()
}

// GetDates returns each row's date, in file order.
func (r Records) GetDates() []timeseries.Date { return r.body.days }

// GetMonthsPerDate returns the length of the periods that the dates name: 3 for 1995Q1,
// and 0 for days.
func (r Records) GetMonthsPerDate() int { return r.body.monthsPerDate }

// Errorf returns an input error that names the file and a row's line.
func (r Records) Errorf(row int, format string, args ...any) error {
	return r.body.newLineErrorf(int(r.body.lineNumbers[row]), format, args...)
}

// ListColumns returns the headings of all columns but the one that dates the rows.
func (r Records) ListColumns() (headings []string) {
	for _, c := range r.body.columns {
		headings = append(headings, c.original)
	}
	return headings
}

// ListNumericColumns returns the headings of the columns that hold numbers.
func (r Records) ListNumericColumns() (headings []string) {
	for _, c := range r.body.columns {
		if c.original != "" && c.countNumbers() > 0 && !c.isText() {
			headings = append(headings, c.original)
		}
	}
	return headings
}

func (r Records) findColumn(heading string) *column {
	index := slices.IndexFunc(r.body.columns, func(c *column) bool { return c.original == heading })
	if index < 0 {
		index = slices.IndexFunc(r.body.columns, func(c *column) bool { return matchesPhrase(c.original, heading) })
	}
	if index < 0 {
		return nil
	}
	return r.body.columns[index]
}

// ReadNumbers returns a column's values, with NaN for the missing, or nil if there
// is no such column.
func (r Records) ReadNumbers(heading string) (values []float64, err error) {
	c := r.findColumn(heading)
	for row := int32(0); c != nil && err == nil && int(row) < len(r.body.days); row++ {
		var v float64
		v, err = r.body.readCell(c, row)
		values = append(values, v)
	}
	return values, err
}

// ReadTexts returns a column's cells, with "" for the missing and numbers in their
// shortest spelling, or nil if there is no such column.
func (r Records) ReadTexts(heading string) (texts []string) {
	c := r.findColumn(heading)
	for row := int32(0); c != nil && int(row) < len(r.body.days); row++ {
		switch v, kind := c.getCell(row); kind {
		case number.Missing:
			texts = append(texts, "")
		case number.Text:
			texts = append(texts, c.texts[int(v)])
		default:
			texts = append(texts, formatNumber(v))
		}
	}
	return texts
}

// ReadDateColumn returns a second column of dates, or nil if there is no such
// column. It stops at the row where the column has too many distinct texts.
func (r Records) ReadDateColumn(heading string) ([]timeseries.Date, error) {
	texts := r.ReadTexts(heading)
	if texts == nil {
		return nil, nil
	}
	if end := slices.Index(texts, otherText); end > 0 {
		texts = texts[:end]
	}
	dateTokens := make([]dates.Token, len(texts))
	for row, text := range texts {
		var ok bool
		if dateTokens[row], ok = r.body.format.ParseToken(text); !ok {
			return nil, r.Errorf(row, "column %s: %s is not a date; correct it, or remove the column", heading, quoteCell(text))
		}
	}
	days, rowError := dates.ResolveDates(dateTokens)
	if rowError != nil {
		return nil, r.Errorf(rowError.RowIndex, "column %s: %w", heading, rowError.Cause)
	}
	return days, nil
}
