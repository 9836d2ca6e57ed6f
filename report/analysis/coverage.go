package analysis

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/store"
)

// coverageKey is equal for runs that forecast the same dates of a split.
type coverageKey struct {
	importID  domain.RunID
	window    int
	model     string
	transform string
	members   string
}

func (s *Sample) getCoverageKey(run *domain.ExperimentRun) (key coverageKey) {
	if isImported(run) {
		key.importID = run.ID
	}
	// A rolling window shortens the training sample.
	if s.Split == domain.Train {
		key.window = run.Params.GetInt("window")
	}
	// With this benchmark an origin may lack the target, which only some models need.
	if s.Group.GetBenchmarkRole() == domain.RoleHistoricalMean {
		key.model = run.Model
		key.transform = run.Params.GetText("target_transform")
		key.members = run.Params.GetText("members")
	}
	return key
}

// listCoverageRepresentatives returns one run for each set of dates that runs may cover,
// and one of tracker's own even if runs has none.
func (s *Sample) listCoverageRepresentatives(runs []*domain.ExperimentRun) []*domain.ExperimentRun {
	isScored := func(run *domain.ExperimentRun) bool { return run.Scores.HasSplit(s.Split) }
	isOwn := func(run *domain.ExperimentRun) bool { return isScored(run) && !isImported(run) }
	runs = filterRuns(runs, isScored)
	if allRuns := s.Group.ListAllRuns(); !slices.ContainsFunc(runs, isOwn) {
		if index := slices.IndexFunc(allRuns, isOwn); index >= 0 {
			runs = append(runs, allRuns[index])
		}
	}
	return sliceutil.DeduplicateBy(runs, s.getCoverageKey)
}

// collectForecastDates adds the dates of the period that any of runs forecasts.
func (s *Sample) collectForecastDates(period timeseries.Range, runs []*domain.ExperimentRun) error {
	data := s.Group.Data
	representatives := s.listCoverageRepresentatives(runs)
	s.hasImports = slices.ContainsFunc(representatives, isImported)
	coverage := map[coverageKey][]bool{}
	runCountByOrigin := make([]int, len(data.Table.Dates))
	err := s.Group.Study.DB.VisitResults(representatives, func(run *domain.ExperimentRun, result *domain.Result) error {
		isCovered := make([]bool, len(runCountByOrigin))
		coverage[s.getCoverageKey(run)] = isCovered
		for _, origin := range result.Forecasts[s.Split].Origins {
			if 0 <= origin && origin < len(runCountByOrigin) {
				runCountByOrigin[origin]++
				isCovered[origin] = true
			}
		}
		return nil
	}, store.ForecastKind)
	if err != nil {
		return err
	}
	for _, instance := range data.Instances[s.Group.Horizon] {
		switch date := data.Table.Dates[instance.Target]; {
		case runCountByOrigin[instance.Origin] == 0:
		case !period.Contains(date):
			s.IsPartial = true
		default:
			s.Dates = append(s.Dates, date)
			s.Rows = append(s.Rows, instance.Origin)
			s.Actual = append(s.Actual, instance.Actual)
			if runCountByOrigin[instance.Origin] < len(representatives) {
				s.coverage = coverage
			}
		}
	}
	return nil
}

// HasUncoveredDates reports whether some runs of a ModelComparison lack dates of its sample.
func (s *Sample) HasUncoveredDates() bool { return s.coverage != nil }

// selectCommonDates returns the dates of a union that every run of the aggregates forecasts.
// The aggregates must be among those that the union was collected from.
func (s *Sample) selectCommonDates(aggregates ...*RunAggregate) *Sample {
	if !s.HasUncoveredDates() {
		return s
	}
	var masks [][]bool
	for _, run := range listDoneRuns(aggregates) {
		if mask, isScored := s.coverage[s.getCoverageKey(run)]; isScored {
			masks = append(masks, mask)
		}
	}
	return s.selectCoveredDates(masks)
}

// selectCoveredDates returns the dates of a union whose origins every mask covers.
func (s *Sample) selectCoveredDates(masks [][]bool) *Sample {
	if !s.HasUncoveredDates() {
		return s
	}
	subset := &Sample{Group: s.Group, Split: s.Split, hasImports: s.hasImports}
	for i, row := range s.Rows {
		if !slices.ContainsFunc(masks, func(mask []bool) bool { return !mask[row] }) {
			subset.Dates = append(subset.Dates, s.Dates[i])
			subset.Rows = append(subset.Rows, row)
			subset.Actual = append(subset.Actual, s.Actual[i])
		}
	}
	subset.isUneven = len(subset.Rows) < len(s.Rows)
	subset.IsPartial = s.IsPartial || subset.isUneven
	return subset
}

// gatherByDate returns those of values, which holds one for each date of s, that belong to the dates of subset.
func (s *Sample) gatherByDate(values []float64, subset *Sample) []float64 {
	if len(subset.Rows) == len(s.Rows) {
		return values
	}
	gathered := make([]float64, len(subset.Rows))
	for i, row := range subset.Rows {
		index, _ := slices.BinarySearch(s.Rows, row)
		gathered[i] = values[index]
	}
	return gathered
}
