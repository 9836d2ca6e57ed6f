package rows

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/internal/usererror"
)

// sampleBytes is how much text decides the separator.
const sampleBytes = 256 << 10

// NewTextReader reads text separated by commas, semicolons, tabs, bars or runs of spaces. A byte-order
// mark overrides the encoding.
func NewTextReader(location string, r io.Reader, enc encoding.Encoding, format dates.Format) *Reader {
	source := &lineNormalizer{location: location, text: newDecodingReader(r, enc)}
	text := bufio.NewReaderSize(source, sampleBytes)
	sample, _ := text.Peek(sampleBytes) // source repeats an error when the rows reach it
	t := &textParser{source: source, text: text, records: newCSVReader(text, detectSeparator(sample, format)), format: format}
	return &Reader{Location: location, Separator: t.records.Comma, readRow: t.readRow}
}

// newDecodingReader returns the text of r in UTF-8. It skips the decoder, and its copy, where that changes nothing.
func newDecodingReader(r io.Reader, enc encoding.Encoding) io.Reader {
	content := bufio.NewReader(r)
	if first, _ := content.Peek(1); enc == encoding.Nop && len(first) == 1 && first[0] < utf8.RuneSelf {
		return content
	}
	return transform.NewReader(content, unicode.BOMOverride(enc.NewDecoder()))
}

// textParser splits the lines that have no quotation mark itself, which takes
// half the time, and leaves the others to encoding/csv. That reads from
// the same buffer, since it adopts a bufio.Reader and takes whole lines.
type textParser struct {
	source  *lineNormalizer
	text    *bufio.Reader
	records *csv.Reader
	format  dates.Format

	// unreadLines is a copy of the buffer's next lines, up to one with a quotation mark, so that a line needs no allocation.
	unreadLines string
	cells       []string
	lineNumber  int // the last one read
	plainLines  int // that encoding/csv has not counted
}

func (t *textParser) readRow() (Row, error) {
	t.source.bytesConsumed = t.source.bytesRead - int64(t.text.Buffered())
	if t.unreadLines == "" && t.records.Comma != ' ' {
		buffered, _ := t.text.Peek(t.text.Buffered())
		buffered, _, _ = bytes.Cut(buffered, []byte(`"`))
		t.unreadLines = string(buffered[:bytes.LastIndexByte(buffered, '\n')+1])
	}
	if t.unreadLines == "" {
		return t.readQuotedRow()
	}
	var line string
	line, t.unreadLines, _ = strings.Cut(t.unreadLines, "\n")
	t.cells = splitCells(t.cells[:0], line, byte(t.records.Comma))
	t.plainLines++
	t.lineNumber++
	_, err := t.text.Discard(len(line) + 1)
	return Row{LineNumber: t.lineNumber, Cells: t.cells}, err
}

// splitCells appends the cells of a line to cells. It looks for separators in eight bytes at a time.
func splitCells(cells []string, line string, separator byte) []string {
	const lowBits, ones = 0x7f7f7f7f7f7f7f7f, 0x0101010101010101
	start, offset := 0, 0
	for ; offset+8 <= len(line); offset += 8 {
		difference := binary.LittleEndian.Uint64([]byte(line[offset:offset+8])) ^ ones*uint64(separator)
		// The high bit of each byte of difference that is zero.
		for matches := ^((difference&lowBits + lowBits) | difference | lowBits); matches != 0; matches &= matches - 1 {
			end := offset + bits.TrailingZeros64(matches)/8
			cells = append(cells, line[start:end])
			start = end + 1
		}
	}
	for ; offset < len(line); offset++ {
		if line[offset] == separator {
			cells = append(cells, line[start:offset])
			start = offset + 1
		}
	}
	return append(cells, line[start:])
}

func (t *textParser) readQuotedRow() (Row, error) {
	cells, err := t.records.Read()
	if err != nil {
		return Row{}, err
	}
	first, _ := t.records.FieldPos(0)
	last, _ := t.records.FieldPos(len(cells) - 1)
	row := Row{LineNumber: t.plainLines + first, Cells: cells}
	if t.records.Comma == ' ' && len(cells) > 1 && cells[len(cells)-1] == "" { // trailing spaces start no cell
		row.Cells = cells[:len(cells)-1]
	}
	t.lineNumber = t.plainLines + last + strings.Count(cells[len(cells)-1], "\n")
	if t.lineNumber > row.LineNumber && containsDatedRows(cells, t.records.Comma, t.format) {
		return Row{}, usererror.Errorf(
			"%s:%d: a quotation mark is not closed, and hides the rows below; close or remove it",
			t.source.location,
			row.LineNumber,
		)
	}
	return row, nil
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t' // it would take an empty cell's tab for a space
	return r
}

// detectSeparator returns the one that gives the most dated rows near the top.
func detectSeparator(sample []byte, format dates.Format) rune {
	const maxSampleRows = 50
	best, bestCount := ',', 0
	for _, candidate := range "\t;|, " {
		if candidate == ' ' && bestCount > 0 { // cells may hold spaces under any other separator
			break
		}
		records := newCSVReader(bytes.NewReader(sample), candidate)
		datedRowCount := 0
		for datedRowCount < maxSampleRows && bytes.ContainsRune(sample[records.InputOffset():], candidate) {
			cells, err := records.Read()
			if err != nil {
				break
			}
			if isDatedRow(cells, format) {
				datedRowCount++
			}
		}
		if datedRowCount > bestCount {
			best, bestCount = candidate, datedRowCount
		}
	}
	return best
}

func isDatedRow(cells []string, format dates.Format) bool {
	return len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool {
		_, ok := dates.ParseToken(strings.TrimSpace(cell))
		if !ok {
			_, ok = format.ParseToken(strings.TrimSpace(cell))
		}
		return ok
	})
}

// containsDatedRows reports whether a quoted cell has run on over dated rows.
func containsDatedRows(cells []string, separator rune, format dates.Format) bool {
	for _, cell := range cells {
		_, rest, _ := strings.Cut(cell, "\n")
		for line := range strings.Lines(rest) {
			if isDatedRow(strings.Split(strings.ReplaceAll(line, `"`, ""), string(separator)), format) {
				return true
			}
		}
	}
	return false
}

// lineNormalizer passes text to encoding/csv, which neither ends a line at a lone
// carriage return nor bounds the length of a row.
type lineNormalizer struct {
	location                 string
	text                     io.Reader
	bytesRead, bytesConsumed int64 // bytes handed on, and those of them in finished rows
	afterReturn              bool
	err                      error
}

func (f *lineNormalizer) Read(p []byte) (int, error) {
	if f.err == nil {
		f.err = errors.Join(CheckBytes(f.location, f.bytesRead, MaxTextBytes),
			CheckBytes(f.location+": one row", f.bytesRead-f.bytesConsumed, maxRowBytes))
	}
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.text.Read(p)
	f.err = err
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = fmt.Errorf("%s: %w", f.location, err)
	}
	n = f.normalizeLineEndings(p[:n])
	f.bytesRead += int64(n)
	return n, f.err
}

// normalizeLineEndings turns CR and CRLF into LF in place, and returns the new length.
func (f *lineNormalizer) normalizeLineEndings(buffer []byte) (length int) {
	for rest := buffer; len(rest) > 0; {
		if f.afterReturn && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, f.afterReturn = bytes.Cut(rest, []byte("\r"))
		length += copy(buffer[length:], line)
		if f.afterReturn {
			buffer[length] = '\n'
			length++
		}
	}
	return length
}
