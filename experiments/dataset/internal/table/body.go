package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// body is the dated rows of a table, in file order.
type body struct {
	*Layout
	header           header
	dateParts        []int  // the columns of the month and day, where they stand apart from the year
	year             string // the last one written there, which stands for the empty cells below it
	extraDateColumns []int  // further columns of dates, which must agree with the first
	columns          []*column
	namedColumnCount int // up to the last named column

	dateTokens      []dates.Token
	monthsPerDate   int // that each date spans as it is written; 0 for days
	lineNumbers     []int32
	days            []timeseries.Date
	decimalMarkKind number.CellKind // the file's decimal mark: DecimalPoint, DecimalComma, or Integer if nothing shows it

	endError      error // set by a row that ends the table: the error if a dated row follows
	footerStart   int   // if not 0, the rows from this one on are dates without values, separated from the table
	shortRows     shortRowStats
	title         rows.Row // the last row that could be the title of another table, if no dated row has followed
	sectionStarts []int32  // ascending: the rows that could start another table
	missingCodes  missingCodes
}

func (l *Layout) newBody() *body {
	b := &body{Layout: l, header: l.readHeader(), missingCodes: parseMissingCodes(l.options.Missing)}
	names := b.header.names.Cells
	if matchesPhrase(b.header.names.GetCell(l.dateColumnIndex), yearWords...) && !l.isTextDate(l.firstRows[0].GetCell(l.dateColumnIndex)) {
		for _, part := range [][]string{monthWords, dayWords} {
			if c := slices.IndexFunc(names, func(name string) bool { return matchesPhrase(name, part...) }); c >= 0 {
				b.dateParts = append(b.dateParts, c)
			}
		}
		if !slices.ContainsFunc(l.firstRows, func(row rows.Row) bool { _, ok := l.format.ParseToken(b.getDateText(row)); return ok }) {
			b.dateParts = nil
		}
	}
	for c, h := range b.header.headings {
		if h.original != "" || len(names) == 0 {
			b.namedColumnCount = c + 1
		}
		if c != l.dateColumnIndex && !b.isRowNumber(c) && !slices.Contains(b.dateParts, c) {
			b.columns = append(b.columns, &column{heading: h, index: c, isKey: isKeyHeading(h.original, names)})
		}
	}
	if b.header.assumedUnit != "" {
		b.addLineNotef(b.header.names.LineNumber, "read the numbers that head the columns as maturities in %s", b.header.assumedUnit)
	}
	return b
}

// isRowNumber reports whether a column only numbers the rows, as pandas and R do.
func (b *body) isRowNumber(c int) bool {
	name := b.header.names.GetCell(c)
	return c < b.dateColumnIndex && b.header.names.LineNumber > 0 &&
		(matchesPhrase(name, counterWords...) || name == "...1" || strings.HasPrefix(name, "Unnamed: ")) &&
		!slices.ContainsFunc(b.firstRows, func(row rows.Row) bool {
			_, kind := number.ParseCell(row.GetCell(c))
			return kind != number.Integer && b.isData(row)
		})
}

func (b *body) newLineErrorf(line int, format string, args ...any) error {
	return usererror.Errorf("%s:%d: %w", b.reader.Location, line, usererror.Errorf(format, args...))
}

func (b *body) addLineNotef(line int, format string, args ...any) {
	b.notes = append(b.notes, b.newLineErrorf(line, format, args...).Error())
}

// readRows reads every row, and resolves the dates and the decimal mark.
func (b *body) readRows() error {
	if err := b.checkRowAbove(); err != nil {
		return err
	}
	for _, row := range b.firstRows {
		if err := b.addRow(row); err != nil {
			return err
		}
	}
	for {
		row, err := b.reader.ReadRow()
		if errors.Is(err, io.EOF) {
			return b.resolveCells()
		}
		if err == nil {
			err = b.addRow(row)
		}
		if err != nil {
			return err
		}
	}
}

// checkRowAbove refuses a first row of values that has lost its date, which
// would pass for one more header row. Those hold integers, under a label.
func (b *body) checkRowAbove() error {
	if len(b.headerRows) == 0 {
		return nil
	}
	row := b.headerRows[len(b.headerRows)-1]
	label := row.GetCell(b.dateColumnIndex)
	if row.LineNumber == b.header.names.LineNumber || parseMaturityUnit(label) > 0 {
		return nil
	}
	for _, cell := range b.getValueCells(row) {
		if v, kind := number.ParseCell(cell); kind.IsNumber() && (isMissingDate(label) || v != math.Trunc(v)) {
			return b.newInvalidDateError(row)
		}
	}
	return nil
}

// isMissingDate reports whether a cell is empty, a missing marker, or the result of a failed calculation, such as #REF!.
func isMissingDate(cell string) bool {
	_, kind := number.ParseCell(cell)
	isErrorValue := strings.HasPrefix(cell, "#") && strings.ContainsAny(cell[len(cell)-1:], "!?")
	return kind == number.Missing || isErrorValue || matchesPhrase(cell, "inf", "infinity", "nat")
}

func (b *body) getDateText(row rows.Row) string {
	text := row.GetCell(b.dateColumnIndex)
	if len(b.dateParts) > 0 && text == "" && row.GetCell(b.dateParts[0]) != "" {
		text = b.year
	}
	for _, c := range b.dateParts {
		text += "-"
		if matchesPhrase(b.header.names.GetCell(c), quarterWords...) && number.IsNumber(row.GetCell(c)) {
			text += "Q"
		}
		text += row.GetCell(c)
	}
	return text
}

