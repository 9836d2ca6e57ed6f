package cmd

import (
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/metrics"
)

func (a *app) newTTestCommand() *cli.Command {
	return &cli.Command{
		Name: "ttest", Usage: "test whether models differ, in pairs", ArgsUsage: "[EXP]",
		Description: formatDescription(
			"Tests losses on the test period, paired by date and averaged over seeds. Each label is\n"+
				"represented by its best configuration on validation. Stars follow Holm's adjusted p.",
			"tracker ttest regimes",
			"tracker ttest --by segments --loss se --adjust none",
			"tracker ttest --test cw --against random_walk"),
		Flags:  newPairTestFlags(),
		Action: a.newTestAction(resulttable.TabulatePairTests),
	}
}

// newComparisonFlags returns the flags that say which models are compared, and on which dates and loss.
func newComparisonFlags() []cli.Flag {
	return append([]cli.Flag{
		newFormatFlag(),
		newWhereFlag(),
		newListFlag("by", "compare the values of these `KEYS`, not the labels"),
		&cli.StringFlag{
			Name:  "loss",
			Usage: "`LOSS`: se, ae or ape (squared, absolute, percentage), if not the study's metric",
		},
	}, newPeriodFlags()...)
}

// newPairTestFlags adds the flags that say how a pair is tested.
func newPairTestFlags() []cli.Flag {
	return append(
		newComparisonFlags(),
		&cli.StringFlag{
			Name:  "test",
			Value: "dm",
			Usage: "`TEST`: dm (Diebold-Mariano) or cw (Clark-West, against a nested benchmark)",
		},
		newIntFlag("lags", -1, 0, "use `L` autocovariances, as R's dm.test does with h = L + 1 and Bartlett weights"),
		&cli.StringFlag{Name: "against", Usage: "test each model against this `LABEL` only"},
		&cli.StringFlag{Name: "adjust", Value: "holm", Usage: "star by this `METHOD`'s p: holm, or none for the unadjusted p"},
	)
}

type testTabulator func(analysis.StudySet, analysis.TestOptions, table.Format) ([]table.Table, error)

// newTestAction returns the action of a command with newComparisonFlags or newPairTestFlags.
func (a *app) newTestAction(tabulate testTabulator) cli.ActionFunc {
	return a.newStudySetAction(func(c *cli.Context, studies analysis.StudySet, format table.Format) ([]table.Table, error) {
		options, err := parseTestOptions(c)
		if err != nil {
			return nil, err
		}
		return tabulate(studies, options, format)
	})
}

func parseTestOptions(c *cli.Context) (analysis.TestOptions, error) {
	lossNames := []string{string(metrics.Squared), string(metrics.Absolute), string(metrics.Percent)}
	filter, filterErr := parseWhereFlag(c)
	dates, periodErr := parsePeriodFlags(c)
	lossIndex, lossErr := parseChoiceFlag[int](c, "loss", lossNames...)
	testIndex, testErr := parseChoiceFlag[int](c, "test", "dm", "cw")
	adjustIndex, adjustErr := parseChoiceFlag[int](c, "adjust", "holm", "none")
	options := analysis.TestOptions{
		Where:         filter,
		Period:        dates,
		By:            parseListFlag(c, "by"),
		Against:       c.String("against"),
		UsesClarkWest: testIndex != nil && *testIndex == 1,
		UsesRawP:      adjustIndex != nil && *adjustIndex == 1,
	}
	if lossIndex != nil {
		options.Loss = metrics.Loss(lossNames[*lossIndex])
	}
	if c.IsSet("lags") {
		options.Lags = new(c.Int("lags"))
	}
	return options, errors.Join(filterErr, periodErr, lossErr, testErr, adjustErr)
}
