package cmd

import (
	"io"

	"github.com/urfave/cli/v2"

	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newSQLCommand() *cli.Command {
	return &cli.Command{
		Name:      "sql",
		Usage:     "run a read-only SQL query on the file",
		ArgsUsage: "QUERY",
		Description: formatDescription(
			"QUERY is one SQLite statement. To get a whole view, `tracker export` is much faster.\n"+describeViews(),
			`tracker sql "SELECT model, min(value) FROM runs JOIN metrics USING (run)`,
			`             WHERE split = 'validation' AND metric = 'rmse' GROUP BY model"`,
		),
		Flags:  []cli.Flag{newFormatFlag()},
		Action: a.printQuery,
	}
}

// printQuery buffers the result in a temporary file, so that the tracker file
// is unlocked before a pager can block the output.
func (a *app) printQuery(c *cli.Context) error {
	format, err := table.ParseFormat(c.String("format"))
	if err != nil {
		return err
	}
	spool, removeSpool, err := createSpoolFile()
	if err != nil {
		return err
	}
	defer removeSpool()
	if err := spoolQuery(c, spool, format); err != nil {
		return err
	}
	return copySpoolFile(a.stdout, spool)
}

// spoolQuery returns at once on Ctrl-C. It does not wait for the query, which
// the driver can interrupt only until it has found its first row.
func spoolQuery(c *cli.Context, spool io.Writer, format table.Format) error {
	ctx, stop := newInterruptContext(c)
	defer stop()
	done := make(chan error, 1)
	go func() {
		done <- useDB(store.OpenDB, c, func(db *store.DB) error {
			return browse.WriteQueryResult(ctx, spool, format, db, c.Args().First())
		})
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
