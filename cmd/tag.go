package cmd

import (
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

func (a *app) newTagCommand() *cli.Command {
	return &cli.Command{
		Name: "tag", Usage: "label a run, with a note", ArgsUsage: "RUN NAME...",
		Description: formatDescription(
			"Any command with --where finds tagged runs, and `tracker show RUN` prints the notes.\n"+
				"An experiment in place of RUN means its best run on validation, among those that --where keeps.",
			`tracker tag 3fa9 best --note "Figure 2 of the paper"`,
			"tracker list --where tag=best",
			"tracker tag 3fa9 best --remove"),
		Flags: []cli.Flag{
			newWhereFlag(),
			&cli.StringFlag{Name: "note", Usage: "add `TEXT` to the tags' notes; an empty one deletes them"},
			&cli.BoolFlag{Name: "remove", Usage: "take the tags off", DisableDefaultText: true},
		},
		Action: a.tagRun,
	}
}

func (a *app) tagRun(c *cli.Context) error {
	var note *string
	if c.IsSet("note") {
		note = new(c.String("note"))
	}
	if note != nil && c.Bool("remove") {
		return usererror.Errorf(`--remove takes no --note; to keep a tag and drop its note, use --note "" alone`)
	}
	return useDB(store.OpenForWriting, c, func(db *store.DB) error {
		if err := checkFilterIsUsed(c, db, c.Args().First()); err != nil {
			return err
		}
		run, err := a.resolveRun(c, db, c.Args().First())
		if err != nil {
			return err
		}
		names := c.Args().Tail()
		action := "Tagged"
		if c.Bool("remove") {
			action = "Untagged"
			err = db.RemoveTags(run, names)
		} else {
			err = db.AddTags(run, names, note)
		}
		if err == nil {
			a.printNotef("%s %s: %s", action, run.ID, strings.Join(names, ", "))
		}
		return err
	})
}
