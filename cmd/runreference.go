package cmd

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// runGroupKeys distinguish the runs that one experiment resolves to.
var runGroupKeys = []string{"dataset", "target", "horizon"}

// resolveRuns returns the run that reference names or, for an experiment, the best run
// on validation among those that --where keeps, for each data set, target and horizon.
func (a *app) resolveRuns(c *cli.Context, db *store.DB, reference string) ([]*domain.ExperimentRun, error) {
	filter, err := parseWhereFlag(c)
	if err != nil {
		return nil, err
	}
	if reference == "" { // an unset shell variable must not select the default experiment
		return nil, usererror.Errorf("RUN is empty; give a run's id, or an experiment's name")
	}
	experiment, run, err := db.ResolveReference(reference)
	if err != nil {
		return nil, err
	}
	if run != nil {
		return []*domain.ExperimentRun{run}, nil
	}
	study, err := loadStudy(db, experiment.GetReference())
	if err != nil {
		return nil, err
	}
	bestRuns, err := study.SelectBestRuns(filter)
	var runs []*domain.ExperimentRun
	for _, best := range bestRuns {
		runs = append(runs, best.Run)
		a.printNotef("%s: run %s (%s) is %s.", describeRunGroup(experiment, best.Run), best.Run.ID, best.Run.Traits.Label, best.Reason)
	}
	return runs, err
}

func describeRunGroup(experiment domain.Experiment, run *domain.ExperimentRun) string {
	parts := []string{experiment.GetReference()}
	for _, key := range runGroupKeys {
		if value, isSet := run.GetValue(key); isSet {
			parts = append(parts, key+"="+value.Text)
		}
	}
	return strings.Join(parts, " ")
}

// resolveRun is resolveRuns for a command that needs exactly one run.
func (a *app) resolveRun(c *cli.Context, db *store.DB, reference string) (*domain.ExperimentRun, error) {
	runs, err := a.resolveRuns(c, db, reference)
	if err != nil {
		return nil, err
	}
	if len(runs) == 1 {
		return runs[0], nil
	}
	var conditions []string
	for _, key := range runGroupKeys {
		getValue := func(run *domain.ExperimentRun) domain.Value {
			value, _ := run.GetValue(key)
			return value
		}
		if len(sliceutil.DeduplicateBy(runs, getValue)) > 1 {
			conditions = append(conditions, "--where "+key+"="+getValue(runs[0]).Text)
		}
	}
	if conditions == nil { // without a validation period, each label has a run
		conditions = []string{"--where label=" + runs[0].Traits.Label}
	}
	return nil, usererror.Errorf("%s has %d best runs, which are not comparable; give one's id, or select it as with %s",
		reference, len(runs), strings.Join(conditions, " "))
}

// checkFilterIsUsed refuses --where if every reference is a run's id, since it would have no effect.
func checkFilterIsUsed(c *cli.Context, db *store.DB, references ...string) error {
	isExperiment := func(reference string) bool {
		_, run, _ := db.ResolveReference(reference) // resolveRuns reports an error
		return run == nil
	}
	if c.IsSet("where") && !slices.ContainsFunc(references, isExperiment) {
		return usererror.Errorf("%s is a run, and --where selects among an experiment's runs; name the experiment, or drop --where",
			references[0])
	}
	return nil
}

// buildRunTables returns the tables of each run that reference resolves to. If
// there are several runs, rows in a machine-readable format start with their run, its group and its label.
func (a *app) buildRunTables(
	c *cli.Context, db *store.DB, reference string, format table.Format,
	buildTables func(*domain.ExperimentRun) ([]table.Table, error),
) ([]table.Table, error) {
	if err := checkFilterIsUsed(c, db, reference); err != nil {
		return nil, err
	}
	runs, err := a.resolveRuns(c, db, reference)
	if err != nil {
		return nil, err
	}
	var allTables []table.Table
	for _, run := range runs {
		tables, err := buildTables(run)
		if err != nil {
			return nil, err
		}
		for _, runTable := range tables {
			if len(runs) > 1 {
				labelRunTable(&runTable, run, format)
			}
			allTables = append(allTables, runTable)
		}
	}
	return allTables, nil
}

func labelRunTable(runTable *table.Table, run *domain.ExperimentRun, format table.Format) {
	if !format.IsMachineReadable() {
		runTable.Title = strings.TrimSuffix(run.DatasetName+": "+runTable.Title, ": ")
		return
	}
	var columns []table.Column
	var cells []table.Cell
	for _, key := range slices.Concat([]string{"run"}, runGroupKeys, []string{"label"}) {
		if _, isSet := run.GetValue(key); isSet {
			columns = append(columns, table.Column{Name: key})
			cells = append(cells, resulttable.NewKeyCell(run, key))
		}
	}
	runTable.Columns = slices.Concat(columns, runTable.Columns)
	for i, row := range runTable.Rows {
		runTable.Rows[i] = slices.Concat(cells, row)
	}
}
