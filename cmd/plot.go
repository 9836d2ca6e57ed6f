package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/plots"
	"example.com/tracker/store"
)

func (a *app) newPlotCommand() *cli.Command {
	return &cli.Command{
		Name:      "plot",
		Usage:     "draw a figure, as SVG, PDF or PNG",
		ArgsUsage: "KIND [EXP...]",
		Description: formatDescription(
			"Each line is its model's best configuration on validation. EXP defaults to the experiment run last;\n"+
				"several get panels side by side.\n"+describeKinds(),
			"tracker plot forecast regimes --where model=hybrid,pure_nn --unit % -o figure2.pdf",
			"tracker plot error ae_sweep --by bottleneck --split validation -o error.svg",
			"tracker plot correlation ae_sweep --a model=ae --b model=pca --where bottleneck=3 -o map.png"),
		Flags: slices.Concat(
			[]cli.Flag{newDestinationFlag("write to this `FILE`: .svg, .pdf or .png")}, newKindFlags(), []cli.Flag{newForceFlag()}),
		Action: a.writePlot,
	}
}

// newKindFlags returns the flags that only some kinds read.
func newKindFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{newWhereFlag(), newBenchmarkFlag()}, newSideFlags(), []cli.Flag{
		&cli.StringFlag{Name: "by", Usage: "draw error against this `PARAM`; in other kinds, draw a line for each of its values"},
		&cli.StringFlag{Name: "metric", Usage: "show this `METRIC`, not the study's: rmse, mae, mape, mse or hit_rate"},
		&cli.StringFlag{Name: "split", Usage: "show this `SPLIT`, not the last: train, validation or test"},
		&cli.StringFlag{Name: "unit", Usage: "name the data's `UNIT` on the axes, such as % or bp"},
		newAtFlag(), newWindowFlag(), newScalingFlag(), newLegsFlag(),
	}, newPeriodFlags())
}

func describeKinds() string {
	text := "The kinds, and the flags that each takes:\n"
	for _, kind := range plots.ListKinds() {
		text += fmt.Sprintf("\n  %-15s %s\n  %-15s   %s", kind.Name, kind.Description, "", formatKindFlags(kind))
	}
	return text
}

func formatKindFlags(kind plots.Kind) string { return "--" + strings.Join(kind.OptionNames, " --") }

func (a *app) writePlot(c *cli.Context) error {
	kind, err := plots.ParseKind(c.Args().First())
	if err != nil {
		return err
	}
	options, err := parsePlotOptions(c, kind)
	if err != nil {
		return err
	}
	path, err := getDestination(c, kind.Name+".pdf")
	if err != nil {
		return err
	}
	format, err := figure.InferFormat(path)
	if err != nil {
		return err
	}
	return useDB(store.OpenDB, c, func(db *store.DB) error {
		studies, err := loadStudies(db, c.Args().Tail())
		if err != nil {
			return err
		}
		drawn, err := kind.DrawStudies(studies, options)
		if err != nil {
			return err
		}
		var image bytes.Buffer
		if err := drawn.Write(&image, format); err != nil {
			return err
		}
		if err := replaceFileOfSameType(c, path, image.Bytes()); err != nil {
			return err
		}
		for _, study := range studies {
			for _, note := range study.ListCaveats() {
				a.printNotef("%s: %s", study.Reference, note)
			}
		}
		a.printNotef("Wrote the %s plot of %s to %s.", kind.Name, studies.FormatReferences(), path)
		return nil
	})
}

func parsePlotOptions(c *cli.Context, kind plots.Kind) (plots.Options, error) {
	options := plots.Options{By: c.String("by"), Against: c.String("against")}
	for _, flag := range newKindFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && !slices.Contains(kind.OptionNames, name) {
			return options, usererror.Errorf("plot %s has no use for --%s; it takes %s", kind.Name, name, formatKindFlags(kind))
		}
	}
	var errs [4]error
	options.Options, errs[0] = parseFactorOptions(c)
	options.Period, errs[1] = parsePeriodFlags(c)
	options.Split, errs[2] = parseChoiceFlag[domain.Split](c, "split", domain.SplitNames[:]...)
	options.Metric, errs[3] = parseChoiceFlag[domain.Metric](c, "metric", domain.MetricNames[:]...)
	return options, errors.Join(errs[:]...)
}
