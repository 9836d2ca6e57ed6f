package cmd

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/predictor"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newPredictCommand() *cli.Command {
	return &cli.Command{
		Name: "predict", Usage: "use a stored run on its own or new data", ArgsUsage: "RUN|EXP",
		Description: formatDescription(
			"A forecast run forecasts beyond the last observation, with an interval from its out-of-sample errors.\n"+
				"A factor run gives each curve's features, its fitted curve and its residuals.\n"+
				"People see the latest dates; csv and json, or --from and --to, give more.\n"+
				"EXP means its best run on validation among those that --where keeps, for each data set, target and horizon.",
			"tracker predict 3fa9",
			"tracker predict regimes --where model=ols -o today.xlsx",
			"tracker predict 3fa9 --data latest.csv --format csv"),
		Flags: append([]cli.Flag{
			newWhereFlag(), newFormatFlag(),
			&cli.StringSliceFlag{Name: "data", TakesFile: true, Usage: "take the run's series from this `SOURCE`; it repeats"},
			&cli.Float64Flag{Name: "level", Value: 90, Usage: "the interval's coverage, in `PERCENT`"},
			newRefreshFlag(), a.newAllowCommandsFlag(),
		}, append(newPeriodFlags(), newFileFlags()...)...),
		Action: a.newStoredTableAction(a.buildPredictionTables),
	}
}

func (a *app) buildPredictionTables(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
	level := c.Float64("level")
	if valid := 50 <= level && level < 100; !valid {
		return nil, usererror.Errorf("--level %v is not valid; use a percentage from 50 up to, but not, 100", level)
	}
	for _, flag := range append(newFileFlags(), newRefreshFlag()) {
		if name := flag.Names()[0]; c.IsSet(name) && !c.IsSet("data") {
			return nil, usererror.Errorf("--%s says how to read --data; add --data SOURCE, or drop it to use the run's stored data", name)
		}
	}
	dates, err := parsePeriodFlags(c)
	if err != nil {
		return nil, err
	}
	datasetName := ""
	return a.buildRunTables(c, db, c.Args().First(), format, func(run *domain.ExperimentRun) ([]table.Table, error) {
		if datasetName = cmp.Or(datasetName, run.DatasetName); c.IsSet("data") && run.DatasetName != datasetName {
			return nil, usererror.Errorf("--data replaces one data set, and %s has several; add one, as in --where dataset=%s",
				c.Args().First(), datasetName)
		}
		return a.predictRun(c, db, run, *dates, format)
	})
}

func (a *app) predictRun(
	c *cli.Context, db *store.DB, run *domain.ExperimentRun, dates timeseries.Range, format table.Format,
) ([]table.Table, error) {
	p, err := predictor.LoadPredictor(db, run, &a.programHost)
	if err == nil && c.IsSet("data") {
		err = p.ReadSources(c.Context, c.StringSlice("data"), a.parseSourceOptions(c))
	}
	if err != nil {
		return nil, err
	}
	showsAllDates := format.IsMachineReadable() || c.IsSet("from") || c.IsSet("to")
	if p.Data.Task == domain.FactorTask {
		if c.IsSet("level") {
			return nil, usererror.Errorf("--level sets a forecast's interval, and run %s is a factor run; drop it", p.Result.ID)
		}
		curves, err := p.FitCurves(c.Context, dates)
		if err != nil {
			return nil, err
		}
		return buildCurveTables(p, curves, format, showsAllDates), nil
	}
	forecasts, err := p.PredictForecasts(c.Context, dates, c.Float64("level")/100)
	if err != nil {
		return nil, err
	}
	return []table.Table{buildForecastTable(p, forecasts, showsAllDates)}, nil
}
