package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/maturity"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/usererror"
)

// ErrNoData is the cause when a file or sheet has no dated rows.
var ErrNoData = errors.New("found no dated rows")

// Options are the user's settings for reading a table.
type Options struct {
	DateFormat dates.Format
	// Missing lists further codes for a missing value. If it is empty but not nil, -999 and the like are numbers.
	Missing []string
	// MonthsPerMaturityUnit is the unit of maturities that are bare numbers, or 0 to infer it.
	MonthsPerMaturityUnit float64
	// AllowJumps turns off the checks that take a jump in a series for the start of another table.
	AllowJumps bool
}

// Layout is where a file's table lies, as its first rows show.
type Layout struct {
	reader                *rows.Reader
	options               Options
	format                dates.Format // options.DateFormat, with the workbook's epoch
	headerRows, firstRows []rows.Row   // the rows read so far: before the table's body, and in it
	dateColumnIndex       int          // the column of dates
	notes                 []string
}

// AddNotef adds a note on the file to those of its Table.
func (l *Layout) AddNotef(format string, args ...any) {
	l.notes = append(l.notes, l.reader.Location+": "+fmt.Sprintf(format, args...))
}

// DetectLayout reads the first rows of r to infer its layout.
func DetectLayout(r *rows.Reader, options Options) (*Layout, error) {
	l := &Layout{reader: r, options: options, format: options.DateFormat}
	if r.HasEpoch1904 {
		l.format = l.format.WithEpoch1904()
	}
	head, err := l.readHead()
	if err != nil {
		return nil, err
	}
	l.dateColumnIndex = l.findDateColumn(head)
	if index := l.findDateRow(head); index >= 0 {
		if l.reader, err = r.TransposeRows(head[index:]); err != nil {
			return nil, err
		}
		if head, err = l.readHead(); err != nil {
			return nil, err
		}
		l.dateColumnIndex = 0
		if !slices.ContainsFunc(head, l.isDated) {
			return nil, l.newNoDataError(head)
		}
	}
	if l.dateColumnIndex < 0 {
		return nil, l.newNoDataError(head)
	}
	start := l.findBodyStart(head)
	l.headerRows, l.firstRows = head[:start], head[start:]
	if l.reader.Separator == ' ' {
		l.selectSpacedHeaderRows()
	}
	l.alignRowNames()
	return l, nil
}

// findDateRow returns the row that ends in a run of different dates, or of
// successive years, in a table with no dates down a column; or -1.
func (l *Layout) findDateRow(head []rows.Row) int {
	const minDateCount = 3
	if l.dateColumnIndex >= 0 {
		first := slices.IndexFunc(head, l.isDated)
		// Below a written date, a number such as 21345.6 is a value, not a serial.
		if slices.ContainsFunc(head[first+1:], func(row rows.Row) bool {
			return l.isData(row) && (l.isTextDate(row.GetCell(l.dateColumnIndex)) || !l.isTextDate(head[first].GetCell(l.dateColumnIndex)))
		}) {
			return -1
		}
	}
	return slices.IndexFunc(head[:max(0, len(head)-1)], func(row rows.Row) bool {
		cells := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
		for i := len(cells) - 1; i > len(cells)-minDateCount; i-- {
			if i < 1 || !l.areAdjacentDates(cells[i-1], cells[i]) {
				return false
			}
		}
		return true
	})
}

func (l *Layout) areAdjacentDates(a, b string) bool {
	x, _ := number.ParseCell(a)
	y, _ := number.ParseCell(b)
	_, isDate := l.format.ParseToken(a)
	return a != b && l.isTextDate(a) && l.isTextDate(b) || isDate && math.Abs(x-y) == 1
}

// alignRowNames corrects the header that R writes with no cell over the row names.
func (l *Layout) alignRowNames() {
	if len(l.headerRows) != 1 || l.reader.Separator == 0 {
		return
	}
	names := &l.headerRows[0]
	if slices.ContainsFunc(l.firstRows, func(row rows.Row) bool { return len(row.Cells) != len(names.Cells)+1 }) {
		return
	}
	if l.dateColumnIndex == 0 && maturity.ParseHeading(names.Cells[0]) != "" ||
		l.dateColumnIndex > 0 && matchesPhrase(names.GetCell(l.dateColumnIndex-1), "date") {
		names.Cells = slices.Insert(names.Cells, 0, "")
	}
}

