package cmd

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/report/browse"
	"example.com/tracker/store"
)

func (a *app) newRemoveCommand() *cli.Command {
	return &cli.Command{
		Name: "rm", Usage: "remove experiments, versions or runs, and free their space", ArgsUsage: "EXP|RUN...",
		Description: formatDescription(
			"EXP removes every version, and EXP@N one. With --where, only the matching runs of one version go.\n"+
				"It says what would be lost, and asks first. Runs that another experiment or version uses are kept.\n"+
				"--where status=missing cancels the runs that were planned and never finished.",
			"tracker rm ae_sweep@1",
			"tracker rm 3fa9 c41e",
			"tracker rm ae_sweep --where status=diverged --yes"),
		Flags: []cli.Flag{newWhereFlag(),
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask", DisableDefaultText: true}},
		Action: a.removeRuns,
	}
}

func (a *app) removeRuns(c *cli.Context) error {
	filter, err := parseWhereFlag(c)
	if err != nil {
		return err
	}
	var removals []store.Removal
	var preview []string
	err = useDB(store.OpenDB, c, func(db *store.DB) (err error) {
		if removals, err = browse.ResolveRemovals(db, c.Args().Slice(), filter); err == nil {
			preview, err = browse.DescribeRemovals(db, removals)
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(a.stdout, replaceControlCharacters(strings.Join(preview, "\n"))); err != nil {
		return err
	}
	if !c.Bool("yes") && !a.askConfirmation(c) {
		return errors.New("nothing was removed; to go ahead, answer y or add --yes")
	}
	if err := useDB(store.OpenForWriting, c, func(db *store.DB) error { return db.ApplyRemovals(removals) }); err != nil {
		return err
	}
	a.printNotef("Removed from %s.", getDBPath(c))
	return nil
}

// askConfirmation treats any answer but y or yes as no.
func (a *app) askConfirmation(c *cli.Context) bool {
	fmt.Fprint(a.stderr, "Go ahead? [y/N] ")
	input := bufio.NewScanner(c.App.Reader)
	if answered := input.Scan(); !answered || !isTerminal(c.App.Reader) {
		fmt.Fprintln(a.stderr) // no terminal has echoed the end of the line
	}
	answer := strings.ToLower(strings.TrimSpace(input.Text()))
	return answer == "y" || answer == "yes"
}