func (b *body) addRow(row rows.Row) error {
	dateToken, ok := b.format.ParseToken(b.getDateText(row))
	if !ok {
		return b.skipRow(row)
	}
	if len(b.dateParts) > 0 {
		b.year = cmp.Or(row.GetCell(b.dateColumnIndex), b.year)
	}
	if n := len(b.lineNumbers); b.footerStart > 0 || n > 0 && row.LineNumber > int(b.lineNumbers[n-1])+1 {
		b.footerStart = cmp.Or(b.footerStart, n)
		if countNonEmpty(row.Cells) > 1 {
			b.footerStart = 0
		}
	}
	if b.endError == nil && b.title.LineNumber > 0 && b.hasSectionTitle() {
		b.endError = b.newStackedTableError()
	}
	if b.endError != nil && b.footerStart == 0 {
		return b.endError
	}
	if err := b.checkWidth(row); err != nil {
		return err
	}
	if err := b.checkExtraDates(row, dateToken); err != nil {
		return err
	}
	rowIndex := len(b.dateTokens)
	hasMissingCodes := len(b.options.Missing) > 0
	for _, c := range b.columns {
		cell := row.GetCell(c.index)
		if hasMissingCodes && !c.isKey && b.missingCodes.matchesCell(cell) {
			cell = ""
		}
		c.appendCell(rowIndex, cell)
	}
	b.title = rows.Row{}
	if rowIndex == cap(b.dateTokens) { // doubling copies less than append, which grows a long slice by a quarter
		b.dateTokens = slices.Grow(b.dateTokens, rowIndex)
		b.lineNumbers = slices.Grow(b.lineNumbers, rowIndex)
	}
	b.dateTokens = append(b.dateTokens, dateToken)
	b.lineNumbers = append(b.lineNumbers, int32(row.LineNumber))
	b.measureShift(row)
	return nil
}

// skipRow skips a row with no date, if it is a note or repeats the header.
// Totals and other headers may follow the table, but not interrupt it.
func (b *body) skipRow(row rows.Row) error {
	if slices.ContainsFunc(b.headerRows, func(above rows.Row) bool { return slices.Equal(above.Cells, row.Cells) }) {
		if b.endError == nil && b.title.LineNumber > 0 && slices.Equal(row.Cells, b.header.names.Cells) {
			b.endError = b.newStackedTableError()
		}
		return nil
	}
	if b.isNewTitle(row) {
		b.title = rows.Row{LineNumber: row.LineNumber, Cells: slices.Clone(row.Cells)}
	}
	label, hasNumber := row.GetCell(b.dateColumnIndex), b.hasNumber(row)
	switch {
	case label == rows.UncalculatedFormula:
		return b.newLineErrorf(row.LineNumber, "column %s: %w", b.getDateLabel(), errUncalculatedFormula)
	case hasNumber && (label == "" || resemblesDate(label)):
		return b.newInvalidDateError(row)
	case b.endError == nil && hasNumber:
		b.endError = b.newInvalidDateError(row)
		b.addLineNotef(row.LineNumber, "left out the row %s, which has numbers but no date", quoteCell(label))
	case b.endError == nil && b.resemblesHeader(row):
		b.endError = b.newLineErrorf(row.LineNumber, "another table starts here, with other columns; give each table a file of its own")
	}
	return nil
}

func (b *body) resemblesHeader(row rows.Row) bool {
	texts := 0
	for _, cell := range b.getValueCells(row) {
		if _, kind := number.ParseCell(cell); kind == number.Text && !isHoliday(cell) {
			texts++
		}
	}
	return texts > 0 &&
		(2*texts >= len(b.columns) || row.GetCell(b.dateColumnIndex) == b.header.names.GetCell(b.dateColumnIndex) && row.GetCell(b.dateColumnIndex) != "")
}

func (b *body) getDateLabel() string {
	return heading{original: b.header.names.GetCell(b.dateColumnIndex)}.getLabel(b.dateColumnIndex)
}

func (b *body) newInvalidDateError(row rows.Row) error {
	text := b.getDateText(row)
	remedy := usererror.Errorf("correct it, remove the row, or set %s", dates.FormatOption)
	if isUndecodable(text) {
		remedy = errEncodingRemedy
	}
	return b.newLineErrorf(row.LineNumber, "column %s: %s is not a date; %w", b.getDateLabel(), quoteCell(text), remedy)
}

func (b *body) resolveCells() error {
	if len(b.dateTokens) == 0 {
		return b.newNoDataError(b.firstRows)
	}
	if b.footerStart > 0 {
		b.dateTokens = b.dateTokens[:b.footerStart]
	}
	if err := b.checkShortRows(); err != nil {
		return err
	}
	var rowError *dates.RowError
	if b.days, rowError = dates.ResolveDates(b.dateTokens); rowError != nil {
		return b.newLineErrorf(int(b.lineNumbers[rowError.RowIndex]), "column %s: %w", b.getDateLabel(), rowError.Cause)
	}
	b.monthsPerDate = b.dateTokens[0].GetMonthCount()
	b.dateTokens = nil
	b.decimalMarkKind = b.inferDecimalMark()
	return nil
}

// quoteCell shows the start of a cell in a message.
func quoteCell(cell string) string {
	const maxLength = 40
	if len(cell) > maxLength {
		cell = strings.ToValidUTF8(cell[:maxLength], "") + "…"
	}
	return fmt.Sprintf("%q", cell)
}
