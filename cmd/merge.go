package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/textformat"
	"example.com/tracker/store"
)

func (a *app) newMergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "add other tracker files to this one", ArgsUsage: "FILE...",
		Description: formatDescription(
			"All or nothing: if a run has different results in two files, it is named and nothing changes.\n"+
				"Experiments with the same name are united, or become versions if their data differs.",
			"tracker merge colleague.db",
			"tracker merge shard-*.db --db study.db"),
		Action: func(c *cli.Context) error {
			ctx, stop := newInterruptContext(c)
			defer stop()
			merged, err := store.MergeFiles(ctx, getDBPath(c), a.Schema, c.Args().Slice())
			if err != nil {
				return err
			}
			a.printNotef("Merged into %s: %s, %d in place of failed ones, %d already there.",
				getDBPath(c), textformat.FormatCount(merged.AddedCount, "new run"), merged.ReplacedCount, merged.ExistingCount)
			for _, e := range merged.NonCurrentVersions {
				a.printNotef(
					"%s also has a version on other data, which is kept apart: %s",
					e.Name,
					formatNextCommand(c, "compare", e.GetReference()),
				)
			}
			return nil
		},
	}
}
