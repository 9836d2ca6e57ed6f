package table

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"example.com/tracker/internal/usererror"
)

func TestWorkbookKeepsTypes(t *testing.T) {
	cells := []Cell{
		NewTextCell("=1+1"), NewTextCell("007"), NewFloatCell(0.125).WithDisplayText("0.1*"), NewIntCell(3),
		NewNullCell(), NewBoolCell(true), NewFloatCell(math.Inf(1)),
	}
	source := Table{
		Title:   "Title",
		Columns: NewColumns("a", "b", "c", "d", "e", "f", "g"),
		Rows:    [][]Cell{cells},
		Notes:   []string{"=A1"},
	}
	var file bytes.Buffer
	if err := WriteTables(&file, io.Discard, XLSX, source); err != nil {
		t.Fatal(err)
	}
	workbook, err := excelize.OpenReader(&file)
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		sheet, cell, value string
		cellType           excelize.CellType
	}{
		{dataSheet, "A2", "=1+1", excelize.CellTypeInlineString},
		{dataSheet, "B2", "007", excelize.CellTypeInlineString},
		{dataSheet, "C2", "0.125", excelize.CellTypeUnset}, // a cell without a type is a number
		{dataSheet, "D2", "3", excelize.CellTypeUnset},
		{dataSheet, "E2", "", excelize.CellTypeUnset},
		{dataSheet, "F2", "TRUE", excelize.CellTypeBool},
		{dataSheet, "G2", "Inf", excelize.CellTypeInlineString},
		{notesSheet, "A2", "=A1", excelize.CellTypeSharedString},
	} {
		value, _ := workbook.GetCellValue(tc.sheet, tc.cell)
		cellType, _ := workbook.GetCellType(tc.sheet, tc.cell)
		formula, _ := workbook.GetCellFormula(tc.sheet, tc.cell)
		if value != tc.value || cellType != tc.cellType || formula != "" {
			t.Errorf(
				"%s!%s = %q of type %v with formula %q, expected %q of type %v",
				tc.sheet,
				tc.cell,
				value,
				cellType,
				formula,
				tc.value,
				tc.cellType,
			)
		}
	}
}

func TestWorkbookRejectsTextThatWouldBeTruncated(t *testing.T) {
	source := Table{Columns: NewColumns("a"), Rows: [][]Cell{{NewTextCell(strings.Repeat("x", excelize.TotalCellChars+1))}}}
	if err := WriteTables(io.Discard, io.Discard, XLSX, source); !usererror.Is(err) {
		t.Errorf("error = %v, expected a user error", err)
	}
}
