package factor

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

const (
	featureColumn  = "feature"
	omittedRunHint = "a narrower selection shows others, and the csv format has them all"
	// maxDisplayedSweeps is how many sweeps of one model and data set people see.
	maxDisplayedSweeps = 4
)

// getDisplayLimit returns limit for people, and no limit for programs.
func getDisplayLimit(format table.Format, limit int) int {
	if format.IsMachineReadable() {
		return math.MaxInt
	}
	return limit
}

// finishTables splits any table that is too wide for people, and adds notes and the study's own: under the
// last table on a terminal, and under each in a document, where a table may be read alone.
func finishTables(study *analysis.Study, format table.Format, tables []table.Table, notes ...string) []table.Table {
	for i := range tables {
		if i == len(tables)-1 || format == table.Markdown || format == table.LaTeX {
			tables[i].Notes = slices.Concat(tables[i].Notes, notes, study.Notes)
		}
	}
	if format.IsMachineReadable() {
		return tables
	}
	var parts []table.Table
	for _, wide := range tables {
		parts = append(parts, splitWideTable(wide)...)
	}
	return parts
}

// splitWideTable returns tables that fit the screen. Each repeats the columns that
// name the rows: those up to featureColumn, or else the first.
func splitWideTable(wide table.Table) []table.Table {
	labelCount := 1 + max(0, slices.IndexFunc(wide.Columns, func(column table.Column) bool { return column.Name == featureColumn }))
	sliceColumns := func(start, end int) table.Table {
		part := table.Table{Title: wide.Title, Columns: slices.Concat(wide.Columns[:labelCount], wide.Columns[start:end])}
		if start > labelCount {
			part.Title += ", continued"
		}
		for _, row := range wide.Rows {
			part.Rows = append(part.Rows, slices.Concat(row[:labelCount], row[start:end]))
		}
		return part
	}
	var parts []table.Table
	for start := labelCount; start < len(wide.Columns); {
		end := start + 1
		for end < len(wide.Columns) && sliceColumns(start, end+1).MeasureWidth() <= table.ScreenWidth {
			end++
		}
		parts = append(parts, sliceColumns(start, end))
		start = end
	}
	parts[len(parts)-1].Notes = wide.Notes
	return parts
}

func newFloatCells(values ...float64) []table.Cell {
	cells := make([]table.Cell, len(values))
	for i, value := range values {
		cells[i] = table.NewFloatCell(value)
	}
	return cells
}

// listConfigurationKeys returns the keys that distinguish a study's configurations.
func listConfigurationKeys(study *analysis.Study) []string {
	return append([]string{"dataset", "model", factorstats.BottleneckParam}, factorstats.ListOtherParams(study)...)
}

// listRunKeys returns the keys that distinguish the runs of one data set.
func listRunKeys(study *analysis.Study) []string {
	return append(listConfigurationKeys(study)[1:], "seed")
}

func newKeyCells(run *domain.ExperimentRun, keys []string) []table.Cell {
	cells := make([]table.Cell, len(keys))
	for i, key := range keys {
		cells[i] = resulttable.NewKeyCell(run, key)
	}
	return cells
}

// describeRun names a run by some keys, as in "us: ae bottleneck=3 seed=1".
func describeRun(run *domain.ExperimentRun, keys []string) string {
	return run.DatasetName + ": " + analysis.DescribeRun(run, keys)
}

// formatRunName names a run in full, with the start of its id.
func formatRunName(study *analysis.Study, run *domain.ExperimentRun) string {
	return fmt.Sprintf("%s (run %.8s)", describeRun(run, listRunKeys(study)), run.ID)
}

// newTitledTable returns an empty table that says what it holds. Programs get no title, so for them it is a note.
func newTitledTable(title string, format table.Format) table.Table {
	if format.IsMachineReadable() {
		return table.Table{Notes: []string{title + "."}}
	}
	return table.Table{Title: title}
}

// describeRows names some dates of a data set, and says if its rows are changes.
func describeRows(group *analysis.Group, dates []timeseries.Date) string {
	extent := group.Data.Table.Frequency.DescribeExtent(dates)
	if group.Data.Settings.Differenced {
		return extent + ", as changes"
	}
	return extent
}

// newSweepTable returns an empty table for statistics of a sweep on its training rows.
func newSweepTable(sweep factorstats.BottleneckSweep, format table.Format) table.Table {
	rows := "training rows " + describeRows(sweep.Group, sweep.ListTrainingDates())
	if !format.IsMachineReadable() {
		rows = sweep.Name + ", " + rows
	}
	return newTitledTable(sweep.Group.FormatTitle()+": "+rows, format)
}

func listOmittedSweepNotes(omissions []factorstats.OmittedSweeps) (notes []string) {
	for _, omitted := range omissions {
		notes = append(notes, fmt.Sprintf("%s: of the %d settings of %s, the %d with the lowest %s are shown; %s.",
			omitted.BestSweep.Group.FormatTitle(), omitted.TotalCount, omitted.BestSweep.GetModel(), omitted.KeptCount,
			omitted.BestSweep.Criterion, omittedRunHint))
	}
	return notes
}

func listFailedRunNotes(failedCount int) []string {
	if failedCount == 0 {
		return nil
	}
	return []string{fmt.Sprintf("This leaves out %s that diverged or failed.", textformat.FormatCount(failedCount, "run"))}
}
