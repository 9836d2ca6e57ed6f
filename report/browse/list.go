package browse

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

var listedStatuses = []domain.Status{domain.StatusDone, domain.StatusDiverged, domain.StatusFailed, domain.StatusMissing}

// ListExperiments lists every version of every experiment, most recently run first.
func ListExperiments(db *store.DB) (table.Table, error) {
	result := table.Table{Columns: table.NewColumns("experiment", "version", "current", "task", "data",
		"done", "diverged", "failed", "missing", "registered")}
	experiments, err := db.ListExperiments()
	if err != nil {
		return result, err
	}
	for _, experiment := range experiments {
		counts, err := db.CountRunsByStatus(experiment)
		if err != nil {
			return result, err
		}
		result.Rows = append(result.Rows, buildExperimentRow(experiment, counts))
	}
	switch {
	case len(experiments) == 0:
		result.Notes = []string{"There are no experiments; start one with `tracker run ae_sweep`."}
	case slices.ContainsFunc(experiments, func(experiment domain.Experiment) bool { return !experiment.IsCurrent }):
		result.Notes = []string{"A name refers to the current version, and NAME@N to any other."}
	}
	return result, nil
}

func buildExperimentRow(experiment domain.Experiment, counts map[domain.Status]int) []table.Cell {
	const maxDataWidth = 14
	var datasetNames []string
	for _, targets := range experiment.GroupDatasetsByName() {
		datasetNames = append(datasetNames, targets[0].Name)
	}
	row := []table.Cell{
		table.NewTextCell(experiment.Name),
		table.NewIntCell(experiment.Version),
		table.NewBoolCell(experiment.IsCurrent),
		table.NewTextCell(string(experiment.Task)),
		newTruncatedCell(strings.Join(datasetNames, ","), maxDataWidth),
	}
	for _, status := range listedStatuses {
		row = append(row, table.NewIntCell(counts[status]))
	}
	registered := experiment.GetCurrentConfig().RegisteredAt
	return append(row, table.NewTextCell(registered.Format(time.RFC3339)).WithDisplayText(registered.Format(time.DateOnly)))
}

// ListRuns lists the finished runs of an experiment that pass a filter, with the
// params that vary within the whole experiment.
func ListRuns(db *store.DB, experiment domain.Experiment, filter domain.Filter, format table.Format) (table.Table, error) {
	stored, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return table.Table{}, err
	}
	runs, err := filter.SelectRuns(stored.Runs)
	if err != nil {
		return table.Table{}, err
	}
	keys := slices.Concat(listLeadingKeys(experiment, format), analysis.ListVaryingParams(stored.Runs), []string{"seed", "status"})
	result := table.Table{
		Title:   fmt.Sprintf("%s: %d of %s", experiment.GetReference(), len(runs), textformat.FormatCount(len(stored.Runs), "run")),
		Columns: table.NewColumns(append(slices.Clone(keys), "tags")...),
		Notes:   describeOmittedRuns(stored),
	}
	for _, run := range runs {
		row := make([]table.Cell, 0, len(result.Columns))
		for _, key := range keys {
			row = append(row, resulttable.NewKeyCell(run, key))
		}
		row = append(row, table.NewTextCell(strings.Join(run.GetTagNames(), ",")))
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

func listLeadingKeys(experiment domain.Experiment, format table.Format) []string {
	keys := []string{"run"}
	nameCount := len(experiment.GroupDatasetsByName())
	if nameCount > 1 || format.IsMachineReadable() {
		keys = append(keys, "dataset")
	}
	if len(experiment.Datasets) > nameCount {
		keys = append(keys, "target")
	}
	keys = append(keys, "model")
	if experiment.Task == domain.ForecastTask {
		keys = append(keys, "horizon")
	}
	return keys
}

// describeOmittedRuns returns notes on the runs of an experiment that its tables lack.
func describeOmittedRuns(runs domain.ExperimentRuns) (notes []string) {
	if runs.MissingCount > 0 {
		notes = append(notes, fmt.Sprintf("Missing: %s planned but not finished; the same `tracker run` resumes, "+
			"and `tracker rm` cancels with the filter status=missing.", textformat.FormatCount(runs.MissingCount, "run")))
	}
	if count := len(runs.SupersededRuns); count > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %s from an older algorithm, program or set of members.",
			textformat.FormatCount(count, "run")))
	}
	return notes
}
