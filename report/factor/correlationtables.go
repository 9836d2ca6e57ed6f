package factor

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/table"
)

// maxDisplayedPairs is how many pairs of runs people see.
const maxDisplayedPairs = 30

// BuildCorrelationTables shows the correlations between the features of paired runs.
// People get a matrix for each of the first few runs of side B, and programs a row for every value.
func BuildCorrelationTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	pairing, err := factorstats.PairRuns(study, o.Options)
	if err != nil {
		return nil, err
	}
	notes := listPairingNotes(pairing, o)
	pairs := factorstats.LimitPairs(pairing.Pairs, getDisplayLimit(format, maxDisplayedPairs))
	if len(pairs) < len(pairing.Pairs) {
		notes = append(notes, fmt.Sprintf("%d of %d pairs of runs are shown, each with its lowest seed; %s.",
			len(pairs), len(pairing.Pairs), omittedRunHint))
	}
	matrices, err := factorstats.ComputeCorrelations(study, pairs)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(matrices, factorstats.CorrelationMatrix.HasUndefinedValues) {
		notes = append(notes, "A feature that is constant on the common dates, such as a dead ReLU unit, has no correlation.")
	}
	if format.IsMachineReadable() {
		return finishTables(study, format, []table.Table{buildCorrelationRecords(study, matrices)}, notes...), nil
	}
	tables := make([]table.Table, len(matrices))
	for i, matrix := range matrices {
		tables[i] = buildCorrelationMatrix(study, matrix)
	}
	if slices.ContainsFunc(pairs, func(pair factorstats.RunPair) bool {
		return factorstats.HasSeededFeatures(pair.A) || factorstats.HasSeededFeatures(pair.B)
	}) {
		notes = append(notes, "An autoencoder's features have a different order and sign for every seed, so they are not "+
			"averaged; `tracker factors align` compares them in a way that ignores both.")
	}
	return finishTables(study, format, tables, notes...), nil
}

func listPairingNotes(pairing *factorstats.Pairing, o Options) []string {
	if !o.HasSides() {
		return []string{"With no sides selected, up to five bottlenecks are set against the last of them, for the " +
			"lowest seed of one setting: the best on validation, or in training if there is no validation period."}
	}
	notes := listFailedRunNotes(pairing.FailedRunCount)
	if len(pairing.MatchedKeys) > 0 {
		notes = append(notes, fmt.Sprintf("Runs are paired where they agree on %s.", textformat.JoinNames(pairing.MatchedKeys)))
	}
	if count := pairing.UnpairedRunCount; count > 0 {
		notes = append(notes, fmt.Sprintf("That leaves %s without a partner.", textformat.FormatCount(count, "selected run")))
	}
	return notes
}

func describeCalendar(calendar *factorstats.Calendar) string {
	switch {
	case !calendar.HasEnoughDates():
		return fmt.Sprintf("fewer than %d common dates", factorstats.MinCommonDates)
	case calendar.HasFasterDataset:
		return calendar.Frequency.DescribeExtent(calendar.Dates) + ", taking the faster data's last row in each"
	}
	return calendar.Frequency.DescribeExtent(calendar.Dates)
}

// describeRunsA names what all the runs in a matrix's rows have in common, and returns the keys that distinguish them.
func describeRunsA(study *analysis.Study, matrix factorstats.CorrelationMatrix) (common string, varyingKeys []string) {
	var constantKeys []string
	for _, key := range listRunKeys(study) {
		firstValue := analysis.DescribeRun(matrix.RunsA[0], []string{key})
		differs := func(run *domain.ExperimentRun) bool { return analysis.DescribeRun(run, []string{key}) != firstValue }
		if slices.ContainsFunc(matrix.RunsA, differs) {
			varyingKeys = append(varyingKeys, key)
		} else {
			constantKeys = append(constantKeys, key)
		}
	}
	return describeRun(matrix.RunsA[0], constantKeys), varyingKeys
}

func buildCorrelationMatrix(study *analysis.Study, matrix factorstats.CorrelationMatrix) table.Table {
	common, keys := describeRunsA(study, matrix)
	if keys == nil {
		common = formatRunName(study, matrix.RunsA[0])
		keys = []string{"model"}
	}
	result := table.Table{
		Title: fmt.Sprintf("%s against %s, %s", common, formatRunName(study, matrix.RunB), describeCalendar(matrix.Calendar)),
		Columns: slices.Concat(table.NewColumns(keys...), table.NewColumns(featureColumn),
			table.NewFixedColumns(3, matrix.ColumnNames...)),
	}
	for _, row := range matrix.Rows {
		labels := append(newKeyCells(row.Run, keys), table.NewTextCell(row.FeatureName))
		result.Rows = append(result.Rows, append(labels, newFloatCells(row.Values...)...))
	}
	return result
}

// buildCorrelationRecords has a row for each value. Factors are numbered as in the features view.
func buildCorrelationRecords(study *analysis.Study, matrices []factorstats.CorrelationMatrix) (result table.Table) {
	keys := append(listConfigurationKeys(study), "seed", "run")
	for _, suffix := range []string{"_a", "_b"} {
		for _, key := range slices.Concat(keys, []string{"factor"}) {
			result.Columns = append(result.Columns, table.Column{Name: key + suffix})
		}
	}
	result.Columns = append(result.Columns, table.NewColumns("n", "correlation")...)
	for _, matrix := range matrices {
		cellsB := newKeyCells(matrix.RunB, keys)
		dateCount := table.NewIntCell(len(matrix.Calendar.Dates))
		for _, row := range matrix.Rows {
			cellsA := append(newKeyCells(row.Run, keys), table.NewIntCell(row.FeatureIndex+1))
			for j, value := range row.Values {
				valueCells := []table.Cell{table.NewIntCell(j + 1), dateCount, table.NewFloatCell(value)}
				result.Rows = append(result.Rows, slices.Concat(cellsA, cellsB, valueCells))
			}
		}
		note := fmt.Sprintf("%s with %s: %s.", matrix.RunsA[0].DatasetName, matrix.RunB.DatasetName,
			describeCalendar(matrix.Calendar))
		result.Notes = append(result.Notes, note)
	}
	result.Notes = sliceutil.Deduplicate(result.Notes)
	return result
}
