package cmd

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/factor"
	"example.com/tracker/report/table"
)

func (a *app) newFactorsCommand() *cli.Command {
	const componentDescription = "All principal components, on the training rows; it needs no pca run. With --at, on the rows up to that date.\n" +
		"With --window, on that many rows up to --at or else up to the last date."
	return &cli.Command{
		Name: "factors", Usage: "analyse the features of a factor study",
		Description: formatDescription("Everything comes from the tracker file. EXP defaults to the experiment run last.",
			"tracker factors explained", "tracker factors correlate --a model=ae --b model=pca"),
		Subcommands: []*cli.Command{
			a.newFactorSubcommand("explained", "the variance that each principal component explains",
				factor.BuildExplainedTables, formatDescription(
					componentDescription,
					"tracker factors explained currencies --where dataset=us,uk,jp",
					"tracker factors explained --scaling center --window 504 --at 2023-12-29"),
				newAtFlag(), newWindowFlag(), newScalingFlag()),
			a.newFactorSubcommand("loadings", "the weight of each series in each principal component",
				factor.BuildLoadingTables, formatDescription(
					componentDescription,
					"tracker factors loadings ae_sweep --format csv",
					"tracker factors loadings --scaling center --window 504"),
				newAtFlag(), newWindowFlag(), newScalingFlag()),
			a.newFactorSubcommand("butterfly", "a butterfly's hedge weights, spread and z-score",
				factor.BuildButterflyTables, formatDescription(
					fmt.Sprintf(
						"For each date, or the one of --at: the wing weights that hedge one unit of the belly against the first two\n"+
							"components of the covariance of the window's changes. The default window is %d rows. It needs no pca run.",
						factorstats.DefaultButterflyWindow,
					),
					"tracker factors butterfly --legs 2Y,5Y,10Y",
					"tracker factors butterfly --legs 5Y,10Y,30Y --window 252 --at 2023-12-29",
				),
				newLegsFlag(), newAtFlag(), newWindowFlag()),
			a.newFactorSubcommand("correlate", "correlations between the features of two selections of runs",
				factor.BuildCorrelationTables, formatDescription(
					"Correlates pairs of runs on their common dates. Runs are paired by seed, and by whatever else\n"+
						"both sides leave open. One side alone is set against itself; with neither, the first five\n"+
						"bottlenecks are set against the last of them.",
					"tracker factors correlate --where model=ae --a bottleneck=1..5 --b bottleneck=5",
					"tracker factors correlate --where bottleneck=3 --a model=ae --b model=pca",
					"tracker factors correlate --where bottleneck=3 --a dataset=us --b dataset=jp"),
				newSideFlags()...),
			a.newFactorSubcommand(
				"overlap",
				"how many features are worth having",
				factor.BuildOverlapTables,
				formatDescription(
					"For each bottleneck: how far a run's own features are correlated, and how much one more cuts the\n"+
						"error. The suggested number rests on validation errors, or training errors, but never on test.",
					"tracker factors overlap --where activation=tanh --threshold 0.95"),
				&cli.Float64Flag{
					Name:  "threshold",
					Value: factorstats.DefaultThreshold,
					Usage: "features overlap if their |r| is above `R`",
				},
			),
			a.newFactorSubcommand("align", "what features capture, whatever their order, sign and rotation",
				factor.BuildAlignmentTables, formatDescription(
					"Gives canonical correlations with the principal components, the R² of level, slope and curvature\n"+
						"on the features, and their stability from seed to seed.",
					"tracker factors align --where model=ae")),
		},
	}
}

type factorTablesFunc func(*analysis.Study, factor.Options, table.Format) ([]table.Table, error)

func (a *app) newFactorSubcommand(name, usage string, compute factorTablesFunc, description string, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "[EXP]", Description: description,
		Flags: append(flags, newWhereFlag(), newFormatFlag()),
		Action: a.newStudyTableAction(func(c *cli.Context, study *analysis.Study, format table.Format) ([]table.Table, error) {
			o, err := parseFactorOptions(c)
			if err != nil {
				return nil, err
			}
			return compute(study, o, format)
		}),
	}
}

func newAtFlag() cli.Flag {
	return &cli.StringFlag{Name: "at", Usage: "analyse the rows up to and including this `DATE`"}
}

func newWindowFlag() cli.Flag {
	return &cli.IntFlag{Name: "window", Usage: "analyse `N` consecutive rows at a time", DefaultText: "see the description"}
}

func newScalingFlag() cli.Flag {
	return &cli.StringFlag{Name: "scaling", Usage: "`SCALING` of the series: standardize (the default), or center for a covariance PCA"}
}

func newLegsFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "legs", Value: strings.Join(factorstats.DefaultLegs, ","),
		Usage: "the `MATURITIES` of the short wing, the belly and the long wing",
	}
}

// parseFactorOptions reads the flags of factor tables and figures, as far as a command has them.
func parseFactorOptions(c *cli.Context) (o factor.Options, err error) {
	o.UnitLabel = c.String("unit")
	o.Threshold = c.Float64("threshold")
	if isValid := 0 < o.Threshold && o.Threshold < 1; c.IsSet("threshold") && !isValid {
		return o, usererror.Errorf(
			"--threshold %v is not the size of a correlation; use a number between 0 and 1, such as 0.9",
			o.Threshold,
		)
	}
	o.Window = c.Int("window")
	if c.IsSet("window") && o.Window <= 0 {
		return o, usererror.Errorf("--window %d is not valid; use a positive number of rows, such as 504", o.Window)
	}
	if c.IsSet("legs") {
		o.Legs = strings.Split(strings.ToUpper(strings.ReplaceAll(c.String("legs"), " ", "")), ",")
	}
	if c.IsSet("at") {
		period, err := timeseries.ParsePeriod(c.String("at"))
		if err != nil {
			return o, usererror.Errorf("--at: %w", err)
		}
		o.At = &period.Last
	}
	scaling, err := parseChoiceFlag[int](c, "scaling", "standardize", "center")
	if err != nil {
		return o, err
	}
	o.CentersOnly = scaling != nil && *scaling == 1
	if o.A, err = domain.ParseFilter(c.StringSlice("a")); err != nil {
		return o, err
	}
	if o.B, err = domain.ParseFilter(c.StringSlice("b")); err != nil {
		return o, err
	}
	o.Where, err = parseWhereFlag(c)
	return o, err
}
