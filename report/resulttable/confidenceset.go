package resulttable

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/significance"
	"example.com/tracker/report/table"
)

// RenderConfidenceSets returns a table for each set, at confidence 1-alpha.
func RenderConfidenceSets(
	studies analysis.StudySet, sets []analysis.ModelConfidenceSet, alpha float64, format table.Format,
) []table.Table {
	identifiers := groupColumns{studies: studies}
	columnNames := []string{"label", "p", "in_set"}
	var tables []table.Table
	for _, set := range sets {
		group := set.Comparison.GetGroup()
		t := table.Table{
			Title:   formatSampleTitle(set.Sample),
			Label:   formatLabel("mcs", group),
			Columns: table.NewColumns(columnNames...),
			Notes:   listConfidenceSetNotes(set, alpha),
		}
		if format.IsMachineReadable() {
			t.Columns = identifiers.wrapNames(columnNames...)
		}
		for _, member := range set.Members {
			isInSet := table.NewBoolCell(member.P > alpha)
			if math.IsNaN(member.P) {
				isInSet = table.NewNullCell()
			}
			row := []table.Cell{table.NewTextCell(member.Label), NewPValueCell(member.P), isInSet}
			if format.IsMachineReadable() {
				row = identifiers.wrapCells(group, row...)
			}
			t.Rows = append(t.Rows, row)
		}
		tables = append(tables, t)
	}
	return finishTables(tables, studies, format)
}

func listConfidenceSetNotes(set analysis.ModelConfidenceSet, alpha float64) []string {
	if set.Members == nil {
		return slices.Concat([]string{"There is no model to compare."}, set.Comparison.Notes)
	}
	method := fmt.Sprintf("The %.4g%% model confidence set, by the range statistic of differences and log ratios of "+
		"mean losses, from %d studentised circular bootstrap samples in blocks of %d dates (seed %d).",
		100*(1-alpha), significance.ResampleCount, set.BlockLength, set.Seed)
	if set.Outcome != significance.Tested {
		method = fmt.Sprintf("There is no confidence set: %s.", set.Outcome)
	}
	return slices.Concat([]string{method, describeLoss(set.Comparison)}, describeSelections(set.Comparison, set.Sample))
}
