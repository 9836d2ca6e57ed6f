package cmd

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/tracker/experiments/predictor"
	"example.com/tracker/internal/domain"
	"example.com/tracker/report/table"
)

// buildCurveTables gives programs one table, with a date's features on each of its rows,
// and people a table of features and one of residuals.
func buildCurveTables(
	p *predictor.Predictor, curves *predictor.FittedCurves, format table.Format, showsAllDates bool,
) []table.Table {
	features := table.Table{
		Title: fmt.Sprintf("Run %s (%s), last fitted to %s: features", p.Result.ID, p.Result.Traits.Label,
			curves.LastFitDate),
		Columns: table.NewColumns("date"),
	}
	for k := range curves.Features.RawMatrix().Cols {
		features.Columns = append(features.Columns, table.Column{Name: "factor" + strconv.Itoa(k+1)})
	}
	residuals := table.Table{
		Title: "Fitted curve",
		Columns: slices.Concat(table.NewColumns("date", "maturity", "actual", "fitted"),
			table.NewFixedColumns(1, "residual_bp"), table.NewFixedColumns(2, "z")),
		Notes: slices.Concat(listResidualNotes(p, curves), p.Notes),
	}
	if format.IsMachineReadable() {
		residuals.Columns = slices.Concat(residuals.Columns, features.Columns[1:], table.NewColumns("residual", "fit"))
	} else if math.IsNaN(p.Unit.GetBasisPoints()) {
		residuals.Columns[4] = table.Column{Name: "residual"}
	}
	firstRow, lastRow := 0, len(curves.Dates)-1
	if !showsAllDates {
		firstRow = max(0, len(curves.Dates)-latestDateCount)
	}
	for i := firstRow; i <= lastRow; i++ {
		featureRow := []table.Cell{table.NewTextCell(curves.Dates[i].String())}
		for _, value := range curves.Features.RawRowView(i) {
			featureRow = append(featureRow, table.NewFloatCell(value))
		}
		features.Rows = append(features.Rows, featureRow)
		if showsAllDates || i == lastRow {
			residuals.Rows = append(residuals.Rows, buildResidualRows(curves, i, featureRow, p.Unit, format)...)
		}
	}
	if format.IsMachineReadable() {
		return []table.Table{residuals}
	}
	return []table.Table{features, residuals}
}

// buildResidualRows returns a row for each maturity of one curve. featureRow is its date and features.
func buildResidualRows(
	curves *predictor.FittedCurves, index int, featureRow []table.Cell, unit domain.Unit, format table.Format,
) [][]table.Cell {
	basisPoints := unit.GetBasisPoints()
	if math.IsNaN(basisPoints) && !format.IsMachineReadable() {
		basisPoints = 1 // people see residual in place of residual_bp
	}
	fitDate := table.NewTextCell(curves.FitDates[index].String())
	rows := make([][]table.Cell, len(curves.Names))
	for j, name := range curves.Names {
		residual := curves.Residuals.At(index, j)
		rows[j] = []table.Cell{
			featureRow[0], table.NewTextCell(name), table.NewFloatCell(curves.Columns[j][index]),
			table.NewFloatCell(curves.Reconstructed.At(index, j)), table.NewFloatCell(basisPoints * residual),
			table.NewFloatCell(curves.ZScores.At(index, j)),
		}
		if format.IsMachineReadable() {
			rows[j] = slices.Concat(rows[j], featureRow[1:], []table.Cell{table.NewFloatCell(residual), fitDate})
		}
	}
	return rows
}

func listResidualNotes(p *predictor.Predictor, curves *predictor.FittedCurves) []string {
	notes := []string{"A residual is actual less fitted. " +
		"z standardises it by that maturity's residuals on the last fit's training rows, with any age weights."}
	if p.Data.Settings.Differenced {
		notes = append(notes, "The values are one-row changes.")
	}
	if math.IsNaN(p.Unit.GetBasisPoints()) {
		notes = append(
			notes,
			`residual is in the data's units. For residual_bp, add unit = "percent", "bp" or "decimal" to the config's data set.`,
		)
	}
	if curves.FitDates[0] != curves.LastFitDate {
		notes = append(notes,
			"Each of the study's own dates comes from the fit that served it, and has a z only if that is the last.")
	}
	return notes
}
