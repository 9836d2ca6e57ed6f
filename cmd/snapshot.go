package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/store"
)

func (a *app) newSnapshotCommand() *cli.Command {
	return &cli.Command{
		Name: "snapshot", Usage: "write a compact, checked copy of the file, to share", ArgsUsage: "OUT",
		Description: formatDescription("Unlike a plain copy, it is safe while a run is writing. OUT must not exist.",
			"tracker snapshot study.db",
			"tracker snapshot paper.db --experiment regimes"),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "experiment", Usage: "keep only the experiment `NAME`, with all its versions"},
			&cli.BoolFlag{Name: "keep-notes", Usage: "keep the notes on runs that other experiments share", DisableDefaultText: true},
		},
		Action: func(c *cli.Context) error {
			ctx, stop := newInterruptContext(c)
			defer stop()
			out := c.Args().First()
			err := useDB(store.OpenDB, c, func(db *store.DB) error {
				return db.WriteSnapshot(ctx, out, c.StringSlice("experiment"), c.Bool("keep-notes"))
			})
			if err == nil {
				a.printNotef("Wrote %s.", out)
			}
			return err
		},
	}
}
