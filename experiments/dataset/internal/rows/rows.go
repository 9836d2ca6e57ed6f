// Package rows turns delimited text and workbooks into rows of cells, within
// fixed limits.
package rows

import (
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/tracker/internal/usererror"
)

// The limits on input. docs/data.md states them.
const (
	MaxTextBytes       = 512 << 20 // of a text file
	MaxInMemoryBytes   = 256 << 20 // of a download or a workbook, zipped or not
	MaxColumns         = 10_000
	maxSheetBytes      = 128 << 20
	maxSharedBytes     = 8 << 20 // of a workbook's shared text, or its styles
	maxSheetRowBytes   = 8 << 20
	maxRowBytes        = 1 << 20
	maxRows            = 3_000_000
	maxCells           = 30_000_000
	maxTransposedCells = 3_000_000 // with the dates across the top, since it is held as text
)

// CheckSize refuses a table that is past the limits.
func CheckSize(location string, rows, columns int) error {
	switch {
	case rows > maxRows:
		return newLimitError(location, maxRows, "rows")
	case columns > MaxColumns:
		return newLimitError(location, MaxColumns, "columns")
	}
	return CheckCells(location, rows*columns)
}

// CheckCells refuses a number of cells that is past the limit.
func CheckCells(location string, cells int) error {
	if cells > maxCells {
		return newLimitError(location, maxCells, "cells")
	}
	return nil
}

// CheckBytes refuses a size that is past a limit in bytes.
func CheckBytes(location string, size, limit int64) error {
	if size > limit {
		return newLimitError(location, int(limit>>20), "MiB")
	}
	return nil
}

func newLimitError(location string, limit int, unit string) error {
	return usererror.Errorf("%s: over the limit of %d %s; keep only the dates and series that you need", location, limit, unit)
}

// ReadAll reads to the end, or refuses after limit bytes.
func ReadAll(location string, r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	return data, CheckBytes(location, int64(len(data)), limit)
}

// Row is a line of text or a row of a sheet.
type Row struct {
	LineNumber int // from 1
	Cells      []string
}

// GetCell returns the cell in a column, which is empty past the row's end.
func (r Row) GetCell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// Reader reads the rows of one file or sheet.
type Reader struct {
	Location     string // the file and sheet, for messages
	Separator    rune   // 0 for a sheet
	HasEpoch1904 bool   // whether date serials count from 1904, as in some workbooks

	readRow            func() (Row, error)
	rowCount, maxWidth int
}

// ReadRow returns the next row that is not empty, with its cells trimmed, or
// io.EOF. The slice of cells is valid until the next call.
func (r *Reader) ReadRow() (Row, error) {
	for {
		row, err := r.readRow()
		if err != nil {
			return row, err
		}
		r.rowCount, r.maxWidth = r.rowCount+1, max(r.maxWidth, len(row.Cells))
		if err := CheckSize(r.Location, r.rowCount, r.maxWidth); err != nil {
			return row, err
		}
		empty := true
		for i, cell := range row.Cells {
			if cell != "" && (!isVisibleASCII(cell[0]) || !isVisibleASCII(cell[len(cell)-1])) {
				cell = strings.TrimSpace(cell)
				row.Cells[i] = cell
			}
			empty = empty && cell == ""
		}
		if !empty {
			return row, nil
		}
	}
}

// TransposeRows returns a reader of the columns of a table: the rows that were
// read already, then the rest. Rows with a single cell are notes, and left out.
func (r *Reader) TransposeRows(read []Row) (*Reader, error) {
	table := slices.Clone(read)
	for {
		row, err := r.ReadRow()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if r.rowCount*r.maxWidth > maxTransposedCells {
			return nil, newLimitError(r.Location, maxTransposedCells, "cells with the dates across the top")
		}
		table = append(table, Row{row.LineNumber, slices.Clone(row.Cells)})
	}
	width := len(table[0].Cells)
	for table[0].Cells[width-1] == "" {
		width--
	}
	table = slices.DeleteFunc(table, func(row Row) bool { return strings.Join(row.Cells[1:], "") == "" })
	for _, row := range table {
		if r.Separator != 0 && (len(row.Cells) < width || strings.Join(row.Cells[width:], "") != "") {
			return nil, usererror.Errorf(
				"%s:%d: this row has %d cells, but the row of dates has %d; give each date one cell",
				r.Location,
				row.LineNumber,
				len(row.Cells),
				width,
			)
		}
	}
	column := 0
	return &Reader{
		Location:     r.Location + ", read sideways",
		Separator:    r.Separator,
		HasEpoch1904: r.HasEpoch1904,
		readRow: func() (Row, error) {
			if column == width {
				return Row{}, io.EOF
			}
			cells := make([]string, len(table))
			for i, row := range table {
				cells[i] = row.GetCell(column)
			}
			column++
			return Row{column, cells}, nil
		},
	}, nil
}

func isVisibleASCII(c byte) bool { return ' ' < c && c <= '~' }
