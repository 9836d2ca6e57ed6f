package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/report/resulttable"
)

func (a *app) newTableCommand() *cli.Command {
	return &cli.Command{
		Name: "table", Usage: "print the table for a paper: errors relative to the benchmark's", ArgsUsage: "[EXP...]",
		Description: formatDescription("Labels run down and targets or horizons across. Stars follow Holm's adjusted p.",
			"tracker table walk_forward -o table.tex",
			"tracker table --test cw --from 2010",
			"tracker table dl@1 dl@2 -o robustness.tex"),
		Flags:  newPairTestFlags(),
		Action: a.newTestAction(resulttable.TabulateBenchmarkResults),
	}
}
