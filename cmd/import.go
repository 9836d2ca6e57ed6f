package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/importer"
	"example.com/tracker/store"
)

func (a *app) newImportCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "enter forecasts made elsewhere into an experiment", ArgsUsage: "FILE [EXP]",
		Description: formatDescription(
			"FILE has the dates being forecast, and a column headed forecast or a column for each model.\n"+
				"Columns headed model, horizon, origin, seed, split, dataset, target and actual are used if they are there.\n"+
				"Beside a forecast column, further columns such as max_depth become params.",
			"tracker import survey.csv regimes --name survey",
			"tracker import from_r.csv --horizon 3"),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "the model's `NAME` in tables, if not the file's or the column's"},
			newIntFlag("horizon", 0, 1, "the forecasts are `N` rows ahead"),
			&cli.StringFlag{Name: "dataset", Usage: "the data set's `NAME`, if the experiment has several"},
			&cli.StringFlag{Name: "target", Usage: "the target's `NAME`, if the data set has several"},
		}, newFileFlags()...),
		Action: a.importForecasts,
	}
}

func (a *app) importForecasts(c *cli.Context) error {
	return useDB(store.OpenForWriting, c, func(db *store.DB) error {
		summary, err := importer.ImportForecasts(db, importer.Request{
			Path:          c.Args().First(),
			SourceOptions: a.parseSourceOptions(c),
			Experiment:    c.Args().Get(1),
			DatasetName:   c.String("dataset"),
			Target:        c.String("target"),
			ModelName:     c.String("name"),
			Horizon:       c.Int("horizon"),
			Build:         getBuild(),
		})
		if err != nil {
			return err
		}
		for _, note := range summary.Notes {
			a.printNotef("%s", note)
		}
		a.printNotef("Next: %s", formatNextCommand(c, "ttest", summary.Experiment.GetReference()))
		return nil
	})
}
