package cmd

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
)

func (a *app) newDataCommand() *cli.Command {
	columnsFlag := func() cli.Flag { return newListFlag("columns", "only these `NAMES`, such as 2Y,10Y") }
	return &cli.Command{
		Name: "data", Usage: "show or summarise data as tracker reads it",
		Description: formatDescription(sourceHelp, "tracker data show yields.csv", "tracker data describe builtin:us-curve"),
		Subcommands: []*cli.Command{{
			Name: "show", Usage: "print every dated row, oldest first", ArgsUsage: "SOURCE...",
			Description: formatDescription(sourceHelp,
				"tracker data show builtin:us-curve --columns 2Y,10Y --from 2020",
				"tracker data show daily.xlsx builtin:us-macro --frequency monthly --format csv"),
			Flags:  newSourceFlags(columnsFlag(), newFormatFlag()),
			Action: a.showData,
		}, {
			Name: "describe", Usage: "print each series' count, mean, sd and percentiles", ArgsUsage: "SOURCE...",
			Description: formatDescription(sourceHelp,
				"tracker data describe builtin:us-curve --from 2016 --to 2021-06 --percentiles weibull"),
			Flags: newSourceFlags(
				columnsFlag(),
				newFormatFlag(),
				&cli.StringFlag{
					Name:  "percentiles",
					Value: "linear",
					Usage: "the `RULE`: linear, as in R and pandas, or weibull, which uses n+1",
				},
			),
			Action: a.newTableAction(a.describeData),
		}},
	}
}

func (a *app) readColumns(c *cli.Context) (timeseries.Table, error) {
	return a.readSources(c, a.parseSourceOptions(c), func(source *dataset.Source) ([]string, error) {
		// A column's own name may hold a comma.
		if values := c.StringSlice("columns"); len(values) == 1 {
			if name, err := source.ResolveName(values[0]); err == nil {
				return []string{name}, nil
			}
		}
		return parseListFlag(c, "columns"), nil
	})
}

func (a *app) showData(c *cli.Context) error {
	format, err := table.ParseFormat(c.String("format"))
	if err != nil {
		return err
	}
	t, err := a.readColumns(c)
	if err != nil {
		return err
	}
	return browse.WriteSeries(a.stdout, format, t)
}

func (a *app) describeData(c *cli.Context, _ table.Format) ([]table.Table, error) {
	rule, err := browse.ParseQuantileMethod(c.String("percentiles"))
	if err != nil {
		return nil, err
	}
	t, err := a.readColumns(c)
	if err != nil {
		return nil, err
	}
	summary := browse.DescribeSeries(t, rule)
	summary.Title = fmt.Sprintf("%s; %s percentiles", describeExtent(t), c.String("percentiles"))
	return []table.Table{summary}, nil
}

// describeExtent gives the row count and date range of a table that is not empty.
func describeExtent(t timeseries.Table) string {
	return fmt.Sprintf("%d %s rows, %s", len(t.Dates), t.Frequency, t.Frequency.FormatDateRange(t.Dates))
}
