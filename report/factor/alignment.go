package factor

import (
	"fmt"
	"slices"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

// BuildAlignmentTables shows what each configuration's features capture, whatever their order, sign and rotation.
func BuildAlignmentTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	alignments, err := factorstats.ComputeAlignments(study, o.Options, getDisplayLimit(format, maxDisplayedSweeps))
	if err != nil {
		return nil, err
	}
	keys := listConfigurationKeys(study)
	notes := listOmittedSweepNotes(alignments.OmittedSweeps)
	var tables []table.Table
	for _, dataset := range alignments.Datasets {
		notes = append(notes, describeShapes(dataset))
		for _, sweep := range dataset.Sweeps {
			result := newSweepTable(sweep.BottleneckSweep, format)
			if format.IsMachineReadable() {
				addAlignmentRecords(&result, sweep.Alignments, keys)
			} else {
				addAlignmentMeans(&result, sweep.Alignments)
			}
			tables = append(tables, result)
		}
	}
	notes = append(notes, "Means over seeds, on the training rows. cc: canonical correlations of k features with the first k principal "+
		"components; a constant or redundant feature adds a 0. r2: R² on the features. stability: the mean canonical "+
		"correlation between each seed and the next.")
	if alignments.HasFittedDecays {
		notes = append(notes, "Fitted decays are left out: only the betas count as features.")
	}
	return finishTables(study, format, tables, append(notes, listFailedRunNotes(alignments.FailedRunCount)...)...), nil
}

func describeShapes(dataset factorstats.DatasetAlignment) string {
	series := dataset.ShapeSeries
	if series == nil {
		return dataset.Group.FormatTitle() + ": level, slope and curvature need three or more series, all of them maturities."
	}
	return fmt.Sprintf("%s: level is the mean of all maturities, slope is %[4]s - %[2]s, and curvature is 2 × %[3]s - %[2]s - %[4]s.",
		dataset.Group.FormatTitle(), series[0], series[1], series[2])
}

// listStatistics returns the names and values of everything in an alignment.
func listStatistics(alignment factorstats.Alignment) (names []string, values []factorstats.Summary) {
	for _, shape := range factorstats.ShapeNames {
		names = append(names, "r2_"+shape)
	}
	names = slices.Concat(names, []string{"stability"},
		factorstats.ListNumberedNames("cc", len(alignment.CanonicalCorrelations)))
	values = slices.Concat(alignment.ShapeRSquared[:], []factorstats.Summary{alignment.Stability},
		alignment.CanonicalCorrelations)
	return names, values
}

// addAlignmentMeans fills a table for people with the means over seeds.
func addAlignmentMeans(result *table.Table, alignments []factorstats.Alignment) {
	names, _ := listStatistics(alignments[len(alignments)-1]) // the largest bottleneck has them all
	result.Columns = slices.Concat(table.NewColumns(factorstats.BottleneckParam, "n"), table.NewFixedColumns(3, names...))
	for _, alignment := range alignments {
		row := make([]table.Cell, len(result.Columns))
		row[0] = resulttable.NewKeyCell(alignment.Configuration.FirstRun, factorstats.BottleneckParam)
		row[1] = table.NewIntCell(len(alignment.Configuration.DoneRuns))
		_, values := listStatistics(alignment)
		for i, value := range values {
			row[2+i] = table.NewFloatCell(value.Mean)
		}
		result.Rows = append(result.Rows, row)
	}
}

// addAlignmentRecords fills a table for programs with a row for each statistic.
func addAlignmentRecords(result *table.Table, alignments []factorstats.Alignment, keys []string) {
	result.Columns = table.NewColumns(slices.Concat(keys, []string{"statistic", "n", "mean", "sd", "min", "max"})...)
	for _, alignment := range alignments {
		names, values := listStatistics(alignment)
		for i, value := range values {
			result.Rows = append(result.Rows, slices.Concat(
				newKeyCells(alignment.Configuration.FirstRun, keys),
				[]table.Cell{table.NewTextCell(names[i]), table.NewIntCell(value.Count)},
				newFloatCells(value.Mean, value.SD, value.Min, value.Max)))
		}
	}
}
