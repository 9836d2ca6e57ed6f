package resulttable

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/significance"
	"example.com/tracker/report/table"
)

// RenderPairTests returns a table for each comparison: a matrix for people where
// that fits the screen, and otherwise a row per pair.
func RenderPairTests(
	studies analysis.StudySet, comparisons []*analysis.ModelComparison, options analysis.TestOptions, format table.Format,
) []table.Table {
	var tables []table.Table
	for _, comparison := range comparisons {
		var t table.Table
		signNote := "A negative statistic means that a is better than b."
		if format.IsMachineReadable() {
			t = newPairRecords(studies, comparison)
		} else if t = newPairMatrix(comparison); t.Rows != nil && t.MeasureWidth() <= table.ScreenWidth {
			signNote = "A negative statistic means that the row's model is better than the column's."
		} else {
			t = newPairList(comparison)
		}
		t.Title = formatSampleTitle(comparison.Sample)
		t.Label = formatLabel("ttest", comparison.GetGroup())
		t.Notes = listPairNotes(comparison, options, signNote)
		tables = append(tables, t)
	}
	return finishTables(tables, studies, format)
}

func listPairNotes(comparison *analysis.ModelComparison, options analysis.TestOptions, signNote string) []string {
	if comparison.Tests == nil {
		return slices.Concat(
			[]string{"There are fewer than two labels to compare."},
			describeUndecided(comparison, "it is left out"),
			comparison.Notes,
		)
	}
	method := fmt.Sprintf("Test: %s; %s. %s %s",
		formatTestName(comparison, options), describeVariance(comparison), describeLoss(comparison), signNote)
	return slices.Concat([]string{method, describeStars(comparison.Tests, options)},
		describeShortSamples(comparison), describeUntestedPairs(comparison.Tests),
		describeSelections(comparison, comparison.Sample), describeCoverage(comparison))
}

var pairColumnNames = []string{"a", "b", "n", "statistic", "p", "p_holm"}

func newPairCells(test *analysis.PairTest) []table.Cell {
	return []table.Cell{
		table.NewTextCell(test.A.Label),
		table.NewTextCell(test.B.Label),
		table.NewIntCell(len(test.Sample.Dates)),
		newStatisticCell(test),
		NewPValueCell(test.P),
		NewPValueCell(test.HolmP),
	}
}

func newStatisticCell(test *analysis.PairTest) table.Cell {
	if test.Outcome == significance.Identical {
		return table.NewNullCell().WithDisplayText("identical")
	}
	return newStarredCell(test.Statistic, "%.2f", test.FormatStars())
}

func newPairRecords(studies analysis.StudySet, comparison *analysis.ModelComparison) table.Table {
	identifiers := groupColumns{studies: studies}
	t := table.Table{Columns: identifiers.wrapNames(slices.Concat(pairColumnNames, []string{"stars"})...)}
	for _, test := range comparison.Tests {
		cells := append(newPairCells(test), table.NewTextCell(test.FormatStars()))
		t.Rows = append(t.Rows, identifiers.wrapCells(comparison.GetGroup(), cells...))
	}
	return t
}

func newPairList(comparison *analysis.ModelComparison) table.Table {
	t := table.Table{Columns: table.NewColumns(pairColumnNames...)}
	for _, test := range comparison.Tests {
		t.Rows = append(t.Rows, newPairCells(test))
	}
	return t
}

// newPairMatrix lays out the tests of all pairs as an upper triangle. It has no rows if only
// some pairs are tested, or if their dates differ, which the list's column n shows.
func newPairMatrix(comparison *analysis.ModelComparison) table.Table {
	t := table.Table{Columns: table.NewColumns("model", "")}
	if comparison.Against != "" || comparison.Tests == nil || comparison.Sample.HasUncoveredDates() {
		return t
	}
	candidates := comparison.Candidates
	for _, candidate := range candidates[1:] {
		t.Columns = append(t.Columns, table.Column{Name: candidate.Label})
	}
	for i, candidate := range candidates[:len(candidates)-1] {
		startRow := func(label, quantity string) []table.Cell {
			blanks := slices.Repeat([]table.Cell{table.NewTextCell("")}, i)
			return append([]table.Cell{table.NewTextCell(label), table.NewTextCell(quantity)}, blanks...)
		}
		statisticRow := startRow(candidate.Label, "t")
		rawRow := startRow("", "p")
		holmRow := startRow("", "Holm p")
		for _, test := range comparison.Tests {
			if test.A == candidate {
				statisticRow = append(statisticRow, newStatisticCell(test))
				rawRow = append(rawRow, newPaddedPValueCell(test.P))
				holmRow = append(holmRow, newPaddedPValueCell(test.HolmP))
			}
		}
		t.Rows = append(t.Rows, statisticRow, rawRow, holmRow)
	}
	return t
}

// newPaddedPValueCell aligns with a statistic that has room for stars.
func newPaddedPValueCell(p float64) table.Cell {
	cell := NewPValueCell(p)
	if math.IsNaN(p) {
		return cell
	}
	return cell.WithDisplayText(cell.String() + "  ")
}
