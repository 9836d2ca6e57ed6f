package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// RankingOptions say what a ranking holds. The zero value ranks every
// configuration by the study's metric.
type RankingOptions struct {
	Where   domain.Filter
	Period  *timeseries.Range // of the errors shown
	Split   *domain.Split     // to show and rank by
	Metric  *domain.Metric
	Against string   // the label that ratios refer to, if not the study's benchmark
	By      []string // pool each model's runs by these keys, not by configuration
	BestPer []string // keep the best on validation for each value of these keys
	Top     int      // rows to keep in each ranking; 0 is all

	ListsRuns           bool // do not pool seeds
	SplitsByFactorCount bool // rank a factor study's runs within each number of factors
}

// Ranking orders the runs on one data set, target and horizon, best first.
// Studies of identical data share a ranking.
type Ranking struct {
	Groups     []*Group // one for each study
	Sample     *Sample  // of the errors shown
	Criterion  SelectionCriterion
	Rows       []RankingRow
	TriedCount int // configurations, with any that the filter left out
	KeptCount  int // configurations that the filter kept
	// Benchmarks are the distinct configurations that the rows' ratios refer to.
	Benchmarks []Selection
	Notes      []string
}

// RankingRow is an aggregate, scored on the ranking's sample.
type RankingRow struct {
	*RunAggregate
	Group *Group
	// Benchmark is on the same dates and, in a factor study, has as many factors. It is nil if there is none.
	Benchmark *RunAggregate

	sortKey sortKey
}

// GetRelativeErrors relates a row's errors to its benchmark's.
func (r *Ranking) GetRelativeErrors(row RankingRow) RelativeErrors {
	return RelativeErrors{Model: row.RunAggregate, Benchmark: row.Benchmark, Split: r.Sample.Split}
}

// RankRuns ranks the runs of each data set, target and horizon.
func (set StudySet) RankRuns(options RankingOptions) ([]*Ranking, error) {
	if err := set.checkRankingOptions(options); err != nil {
		return nil, err
	}
	runs, err := options.Where.SelectRuns(set.ListRuns())
	if err != nil {
		return nil, err
	}
	var groups []*Group
	for _, group := range set.GroupRuns(runs) {
		if options.SplitsByFactorCount {
			groups = append(groups, group.SplitByFactorCount()...)
		} else {
			groups = append(groups, group)
		}
	}
	var rankings []*Ranking
	for _, comparableGroups := range sliceutil.GroupBy(groups, getRankingKey) {
		ranking, err := rankGroups(comparableGroups, options)
		if err != nil {
			return nil, err
		}
		rankings = append(rankings, ranking)
	}
	return rankings, nil
}

// rankingKey is equal for the groups that share a ranking.
type rankingKey struct {
	groupKey
	factorCount int
}

func getRankingKey(group *Group) rankingKey {
	return rankingKey{groupKey: group.getKey(), factorCount: group.FactorCount}
}

func (set StudySet) checkRankingOptions(options RankingOptions) error {
	if options.ListsRuns && options.By != nil {
		return usererror.Errorf("%s shows runs singly and %s pools them; use one of the two", runsOption, byOption)
	}
	err := cmp.Or(set.checkKeys(byOption, options.By, true), set.checkKeys(bestPerOption, options.BestPer, options.ListsRuns))
	if err != nil {
		return err
	}
	for _, key := range options.BestPer {
		if options.By != nil && !slices.Contains(options.listPoolingKeys(), key) {
			return usererror.Errorf("%s %s: %s has pooled over that key; add it to %s", bestPerOption, key, byOption, byOption)
		}
	}
	if options.Against != "" {
		return set.CheckLabel(options.Against)
	}
	return nil
}

// listPoolingKeys returns the keys that the runs of a row share if By is set.
func (o RankingOptions) listPoolingKeys() []string {
	return slices.Concat(GroupKeys, []string{"model"}, o.By)
}

// aggregateRuns returns the rows that a group's runs make.
func (o RankingOptions) aggregateRuns(runs []*domain.ExperimentRun) []*RunAggregate {
	switch {
	case o.ListsRuns:
		return aggregateBy(runs, func(run *domain.ExperimentRun) domain.RunID { return run.ID })
	case o.By != nil:
		keys := o.listPoolingKeys()
		return aggregateBy(runs, func(run *domain.ExperimentRun) string { return DescribeRun(run, keys) })
	}
	return AggregateByConfiguration(runs)
}

