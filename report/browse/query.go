package browse

import (
	"context"
	"fmt"
	"io"

	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// WriteQueryResult writes the result of a user's SQL. The file is locked against writers
// until it returns, so out must never wait for a reader.
func WriteQueryResult(ctx context.Context, output io.Writer, format table.Format, db *store.DB, query string) error {
	var result *pagedWriter
	var cells []table.Cell
	err := db.RunQuery(ctx, query, func(columns []string) { result = newPagedWriter(output, format, columns) }, func(values []any) error {
		cells = cells[:0]
		for _, value := range values {
			cells = append(cells, newSQLCell(value, format))
		}
		return result.writeRow(cells)
	})
	if err != nil {
		return err
	}
	return result.closePage()
}

// newSQLCell writes a blob as SQL does, in hexadecimal. A text format shows only the size of a long one.
func newSQLCell(value any, format table.Format) table.Cell {
	const longestShown = 16
	switch v := value.(type) {
	case nil:
		return table.NewNullCell()
	case int64:
		return table.NewIntCell(int(v))
	case float64:
		return table.NewFloatCell(v)
	case string:
		return table.NewTextCell(v)
	case []byte:
		if len(v) > longestShown && !format.IsMachineReadable() {
			return table.NewTextCell(fmt.Sprintf("(blob of %d bytes)", len(v)))
		}
		return table.NewTextCell(fmt.Sprintf("x'%X'", v))
	}
	return table.NewTextCell(fmt.Sprint(value))
}