// HasNumbers reports whether a number stands beside one of the first dates,
// which tells a sheet of data from a sheet of notes.
func (l *Layout) HasNumbers() bool { return slices.ContainsFunc(l.firstRows, l.isData) }

// readHead reads until it has seen enough dated rows to judge by.
func (l *Layout) readHead() ([]rows.Row, error) {
	const maxDatedRows, maxRows, maxCells = 60, 2000, 500_000
	var head []rows.Row
	for dated, cells := 0, 0; dated < maxDatedRows && len(head) < maxRows && cells < maxCells; {
		row, err := l.reader.ReadRow()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		row.Cells = slices.Clone(row.Cells)
		head, cells = append(head, row), cells+len(row.Cells)
		if slices.ContainsFunc(row.Cells, l.isTextDate) && slices.ContainsFunc(row.Cells, number.IsNumber) {
			dated++
		}
	}
	return head, nil
}

func (l *Layout) isTextDate(cell string) bool {
	s, ok := l.format.ParseToken(cell)
	return ok && !s.IsNumeric()
}

// dateCounts counts the dates in one column of the head.
type dateCounts struct {
	rowCount, textDateCount int
	distinctDates           map[dates.Token]bool
	hasDateHeading          bool // by a word such as "date"
	isNamedDate             bool // by that word alone
}

// findDateColumn returns the column that is named "date" or else the leftmost that
// is about as full of dates, and of different dates, as any; or -1. Dates that
// are also numbers count only in the first column or under a heading for dates,
// and yield to written ones.
func (l *Layout) findDateColumn(head []rows.Row) int {
	columnCounts := l.countDates(head)
	maxRows, maxDistinct := 1, 1
	for _, t := range columnCounts {
		maxRows = max(maxRows, t.rowCount)
	}
	for _, t := range columnCounts {
		if 2*t.rowCount > maxRows {
			maxDistinct = max(maxDistinct, len(t.distinctDates))
		}
	}
	if c := slices.IndexFunc(columnCounts, func(t dateCounts) bool { return t.isNamedDate && 2*t.rowCount > maxRows }); c >= 0 {
		return c
	}
	isFull := func(t dateCounts) bool { return 2*t.rowCount > maxRows && 2*len(t.distinctDates) > maxDistinct }
	if c := slices.IndexFunc(columnCounts, func(t dateCounts) bool { return isFull(t) && 2*t.textDateCount > t.rowCount }); c >= 0 {
		return c
	}
	if c := slices.IndexFunc(columnCounts, func(t dateCounts) bool { return isFull(t) && t.hasDateHeading }); c >= 0 {
		return c
	}
	return slices.IndexFunc(columnCounts, isFull)
}

func (l *Layout) countDates(head []rows.Row) []dateCounts {
	columnCounts := make([]dateCounts, getMaxWidth(head))
	hasRowNumbers := l.format.CountsDays() && startsWithRowNumbers(head)
	for _, row := range head {
		first := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
		if hasRowNumbers {
			first = 1
		}
		for c, cell := range row.Cells {
			t := &columnCounts[c]
			s, ok := l.format.ParseToken(cell)
			if !ok && number.IsNumber(cell) {
				continue
			}
			if !ok {
				t.hasDateHeading = t.hasDateHeading ||
					t.rowCount == 0 && (containsWord(cell, dateWords) || matchesPhrase(cell, yearWords...))
				t.isNamedDate = t.isNamedDate || t.rowCount == 0 && matchesPhrase(cell, "date")
				continue
			}
			if s.IsNumeric() && c != first && !t.hasDateHeading {
				continue
			}
			if t.rowCount++; t.rowCount == 1 {
				t.distinctDates = map[dates.Token]bool{}
			}
			t.distinctDates[s] = true
			if !s.IsNumeric() {
				t.textDateCount++
			}
		}
	}
	return columnCounts
}

