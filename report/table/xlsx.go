package table

import (
	"errors"
	"io"
	"math"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"example.com/tracker/internal/usererror"
)

// The names of a workbook's sheets.
const (
	dataSheet  = "data"
	notesSheet = "notes"
)

// xlsxRowWriter writes a workbook: the rows on one sheet, under a frozen header, and
// any notes on a second. Text is stored as text, so a spreadsheet never evaluates it.
type xlsxRowWriter struct {
	writer   io.Writer
	names    []string
	notes    []string
	workbook *excelize.File
	sheet    *excelize.StreamWriter
	rowCount int
}

func (x *xlsxRowWriter) startSheet() (err error) {
	if len(x.names) > excelize.MaxColumns {
		return usererror.Errorf(
			"the table has %d columns, and a worksheet holds %d; write a .csv file",
			len(x.names),
			excelize.MaxColumns,
		)
	}
	x.workbook = excelize.NewFile()
	if err := x.workbook.SetSheetName(x.workbook.GetSheetName(0), dataSheet); err != nil {
		return err
	}
	if x.sheet, err = x.workbook.NewStreamWriter(dataSheet); err != nil {
		return err
	}
	const minColumnWidth, maxColumnWidth = 12, 40
	header := make([]Cell, len(x.names))
	for i, name := range x.names {
		header[i] = NewTextCell(name)
		width := min(max(minColumnWidth, measureTextWidth(name)+2), maxColumnWidth)
		if err := x.sheet.SetColWidth(i+1, i+1, float64(width)); err != nil {
			return err
		}
	}
	if err := x.sheet.SetPanes(
		&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"},
	); err != nil {
		return err
	}
	return x.appendRow(header)
}

func (x *xlsxRowWriter) writeRow(cells []Cell) (err error) {
	if x.workbook == nil {
		err = x.startSheet()
	}
	if err == nil {
		err = x.appendRow(cells)
	}
	if err != nil && x.workbook != nil {
		return errors.Join(err, x.workbook.Close()) // deletes the library's temporary files
	}
	return err
}

func (x *xlsxRowWriter) appendRow(cells []Cell) error {
	if x.rowCount++; x.rowCount > excelize.TotalRows {
		return usererror.Errorf(
			"the table has more than the %d rows that a worksheet holds; write a .csv file",
			excelize.TotalRows,
		)
	}
	values := make([]any, len(cells))
	for i, cell := range cells {
		// The library would truncate the text silently.
		if len(cell.text) > excelize.TotalCellChars && len(utf16.Encode([]rune(cell.text))) > excelize.TotalCellChars {
			return usererror.Errorf("row %d of column %s has more than the %d characters that a cell holds; write a .csv file",
				x.rowCount, x.names[i], excelize.TotalCellChars)
		}
		values[i] = cell.getSpreadsheetValue()
	}
	firstCell, err := excelize.CoordinatesToCellName(1, x.rowCount)
	if err != nil {
		return err
	}
	return x.sheet.SetRow(firstCell, values)
}

// getSpreadsheetValue returns the cell's value, or nil for an empty cell. A spreadsheet has no infinity, so that is text.
func (c Cell) getSpreadsheetValue() any {
	switch {
	case c.kind == textKind && c.text != "":
		return c.text
	case c.kind == integerKind:
		return c.intValue
	case c.kind == booleanKind:
		return c.intValue == 1
	case c.kind == floatKind && math.IsInf(c.floatValue, 0):
		return string(c.appendValue(nil))
	case c.kind == floatKind:
		return c.floatValue
	}
	return nil
}

func (x *xlsxRowWriter) finish() (err error) {
	if x.workbook == nil {
		if err := x.startSheet(); err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, x.workbook.Close()) }()
	if err := x.sheet.Flush(); err != nil {
		return err
	}
	if err := x.addNotesSheet(); err != nil {
		return err
	}
	return x.workbook.Write(x.writer)
}

func (x *xlsxRowWriter) addNotesSheet() error {
	if len(x.notes) == 0 {
		return nil
	}
	if _, err := x.workbook.NewSheet(notesSheet); err != nil {
		return err
	}
	return x.workbook.SetSheetCol(notesSheet, "A1", &x.notes)
}
