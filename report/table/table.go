// Package table writes tables for people (plain text, Markdown, LaTeX) and for
// programs (CSV, JSON, XLSX). People see rounded numbers, a title and notes; programs
// get the values alone, in full precision. In every format text stays text: it
// never becomes markup, a spreadsheet formula or a command to the terminal.
package table

import (
	"bufio"
	"io"
	"slices"

	"example.com/tracker/internal/sliceutil"
)

// Column heads a column and says how its floats are shown to people.
type Column struct {
	Name string
	// Digits is the number of decimals, or ExactDigits. Zero chooses one number of
	// decimals for the whole column, to keep about four significant digits, and
	// gives an exponent to the values that are too small or large for it.
	Digits int
	// DropPriority is above 0 for a column that FitToWidth may drop. The highest is dropped first.
	DropPriority int
}

// ExactDigits is the Digits of a column that shows every value in full.
const ExactDigits = -1

// NewColumns returns columns of the given names that choose their own decimals.
func NewColumns(names ...string) []Column { return NewFixedColumns(0, names...) }

// NewFixedColumns returns columns of the given names that all have the given Digits.
func NewFixedColumns(digits int, names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Digits: digits}
	}
	return columns
}

// Table is rows of cells, each row as long as Columns.
type Table struct {
	Title string
	// Label identifies the table in cross-references. LaTeX gets it as \label{tab:LABEL}, without spaces or punctuation.
	Label   string
	Columns []Column
	Rows    [][]Cell
	Notes   []string
}

// FormatRows returns the rows as people see them, not yet escaped for any format.
func (t Table) FormatRows() [][]string {
	rows := make([][]string, len(t.Rows))
	for i := range rows {
		rows[i] = make([]string, len(t.Columns))
	}
	for j := range t.Columns {
		style := t.chooseColumnStyle(j)
		for i, row := range t.Rows {
			rows[i][j] = row[j].formatWithStyle(style)
		}
	}
	return rows
}

// IsNumericColumn reports whether a column has numbers and no other values, so that it
// is aligned on the right.
func (t Table) IsNumericColumn(column int) bool {
	found := false
	for _, row := range t.Rows {
		switch c := row[column]; {
		case c.kind == integerKind || c.kind == floatKind:
			found = true
		case c.kind == booleanKind || c.kind == textKind && c.text != "":
			return false
		}
	}
	return found
}

// WriteTables writes tables to out. The machine-readable formats make one table of
// them, matching columns by name, and send each distinct note to notes; a workbook
// also has the titles and notes on a sheet. The other formats put everything on out.
func WriteTables(out, notes io.Writer, f Format, tables ...Table) error {
	if f.IsMachineReadable() {
		if err := writeJoined(out, f, tables); err != nil {
			return err
		}
		return writeDistinctNotes(notes, tables)
	}
	write := writePlain
	switch f {
	case Markdown:
		write = writeMarkdown
	case LaTeX:
		write = writeLaTeX
		tables = assignLaTeXLabels(tables)
	}
	w := bufio.NewWriter(out) // keeps the first error for Flush
	for i, t := range tables {
		if i > 0 {
			_ = w.WriteByte('\n')
		}
		if err := write(w, t); err != nil {
			return err
		}
	}
	return w.Flush()
}

// writeJoined streams tables as one, with null where a table lacks a column.
func writeJoined(out io.Writer, f Format, tables []Table) error {
	var names []string
	columnIndices := make([][]int, len(tables))
	for i, t := range tables {
		for _, name := range listDistinctNames(t.Columns) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			columnIndices[i] = append(columnIndices[i], slices.Index(names, name))
		}
	}
	var captions []string
	for _, t := range tables {
		captions = append(append(captions, t.Title), t.Notes...)
	}
	captions = slices.DeleteFunc(sliceutil.Deduplicate(captions), func(caption string) bool { return caption == "" })
	s := newStreamWithNotes(out, f, NewColumns(names...), captions)
	for i, t := range tables {
		joined := make([]Cell, len(names))
		for _, row := range t.Rows {
			for j, columnIndex := range columnIndices[i] {
				joined[columnIndex] = row[j]
			}
			if err := s.WriteRow(joined); err != nil {
				return err
			}
		}
	}
	return s.Close()
}

func writeDistinctNotes(w io.Writer, tables []Table) error {
	var allNotes []string
	for _, t := range tables {
		allNotes = append(allNotes, t.Notes...)
	}
	for _, note := range sliceutil.Deduplicate(allNotes) {
		if _, err := io.WriteString(w, wrapParagraph(note)); err != nil {
			return err
		}
	}
	return nil
}
