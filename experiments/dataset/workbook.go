package dataset

import (
	"archive/zip"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/usererror"
)

func (f tableFinder) findInWorkbook(location string, archive *zip.Reader) (*table.Layout, error) {
	workbook, err := rows.OpenWorkbook(location, archive)
	if err != nil {
		return nil, err
	}
	selector := sheetSelector{Workbook: workbook, location: location, options: f.tableOptions}
	if f.sheet == "" {
		return selector.findOnlyTable()
	}
	return selector.findSelectedTable(f.sheet)
}

// sheetSelector finds the table in an xlsx file.
type sheetSelector struct {
	*rows.Workbook
	location string
	options  table.Options
}

func (w sheetSelector) findTableInSheet(sheet string) (*table.Layout, error) {
	reader, err := w.OpenSheet(sheet)
	if err != nil {
		return nil, err
	}
	return table.DetectLayout(reader, w.options)
}

// findOnlyTable returns the one sheet that holds data.
func (w sheetSelector) findOnlyTable() (*table.Layout, error) {
	sheets := w.ListSheets()
	if len(sheets) == 1 {
		return w.findTableInSheet(sheets[0])
	}
	var found *table.Layout
	var dataSheets []string
	for _, sheet := range sheets {
		layout, err := w.findTableInSheet(sheet)
		if err != nil && !errors.Is(err, table.ErrNoData) {
			return nil, err
		}
		if err == nil && layout.HasNumbers() {
			found, dataSheets = layout, append(dataSheets, sheet)
		}
	}
	switch len(dataSheets) {
	case 0:
		return nil, usererror.Errorf(
			"%s: %w in any sheet; a table needs a column of dates and a column of numbers",
			w.location,
			table.ErrNoData,
		)
	case 1:
		return found, nil
	}
	return nil, usererror.Errorf("%s: several sheets hold data; set %s to the name or number of one: %s",
		w.location, usererror.Option("sheet"), w.formatSheetList(dataSheets))
}

// findSelectedTable finds a sheet by its name, else its number from 1, else a part of
// its name that no other has.
func (w sheetSelector) findSelectedTable(choice string) (*table.Layout, error) {
	sheets := w.ListSheets()
	if index := slices.IndexFunc(
		sheets,
		func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(choice)) },
	); index >= 0 {
		return w.findTableInSheet(sheets[index])
	}
	n, err := strconv.Atoi(choice)
	if err == nil && 1 <= n && n <= len(sheets) {
		layout, err := w.findTableInSheet(sheets[n-1])
		if err == nil {
			layout.AddNotef("read sheet number %d", n)
		}
		return layout, err
	}
	matching := slices.DeleteFunc(
		slices.Clone(sheets),
		func(s string) bool { return !strings.Contains(strings.ToLower(s), strings.ToLower(choice)) },
	)
	if err != nil && len(matching) == 1 {
		return w.findTableInSheet(matching[0])
	}
	if err != nil && len(matching) > 1 {
		return nil, usererror.Errorf(
			"%s: several sheets have %q in their names; give the name or number of one: %s",
			w.location,
			choice,
			w.formatSheetList(matching),
		)
	}
	return nil, usererror.Errorf(
		"%s: there is no sheet %q; give the name or number of one: %s",
		w.location,
		choice,
		w.formatSheetList(sheets),
	)
}

// formatSheetList lists some of the sheets, with their numbers.
func (w sheetSelector) formatSheetList(listedSheets []string) string {
	var items []string
	for i, sheet := range w.ListSheets() {
		if slices.Contains(listedSheets, sheet) {
			items = append(items, fmt.Sprintf("%q (%d)", sheet, i+1))
		}
	}
	return strings.Join(items, ", ")
}
