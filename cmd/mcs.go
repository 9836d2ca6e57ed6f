package cmd

import (
	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

func (a *app) newMCSCommand() *cli.Command {
	return &cli.Command{
		Name: "mcs", Usage: "find the set of models that the data cannot tell from the best", ArgsUsage: "[EXP]",
		Description: formatDescription("The model confidence set of Hansen, Lunde and Nason, on the test period.",
			"tracker mcs walk_forward --where horizon=3",
			"tracker mcs --alpha 0.25 --from 2010"),
		Flags: append(newComparisonFlags(),
			&cli.Float64Flag{Name: "alpha", Value: 0.1, Usage: "the set holds the models whose p is above `A`"},
			newIntFlag("seed", 1, 0, "seed `N` of the bootstrap")),
		Action: func(c *cli.Context) error {
			alpha := c.Float64("alpha")
			if isValid := 0 < alpha && alpha < 1; !isValid {
				return usererror.Errorf("--alpha %v is not valid; use a number between 0 and 1, such as 0.1", alpha)
			}
			return a.newTestAction(
				func(studies analysis.StudySet, options analysis.TestOptions, format table.Format) ([]table.Table, error) {
					return resulttable.TabulateConfidenceSets(studies, options, alpha, uint64(c.Int("seed")), format)
				},
			)(
				c,
			)
		},
	}
}
