package cmd

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/tracker/experiments/coefficients"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/significance"
	"example.com/tracker/report/table"
)

// maxSideBySideColumns is how many regressions fit the width of a page.
const maxSideBySideColumns = 5

// listDistinguishingKeys returns the keys that say which run a regression belongs to.
func listDistinguishingKeys(regressions []coefficients.Regression) []string {
	runs := make([]*domain.ExperimentRun, len(regressions))
	for i, regression := range regressions {
		runs[i] = regression.Run
	}
	return slices.Concat([]string{"run", "dataset", "target", "label", "horizon"}, analysis.ListVaryingParams(runs))
}

func hasEquationName(regression coefficients.Regression) bool { return regression.Equation != "" }

// buildLongCoefficientTable has a row for each coefficient, which starts with its run's values under keys.
func buildLongCoefficientTable(regressions []coefficients.Regression, keys []string) table.Table {
	first := regressions[0]
	dependent := first.Dependent
	hasEquations := slices.ContainsFunc(regressions, hasEquationName)
	leadingNames := slices.Clone(keys)
	if hasEquations {
		dependent = "each beta"
		leadingNames = append(leadingNames, "equation")
	}
	result := table.Table{
		Title: fmt.Sprintf("Run %s (%s): %s at horizon %d, fitted up to %s",
			first.Run.ID, first.Run.Traits.Label, dependent, first.Run.GetHorizon(), first.FitPeriod),
		Columns: slices.Concat(table.NewColumns(leadingNames...), table.NewColumns("term", "estimate", "se"),
			table.NewFixedColumns(2, "t"), table.NewFixedColumns(3, "p", "r2"), table.NewColumns("n")),
		Notes: listCoefficientNotes(regressions),
	}
	for _, regression := range regressions {
		var leading []table.Cell
		for _, key := range keys {
			leading = append(leading, resulttable.NewKeyCell(regression.Run, key))
		}
		if hasEquationName(regression) {
			leading = append(leading, table.NewTextCell(regression.Equation))
		} else if hasEquations {
			leading = append(leading, table.NewNullCell())
		}
		for _, estimate := range regression.Estimates {
			row := append(slices.Clone(leading), table.NewTextCell(estimate.Term))
			row = append(
				row,
				table.NewFloatCell(estimate.Value),
				table.NewFloatCell(estimate.StandardError),
				table.NewFloatCell(estimate.T),
				resulttable.NewPValueCell(estimate.P),
				table.NewFloatCell(regression.RSquared),
				table.NewIntCell(regression.RowCount),
			)
			result.Rows = append(result.Rows, row)
		}
	}
	return result
}

func isUnidentified(estimate coefficients.Estimate) bool { return math.IsNaN(estimate.StandardError) }

func listCoefficientNotes(regressions []coefficients.Regression) (notes []string) {
	var lagCounts []int
	for _, regression := range regressions {
		if regression.IsPenalized {
			notes = append(notes, "A penalised fit has no standard errors.")
			continue
		}
		lagCounts = append(lagCounts, regression.LagCount)
		if slices.ContainsFunc(regression.Estimates, isUnidentified) {
			notes = append(
				notes,
				"A coefficient without a standard error is not identified: its input is constant or collinear with others.",
			)
		}
	}
	if lagCounts != nil {
		lags := strconv.Itoa(slices.Min(lagCounts))
		if slices.Min(lagCounts) < slices.Max(lagCounts) {
			lags += " to " + strconv.Itoa(slices.Max(lagCounts))
		}
		notes = slices.Insert(
			notes,
			0,
			fmt.Sprintf("Standard errors are Newey-West (lags: %s), with no small-sample factor. "+
				"p is two-sided, from the normal distribution.", lags),
		)
	}
	return sliceutil.Deduplicate(notes)
}

