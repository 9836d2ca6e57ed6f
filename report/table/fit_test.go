package table

import (
	"slices"
	"strings"
	"testing"
)

func TestFitToWidthDropsByPriority(t *testing.T) {
	columns := []Column{
		{Name: "kept"},
		{Name: "late", DropPriority: 1},
		{Name: "soon", DropPriority: 2},
		{Name: "last", DropPriority: 1},
	}
	source := Table{Columns: columns, Rows: [][]Cell{make([]Cell, len(columns))}}
	// Each column takes 4 characters, and each separator 2.
	for width, expected := range map[int]string{22: "kept late soon last", 21: "kept late last", 10: "kept late", 1: "kept"} {
		var names []string
		for _, column := range source.FitToWidth(width).Columns {
			names = append(names, column.Name)
		}
		if !slices.Equal(names, strings.Fields(expected)) {
			t.Errorf("width %d: columns = %v, expected %s", width, names, expected)
		}
	}
}