func getValueOrDefault[T any](value *T, defaultValue T) T {
	if value != nil {
		return *value
	}
	return defaultValue
}

func rankGroups(groups []*Group, options RankingOptions) (*Ranking, error) {
	firstGroup := groups[0]
	shownSplit := getValueOrDefault(options.Split, firstGroup.GetLastSplit())
	ranking := &Ranking{Groups: groups}
	ranking.Criterion = SelectionCriterion{
		Split:  shownSplit,
		Metric: getValueOrDefault(options.Metric, firstGroup.Study.GetMetric()),
	}
	if options.Split == nil && firstGroup.HasSplit(domain.Validation) {
		ranking.Criterion.Split = domain.Validation
	}
	if options.By != nil {
		ranking.Notes = []string{"Each row pools several configurations, so its sd is not that of seeds alone."}
	}
	for _, group := range groups {
		if err := ranking.addRows(group, options); err != nil {
			return nil, err
		}
	}
	period := getValueOrDefault(options.Period, timeseries.UnboundedRange)
	if err := ranking.scoreOnCommonDates(shownSplit, period); err != nil {
		return nil, err
	}
	if err := ranking.resolveCriterion(); err != nil {
		return nil, err
	}
	for i, row := range ranking.Rows {
		ranking.Rows[i].sortKey = ranking.Criterion.computeSortKey(row.RunAggregate)
	}
	slices.SortStableFunc(ranking.Rows, func(a, b RankingRow) int { return a.sortKey.compareTo(b.sortKey) })
	if options.Top > 0 {
		ranking.Rows = ranking.Rows[:min(options.Top, len(ranking.Rows))]
	}
	if ranking.Criterion.Split == domain.Test && ranking.KeptCount > 1 {
		ranking.Notes = append(ranking.Notes,
			"The order is by test error, so the first row's error is biased optimistically; choose on validation.")
	}
	return ranking, nil
}

// addRows adds a group's aggregates, with their stored scores, and their benchmarks.
func (r *Ranking) addRows(group *Group, options RankingOptions) error {
	r.TriedCount += len(AggregateByConfiguration(group.ListAllRuns()))
	r.KeptCount += len(AggregateByConfiguration(group.Runs))
	r.Notes = append(r.Notes, describeIncompleteRuns(group.Runs, r.Criterion.Split)...)
	aggregates := options.aggregateRuns(group.Runs)
	if options.BestPer != nil {
		// The selection precedes rescoring, so that the dates that are shown cannot affect it.
		selections, notes, err := group.selectPerKey(aggregates, options.BestPer, selectionRule{metric: r.Criterion.Metric})
		if err != nil {
			return err
		}
		r.Notes = append(r.Notes, notes...)
		aggregates = nil
		for _, selection := range selections {
			aggregates = append(aggregates, selection.RunAggregate)
		}
	}
	benchmarkByRun := map[*domain.ExperimentRun]*RunAggregate{}
	for _, part := range group.SplitByFactorCount() {
		benchmark, err := part.SelectBenchmark(cmp.Or(options.Against, part.GetBenchmarkLabel()))
		if err != nil {
			return err
		}
		if benchmark == nil {
			continue
		}
		r.Benchmarks = append(r.Benchmarks, *benchmark)
		for _, run := range part.Runs {
			benchmarkByRun[run] = benchmark.RunAggregate
		}
	}
	for _, aggregate := range aggregates {
		row := RankingRow{RunAggregate: aggregate, Group: group, Benchmark: benchmarkByRun[aggregate.FirstRun]}
		// A row that pools several factor counts has no one benchmark.
		hasOtherBenchmark := func(run *domain.ExperimentRun) bool { return benchmarkByRun[run] != row.Benchmark }
		if slices.ContainsFunc(aggregate.DoneRuns, hasOtherBenchmark) {
			row.Benchmark = nil
		}
		r.Rows = append(r.Rows, row)
	}
	return nil
}

