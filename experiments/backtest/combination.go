package backtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// combination computes a run from the stored forecasts of its members.
type combination struct {
	spec     domain.RunSpec
	traits   domain.Traits
	data     *domain.Dataset
	combiner model.Combiner
}

func newCombination(spec domain.RunSpec, traits domain.Traits, data *domain.Dataset, combiner model.Combiner) combination {
	return combination{spec: spec, traits: traits, data: data, combiner: combiner}
}

// seriesCombination is the combination on one split, at the origins that all members share.
type seriesCombination struct {
	origins     []int // of the first member
	fitDates    []timeseries.Date
	isMissing   []bool // whether another member lacks the origin
	accumulator model.Accumulator
}

func (s *seriesCombination) addMember(member domain.ForecastSeries, combiner model.Combiner) {
	if s.accumulator == nil {
		s.origins = member.Origins
		s.fitDates = slices.Clone(member.FitDates)
		s.isMissing = make([]bool, len(member.Origins))
		s.accumulator = combiner.NewAccumulator(len(member.Origins))
	}
	values := make([]float64, len(s.origins))
	memberIndex := 0
	for i, origin := range s.origins {
		for memberIndex < len(member.Origins) && member.Origins[memberIndex] < origin {
			memberIndex++
		}
		if memberIndex == len(member.Origins) || member.Origins[memberIndex] != origin {
			s.isMissing[i] = true
			continue
		}
		values[i] = member.Values[memberIndex]
		s.fitDates[i] = max(s.fitDates[i], member.FitDates[memberIndex])
	}
	s.accumulator.AddMember(values)
}

func (s *seriesCombination) buildSeries() (series domain.ForecastSeries) {
	for i, value := range s.accumulator.GetForecasts() {
		if !s.isMissing[i] {
			series.Origins = append(series.Origins, s.origins[i])
			series.FitDates = append(series.FitDates, s.fitDates[i])
			series.Values = append(series.Values, value)
		}
	}
	return series
}

func (c combination) computeResults(_ context.Context, readResults ResultReader) ([]domain.Result, error) {
	result := NewResult(c.spec, c.traits)
	memberIDs := c.spec.Dependencies.Runs
	var splits [len(domain.SplitNames)]seriesCombination
	var divergedID *domain.RunID
	usableCount := 0
	err := readResults(memberIDs, func(member *domain.Result) error {
		switch member.Status {
		case domain.StatusFailed:
			return nil
		case domain.StatusDiverged:
			divergedID = new(member.ID)
		}
		usableCount++
		for split := range splits {
			splits[split].addMember(member.Forecasts[split], c.combiner)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case usableCount < len(memberIDs):
		markFailed(&result, fmt.Errorf("%d of its %d members failed or are not in the file", len(memberIDs)-usableCount, len(memberIDs)))
	case divergedID != nil:
		markDiverged(&result, fmt.Sprintf("its member %s diverged", divergedID))
	default:
		c.completeResult(&result, splits[:])
	}
	return []domain.Result{result}, nil
}

func (c combination) completeResult(result *domain.Result, splits []seriesCombination) {
	hasForecasts := false
	for split := range splits {
		result.Forecasts[split] = splits[split].buildSeries()
		hasForecasts = hasForecasts || len(result.Forecasts[split].Origins) > 0
	}
	switch {
	case !hasForecasts:
		markFailed(result, errors.New("its members share no dates; add test_from, or give them one window"))
	case !ScoreForecasts(result, c.data):
		markDiverged(result, nonFiniteOutputReason)
	}
}
