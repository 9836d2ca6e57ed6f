package cmd

import (
	"errors"
	"regexp"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// newTableAction is the action of a command that prints tables in the chosen format.
func (a *app) newTableAction(compute func(*cli.Context, table.Format) ([]table.Table, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		format, err := table.ParseFormat(c.String("format"))
		if err != nil {
			return err
		}
		tables, err := compute(c, format)
		if err != nil {
			return err
		}
		return a.writeTables(format, tables)
	}
}

// newStoredTableAction is newTableAction for a command that reads the tracker file. The file is
// closed before anything is printed, so a pager cannot hold it.
func (a *app) newStoredTableAction(compute func(*cli.Context, *store.DB, table.Format) ([]table.Table, error)) cli.ActionFunc {
	return a.newTableAction(func(c *cli.Context, format table.Format) (tables []table.Table, err error) {
		err = useDB(store.OpenDB, c, func(db *store.DB) (err error) {
			tables, err = compute(c, db, format)
			return err
		})
		return tables, err
	})
}

// useDB opens the tracker file with store.Open, store.OpenForWriting or a.createDB, and
// closes it after use.
func useDB(open func(string) (*store.DB, error), c *cli.Context, use func(*store.DB) error) error {
	db, err := open(getDBPath(c))
	if err != nil {
		return err
	}
	db.SetParamCompleter(experiments.CompleteParams)
	return errors.Join(use(db), db.Close())
}

func (a *app) createDB(path string) (*store.DB, error) { return store.CreateDB(path, a.Schema) }

// formatNextCommand returns a command to type next, on the same tracker file.
func formatNextCommand(c *cli.Context, words ...string) string {
	if c.IsSet("db") {
		words = append(words, "--db", getDBPath(c))
	}
	line := "tracker"
	for _, word := range words {
		if !regexp.MustCompile(`^[\w@%+=:,./-]+$`).MatchString(word) {
			word = textformat.QuoteForShell(word)
		}
		line += " " + word
	}
	return line
}
