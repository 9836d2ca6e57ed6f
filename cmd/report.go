package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/html"
	"example.com/tracker/report/plots"
)

func (a *app) newReportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write a study's findings, tables and figures, as one HTML page or for LaTeX",
		ArgsUsage: "[EXP]",
		Description: formatDescription(
			"The page needs no other file and no network. A directory gets the tables as LaTeX and CSV, the\n"+
				"figures as PDF, and report.tex, which includes them all. EXP defaults to the experiment run last.",
			"tracker report regimes -o study.html",
			"tracker report regimes --where segments=4 --from 1995 -o recent.html",
			"tracker report regimes -o results/"),
		Flags: slices.Concat(
			[]cli.Flag{newDestinationFlag("write to this `PATH`: FILE.html or DIR/"), newWhereFlag(), newBenchmarkFlag()},
			newPeriodFlags(),
			[]cli.Flag{newForceFlag()}),
		Action: a.writeReport,
	}
}

func newBenchmarkFlag() cli.Flag {
	return &cli.StringFlag{Name: "against", Usage: "compare models with this `LABEL`, not with the study's benchmark"}
}

func (a *app) writeReport(c *cli.Context) error {
	path, err := getDestination(c, "study.html")
	if err != nil {
		return err
	}
	write := a.writeReportPage
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir():
		write = a.writeReportDirectory
	case extension != ".html" && extension != ".htm":
		return usererror.Errorf("-o %s names neither a page nor a directory; end it with .html or with /", path)
	}
	return useStudy(c, c.Args().First(), func(study *analysis.Study) error {
		options, err := parseReportOptions(c, study)
		if err != nil {
			return err
		}
		return write(c, study, options, path)
	})
}

func parseReportOptions(c *cli.Context, study *analysis.Study) (options html.Options, err error) {
	options = html.Options{
		Against:           c.String("against"),
		Writer:            describeBuild() + describeCommit(),
		Models:            describeModels(study.Task),
		DescribePublisher: dataset.DescribePublisher,
		DescribeSeries:    dataset.DescribeSeries,
		FormatPlotCommand: func(kind plots.Kind, conditions []string) string {
			return formatPlotCommand(c, study, kind, conditions)
		},
	}
	if options.Where, err = parseWhereFlag(c); err != nil {
		return options, err
	}
	options.Period, err = parsePeriodFlags(c)
	return options, err
}

func describeModels(task domain.Task) map[string]html.ModelDescription {
	descriptions := map[string]html.ModelDescription{}
	for _, descriptor := range experiments.NewCatalog().Models[task] {
		description := html.ModelDescription{Text: descriptor.Help, Params: map[string]string{}}
		for _, param := range descriptor.Params {
			description.Params[param.Name] = param.Help
		}
		descriptions[descriptor.Name] = description
	}
	return descriptions
}

// plainWordPattern matches a word that a shell needs no quotes for.
var plainWordPattern = regexp.MustCompile(`^[\w@.,:=+-]+$`)

// formatPlotCommand returns the command that draws a report's figure, with the report's own flags.
// It names the tracker file without its directory, which a shared page must not reveal.
func formatPlotCommand(c *cli.Context, study *analysis.Study, kind plots.Kind, conditions []string) string {
	words := []string{"tracker", "plot", kind.Name, study.Reference}
	if filepath.Base(getDBPath(c)) != "tracker.db" {
		words = append(words, "--db", filepath.Base(getDBPath(c)))
	}
	for _, condition := range slices.Concat(c.StringSlice("where"), conditions) {
		words = append(words, "--where", condition)
	}
	for _, flag := range []string{"against", "from", "to"} {
		if c.IsSet(flag) && slices.Contains(kind.OptionNames, flag) {
			words = append(words, "--"+flag, c.String(flag))
		}
	}
	words = append(words, "-o", kind.Name+".pdf")
	for i, word := range words {
		if !plainWordPattern.MatchString(word) {
			words[i] = textformat.QuoteForShell(word)
		}
	}
	return strings.Join(words, " ")
}

func (a *app) writeReportPage(c *cli.Context, study *analysis.Study, options html.Options, path string) error {
	page, err := html.RenderPage(study, options)
	if err != nil {
		return err
	}
	if err := replaceFileOfSameType(c, path, page); err != nil {
		return err
	}
	a.printNotef("Wrote the report of %s to %s.", study.Reference, path)
	return nil
}

func (a *app) writeReportDirectory(c *cli.Context, study *analysis.Study, options html.Options, path string) error {
	files, omissions, err := html.RenderDirectory(study, options)
	if err != nil {
		return err
	}
	if err := updateReportDirectory(c, path, files); err != nil {
		return err
	}
	for _, omission := range omissions {
		a.printNotef("No %v.", usererror.SpellAsFlags(omission, []string{"where", "from", "to"}))
	}
	a.printNotef("Wrote %d files of %s to %s; report.tex includes them all.", len(files), study.Reference, path)
	return nil
}
