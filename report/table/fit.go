package table

import (
	"cmp"
	"slices"
	"strings"

	"example.com/tracker/internal/sliceutil"
)

// DropColumns returns the table without the columns whose DropPriority is minPriority or more.
func (t Table) DropColumns(minPriority int) Table {
	return t.filterColumns(func(index int) bool { return t.Columns[index].DropPriority < minPriority })
}

// FitToWidth drops columns, by descending DropPriority and then from the right, until the
// plain table takes at most maxWidth terminal columns or no column may be dropped. A note names them.
func (t Table) FitToWidth(maxWidth int) Table {
	var droppable []int
	for index, column := range slices.Backward(t.Columns) {
		if column.DropPriority > 0 {
			droppable = append(droppable, index)
		}
	}
	if droppable == nil {
		return t
	}
	slices.SortStableFunc(
		droppable,
		func(a, b int) int { return cmp.Compare(t.Columns[b].DropPriority, t.Columns[a].DropPriority) },
	)
	columnWidths := t.buildGrid(escapeControlCharacters).columnWidths
	width := -len(columnSeparator)
	for _, columnWidth := range columnWidths {
		width += columnWidth + len(columnSeparator)
	}
	var dropped []int
	for _, index := range droppable {
		if width <= maxWidth {
			break
		}
		width -= columnWidths[index] + len(columnSeparator)
		dropped = append(dropped, index)
	}
	if dropped == nil {
		return t
	}
	var droppedNames []string
	for _, index := range slices.Sorted(slices.Values(dropped)) {
		droppedNames = append(droppedNames, t.Columns[index].Name)
	}
	fitted := t.filterColumns(func(index int) bool { return !slices.Contains(dropped, index) })
	fitted.Notes = append(slices.Clip(t.Notes), "Left out to fit the width: "+strings.Join(droppedNames, ", ")+".")
	return fitted
}

func (t Table) filterColumns(isKept func(index int) bool) Table {
	var keptIndices []int
	for index := range t.Columns {
		if isKept(index) {
			keptIndices = append(keptIndices, index)
		}
	}
	filtered := t
	filtered.Columns = sliceutil.GatherByIndex(t.Columns, keptIndices)
	filtered.Rows = make([][]Cell, len(t.Rows))
	for i, row := range t.Rows {
		filtered.Rows[i] = sliceutil.GatherByIndex(row, keptIndices)
	}
	return filtered
}
