package cmd

import (
	"cmp"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newShowCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "describe a run or an experiment", ArgsUsage: "[RUN|EXP]",
		Description: formatDescription(
			"RUN is an id from `tracker list EXP`, or the start of one. Its losses, drawn on a log scale, and\n"+
				"its segments are those of its last fit. CSV and JSON have the columns section, name and value.\n"+
				"EXP with --where means its best run on validation.",
			"tracker show 3fa9",
			"tracker show ae_sweep",
			"tracker show regimes --where model=hybrid",
			"tracker show ae_sweep --config > again.toml"),
		Flags: []cli.Flag{newWhereFlag(), newFormatFlag(),
			&cli.BoolFlag{Name: "config", Usage: "print only the experiment's stored config", DisableDefaultText: true}},
		Action: func(c *cli.Context) error {
			if c.Bool("config") {
				return a.showConfig(c)
			}
			return a.newStoredTableAction(a.buildShowTables)(c)
		},
	}
}

func (a *app) buildShowTables(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
	experiment, run, err := db.ResolveReference(c.Args().First())
	switch {
	case err != nil:
		return nil, err
	case run == nil && !c.IsSet("where"):
		description, err := browse.DescribeExperiment(db, experiment)
		return []table.Table{description}, err
	}
	reference := cmp.Or(c.Args().First(), experiment.GetReference())
	return a.buildRunTables(c, db, reference, format, func(run *domain.ExperimentRun) ([]table.Table, error) {
		return browse.DescribeRun(db, run, format)
	})
}

func (a *app) showConfig(c *cli.Context) error {
	var e domain.Experiment
	var run *domain.ExperimentRun
	err := useDB(store.OpenDB, c, func(db *store.DB) (err error) {
		e, run, err = db.ResolveReference(c.Args().First())
		return err
	})
	if err != nil {
		return err
	}
	if run != nil {
		return usererror.Errorf("%s is a run, and a config belongs to an experiment; `%s` names those that hold it",
			run.ID, formatNextCommand(c, "show", run.ID.String()))
	}
	text := e.GetCurrentConfig().Text
	if isTerminal(a.stdout) {
		text = replaceControlCharacters(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	if _, err := io.WriteString(a.stdout, text); err != nil {
		return err
	}
	if len(e.Configs) > 1 {
		a.printNotef("The experiment's runs come from %d configs; `tracker report` shows them all.", len(e.Configs))
	}
	a.printNotef("To run it on the stored data, without its sources: %s", formatNextCommand(c, "run", e.GetReference()))
	return nil
}
