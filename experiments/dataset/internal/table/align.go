package table

import (
	"math"
	"slices"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
)

// These checks keep each value under its own heading and beside its own date.

// checkWidth guards against a stray or lost separator, which shifts values to
// other columns. Cells in a workbook cannot shift.
func (b *body) checkWidth(row rows.Row) error {
	if b.reader.Separator == 0 || len(row.Cells) == b.namedColumnCount {
		return nil
	}
	if slices.ContainsFunc(row.Cells, isHoliday) && !b.hasNumber(row) {
		return nil
	}
	if len(row.Cells) < b.namedColumnCount && countNonEmpty(row.Cells) > 1 {
		if b.shortRows.rowCount++; b.shortRows.rowCount == 1 {
			b.shortRows.firstLine = row.LineNumber
		}
	}
	named := max(len(b.header.names.Cells), b.namedColumnCount)
	if len(row.Cells) > named && countNonEmpty(row.Cells[b.namedColumnCount:]) > 0 {
		return b.newLineErrorf(
			row.LineNumber,
			"this row has %d cells, but the table has %d columns; remove the stray %q, or name the column",
			len(row.Cells),
			named,
			b.reader.Separator,
		)
	}
	return nil
}

// shortRowStats follows the rows of text that stop short of the header.
type shortRowStats struct {
	rowCount, firstLine int // how many there are, and the line of the first
	lastWidth           int // the cells in the last row
	// Where a short row meets a longer one: the distance between their shapes,
	// as they stand and with their ends lined up.
	leftAlignedDistance, rightAlignedDistance float64
}

// measureShift compares the last two rows, if their widths differ.
func (b *body) measureShift(row rows.Row) {
	w, before := &b.shortRows, b.shortRows.lastWidth
	if w.lastWidth = min(len(row.Cells), b.namedColumnCount); before == 0 || before == w.lastWidth {
		return
	}
	short := int32(len(b.dateTokens) - 2)
	long := int32(len(b.dateTokens) - 1)
	gap := w.lastWidth - before
	if gap < 0 {
		short, long, gap = long, short, -gap
	}
	getValue := func(row int32, j int) float64 {
		if v, kind := b.columns[j].getCell(row); kind.IsNumber() {
			return v
		}
		return math.NaN()
	}
	// Steps between columns, unlike levels, change little from one date to the next.
	step := func(row int32, j int) float64 { return getValue(row, j) - getValue(row, j-1) }
	last := 0 // the short row's last number
	for j := 1; j+gap < len(b.columns); j++ {
		leftAligned := step(short, j) - step(long, j)
		shifted := step(short, j) - step(long, j+gap)
		if !math.IsNaN(leftAligned + shifted) {
			w.leftAlignedDistance, w.rightAlignedDistance = w.leftAlignedDistance+math.Abs(
				leftAligned,
			), w.rightAlignedDistance+math.Abs(
				shifted,
			)
		}
		if !math.IsNaN(getValue(short, j)) {
			last = j
		}
	}
	// A series that stops just as the one to its right starts is most likely that one.
	if last > 0 && math.IsNaN(getValue(long, last)) && !math.IsNaN(getValue(long, last+gap)) {
		w.leftAlignedDistance = math.Inf(1)
	}
}

// checkShortRows accepts rows whose empty last cells were left off, as some
// programs do, but never just once. It refuses rows that lack cells in the
// middle, as when years with different maturities are pasted under one header.
func (b *body) checkShortRows() error {
	switch w := b.shortRows; {
	case w.rowCount > 0 && b.reader.Separator == ' ':
		return b.newLineErrorf(
			w.firstLine,
			"this row has fewer cells than the table's %d columns, and spaces do not show which are missing; "+
				"write NA for a missing value and no space within a name, or save the file as CSV",
			b.namedColumnCount,
		)
	case w.rowCount == 1 || w.rowCount > 1 && w.rightAlignedDistance < w.leftAlignedDistance:
		return b.newLineErrorf(
			w.firstLine,
			"this row has fewer cells than the table's %d columns, so its values may be under the wrong headings; "+
				"restore the lost cells, with an empty one for a missing value, or give each set of columns a file of its own",
			b.namedColumnCount,
		)
	case w.rowCount > 1:
		b.addLineNotef(
			w.firstLine,
			"this row and %d more have fewer cells than the header; took their last columns as missing",
			w.rowCount-1,
		)
	}
	return nil
}

// findExtraDateColumns finds tables that stand side by side, each with its own dates, and
// takes those columns of dates out of the series.
func (b *body) findExtraDateColumns() {
	b.columns = slices.DeleteFunc(b.columns, func(c *column) bool {
		left := min(c.index, b.dateColumnIndex)
		right := max(c.index, b.dateColumnIndex)
		hasSameHeading := containsWord(c.original, dateWords) &&
			slices.Equal(splitWords(c.original), splitWords(b.header.names.GetCell(b.dateColumnIndex)))
		distinct, n := map[dates.Token]bool{}, 0
		for _, row := range b.firstRows {
			s, ok := b.format.ParseToken(row.GetCell(c.index))
			if ok && (hasSameHeading || !s.IsNumeric()) && right < len(row.Cells) &&
				slices.ContainsFunc(row.Cells[left+1:right], number.IsNumber) && slices.ContainsFunc(row.Cells[right+1:], number.IsNumber) {
				distinct[s], n = true, n+1
			}
		}
		isDateColumn := len(distinct) > 1 && 10*len(distinct) > 9*n
		if isDateColumn {
			b.extraDateColumns = append(b.extraDateColumns, c.index)
		}
		return isDateColumn
	})
}

func (b *body) checkExtraDates(row rows.Row, dateToken dates.Token) error {
	for _, c := range b.extraDateColumns {
		if s, ok := b.format.ParseToken(row.GetCell(c)); ok && s != dateToken {
			return b.newLineErrorf(
				row.LineNumber,
				"column %d has the date %s, but column %d has %s; give each column of dates, with its series, "+
					"a file of its own, and list the files as sources; or remove the dates that you do not need",
				b.dateColumnIndex+1,
				quoteCell(row.GetCell(b.dateColumnIndex)),
				c+1,
				quoteCell(row.GetCell(c)),
			)
		}
	}
	return nil
}
