package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/metrics"
)

// Sample is the dates on which a group's models are compared.
type Sample struct {
	Group *Group
	Split domain.Split
	Dates []timeseries.Date // that are forecast or reconstructed
	Rows  []int             // of the data set: each date's origin or, for factors, its own row
	// Actual holds a value per date or, for factors, a curve per date, with NaN for a gap.
	Actual []float64
	// IsPartial is set if these are only some of the split's dates, so that stored
	// metrics do not describe them.
	IsPartial bool

	isUneven   bool // whether some runs lack dates of the period that others have
	hasImports bool
	// coverage is set only in a union of uneven forecasts. It says, by row, which origins a run forecasts from.
	coverage map[coverageKey][]bool
}

// BuildSample returns the dates of a split that lie in a period, and that are
// covered by every one of runs that has forecasts for the split.
func (g *Group) BuildSample(split domain.Split, period timeseries.Range, runs []*domain.ExperimentRun) (*Sample, error) {
	union, err := g.collectUnionSample(split, period, runs)
	if err != nil {
		return nil, err
	}
	sample := union.selectCoveredDates(slices.Collect(maps.Values(union.coverage)))
	return sample, sample.requireDates()
}

// collectUnionSample returns the dates of a split that lie in a period, and that any of runs forecasts.
// For factors, it returns those that all of them cover. The sample may be empty.
func (g *Group) collectUnionSample(split domain.Split, period timeseries.Range, runs []*domain.ExperimentRun) (*Sample, error) {
	if err := g.requireSplit(split); err != nil {
		return nil, err
	}
	sample := &Sample{Group: g, Split: split}
	if g.IsForecast() {
		return sample, sample.collectForecastDates(period, runs)
	}
	sample.collectCurves(period, runs)
	return sample, nil
}

func (s *Sample) requireDates() error {
	group := s.Group
	switch {
	case !s.IsPartial || len(s.Dates) > 0:
		return nil
	case s.isUneven:
		return usererror.Errorf(
			"%s: no %s date of the period is scored for every model; use %s to leave out a model that lacks dates",
			group.FormatTitle(),
			s.Split,
			whereOption,
		)
	}
	start, end := group.Data.GetSplitRows(s.Split)
	return usererror.Errorf("%s: no %s date is within %s and %s; choose dates within %s", group.FormatTitle(), s.Split,
		fromOption, toOption, group.Data.Table.Frequency.FormatDateRange(group.Data.Table.Dates[start:end]))
}

func (s *Sample) collectCurves(period timeseries.Range, runs []*domain.ExperimentRun) {
	table := s.Group.Data.Table
	start, end := s.Group.Data.GetSplitRows(s.Split)
	if s.Split == domain.Train && len(runs) > 0 {
		// A rolling window shortens a run's training sample.
		rowCounts := make([]int, len(runs))
		for i, run := range runs {
			rowCounts[i] = min(end, cmp.Or(run.Params.GetInt("window"), end))
		}
		start = end - slices.Min(rowCounts)
		s.isUneven = slices.Min(rowCounts) < slices.Max(rowCounts)
	}
	for row := start; row < end; row++ {
		if !period.Contains(table.Dates[row]) {
			continue
		}
		s.Dates = append(s.Dates, table.Dates[row])
		s.Rows = append(s.Rows, row)
		for _, column := range table.Columns {
			s.Actual = append(s.Actual, column[row])
		}
	}
	s.IsPartial = s.isUneven || len(s.Rows) < end-start
}

// String describes the sample, as in "test period 1991-09 to 1999-05 (93 months)".
func (s *Sample) String() string {
	if len(s.Dates) == 0 {
		return s.Split.String() + " period"
	}
	return fmt.Sprintf("%s period %s", s.Split, s.Group.Data.Table.Frequency.DescribeExtent(s.Dates))
}

// ResolveMetric returns metric, or rmse if it is mape and an actual value of the sample is 0.
func (s *Sample) ResolveMetric(metric domain.Metric) domain.Metric {
	return resolveMetric(metric, slices.Contains(s.Actual, 0))
}

// describeZeroActual describes the first actual value that is 0, or returns "".
func (s *Sample) describeZeroActual() string {
	index := slices.Index(s.Actual, 0)
	if index < 0 {
		return ""
	}
	return "an actual value is 0 on " + s.Dates[index*len(s.Dates)/len(s.Actual)].String()
}

// ListNotes returns what a reader of errors on this sample should know.
func (s *Sample) ListNotes(showsMAPE bool) (notes []string) {
	group := s.Group
	switch {
	case s.HasUncoveredDates():
		notes = append(notes, s.describeUnevenCause()+" lack some dates, so each ratio and test is on the common dates "+
			"of its two models. Errors on different dates are not comparable.")
	case s.isUneven:
		notes = append(notes, s.describeUnevenCause()+" lack some dates, so every model is scored on the common dates only.")
	}
	switch zeroActual := s.describeZeroActual(); {
	case !showsMAPE:
	case zeroActual != "":
		notes = append(notes, fmt.Sprintf("mape is undefined, because %s.", zeroActual))
	case metrics.HasNearZeroValue(slices.DeleteFunc(slices.Clone(s.Actual), math.IsNaN)):
		notes = append(notes, "Some actual values are near zero, so a few dates dominate mape; prefer mae.")
	}
	if group.IsForecast() && s.Split == domain.Train {
		notes = append(notes, "These errors are in sample: the models were fitted to the same dates.")
	}
	return slices.Concat(notes, group.describeAveraging(), group.describeZeroDelays())
}

// describeAveraging warns of a target that is a period average. If all of a data set's
// targets are, they get the same note, so that a table of them has it once.
func (g *Group) describeAveraging() []string {
	if !g.Dataset.IsAveraged {
		return nil
	}
	isOtherKind := func(dataset domain.DatasetRef) bool { return dataset.Name == g.Dataset.Name && !dataset.IsAveraged }
	subject := g.GetTarget()
	if g.Study.HasSeveralTargets(g.Dataset.Name) && !slices.ContainsFunc(g.Study.Datasets, isOtherKind) {
		subject = "Each target of " + g.Dataset.Name
	}
	return []string{subject + " is a period average. Averaging alone makes its changes autocorrelated, " +
		"which favours any model over the random walk."}
}

// describeZeroDelays warns of the series and panels that inputs read without a publication delay.
func (g *Group) describeZeroDelays() (notes []string) {
	var undelayedSeries []string
	for _, delay := range g.Data.Settings.Delays {
		if delay.Rows == 0 {
			undelayedSeries = append(undelayedSeries, delay.Series)
		}
	}
	if undelayedSeries != nil {
		names := strings.Join(undelayedSeries, ", ")
		notes = append(notes, fmt.Sprintf("Inputs use %s with zero delay, which is before publication.", names))
	}
	for _, panel := range g.Data.Settings.Panels {
		if panel.Delay == 0 {
			notes = append(notes,
				fmt.Sprintf("The panel %s has zero delay, which assumes that its series are published at once.", panel.Name))
		}
	}
	return notes
}

func (s *Sample) describeUnevenCause() string {
	switch {
	case s.Split == domain.Train:
		return "Rolling windows or other models' training samples"
	case s.hasImports:
		return "Imported forecasts"
	}
	return "Models that need the target at the origin"
}
