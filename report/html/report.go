// Package html writes the report of a study: as one HTML page that needs nothing
// else, or as a directory of files for a paper.
package html

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/plots"
)

// Options say which results a report covers, and supply what this package cannot know.
type Options struct {
	Where   domain.Filter     // a condition on a param keeps the models that lack it
	Period  *timeseries.Range // of the errors shown; nil is the whole split
	Against string            // the benchmark's label; "" is the study's benchmark

	// Writer identifies the build that writes the report.
	Writer string
	// Models describes the built-in models, by name.
	Models map[string]ModelDescription
	// DescribePublisher returns the publisher of a source, or "" for a file.
	DescribePublisher func(source string) string
	// DescribeSeries returns a noun phrase for a series of a data set's sources, or "" if it has none.
	DescribeSeries func(sources, name string) string
	// FormatPlotCommand returns the command that draws a figure for the runs that meet conditions.
	FormatPlotCommand func(kind plots.Kind, conditions []string) string
}

// ModelDescription explains a model, and its params by name.
type ModelDescription struct {
	Text   string
	Params map[string]string
}

// report holds the results that the page and the directory share.
type report struct {
	Options
	study *analysis.Study
	// filtered is the study with only the runs that Where keeps.
	filtered    *analysis.Study
	rankings    []*analysis.Ranking // one for each data set, target and horizon
	comparisons []*comparison
	// benchmarkResults is empty if the study allows no tests.
	benchmarkResults analysis.BenchmarkResults
	findings         findings
}

func newReport(study *analysis.Study, options Options) (_ *report, err error) {
	r := &report{Options: options, study: study, filtered: new(*study)}
	if r.filtered.Runs, err = options.Where.SelectComparableRuns(study.Runs); err != nil {
		return nil, err
	}
	if len(r.filtered.Runs) == 0 && len(study.Runs) > 0 {
		return nil, usererror.Errorf(
			"no run of %s meets all the conditions of %s; loosen them",
			study.Reference,
			usererror.Option("where"),
		)
	}
	if options.Against != "" {
		if err := (analysis.StudySet{study}).CheckLabel(options.Against); err != nil {
			return nil, err
		}
		r.restoreBenchmarkRuns()
	}
	if r.rankings, err = (analysis.StudySet{r.filtered}).RankRuns(r.getRankingOptions()); err != nil {
		return nil, err
	}
	if err := r.compareModels(); err != nil {
		return nil, err
	}
	r.findings = r.describeFindings()
	return r, nil
}

// restoreBenchmarkRuns adds the runs of Against to the filtered study, if Where removed all of them.
func (r *report) restoreBenchmarkRuns() {
	isBenchmark := func(run *domain.ExperimentRun) bool { return run.Traits.Label == r.Against }
	if slices.ContainsFunc(r.filtered.Runs, isBenchmark) {
		return
	}
	for _, group := range r.filtered.GroupRuns(r.filtered.Runs) {
		r.filtered.Runs = append(slices.Clip(r.filtered.Runs), sliceutil.Filter(group.ListAllRuns(), isBenchmark)...)
	}
}

func (r *report) getRankingOptions() analysis.RankingOptions {
	return analysis.RankingOptions{Period: r.Period, Against: r.Against}
}

func (r *report) getTestOptions() analysis.TestOptions {
	return analysis.TestOptions{Where: r.Where, Period: r.Period, Against: r.Against}
}

func (r *report) getPlotOptions() plots.Options {
	options := plots.Options{Period: r.Period, Against: r.Against}
	options.Where = r.Where
	return options
}

// ignoreUserError returns nil for a user error, which says that a part does not apply to the study.
func ignoreUserError(err error) error {
	if usererror.Is(err) {
		return nil
	}
	return err
}

// mapConcurrently applies transform to every item, on all processors, and keeps their order.
func mapConcurrently[In, Out any](items []In, transform func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		tasks.Go(func() (err error) {
			results[i], err = transform(item)
			return err
		})
	}
	return results, tasks.Wait()
}

// groupKey identifies a group's data set, target and horizon, and its factor count if it has one.
type groupKey struct {
	dataset     domain.DatasetRef
	horizon     int
	factorCount int
}

func getGroupKey(group *analysis.Group) groupKey {
	return groupKey{dataset: group.Dataset, horizon: group.Horizon, factorCount: group.FactorCount}
}

// getRankingKey is getGroupKey without the factor count, since one ranking holds all of those.
func getRankingKey(group *analysis.Group) groupKey {
	return groupKey{dataset: group.Dataset, horizon: group.Horizon}
}
