package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// reservedColumns are never params: the views' columns, and the other keys of a filter.
var reservedColumns = slices.Concat(metadataColumns,
	[]string{forecastColumn, "date", "experiment", "task", "dataset", "target", "params", "status", "label", "tag", "tags"})

// nonWordPattern matches what the key of a filter cannot contain.
var nonWordPattern = regexp.MustCompile(`\W+`)

// paramTable holds the further columns of a file that has a forecast column.
type paramTable struct {
	columns      []paramColumn
	ignoredNames []string // of columns that vary with the date
}

type paramColumn struct {
	name  string
	cells []string // "" where a run lacks the param
}

func readParamTable(records *dataset.Records, rows []forecastRow, path string) (paramTable, error) {
	var table paramTable
	modelRows := sliceutil.GroupBy(rows, func(row forecastRow) modelKey { return row.modelKey })
	for _, heading := range records.ListColumns() {
		name := strings.Trim(nonWordPattern.ReplaceAllString(strings.ToLower(heading), "_"), "_")
		if heading == "" || slices.Contains(reservedColumns, name) {
			continue
		}
		column := paramColumn{name: name, cells: records.ReadTexts(heading)}
		switch {
		case slices.ContainsFunc(modelRows, column.variesWithDate):
			table.ignoredNames = append(table.ignoredNames, heading)
		case name == "" || slices.ContainsFunc(table.columns, func(other paramColumn) bool { return other.name == name }):
			return paramTable{}, usererror.Errorf("%s: column %q cannot be a param; give it a unique name of letters a to z, digits and _",
				path, heading)
		default:
			table.columns = append(table.columns, column)
		}
	}
	return table, nil
}

// variesWithDate reports whether the column describes dates, as an interval bound
// or a year does, and not runs. Each value of a param appears on more than half of
// its model's out-of-sample dates, so any two of them have a date in common.
func (c paramColumn) variesWithDate(modelRows []forecastRow) bool {
	type observation struct {
		cell        string
		periodIndex int
	}
	isCounted := map[observation]bool{}
	periodCounts := map[string]int{}
	allPeriods := map[int]bool{}
	for _, row := range modelRows {
		current := observation{cell: c.cells[row.rowIndex], periodIndex: row.periodIndex}
		if !row.isInSample && !isCounted[current] {
			isCounted[current] = true
			allPeriods[row.periodIndex] = true
			periodCounts[current.cell]++
		}
	}
	return slices.ContainsFunc(modelRows, func(row forecastRow) bool {
		return len(allPeriods) > 0 && 2*periodCounts[c.cells[row.rowIndex]] <= len(allPeriods)
	})
}

// joinCells returns a text that is equal for rows with equal params.
func (t paramTable) joinCells(rowIndex int) string {
	var text strings.Builder
	for _, column := range t.columns {
		text.WriteString(column.cells[rowIndex])
		text.WriteByte(0)
	}
	return text.String()
}

func (t paramTable) buildParams(rowIndex, horizon int) domain.Params {
	params := []*domain.Param{{Name: "horizon", Value: domain.NewNumberValue(float64(horizon))}}
	for _, column := range t.columns {
		if cell := column.cells[rowIndex]; cell != "" {
			params = append(params, &domain.Param{Name: column.name, Value: domain.ParseValue(cell)})
		}
	}
	return domain.NewParams(params)
}

func (t paramTable) listNotes() []string {
	if t.ignoredNames == nil {
		return nil
	}
	return []string{"Ignored columns, which change from date to date and so are not params: " + strings.Join(t.ignoredNames, ", ")}
}

func (t paramTable) explainIgnoredColumns() string {
	if t.ignoredNames == nil {
		return ""
	}
	return fmt.Sprintf(". Each value of a param must appear on more than half of the dates, which is not so for %s",
		strings.Join(t.ignoredNames, ", "))
}

// formatParams returns a text such as "horizon=1 max_depth=3".
func formatParams(params []*domain.Param) string {
	assignments := make([]string, len(params))
	for i, param := range params {
		assignments[i] = param.Name + "=" + param.Text
	}
	return strings.Join(assignments, " ")
}
