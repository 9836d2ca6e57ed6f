package table

import (
	"fmt"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// ScreenWidth is the terminal that plain tables and their notes should fit.
const ScreenWidth = 100

const columnSeparator = "  " // between columns

// grid is a table's header and rows as escaped text, ready to align.
type grid struct {
	rows           [][]string // the header first
	columnWidths   []int
	isRightAligned []bool
}

func (t Table) buildGrid(escape func(string) string) grid {
	n := len(t.Columns)
	g := grid{
		rows:           append([][]string{make([]string, n)}, t.FormatRows()...),
		columnWidths:   make([]int, n),
		isRightAligned: make([]bool, n),
	}
	for j, c := range t.Columns {
		g.rows[0][j] = c.Name
		g.isRightAligned[j] = t.IsNumericColumn(j)
	}
	for _, row := range g.rows {
		for j := range row {
			row[j] = escape(row[j])
			g.columnWidths[j] = max(g.columnWidths[j], measureTextWidth(row[j]), 1)
		}
	}
	return g
}

// formatLine returns a row with its cells padded to their columns and joined.
func (g grid) formatLine(row []string, separator string) string {
	var b strings.Builder
	for j, cell := range row {
		if j > 0 {
			b.WriteString(separator)
		}
		padding := strings.Repeat(" ", g.columnWidths[j]-measureTextWidth(cell))
		if g.isRightAligned[j] {
			cell, padding = padding, cell
		}
		b.WriteString(cell)
		b.WriteString(padding)
	}
	return b.String()
}

// MeasureWidth returns the number of terminal columns that the plain table takes,
// without its title and notes.
func (t Table) MeasureWidth() int {
	g := t.buildGrid(escapeControlCharacters)
	return measureTextWidth(g.formatLine(g.rows[0], columnSeparator))
}

func writePlain(w io.Writer, t Table) error {
	fmt.Fprint(w, wrapParagraph(t.Title))
	if len(t.Columns) > 0 {
		if err := t.buildGrid(escapeControlCharacters).writePlain(w); err != nil {
			return err
		}
	}
	if len(t.Notes) > 0 {
		fmt.Fprintln(w)
	}
	for _, note := range t.Notes {
		fmt.Fprint(w, wrapParagraph(note))
	}
	return nil
}

// writePlain has tablewriter lay out a table that fits a screen. At some microseconds a
// cell it is too slow for a longer one, whose rows are padded to the header's widths directly.
func (g grid) writePlain(w io.Writer) error {
	const maxLibraryRowCount = 24
	head := g.rows
	if len(head) > maxLibraryRowCount {
		head = head[:2] // the library draws the header's rule only above a row
	}
	widths := tw.NewMapper[int, int]()
	alignment := make(tw.Alignment, len(g.columnWidths))
	for j := range g.columnWidths {
		widths[j] = g.columnWidths[j]
		alignment[j] = tw.AlignLeft
		if g.isRightAligned[j] {
			alignment[j] = tw.AlignRight
		}
	}
	var b strings.Builder
	t := tablewriter.NewTable(&b,
		tablewriter.WithRendition(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("light").WithRow("-").WithColumn(columnSeparator).WithCenter(columnSeparator),
		}),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithColumnWidths(widths),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	t.Header(head[0])
	if err := t.Bulk(head[1:]); err != nil {
		return err
	}
	if err := t.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(b.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
	for _, row := range g.rows[len(head):] {
		fmt.Fprintln(w, strings.TrimRight(g.formatLine(row, columnSeparator), " "))
	}
	return nil
}
