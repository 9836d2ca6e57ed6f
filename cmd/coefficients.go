package cmd

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/coefficients"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

const linearModelNames = "ols, ridge, lasso, ar, dns or mean"

func (a *app) newCoefficientsCommand() *cli.Command {
	return &cli.Command{
		Name: "coefficients", Usage: "print the last fit of linear runs, with Newey-West errors", ArgsUsage: "[RUN|EXP]",
		Description: formatDescription(
			"Coefficients are in the data's units. An experiment's linear runs are set side by side;\n"+
				"in csv and json they follow one another.",
			"tracker coefficients 3fa9 --lags 18",
			"tracker coefficients walk_forward --where model=ols --format latex"),
		Flags: []cli.Flag{
			newFormatFlag(), newWhereFlag(),
			newIntFlag(
				"lags",
				coefficients.DefaultLags,
				0,
				"`L` lags in the Newey-West errors; by default they suit the horizon",
			),
		},
		Action: a.newStoredTableAction(buildCoefficientTables),
	}
}

func buildCoefficientTables(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
	experiment, run, err := db.ResolveReference(c.Args().First())
	if err != nil {
		return nil, err
	}
	runs := []*domain.ExperimentRun{run}
	if run == nil {
		runs, err = selectExperimentRuns(c, db, experiment)
	} else if c.IsSet("where") {
		err = usererror.Errorf("--where chooses among an experiment's runs, and %s is one run; drop it", run.ID)
	}
	if err != nil {
		return nil, err
	}
	regressions, err := coefficients.EstimateRegressions(c.Context, db, runs, c.Int("lags"))
	if err != nil {
		return nil, err
	}
	for _, regression := range regressions {
		if regression.LagCount >= regression.RowCount {
			return nil, usererror.Errorf("--lags %d is too many for the %d training rows of run %s; use fewer",
				regression.LagCount, regression.RowCount, regression.Run.ID)
		}
	}
	switch {
	case regressions == nil && run != nil:
		return nil, usererror.Errorf(
			"run %s (%s, %s) has no coefficients; choose a finished run of %s",
			run.ID,
			run.Model,
			run.Status,
			linearModelNames,
		)
	case regressions == nil:
		return nil, usererror.Errorf("no chosen run of %s has coefficients; they belong to the finished runs of %s",
			experiment.GetReference(), linearModelNames)
	case run != nil:
		return []table.Table{buildLongCoefficientTable(regressions, nil)}, nil
	}
	if slices.ContainsFunc(regressions, hasInputs) {
		regressions = slices.DeleteFunc(regressions, isHistoricalMean)
	}
	if format.IsMachineReadable() {
		return []table.Table{buildLongCoefficientTable(regressions, listDistinguishingKeys(regressions))}, nil
	}
	return buildSideBySideTables(experiment, regressions), nil
}

func hasInputs(regression coefficients.Regression) bool { return len(regression.Estimates) > 1 }

func isHistoricalMean(regression coefficients.Regression) bool {
	return regression.Run.Traits.Role == domain.RoleHistoricalMean
}

// selectExperimentRuns returns the runs that --where chooses, in the order of the experiment's data sets and targets.
func selectExperimentRuns(c *cli.Context, db *store.DB, experiment domain.Experiment) ([]*domain.ExperimentRun, error) {
	filter, err := parseWhereFlag(c)
	if err != nil {
		return nil, err
	}
	members, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return nil, err
	}
	runs, err := filter.SelectRuns(members.Runs)
	findDataset := func(run *domain.ExperimentRun) int {
		return slices.IndexFunc(experiment.Datasets, func(ref domain.DatasetRef) bool {
			return ref.Name == run.DatasetName && ref.Key == run.DatasetKey
		})
	}
	slices.SortStableFunc(runs, func(a, b *domain.ExperimentRun) int {
		return cmp.Or(findDataset(a)-findDataset(b), a.GetHorizon()-b.GetHorizon())
	})
	return runs, err
}
