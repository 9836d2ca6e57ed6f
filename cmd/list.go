package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newListCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Usage: "list the experiments, or the runs of one", ArgsUsage: "[EXP]",
		Description: formatDescription(
			"Alone, it lists every version of every experiment and counts its runs. With EXP or --where it\n"+
				"lists the finished runs, by default those of the experiment run last.",
			"tracker list",
			"tracker list ae_sweep --where bottleneck=3 --where seed=1..4",
			"tracker list --where tag=best"),
		Flags: []cli.Flag{newWhereFlag(), newFormatFlag()},
		Action: a.newStoredTableAction(func(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
			if c.NArg() == 0 && !c.IsSet("where") {
				t, err := browse.ListExperiments(db)
				return []table.Table{t}, err
			}
			filter, err := parseWhereFlag(c)
			if err != nil {
				return nil, err
			}
			e, err := db.FindExperiment(c.Args().First())
			if err != nil {
				return nil, err
			}
			t, err := browse.ListRuns(db, e, filter, format)
			return []table.Table{t}, err
		}),
	}
}
