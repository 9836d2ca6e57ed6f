package resulttable

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/table"
)

// columnBuilder builds a table column by column, from a record for each row.
type columnBuilder[Record any] struct {
	records []Record
	columns []table.Column
	cells   [][]table.Cell // by column
	// omitsEmptyColumns leaves out a column whose cells are all null.
	omitsEmptyColumns bool
}

// addColumn adds a column, unless there is one of that name.
func (b *columnBuilder[Record]) addColumn(column table.Column, newCell func(Record) table.Cell) {
	if b.hasColumn(column.Name) {
		return
	}
	cells := make([]table.Cell, len(b.records))
	isEmpty := true
	for i, record := range b.records {
		cells[i] = newCell(record)
		isEmpty = isEmpty && cells[i] == table.NewNullCell()
	}
	if !isEmpty || !b.omitsEmptyColumns {
		b.columns = append(b.columns, column)
		b.cells = append(b.cells, cells)
	}
}

func (b *columnBuilder[Record]) hasColumn(name string) bool {
	return slices.ContainsFunc(b.columns, func(column table.Column) bool { return column.Name == name })
}

// addRankColumn adds the rows' positions, from 1.
func (b *columnBuilder[Record]) addRankColumn() {
	rank := 0
	b.addColumn(table.Column{Name: "rank"}, func(Record) table.Cell {
		rank++
		return table.NewIntCell(rank)
	})
}

// resultColumnNames are the columns of rankings that a param of a user's own model could be mistaken for.
var resultColumnNames = slices.Concat(domain.MetricNames[:],
	[]string{"rank", "experiment", "n", "failed", "validation", "r2_oos", "mean_rank", "mean_ratio"})

// addKeyColumns adds a column for each key, with the value of the run that getRun returns.
func (b *columnBuilder[Record]) addKeyColumns(getRun func(Record) *domain.ExperimentRun, keys ...string) {
	for _, key := range keys {
		name := key
		if slices.Contains(resultColumnNames, key) {
			name = "param_" + key
		}
		b.addColumn(table.Column{Name: name}, func(record Record) table.Cell { return NewKeyCell(getRun(record), key) })
	}
}

func (b *columnBuilder[Record]) buildTable() table.Table {
	t := table.Table{Columns: b.columns, Rows: make([][]table.Cell, len(b.records))}
	for i := range t.Rows {
		t.Rows[i] = make([]table.Cell, len(b.columns))
		for j := range b.columns {
			t.Rows[i][j] = b.cells[j][i]
		}
	}
	return t
}
