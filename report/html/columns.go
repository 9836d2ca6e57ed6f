package html

import (
	"slices"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/table"
)

func findColumn(t table.Table, name string) int {
	return slices.IndexFunc(t.Columns, func(column table.Column) bool { return column.Name == name })
}

func listColumnNames(t table.Table) (names []string) {
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	return names
}

// selectColumns returns the named columns in that order, without those that are absent, repeated or all null.
func selectColumns(t table.Table, names []string) table.Table {
	var indices []int
	for _, name := range sliceutil.Deduplicate(names) {
		index := findColumn(t, name)
		if index >= 0 && slices.ContainsFunc(t.Rows, func(row []table.Cell) bool { return row[index] != table.NewNullCell() }) {
			indices = append(indices, index)
		}
	}
	t.Columns = sliceutil.GatherByIndex(t.Columns, indices)
	t.Rows = slices.Clone(t.Rows)
	for i, row := range t.Rows {
		t.Rows[i] = sliceutil.GatherByIndex(row, indices)
	}
	return t
}

func dropEmptyColumns(t table.Table) table.Table { return selectColumns(t, listColumnNames(t)) }
