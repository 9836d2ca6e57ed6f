// Package browse lists and describes, without ranking or testing: the experiments
// and runs of a tracker file, its public views, and data as it was read.
package browse

import (
	"fmt"
	"io"

	"example.com/tracker/report/table"
)

// maxPageCellCount bounds the cells that are buffered to align the columns of a text format.
const maxPageCellCount = 500_000

// pagedWriter writes a table of any length in bounded memory. A machine-readable format has
// one table. A text format starts a new one, with its own header, after maxPageCellCount cells.
type pagedWriter struct {
	output    io.Writer
	format    table.Format
	columns   []table.Column
	page      *table.Stream
	cellCount int
}

// newPagedWriter starts a table that shows its numbers in full.
func newPagedWriter(out io.Writer, f table.Format, names []string) *pagedWriter {
	columns := table.NewFixedColumns(table.ExactDigits, names...)
	return &pagedWriter{output: out, format: f, columns: columns, page: table.NewStream(out, f, columns)}
}

func (p *pagedWriter) writeRow(cells []table.Cell) error {
	if p.cellCount >= maxPageCellCount && !p.format.IsMachineReadable() {
		if err := p.closePage(); err != nil {
			return err
		}
		fmt.Fprintln(p.output) // a failure shows when the next page is written
		p.page = table.NewStream(p.output, p.format, p.columns)
		p.cellCount = 0
	}
	p.cellCount += len(cells)
	return p.page.WriteRow(cells)
}

func (p *pagedWriter) closePage() error { return p.page.Close() }
