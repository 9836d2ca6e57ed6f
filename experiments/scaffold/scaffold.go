// Package scaffold writes a first config for a user's data.
package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// The settings that errors suggest.
const (
	targetOption usererror.Option = "target"
	fromOption   usererror.Option = "from"
	toOption     usererror.Option = "to"
)

// trainingPercent is the share of the rows before the validation period.
const trainingPercent = 70

// Request describes the data for which a config is written.
type Request struct {
	Sources  []string
	Options  dataset.Options
	From, To string // optional bounds, as typed
	// Target is the series to forecast, several separated by commas, "all" for all maturities, or empty for the default.
	Target          string
	ConfigDirectory string // in which the config will be saved
}

// draft is the part of a config that depends on its task.
type draft struct {
	task      domain.Task
	summary   string
	from, to  string
	dataKeys  string // further lines of the data table
	inputKeys string // the lines of its table of inputs
	gridKeys  string
}

// GenerateConfig returns a commented config that runs unedited, in seconds: a factor
// study if the data has a curve and no target is requested, and otherwise a forecast.
func GenerateConfig(ctx context.Context, request Request) (text string, notes []string, err error) {
	period, err := timeseries.ParseRange(request.From, request.To)
	if err != nil {
		return "", nil, err
	}
	source, err := dataset.OpenSource(ctx, request.Sources, request.Options)
	if err != nil {
		return "", nil, err
	}
	d := draft{from: request.From, to: request.To}
	hasCurve := false
	if request.Target == "" {
		hasCurve, err = d.draftFactorStudy(source, period)
	}
	if err == nil && !hasCurve {
		err = d.draftForecastStudy(source, period, request.Target)
	}
	if err != nil {
		return "", nil, err
	}
	if text, err = request.renderConfig(d); err != nil {
		return "", nil, err
	}
	if notes, err = validateConfig(ctx, text, source); err != nil {
		return "", nil, usererror.Errorf("%s: no starter config suits this data (%w); try another %s, %s or %s",
			strings.Join(request.Sources, ", "), err, targetOption, fromOption, toOption)
	}
	return text, notes, nil
}

// validateConfig plans a config on a source that is already open, and returns the reader's notes.
func validateConfig(ctx context.Context, text string, source *dataset.Source) ([]string, error) {
	parsed, err := config.ParseConfig(config.Source{Path: "draft", Bytes: []byte(text)}, config.Overrides{}, experiments.NewCatalog())
	if err != nil {
		return nil, err
	}
	return experiments.CheckConfig(ctx, parsed, &config.SourceOpener{PreloadedSource: source})
}

func (r Request) renderConfig(d draft) (string, error) {
	sources, err := r.formatSources()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(
		&text,
		"# %s\n#\n#   tracker run THIS_FILE\n#   tracker compare\n#   tracker models      # every model and param\n",
		d.summary,
	)
	fmt.Fprintf(&text, "name = %s\ntask = %q\n\n[data.main]\n", quoteTOML(r.getStudyName()+"_"+string(d.task)), d.task)
	fmt.Fprintf(&text, "source = %s  # a path is relative to this file\n", sources)
	writeKey := func(key, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s = %s\n", key, quoteTOML(value))
		}
	}
	writeKey("sheet", r.Options.Sheet)
	writeKey("encoding", r.Options.Encoding)
	writeKey("date_format", r.Options.DateFormat)
	writeKey("maturity_unit", r.Options.MaturityUnit)
	if r.Options.Missing != nil {
		fmt.Fprintf(&text, "missing = %s\n", formatTOMLList(r.Options.Missing))
	}
	if r.Options.AllowJumps {
		text.WriteString("allow_jumps = true\n")
	}
	writeKey("frequency", string(r.Options.Frequency))
	writeKey("aggregate", r.Options.Aggregate)
	writeKey("from", d.from)
	writeKey("to", d.to)
	text.WriteString(d.dataKeys)
	fmt.Fprintf(&text, "validation_from = \"%d%%\"  # tables rank and choose by this period; a date works too\n", trainingPercent)
	text.WriteString("test_from = \"85%\"        # and report errors on this one\n")
	if d.inputKeys != "" {
		text.WriteString("\n# Inputs may use log, diff, logdiff, lag(x, n), yoy and + - * /.\n[data.main.inputs]\n" + d.inputKeys)
	}
	text.WriteString("\n# Each list or range is an axis. A model ignores the keys that it has no use for.\n[[grid]]\n" + d.gridKeys)
	return text.String(), nil
}

// getStudyName returns the first source's name, in characters that need no quoting in a shell.
func (r Request) getStudyName() string {
	name := r.Sources[0]
	if dataset.IsPath(name) {
		name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	}
	if name = strings.Trim(sanitizeName(strings.TrimPrefix(name, "builtin:")), "_"); name == "" {
		return "study"
	}
	return name
}

func sanitizeName(text string) string {
	return regexp.MustCompile(`[^\pL\pN]+`).ReplaceAllString(text, "_")
}

// formatSources returns the value of the key source, with paths relative to ConfigDirectory.
func (r Request) formatSources() (string, error) {
	directory, err := filepath.Abs(r.ConfigDirectory)
	if err != nil {
		return "", err
	}
	var sources []string
	for _, source := range r.Sources {
		if dataset.IsPath(source) && !filepath.IsAbs(source) {
			if source, err = filepath.Abs(source); err == nil {
				source, err = filepath.Rel(directory, source)
			}
			if err != nil {
				return "", err
			}
			source = filepath.ToSlash(source)
		}
		sources = append(sources, source)
	}
	return formatTOMLValueOrList(sources), nil
}

// computeEpochCount returns the number of passes over rowCount rows that visits about sampleCount samples.
func computeEpochCount(sampleCount, rowCount, maxEpochs int) int {
	return min(max(sampleCount/rowCount, 1), maxEpochs)
}
