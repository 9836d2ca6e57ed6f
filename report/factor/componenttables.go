package factor

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/table"
)

// maxDisplayedComponents is how many components' loadings people see.
const maxDisplayedComponents = 30

// formatComponentTitle says which data set and rows a statistic is of.
func (o Options) formatComponentTitle(group *analysis.Group, statistic string, dates []timeseries.Date) string {
	rows := describeRows(group, dates)
	if !o.HasWindow() {
		rows = "training rows " + rows
	}
	return fmt.Sprintf("%s: %s, %s", group.FormatTitle(), statistic, rows)
}

// BuildExplainedTables shows the percentage of the variance that each principal component explains.
func BuildExplainedTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	datasets, err := factorstats.ComputeExplainedVariance(study, o.Options)
	if err != nil {
		return nil, err
	}
	var tables []table.Table
	for _, explained := range datasets {
		result := newTitledTable(o.formatComponentTitle(explained.Group, "explained variance", explained.Dates), format)
		result.Columns = table.NewFixedColumns(6, "dataset", "component", "percent", "cumulative")
		for k, percent := range explained.Percent {
			labels := []table.Cell{table.NewTextCell(explained.Group.FormatTitle()), table.NewIntCell(k + 1)}
			result.Rows = append(result.Rows, append(labels, newFloatCells(percent, explained.Cumulative[k])...))
		}
		tables = append(tables, result)
	}
	return finishTables(study, format, tables, "These are the principal components of the "+o.describeScaling()+"."), nil
}

// BuildLoadingTables shows each series' loading on each principal component, and
// its sensitivity: matrices for people, and a row per value for programs.
func BuildLoadingTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	datasets, err := factorstats.ComputeLoadings(study, o.Options, getDisplayLimit(format, maxDisplayedComponents))
	if err != nil {
		return nil, err
	}
	statistic := "standardised (correlation) loadings"
	if o.CentersOnly {
		statistic = "centred (covariance) loadings"
	}
	var tables []table.Table
	for _, loadings := range datasets {
		title := o.formatComponentTitle(loadings.Group, statistic, loadings.Dates)
		if format.IsMachineReadable() {
			tables = append(tables, buildLoadingRecords(newTitledTable(title, format), loadings))
			continue
		}
		matrix := buildComponentMatrix(title, loadings, 3, func(k, j int) float64 { return loadings.Components[k][j] })
		if len(loadings.Components) == maxDisplayedComponents {
			matrix.Notes = []string{fmt.Sprintf("At most %d components are shown; the csv format has them all.",
				maxDisplayedComponents)}
		}
		tables = append(tables, matrix)
		if !o.CentersOnly {
			title = loadings.Group.FormatTitle() + ": sensitivity, which is loading × the series' sd"
			tables = append(tables, buildComponentMatrix(title, loadings, 0, loadings.GetSensitivity))
		}
	}
	return finishTables(study, format, tables,
		"Each component has length 1. On a curve PC1 is level up, PC2 is long less short, and PC3 is belly up; "+
			"any other has its largest loading positive.",
		"A sensitivity is a series' move, in the data's units, when a component's score rises by 1. Solve hedge ratios "+
			"from sensitivities. They equal the loadings only in a covariance PCA."), nil
}

func buildLoadingRecords(records table.Table, loadings factorstats.Loadings) table.Table {
	records.Columns = table.NewColumns("dataset", "component", "series", "loading", "sensitivity")
	dataset := table.NewTextCell(loadings.Group.FormatTitle())
	for k, component := range loadings.Components {
		for j, name := range loadings.Group.Data.Table.Names {
			records.Rows = append(records.Rows, []table.Cell{
				dataset, table.NewIntCell(k + 1), table.NewTextCell(name),
				table.NewFloatCell(component[j]), table.NewFloatCell(loadings.GetSensitivity(k, j)),
			})
		}
	}
	return records
}

// buildComponentMatrix has a row for each series and a column for each component.
func buildComponentMatrix(
	title string, loadings factorstats.Loadings, digits int, getValue func(component, series int) float64,
) table.Table {
	componentNames := factorstats.ListNumberedNames("PC", len(loadings.Components))
	matrix := table.Table{
		Title:   title,
		Columns: slices.Concat(table.NewColumns("series"), table.NewFixedColumns(digits, componentNames...)),
	}
	for j, name := range loadings.Group.Data.Table.Names {
		row := []table.Cell{table.NewTextCell(name)}
		for k := range loadings.Components {
			row = append(row, table.NewFloatCell(getValue(k, j)))
		}
		matrix.Rows = append(matrix.Rows, row)
	}
	return matrix
}