// buildSideBySideTables gives each regression a column, and each data set its own tables.
func buildSideBySideTables(experiment domain.Experiment, regressions []coefficients.Regression) (tables []table.Table) {
	getDatasetName := func(regression coefficients.Regression) string { return regression.Run.DatasetName }
	for _, group := range sliceutil.GroupBy(regressions, getDatasetName) {
		keys := slices.DeleteFunc(listDistinguishingKeys(group), func(key string) bool {
			return key == "dataset" || key == "target" || key == "inputs" // the title and other rows show these
		})
		for start := 0; start < len(group); start += maxSideBySideColumns {
			result := buildSideBySideTable(group[start:min(start+maxSideBySideColumns, len(group))], keys, start+1)
			result.Title = fmt.Sprintf(
				"%s, %s: the last fit of each regression",
				experiment.GetReference(),
				group[0].Run.DatasetName,
			)
			tables = append(tables, result)
		}
	}
	return tables
}

func buildSideBySideTable(regressions []coefficients.Regression, keys []string, firstNumber int) table.Table {
	result := table.Table{Columns: table.NewColumns("term"), Notes: listCoefficientNotes(regressions)}
	appendRow := func(name string, getCell func(coefficients.Regression) table.Cell) {
		row := []table.Cell{table.NewTextCell(name)}
		for _, regression := range regressions {
			row = append(row, getCell(regression))
		}
		result.Rows = append(result.Rows, row)
	}
	var terms []string
	for i, regression := range regressions {
		result.Columns = append(result.Columns, table.Column{Name: fmt.Sprintf("(%d)", firstNumber+i), Digits: 3})
		for _, estimate := range regression.Estimates {
			terms = append(terms, estimate.Term)
		}
	}
	hasErrors := slices.ContainsFunc(
		regressions,
		func(regression coefficients.Regression) bool { return !regression.IsPenalized },
	)
	for _, term := range sliceutil.Deduplicate(terms) {
		appendRow(term, newEstimateCellGetter(term, formatEstimate))
		if hasErrors {
			appendRow("", newEstimateCellGetter(term, formatStandardError))
		}
	}
	appendRow("r2", func(r coefficients.Regression) table.Cell {
		return table.NewFloatCell(r.RSquared)
	})
	appendRow("n", func(r coefficients.Regression) table.Cell { return table.NewIntCell(r.RowCount) })
	appendRow("explains", func(r coefficients.Regression) table.Cell { return newLabelCell(r.Dependent) })
	for _, key := range slices.Concat(keys[1:], keys[:1]) { // the run's id comes last
		appendRow(key, func(r coefficients.Regression) table.Cell {
			return newLabelCell(resulttable.NewKeyCell(r.Run, key).String())
		})
	}
	if hasErrors {
		result.Notes = slices.Insert(
			result.Notes,
			0,
			"Standard errors are in brackets. * and ** mark p of at most 0.05 and 0.01, unadjusted.",
		)
	}
	return result
}

// newLabelCell returns text that is aligned as the numbers in its column are.
func newLabelCell(text string) table.Cell { return table.NewNullCell().WithDisplayText(text) }

// newEstimateCellGetter leaves the cell of a regression without the term blank.
func newEstimateCellGetter(term string, format func(coefficients.Estimate) string) func(coefficients.Regression) table.Cell {
	return func(regression coefficients.Regression) table.Cell {
		index := slices.IndexFunc(
			regression.Estimates,
			func(estimate coefficients.Estimate) bool { return estimate.Term == term },
		)
		if index < 0 {
			return newLabelCell("")
		}
		return newLabelCell(format(regression.Estimates[index]))
	}
}

// formatEstimate and formatStandardError end in two characters that are no digits, so that their digits align.
func formatEstimate(estimate coefficients.Estimate) string {
	return fmt.Sprintf("%s%-2s", table.NewFloatCell(estimate.Value), significance.FormatStars(estimate.P))
}

func formatStandardError(estimate coefficients.Estimate) string {
	if math.IsNaN(estimate.StandardError) {
		return ""
	}
	return "(" + table.NewFloatCell(estimate.StandardError).String() + ") "
}
