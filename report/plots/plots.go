// Package plots turns a study into figures. Its table of kinds is what `tracker
// plot` offers and what a report shows.
package plots

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/factor"
	"example.com/tracker/report/figure"
)

// Options choose what a figure shows. The zero value suits every kind.
type Options struct {
	factor.Options                   // which runs
	By             string            // the key that distinguishes lines, or that error is drawn against
	Against        string            // the benchmark's label; "" is the study's benchmark
	Metric         *domain.Metric    // nil is the study's
	Split          *domain.Split     // nil is the last
	Period         *timeseries.Range // nil is the whole split
	// Group, if set, replaces Where in a kind that IsPerGroup: only its runs are drawn.
	Group *analysis.Group
}

// The options that errors refer to. The command spells them as its flags.
const (
	byOption     usererror.Option = "by"
	metricOption usererror.Option = "metric"
	whereOption  usererror.Option = "where"
)

type drawFunc func(*analysis.Study, Options) (figure.Figure, error)

// Kind is a type of figure.
type Kind struct {
	Name        string
	Description string      // a phrase, for help and headings
	Task        domain.Task // that it needs, or "" for either
	OptionNames []string    // of the options that it reads
	// IsPerGroup is set if each panel shows the runs of one data set, target and horizon.
	IsPerGroup bool
	drawFigure drawFunc
}

// ListKinds returns every kind, in the order of a report.
func ListKinds() []Kind {
	const componentOptions = "where at window scaling"
	const errorOptions = "where by against metric split from to unit"
	return []Kind{
		newGroupKind("forecast", domain.ForecastTask, drawForecasts, "where by against split from to unit",
			"the target against each model's forecasts"),
		newGroupKind("cumulative", domain.ForecastTask, drawCumulativeLoss, errorOptions,
			"each model's cumulative loss, less the benchmark's"),
		newGroupKind("error", "", drawErrors, errorOptions, "error against a param, beside the benchmark"),
		newGroupKind("breaks", domain.ForecastTask, drawBreaks, "where unit", "the target, with its breaks and segment means"),
		newCurveKind("surface", "", factor.DrawSurface, "where unit", "the curve through time"),
		newCurveKind("scree", domain.FactorTask, factor.DrawScree, componentOptions,
			"the variance that each principal component explains"),
		newCurveKind("loadings", domain.FactorTask, factor.DrawLoadings, componentOptions,
			"the principal components' loadings, by maturity"),
		newCurveKind("explained", domain.FactorTask, factor.DrawExplainedHistory, componentOptions,
			"the variance that the leading components explain, through time"),
		newCurveKind("loading-history", domain.FactorTask, factor.DrawLoadingHistory, componentOptions,
			"the principal components' loadings, through time"),
		newCurveKind("butterfly", domain.FactorTask, factor.DrawButterfly, "where legs window",
			"a butterfly's z-score, through time"),
		newCurveKind("features", domain.FactorTask, factor.DrawFeatures, "where a b unit", "the features through time"),
		newCurveKind("correlation", domain.FactorTask, factor.DrawCorrelations, "where a b",
			"correlations between two sets of features"),
		newCurveKind("residuals", domain.FactorTask, factor.DrawResiduals, "where unit", "reconstruction error, by maturity"),
		newGroupKind("loss", "", drawLosses, "where by", "training and holdout loss, by epoch"),
	}
}

func newGroupKind(name string, task domain.Task, drawFigure drawFunc, optionNames, description string) Kind {
	return Kind{
		Name:        name,
		Description: description,
		Task:        task,
		OptionNames: strings.Fields(optionNames),
		IsPerGroup:  true,
		drawFigure:  drawFigure,
	}
}

// newCurveKind returns a kind of package factor, whose panels may span data sets.
func newCurveKind(
	name string,
	task domain.Task,
	drawFigure func(*analysis.Study, factor.Options) (figure.Figure, error),
	optionNames, description string,
) Kind {
	kind := newGroupKind(name, task, func(study *analysis.Study, o Options) (figure.Figure, error) {
		return drawFigure(study, o.Options)
	}, optionNames, description)
	kind.IsPerGroup = false
	return kind
}

// ParseKind returns the kind of the given name.
func ParseKind(name string) (Kind, error) {
	kinds := ListKinds()
	if index := slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Name == name }); index >= 0 {
		return kinds[index], nil
	}
	return Kind{}, usererror.Errorf("there is no plot %q; %s", name, usererror.SuggestName(name, listKindNames(kinds)))
}

func listKindNames(kinds []Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// ListKindsForTask returns the kinds that support a task.
func ListKindsForTask(task domain.Task) []Kind {
	return sliceutil.Filter(ListKinds(), func(kind Kind) bool { return kind.supportsTask(task) })
}

func (k Kind) supportsTask(task domain.Task) bool { return k.Task == "" || k.Task == task }

// DrawStudy returns the figure, whose title does not name the study. If the study
// has nothing to show in it, the error is a user error.
func (k Kind) DrawStudy(study *analysis.Study, o Options) (figure.Figure, error) {
	if !k.supportsTask(study.Task) {
		return figure.Figure{}, usererror.Errorf("plot %s needs a study whose task is %s, and that of %s is %s; choose from %s",
			k.Name, k.Task, study.Reference, study.Task, strings.Join(listKindNames(ListKindsForTask(study.Task)), ", "))
	}
	return k.drawFigure(study, o)
}

// DrawStudies returns one figure with the panels of every study, side by side. Runs of
// different studies never share a panel. If there are several, each panel's title names its own.
func (k Kind) DrawStudies(studies analysis.StudySet, o Options) (combined figure.Figure, err error) {
	if o.Against != "" {
		if err := studies.CheckLabel(o.Against); err != nil {
			return combined, err
		}
	}
	if len(studies) == 1 {
		combined, err = k.DrawStudy(studies[0], o)
		combined.Title = strings.TrimSuffix(studies[0].Reference+": "+combined.Title, ": ")
		return combined, err
	}
	var titles []string
	for _, study := range studies {
		part, err := k.DrawStudy(study, o)
		if err != nil {
			return combined, fmt.Errorf("%s: %w", study.Reference, err)
		}
		combined.AppendPanels(part, study.Reference+": ")
		combined.ColumnCount = max(combined.ColumnCount, part.ColumnCount)
		titles = append(titles, part.Title)
	}
	combined.Title = strings.Join(sliceutil.Deduplicate(titles), "; ")
	return combined, nil
}
