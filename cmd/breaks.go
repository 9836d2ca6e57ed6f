package cmd

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/breaks"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/forecast"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
)

func (a *app) newBreaksCommand() *cli.Command {
	return &cli.Command{
		Name: "breaks", Usage: "divide a series into regimes with Pettitt's test", ArgsUsage: "SOURCE",
		Description: formatDescription(
			"It prints a row per segment; k and p belong to the break that ends it. With no break at all,\n"+
				"they are those of the whole sample. SOURCE is as in `tracker data`.",
			"tracker breaks builtin:us-macro --column TB1YR --from 1961-01 --to 1991-08",
			"tracker breaks rate.csv --segments 8 --min-segment 24"),
		Flags: newSourceFlags(slices.Concat(
			[]cli.Flag{&cli.StringFlag{Name: "column", Usage: "the series' `NAME`, if the source has several"}},
			newParamFlags(model.ListParams[forecast.SegmentationParams]()),
			[]cli.Flag{newFormatFlag()})...),
		Action: a.newTableAction(a.findBreaks),
	}
}

// newParamFlags returns flags with the defaults, help and checks of a grid's numeric
// params. Read them with c.Int or c.Float64.
func newParamFlags(params []model.Param) (flags []cli.Flag) {
	for _, param := range params {
		value := &paramValue{parse: param.Parse, value: domain.ParseValue(param.Default)}
		flags = append(flags, &cli.GenericFlag{Name: strings.ReplaceAll(param.Name, "_", "-"), Usage: "`N`: " + param.Help, Value: value})
	}
	return flags
}

type paramValue struct {
	parse model.Parser
	value domain.Value
}

func (p *paramValue) String() string { return p.value.Text }

func (p *paramValue) Set(text string) (err error) {
	p.value, err = p.parse(domain.ParseValue(text), nil)
	return err
}

func (a *app) findBreaks(c *cli.Context, _ table.Format) ([]table.Table, error) {
	options := a.parseSourceOptions(c)
	options.AllowJumps = true // a level shift is the result here, not an input error
	data, err := a.readSources(c, options, func(source *dataset.Source) ([]string, error) {
		names := source.ListNames()
		if c.IsSet("column") {
			return []string{c.String("column")}, nil
		} else if len(names) > 1 {
			return nil, usererror.Errorf(
				"%s has %d series, so name one with --column; %s",
				c.Args().First(),
				len(names),
				usererror.SuggestName("", names),
			)
		}
		return names, nil
	})
	if err != nil {
		return nil, err
	}
	search := breaks.Segmentation{SegmentCount: c.Int("segments"), MinSegment: c.Int("min-segment"), Alpha: c.Float64("alpha")}
	regimes, notes, err := search.FindRegimes(data)
	if err != nil {
		return nil, err
	}
	t := table.Table{
		Title:   data.Names[0] + ": " + describeExtent(data),
		Columns: table.NewColumns("segment", "first", "last", "n", "mean", "k", "p"),
		Notes:   notes,
	}
	for i, r := range regimes {
		t.Rows = append(
			t.Rows,
			[]table.Cell{table.NewIntCell(i + 1), table.NewTextCell(r.First.String()), table.NewTextCell(r.Last.String()),
				table.NewIntCell(r.RowCount), table.NewFloatCell(r.Mean), table.NewFloatCell(r.K), browse.NewPValueCell(r.P)},
		)
	}
	return []table.Table{t}, nil
}
