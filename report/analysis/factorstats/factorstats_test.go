package factorstats

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// Package factor tests the statistics of a stored study, through their tables.

func TestCalendarTakesTheLastDayOfAMonth(t *testing.T) {
	newDate := timeseries.NewDate
	daily := timeseries.Table{
		Frequency: timeseries.Daily,
		Dates:     []timeseries.Date{newDate(2020, 1, 2), newDate(2020, 1, 31), newDate(2020, 2, 3), newDate(2020, 3, 2)},
	}
	monthly := timeseries.Table{
		Frequency: timeseries.Monthly,
		Dates:     []timeseries.Date{newDate(2019, 12, 1), newDate(2020, 1, 1), newDate(2020, 2, 1)},
	}
	dailyFirst := newCalendar(daily, monthly)
	monthlyFirst := newCalendar(monthly, daily)
	for _, rows := range [][]int{dailyFirst.rowsA, dailyFirst.rowsB, monthlyFirst.rowsA, monthlyFirst.rowsB} {
		if !slices.Equal(rows, []int{1, 2}) {
			t.Errorf("rows = %v, expected [1 2]", rows)
		}
	}
	if r := dailyFirst.computeCorrelations([][]float64{{2, 7, 1, 8}}, [][]float64{{3, 1, 4}})[0][0]; !math.IsNaN(r) {
		t.Errorf("the correlation on two dates is %v, expected NaN", r)
	}
}

func newBottleneckResult(bottleneck int, rmse, overlapShare float64, failedCount int) BottleneckResult {
	run := &domain.ExperimentRun{}
	run.Params = domain.NewParams([]*domain.Param{{Name: BottleneckParam, Value: domain.NewNumberValue(float64(bottleneck))}})
	run.Scores[domain.Train] = domain.Score{domain.RMSE: rmse, domain.MSE: rmse * rmse}
	configuration := &analysis.RunAggregate{FirstRun: run, DoneRuns: []*domain.ExperimentRun{run}, FailedCount: failedCount}
	return BottleneckResult{Configuration: configuration, OverlapShare: overlapShare}
}

func TestSuggestFactorCount(t *testing.T) {
	newResult := newBottleneckResult
	first := newResult(1, 0.5, math.NaN(), 0)
	for _, tc := range []struct {
		results        []BottleneckResult
		expectedCount  int
		expectedReason string
	}{
		{[]BottleneckResult{first, newResult(2, 0.2, 1, 0), newResult(3, 0.16, 0.75, 0)}, 2,
			"only 20.0%, and features then overlap in 75%"},
		{[]BottleneckResult{first, newResult(2, 0.4, 0.5, 0)}, 2, "every step"},
		{[]BottleneckResult{first, newResult(2, 0.6, 0, 0)}, 1, "does not cut"},
		{[]BottleneckResult{newResult(1, 0.04, 0, 0), newResult(2, 0.02, 0, 0)}, 1, "only 0.120% of the variance"},
		{[]BottleneckResult{first, newResult(2, 0.1, 0, 1), newResult(3, 0.45125, 0, 0)}, 1,
			"to 3, a further feature cuts the train rmse by only 5.0%"},
		{[]BottleneckResult{newResult(1, 0, 0, 0), newResult(2, 0, 0, 0)}, 1, "does not cut"},
		{[]BottleneckResult{first, newResult(2, 0.1, 0, 1)}, 0, "two bottlenecks"},
	} {
		actual := suggestFactorCount(tc.results, analysis.SelectionCriterion{Split: domain.Train, Metric: domain.RMSE})
		if actual.FactorCount != tc.expectedCount || !strings.Contains(actual.Reason, tc.expectedReason) {
			t.Errorf("suggestion = %+v; expected %d and %q", actual, tc.expectedCount, tc.expectedReason)
		}
	}
}

func TestRoundingErrorAddsNoDimension(t *testing.T) {
	x := []float64{1, 2, 2, 4, 6, 5, 5, 9, 8, 1}
	y := []float64{3, 1, 4, 1, 5, 9, 2, 6, 5, 3}
	combine := func(offset, a, b float64) (rounded []float64) {
		for i := range x {
			rounded = append(rounded, float64(float32(offset+a*x[i]+b*y[i])))
		}
		return rounded
	}
	for expected, columns := range [][][]float64{
		{combine(0, 0, 0), combine(1, 2e-8, 0)}, // dead, and saturated
		{combine(0.3, 0.1, 0.7), combine(5, -0.01, -0.07)},
		{combine(0, 0.1, 0), combine(0, 0.1, 1e-4), combine(2, 0, 0.3)},
	} {
		if actual := newSubspace(columns...).countDimensions(); actual != expected {
			t.Errorf("%d dimensions, expected %d", actual, expected)
		}
	}
}

func TestTooManyPairsAreRefused(t *testing.T) {
	runs := slices.Repeat([]*domain.ExperimentRun{{}}, 600)
	if _, err := joinRuns(runs, runs, nil); !usererror.Is(err) {
		t.Errorf("error = %v, expected an input error", err)
	}
}
