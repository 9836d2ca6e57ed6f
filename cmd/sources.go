package cmd

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

const sourceHelp = "SOURCE is a CSV, TSV, xlsx or zip file; builtin:us-curve or builtin:us-macro; or a download: treasury:par,\n" +
	"fred:ID, mof:jgb, boe:spot, boe:forward or ecb:spot. Several sources are joined on date."

// newSourceFlags returns a command's own flags, then those that say how its sources are read.
func newSourceFlags(commandFlags ...cli.Flag) []cli.Flag {
	return slices.Concat(commandFlags, newPeriodFlags(), newFileFlags(), []cli.Flag{
		&cli.StringFlag{Name: "frequency", Usage: "bring the data to a `FREQUENCY`: weekly, monthly, quarterly or yearly"},
		&cli.StringFlag{Name: "aggregate", Usage: "`HOW` a period is aggregated: last (the default) or mean"},
		newRefreshFlag(),
	})
}

// newFileFlags say how to read a user's own file; parseSourceOptions reads them.
func newFileFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "sheet", Usage: "the workbook's `SHEET`, by name or number"},
		&cli.StringFlag{Name: "encoding", Usage: "the file's `ENCODING`, such as shift_jis or windows-1252"},
		&cli.StringFlag{Name: "date-format", Usage: "how dates are written, as a `PATTERN` such as DD/MM/YYYY or days-since:1970-01-01"},
		newListFlag("missing", "further `CODES` for a missing value, such as -1,n.v.; '' reads even -999 as a number"),
		&cli.StringFlag{Name: "maturity-unit", Usage: "the `UNIT` of maturities that are bare numbers: months or years"},
		&cli.BoolFlag{Name: "allow-jumps", Usage: "accept a jump that looks like the start of another series", DisableDefaultText: true},
	}
}

func (a *app) parseSourceOptions(c *cli.Context) dataset.Options {
	options := a.parseFetchOptions(c)
	options.FileOptions = dataset.FileOptions{
		Sheet:        c.String("sheet"),
		Encoding:     c.String("encoding"),
		DateFormat:   c.String("date-format"),
		MaturityUnit: c.String("maturity-unit"),
		AllowJumps:   c.Bool("allow-jumps"),
	}
	if c.IsSet("missing") { // not nil even if empty, which turns off the default codes
		options.Missing = slices.DeleteFunc(
			append([]string{}, parseListFlag(c, "missing")...),
			func(code string) bool { return code == "" || code == "[]" },
		)
	}
	options.Frequency = timeseries.Frequency(c.String("frequency"))
	options.Aggregate = c.String("aggregate")
	return options
}

// readSources returns the columns that selectColumns names, from the sources in the
// arguments, between --from and --to. It prints the reader's notes.
func (a *app) readSources(
	c *cli.Context, options dataset.Options, selectColumns func(*dataset.Source) ([]string, error),
) (timeseries.Table, error) {
	dates, err := parsePeriodFlags(c)
	if err != nil {
		return timeseries.Table{}, err
	}
	source, err := dataset.OpenSource(c.Context, c.Args().Slice(), options)
	if err != nil {
		return timeseries.Table{}, err
	}
	columns, err := selectColumns(source)
	if err != nil {
		return timeseries.Table{}, err
	}
	all, err := source.SelectColumns(columns)
	if err != nil {
		return timeseries.Table{}, err
	}
	for _, note := range all.Notes {
		a.printNotef("%s", note)
	}
	t := all.SliceByRange(*dates)
	if n := len(all.Dates); len(t.Dates) == 0 {
		return t, usererror.Errorf("%s: the date range is empty: the data runs from %s to %s; change --from or --to",
			strings.Join(c.Args().Slice(), ", "), all.Dates[0], all.Dates[n-1])
	}
	return t, nil
}

func newRefreshFlag() cli.Flag {
	return &cli.BoolFlag{Name: "refresh", Usage: "download publishers' data again, not from the cache", DisableDefaultText: true}
}

// parseFetchOptions says how to download publishers' data.
func (a *app) parseFetchOptions(c *cli.Context) dataset.Options {
	return dataset.Options{Refresh: c.Bool("refresh"), Progress: a.startDownloadProgress}
}
