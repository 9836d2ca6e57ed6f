package factor

import (
	"fmt"
	"slices"

	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/table"
)

// BuildOverlapTables shows, for each bottleneck, how far a run's features are
// correlated and how much one more cuts the error, with a suggested number of features.
func BuildOverlapTables(study *analysis.Study, o Options, format table.Format) ([]table.Table, error) {
	overlap, err := factorstats.ComputeOverlap(study, o.Options, getDisplayLimit(format, maxDisplayedSweeps))
	if err != nil {
		return nil, err
	}
	keys := listConfigurationKeys(study)
	tables := make([]table.Table, len(overlap.Sweeps))
	for i, sweep := range overlap.Sweeps {
		tables[i] = newSweepTable(sweep.BottleneckSweep, format)
		if format.IsMachineReadable() {
			addOverlapRecords(&tables[i], sweep, keys)
		} else {
			addOverlapSummary(&tables[i], sweep)
		}
	}
	legend := fmt.Sprintf("largest: the largest |r| between two of a run's own features on the training rows, as its mean, sd and "+
		"maximum over n seeds. share: the share of seeds in which it is above %g. dead: seeds with a constant feature. "+
		"gain and variance: the percentage of the error that one more feature removes, and the fall in mse as a percentage of "+
		"the variance of the training rows, which can pass 100 on dates unlike those.", overlap.Threshold)
	rule := fmt.Sprintf("As a rule of thumb, one more feature must recover %g%% of the variance and cut the error by %d%%, or by %d%% "+
		"if features then overlap in most seeds. Test errors play no part.",
		factorstats.MinVariance, factorstats.MinGain, factorstats.MinGainWithOverlap)
	return finishTables(study, format, tables, append(listOmittedSweepNotes(overlap.OmittedSweeps), legend, rule)...), nil
}

// addOverlapSummary fills a table for people.
func addOverlapSummary(result *table.Table, sweep factorstats.SweepOverlap) {
	result.Columns = slices.Concat(
		table.NewFixedColumns(3, factorstats.BottleneckParam, "n", "failed", "largest", "sd", "max"),
		table.NewFixedColumns(2, "share", "dead"),
		table.NewColumns(sweep.Criterion.String()),
		table.NewFixedColumns(1, "gain %"),
		table.NewFixedColumns(3, "variance %"))
	for _, bottleneck := range sweep.Results {
		label := table.NewIntCell(factorstats.GetBottleneck(bottleneck.Configuration.FirstRun))
		result.Rows = append(result.Rows, append([]table.Cell{label}, newOverlapCells(bottleneck)...))
	}
	note := fmt.Sprintf("No suggestion: %s.", sweep.Suggestion.Reason)
	if count := sweep.Suggestion.FactorCount; count > 0 {
		note = fmt.Sprintf("Suggested: %s, because %s.", textformat.FormatCount(count, "feature"), sweep.Suggestion.Reason)
	}
	result.Notes = []string{note}
}

// addOverlapRecords fills a table for programs. Every row has the suggestion.
func addOverlapRecords(result *table.Table, sweep factorstats.SweepOverlap, keys []string) {
	result.Columns = table.NewColumns(slices.Concat(keys, []string{
		"n", "failed", "largest", "largest_sd", "largest_max", "share", "dead", "error", "gain", "variance",
		"split", "metric", "suggested", "reason",
	})...)
	suggested := table.NewNullCell()
	if sweep.Suggestion.FactorCount > 0 {
		suggested = table.NewIntCell(sweep.Suggestion.FactorCount)
	}
	suggestionCells := []table.Cell{
		table.NewTextCell(sweep.Criterion.Split.String()), table.NewTextCell(sweep.Criterion.Metric.String()),
		suggested, table.NewTextCell(sweep.Suggestion.Reason),
	}
	for _, bottleneck := range sweep.Results {
		keyCells := newKeyCells(bottleneck.Configuration.FirstRun, keys)
		result.Rows = append(result.Rows, slices.Concat(keyCells, newOverlapCells(bottleneck), suggestionCells))
	}
}

func newOverlapCells(result factorstats.BottleneckResult) []table.Cell {
	return slices.Concat(
		[]table.Cell{table.NewIntCell(len(result.Configuration.DoneRuns)), table.NewIntCell(result.Configuration.FailedCount)},
		newFloatCells(result.MaxCorrelation.Mean, result.MaxCorrelation.SD, result.MaxCorrelation.Max, result.OverlapShare),
		[]table.Cell{table.NewIntCell(result.DeadRunCount)},
		newFloatCells(result.MeanError, result.NextStep.Gain, result.NextStep.Variance))
}
