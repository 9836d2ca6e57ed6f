package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Stream writes a table a row at a time. CSV and JSON take constant memory; the
// other formats need every row to line them up, and write on Close.
type Stream struct {
	writer *bufio.Writer
	rows   interface {
		writeRow(cells []Cell) error
		finish() error
	}
}

// NewStream starts a table on out. In CSV and JSON a repeated column name gets
// a suffix (x, x_2), so that no reader loses a column.
func NewStream(out io.Writer, f Format, columns []Column) *Stream {
	return newStreamWithNotes(out, f, columns, nil)
}

// newStreamWithNotes is NewStream with notes, which only a workbook holds.
func newStreamWithNotes(out io.Writer, f Format, columns []Column, notes []string) *Stream {
	s := &Stream{writer: bufio.NewWriterSize(out, 64<<10)}
	switch f {
	case CSV:
		s.rows = newCSVRowWriter(s.writer, listDistinctNames(columns))
	case JSON:
		s.rows = newJSONRowWriter(s.writer, listDistinctNames(columns))
	case XLSX:
		s.rows = &xlsxRowWriter{writer: s.writer, names: listDistinctNames(columns), notes: notes}
	default:
		s.rows = &bufferedRowWriter{writer: s.writer, format: f, table: Table{Columns: columns}}
	}
	return s
}

// WriteRow adds a row, with a cell for each column. The caller may reuse cells.
func (s *Stream) WriteRow(cells []Cell) error { return s.rows.writeRow(cells) }

// Close finishes the table. It does not close the writer.
func (s *Stream) Close() error {
	if err := s.rows.finish(); err != nil {
		return err
	}
	return s.writer.Flush()
}

func listDistinctNames(columns []Column) []string {
	var names []string
	for _, c := range columns {
		name := c.Name
		for n := 2; slices.Contains(names, name); n++ {
			name = c.Name + "_" + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	return names
}

type bufferedRowWriter struct {
	writer io.Writer
	format Format
	table  Table
}

func (h *bufferedRowWriter) writeRow(cells []Cell) error {
	h.table.Rows = append(h.table.Rows, slices.Clone(cells))
	return nil
}

func (h *bufferedRowWriter) finish() error { return WriteTables(h.writer, h.writer, h.format, h.table) }

type csvRowWriter struct {
	writer *bufio.Writer
	csv    *csv.Writer // writes straight into out, which is already buffered
	record []string
	digits []byte
}

func newCSVRowWriter(out *bufio.Writer, names []string) *csvRowWriter {
	c := &csvRowWriter{writer: out, csv: csv.NewWriter(out), record: make([]string, len(names))}
	for i, name := range names {
		c.record[i] = escapeFormula(name)
	}
	if len(names) > 0 {
		_ = c.csv.Write(c.record) // out keeps the error for the next write
	}
	return c
}

func (c *csvRowWriter) writeRow(cells []Cell) error {
	for i, cell := range cells {
		if cell.kind == nullKind || cell.kind == textKind {
			c.record[i] = escapeFormula(cell.text)
			continue
		}
		c.digits = cell.appendValue(c.digits[:0])
		c.record[i] = string(c.digits)
	}
	if len(c.record) == 1 && c.record[0] == "" { // readers skip an empty line
		_, err := c.writer.WriteString("\"\"\n")
		return err
	}
	return c.csv.Write(c.record)
}

func (c *csvRowWriter) finish() error { return c.csv.Error() }

var signedNumber = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// escapeFormula puts an apostrophe before text that a spreadsheet would run as a formula.
func escapeFormula(s string) string {
	start := strings.TrimLeft(s, " ")
	if start == "" || strings.IndexByte("=+-@\t\r\n", start[0]) < 0 || signedNumber.MatchString(start) {
		return s
	}
	return "'" + s
}

type jsonRowWriter struct {
	writer     io.Writer
	keys       []string // each quoted, with its comma and colon
	line       bytes.Buffer
	encoder    *json.Encoder // appends to line
	hasStarted bool
}

func newJSONRowWriter(out io.Writer, names []string) *jsonRowWriter {
	j := &jsonRowWriter{writer: out}
	j.encoder = json.NewEncoder(&j.line)
	j.encoder.SetEscapeHTML(false)
	for i, name := range names {
		j.line.Reset()
		if i > 0 {
			j.line.WriteString(", ")
		}
		j.appendQuoted(&name)
		j.keys = append(j.keys, j.line.String()+": ")
	}
	return j
}

// appendQuoted appends a JSON string to the line. A pointer avoids an allocation.
func (j *jsonRowWriter) appendQuoted(s *string) {
	_ = j.encoder.Encode(s) // a string always encodes
	j.line.Truncate(j.line.Len() - len("\n"))
}

func (j *jsonRowWriter) writeRow(cells []Cell) error {
	j.line.Reset()
	if j.hasStarted {
		j.line.WriteString(",\n  {")
	} else {
		j.line.WriteString("[\n  {")
	}
	j.hasStarted = true
	for i := range cells {
		j.line.WriteString(j.keys[i])
		switch cell := &cells[i]; {
		case cell.kind == textKind:
			j.appendQuoted(&cell.text)
		case cell.kind == nullKind || math.IsInf(cell.floatValue, 0):
			j.line.WriteString("null")
		default:
			j.line.Write(cell.appendValue(j.line.AvailableBuffer()))
		}
	}
	j.line.WriteByte('}')
	_, err := j.writer.Write(j.line.Bytes())
	return err
}

func (j *jsonRowWriter) finish() error {
	last := "[]\n"
	if j.hasStarted {
		last = "\n]\n"
	}
	_, err := io.WriteString(j.writer, last)
	return err
}
