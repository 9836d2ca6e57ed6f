package cmd

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newExportCommand() *cli.Command {
	format := newFormatFlag().(*cli.StringFlag)
	format.Value = string(table.CSV)
	return &cli.Command{
		Name:      "export",
		Usage:     "write one of the file's views, for an experiment",
		ArgsUsage: "VIEW [EXP]",
		Description: formatDescription(
			"It gives the rows that SQL would, much faster, by default for the experiment run last.\n"+describeViews(),
			"tracker export metrics > metrics.csv",
			"tracker export forecasts regimes --where model=ols --format json",
		),
		Flags:  []cli.Flag{newWhereFlag(), format},
		Action: a.exportView,
	}
}

func describeViews() string {
	text := "The views and their columns:\n"
	for _, view := range browse.ListViews() {
		text += fmt.Sprintf("\n  %-13s %s", view.Name, strings.Join(view.Columns, ", "))
	}
	return text
}

func (a *app) exportView(c *cli.Context) error {
	view, err := browse.ParseView(c.Args().First())
	if err != nil {
		return err
	}
	format, err := table.ParseFormat(c.String("format"))
	if err != nil {
		return err
	}
	filter, err := parseWhereFlag(c)
	if err != nil {
		return err
	}
	return useDB(store.OpenDB, c, func(db *store.DB) error {
		e, err := db.FindExperiment(c.Args().Get(1))
		if err != nil {
			return err
		}
		if c.NArg() == 1 {
			a.printNotef("Exporting from %s, the experiment run last.", e.GetReference())
		}
		notes, err := view.ExportRows(a.stdout, format, db, e, filter)
		for _, note := range notes {
			a.printNotef("%s", note)
		}
		return err
	})
}