// startsWithRowNumbers reports whether the integers in the first column count up from 0 or 1.
func startsWithRowNumbers(head []rows.Row) bool {
	var integers []float64
	for _, row := range head {
		if value, kind := number.ParseCell(row.Cells[0]); kind == number.Integer {
			integers = append(integers, value)
		}
	}
	last := len(integers) - 1
	return last > 0 && (integers[0] == 0 || integers[0] == 1) && integers[last] == integers[0]+float64(last)
}

func getMaxWidth(rs []rows.Row) (width int) {
	for _, row := range rs {
		width = max(width, len(row.Cells))
	}
	return width
}

// findBodyStart returns the first row of the run of dated rows that holds the first
// number. The run takes in mistyped dates, so that they are reported.
func (l *Layout) findBodyStart(head []rows.Row) int {
	start := slices.IndexFunc(head, l.isData)
	if start < 0 {
		for start = len(head) - 1; !l.isDated(head[start]); {
			start--
		}
	}
	for i := start - 1; i >= 0; i-- {
		row := head[i]
		isNote := len(row.Cells) < 2 || !slices.ContainsFunc(l.getValueCells(row), func(cell string) bool { return cell != "" })
		if l.isDated(row) && (start == i+1 || !isNote) || l.hasNumber(row) && resemblesDate(row.GetCell(l.dateColumnIndex)) {
			start = i
		} else if !isNote {
			break
		}
	}
	return start
}

func (l *Layout) isDated(row rows.Row) bool {
	_, ok := l.format.ParseToken(row.GetCell(l.dateColumnIndex))
	return ok
}

func (l *Layout) isData(row rows.Row) bool { return l.isDated(row) && l.hasNumber(row) }

func (l *Layout) hasNumber(row rows.Row) bool {
	return slices.ContainsFunc(l.getValueCells(row), number.IsNumber)
}

// getValueCells returns a row's cells, with the date column's emptied.
func (l *Layout) getValueCells(row rows.Row) []string {
	cells := slices.Clone(row.Cells)
	if l.dateColumnIndex < len(cells) {
		cells[l.dateColumnIndex] = ""
	}
	return cells
}

// resemblesDate tells a mistyped date from a label such as "Average 2020".
func resemblesDate(cell string) bool {
	digits, letters := 0, 0
	for _, r := range cell {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return (digits >= 3 && digits >= letters || digits == 4 && len(splitWords(cell)) == 1) && !containsWord(cell, summaryWords)
}

var (
	errEncodingRemedy = usererror.Errorf("set %s, such as windows-1252, shift_jis or utf-16le, or save the file as UTF-8",
		usererror.Option("encoding"))
	errUncalculatedFormula = errors.New(
		"a formula has no saved result; open the workbook in a spreadsheet program, recalculate it and save it",
	)
)

// isUndecodable reports whether text holds bytes that its encoding could not decode.
func isUndecodable(text string) bool { return strings.ContainsAny(text, "\x00\ufffd") }

func (l *Layout) newNoDataError(head []rows.Row) error {
	containsCell := func(matches func(string) bool) bool {
		return slices.ContainsFunc(head, func(row rows.Row) bool { return slices.ContainsFunc(row.Cells, matches) })
	}
	remedy := usererror.Errorf("a table needs a column of dates and a column of numbers, with a row per date; for unusual dates set %s",
		dates.FormatOption)
	switch {
	case len(head) == 0:
		remedy = errors.New("it is empty")
	case containsCell(isUndecodable):
		remedy = fmt.Errorf("if it is text, %w", errEncodingRemedy)
	case containsCell(func(cell string) bool { return cell == rows.UncalculatedFormula }):
		remedy = errUncalculatedFormula
	case strings.HasPrefix(head[0].Cells[0], "<"):
		remedy = errors.New("it is a web page or XML; download the data as CSV or xlsx")
	case l.format.String() != "":
		remedy = usererror.Errorf("check that %s %s fits its dates", dates.FormatOption, l.format)
	}
	return usererror.Errorf("%s: %w; %w", l.reader.Location, ErrNoData, remedy)
}