// scoreOnCommonDates sets the sample, and scores the rows and their benchmarks on the dates that they share.
func (r *Ranking) scoreOnCommonDates(shownSplit domain.Split, period timeseries.Range) (err error) {
	group := r.Groups[0]
	if r.Sample, err = r.rescoreRows(shownSplit, period); err != nil {
		return err
	}
	if shownSplit == domain.Validation || !group.HasSplit(domain.Validation) {
		return nil
	}
	validationSample, err := r.rescoreRows(domain.Validation, timeseries.UnboundedRange)
	if err == nil && validationSample.isUneven {
		r.Notes = append(
			r.Notes,
			fmt.Sprintf("%s lack some validation dates, so the validation column is for the common dates only: the %s.",
				validationSample.describeUnevenCause(), validationSample),
		)
	}
	return err
}

func (r *Ranking) rescoreRows(split domain.Split, period timeseries.Range) (*Sample, error) {
	aggregates := make([]*RunAggregate, len(r.Rows))
	benchmarkIndices := map[*RunAggregate]int{}
	for i, row := range r.Rows {
		aggregates[i] = row.RunAggregate
		if _, isListed := benchmarkIndices[row.Benchmark]; row.Benchmark != nil && !isListed {
			benchmarkIndices[row.Benchmark] = len(aggregates)
			aggregates = append(aggregates, row.Benchmark)
		}
	}
	sample, err := r.Groups[0].BuildSample(split, period, listDoneRuns(aggregates))
	if err != nil {
		return nil, err
	}
	if aggregates, err = sample.RescoreAggregates(aggregates); err != nil {
		return nil, err
	}
	for i, row := range r.Rows {
		r.Rows[i].RunAggregate = aggregates[i]
		if row.Benchmark != nil {
			r.Rows[i].Benchmark = aggregates[benchmarkIndices[row.Benchmark]]
		}
	}
	return sample, nil
}

// resolveCriterion replaces an undefined mape, and rejects a metric that no run has.
func (r *Ranking) resolveCriterion() error {
	var runs []*domain.ExperimentRun
	for _, row := range r.Rows {
		runs = append(runs, row.DoneRuns...)
	}
	split := r.Criterion.Split
	if resolved := newCriterion(split, r.Criterion.Metric, runs); resolved != r.Criterion {
		r.Criterion = resolved
		r.Notes = append(r.Notes, fmt.Sprintf("An actual of 0 leaves %s mape undefined, so the order is by rmse.", split))
	}
	isDefined := func(run *domain.ExperimentRun) bool { return !math.IsNaN(run.Scores[split][r.Criterion.Metric]) }
	if slices.ContainsFunc(runs, isDefined) || !hasScores(runs, split) {
		return nil
	}
	title := r.Sample.Group.FormatTitle()
	if r.Criterion.Metric == domain.MSE {
		return usererror.Errorf(
			"%s cannot rank %s: a factor run has it only for a whole split, without %s and %s; use rmse or mae",
			metricOption.WithValue("mse"),
			title,
			fromOption,
			toOption,
		)
	}
	return usererror.Errorf("%s cannot rank %s: it needs a model that forecasts a change; use rmse or mae",
		metricOption.WithValue(r.Criterion.Metric.String()), title)
}

// describeIncompleteRuns says which runs failed or did less than was asked, with an example of each status.
func describeIncompleteRuns(runs []*domain.ExperimentRun, rankedSplit domain.Split) (notes []string) {
	incomplete := filterRuns(runs, func(run *domain.ExperimentRun) bool { return run.Reason != "" })
	getStatus := func(run *domain.ExperimentRun) domain.Status { return run.Status }
	for _, sameStatus := range sliceutil.GroupBy(incomplete, getStatus) {
		count := textformat.FormatCount(len(sameStatus), "run")
		example := sameStatus[0]
		if IsDone(example) {
			notes = append(
				notes,
				fmt.Sprintf("%s fell short of what was asked, such as %s: %s.", count, example.ID, example.Reason),
			)
		} else {
			notes = append(notes, fmt.Sprintf("%s %s, such as %s: %s. A row with such a run ranks last.",
				count, example.Status, example.ID, example.Reason))
		}
	}
	unscored := filterRuns(
		runs,
		func(run *domain.ExperimentRun) bool { return IsDone(run) && !run.Scores.HasSplit(rankedSplit) },
	)
	for _, label := range ListLabels(unscored) {
		notes = append(notes, fmt.Sprintf("%s has no %s forecasts, so it is listed after the ranked rows.", label, rankedSplit))
	}
	return notes
}
