package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newDiffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "show what differs between two runs", ArgsUsage: "RUN RUN",
		Description: formatDescription(
			"It compares models, params, data, metrics and builds. The difference in a metric is b - a.\n"+
				"An experiment in place of a RUN means its best run on validation, among those that --where keeps.",
			"tracker diff 3fa9 c41e",
			"tracker diff regimes@1 regimes@2 --where model=ols"),
		Flags:  []cli.Flag{newWhereFlag(), newFormatFlag()},
		Action: a.newStoredTableAction(a.buildDiffTables),
	}
}

func (a *app) buildDiffTables(c *cli.Context, db *store.DB, _ table.Format) ([]table.Table, error) {
	if err := checkFilterIsUsed(c, db, c.Args().Slice()...); err != nil {
		return nil, err
	}
	first, err := a.resolveRun(c, db, c.Args().Get(0))
	if err != nil {
		return nil, err
	}
	second, err := a.resolveRun(c, db, c.Args().Get(1))
	if err != nil {
		return nil, err
	}
	differences, err := browse.DiffRuns(db, first, second)
	return []table.Table{differences}, err
}
