// Package resulttable lays out the typed results of package analysis as tables.
// A machine-readable format gets every column; the others get those that inform a reader.
package resulttable

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// NewKeyCell returns a run's value under a key, or null if it has none.
func NewKeyCell(run *domain.ExperimentRun, key string) table.Cell {
	switch value, ok := run.GetValue(key); {
	case !ok:
		return table.NewNullCell()
	case !value.IsNumeric:
		return table.NewTextCell(value.Text)
	case value.Number == float64(int(value.Number)):
		return table.NewIntCell(int(value.Number)).WithDisplayText(value.Text)
	default:
		return table.NewFloatCell(value.Number).WithDisplayText(value.Text)
	}
}

// NewPValueCell displays a p-value with three decimals.
func NewPValueCell(p float64) table.Cell {
	switch {
	case math.IsNaN(p):
		return table.NewNullCell()
	case p < 0.0005:
		return table.NewFloatCell(p).WithDisplayText("<0.001")
	}
	return table.NewFloatCell(p).WithDisplayText(fmt.Sprintf("%.3f", p))
}

// newStarredCell displays a number and then its stars, in a field of two characters so that digits align.
func newStarredCell(value float64, numberFormat, stars string) table.Cell {
	if math.IsNaN(value) {
		return table.NewNullCell()
	}
	return table.NewFloatCell(value).WithDisplayText(fmt.Sprintf(numberFormat+"%-2s", value, stars))
}

// groupColumns adds, for a machine-readable format, the columns that identify a row's group.
// The experiment, the data set and the horizon lead a row. The target or the factor count ends it.
type groupColumns struct {
	studies analysis.StudySet
}

func (g groupColumns) wrapNames(names ...string) []table.Column {
	leadingNames := []string{"dataset", "horizon"}
	if len(g.studies) > 1 {
		leadingNames = slices.Insert(leadingNames, 0, "experiment")
	}
	var trailingNames []string
	if hasTask(g.studies, domain.ForecastTask) {
		trailingNames = append(trailingNames, "target")
	}
	if hasTask(g.studies, domain.FactorTask) {
		trailingNames = append(trailingNames, "factor_count")
	}
	return table.NewColumns(slices.Concat(leadingNames, names, trailingNames)...)
}

func (g groupColumns) wrapCells(group *analysis.Group, cells ...table.Cell) []table.Cell {
	var row []table.Cell
	if len(g.studies) > 1 {
		row = append(row, table.NewTextCell(group.Study.Reference))
	}
	row = append(row, table.NewTextCell(group.Dataset.Name), NewKeyCell(group.Runs[0], "horizon"))
	row = append(row, cells...)
	if hasTask(g.studies, domain.ForecastTask) {
		row = append(row, NewKeyCell(group.Runs[0], "target"))
	}
	if hasTask(g.studies, domain.FactorTask) {
		factorCount := table.NewNullCell()
		if group.FactorCount > 0 {
			factorCount = table.NewIntCell(group.FactorCount)
		}
		row = append(row, factorCount)
	}
	return row
}

func hasTask(studies analysis.StudySet, task domain.Task) bool {
	return slices.ContainsFunc(studies, func(study *analysis.Study) bool { return study.Task == task })
}
