package cmd

import (
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

func (a *app) newCompareCommand() *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "rank the configurations of one or more experiments", ArgsUsage: "[EXP...]",
		Description: formatDescription(
			"Ranks within each data set, target and horizon, with seeds pooled. The errors shown are the last split's,\n"+
				"and the order is by validation where there is one. EXP defaults to the experiment run last.",
			"tracker compare --top 10",
			"tracker compare ae_sweep --best-per model,bottleneck -o best.tex",
			"tracker compare --where activation=tanh --where 'bottleneck<4' --runs",
			"tracker compare us_study jp_study --across dataset"),
		Flags: append([]cli.Flag{
			newFormatFlag(),
			newWhereFlag(),
			&cli.StringFlag{Name: "split", Usage: "show and rank by this `SPLIT`: train, validation or test"},
			&cli.StringFlag{Name: "metric", Usage: "rank by this `METRIC`, not the study's: rmse, mae, mape, mse or hit_rate"},
			&cli.StringFlag{Name: "against", Usage: "give ratios and r2_oos relative to this `LABEL`, not the study's benchmark"},
			&cli.StringFlag{
				Name:  "across",
				Usage: "average each configuration's rank and ratio over this `KEY`: dataset, target or horizon",
			},
			newListFlag("by", "pool each model's runs by these `KEYS`, not by configuration"),
			newListFlag("best-per", "keep the best on validation for each value of these `KEYS`"),
			&cli.BoolFlag{Name: "runs", Usage: "show each run, with its id and seed", DisableDefaultText: true},
			newIntFlag("top", 0, 1, "show only the first `N` rows of each ranking"),
		}, newPeriodFlags()...),
		Action: a.newStudySetAction(tabulateRankings),
	}
}

func tabulateRankings(c *cli.Context, studies analysis.StudySet, format table.Format) ([]table.Table, error) {
	options, err := parseRankingOptions(c)
	if err != nil {
		return nil, err
	}
	acrossIndex, err := parseChoiceFlag[int](c, "across", analysis.GroupKeys...)
	if err != nil {
		return nil, err
	}
	if acrossIndex == nil {
		return resulttable.TabulateRankings(studies, options, format)
	}
	summaries, err := studies.SummarizeRankings(analysis.GroupKeys[*acrossIndex], options)
	if err != nil {
		return nil, err
	}
	return resulttable.RenderRankingSummaries(studies, summaries, options, format), nil
}

func parseRankingOptions(c *cli.Context) (analysis.RankingOptions, error) {
	filter, filterErr := parseWhereFlag(c)
	dates, periodErr := parsePeriodFlags(c)
	split, splitErr := parseChoiceFlag[domain.Split](c, "split", domain.SplitNames[:]...)
	metric, metricErr := parseChoiceFlag[domain.Metric](c, "metric", domain.MetricNames[:]...)
	options := analysis.RankingOptions{
		Where:     filter,
		Period:    dates,
		Split:     split,
		Metric:    metric,
		Against:   c.String("against"),
		By:        parseListFlag(c, "by"),
		BestPer:   parseListFlag(c, "best-per"),
		Top:       c.Int("top"),
		ListsRuns: c.Bool("runs"),
	}
	return options, errors.Join(filterErr, periodErr, splitErr, metricErr)
}
