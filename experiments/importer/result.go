package importer

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// actualTolerance is the relative difference above which a file's actual value is reported.
const actualTolerance = 1e-4

// dateMatch is the outcome of matching a series' dates to the scored instances.
type dateMatch struct {
	forecasts [len(domain.SplitNames)]domain.ForecastSeries
	coverage  []string // a phrase for each split that has forecasts

	unscoredDates, missingDates, conflictingDates []string
}

// buildResult scores a series, and returns notes on its dates.
func (s *importedSeries) buildResult() (domain.Result, []string, error) {
	data := s.destination.data
	match, err := s.matchDates()
	if err != nil {
		return domain.Result{}, nil, err
	}
	spec := domain.RunSpec{
		DatasetKey:       data.Key,
		Model:            s.model,
		AlgorithmVersion: domain.ImportedAlgorithmVersion,
		Params:           s.params,
		Seed:             s.seed,
	}
	result, err := ScoreImportedRun(data, spec, match.forecasts)
	if err != nil {
		return result, nil, usererror.Errorf("%s: %w", s.path, err)
	}
	warnings, err := s.checkPlausibility(&result)
	if err != nil {
		return result, nil, err
	}
	return result, slices.Concat(
		[]string{fmt.Sprintf("%s (run %s): %s", s.describeRun(), result.ID, strings.Join(match.coverage, ", "))},
		describeDates(match.unscoredDates, "not scored in this study, and left out"),
		describeDates(match.missingDates, "scored but not forecast, so comparisons with it use the common dates"),
		describeDates(
			match.conflictingDates,
			"with another actual in the file than in the study's data, which is used; check units and dates",
		),
		warnings,
	), nil
}

func (s *importedSeries) describeRun() string {
	description := s.model
	params := slices.DeleteFunc(slices.Clone(s.params.GetList()), func(param *domain.Param) bool { return param.Name == "horizon" })
	if len(params) > 0 {
		description += " " + formatParams(params)
	}
	if s.destination.description != "" {
		description += " on " + s.destination.description
	}
	return description + ", " + s.destination.data.Table.Frequency.FormatRowCount(s.horizon) + " ahead"
}

func (s *importedSeries) matchDates() (dateMatch, error) {
	var match dateMatch
	scored, err := backtest.ListScoredInstances(s.destination.data, s.horizon)
	if err != nil {
		return match, err
	}
	frequency := s.destination.data.Table.Frequency
	dates := s.destination.data.Table.Dates
	fitDate := timeseries.UnboundedRange.Last // becomes the earliest origin
	unmatched := maps.Clone(s.entries)
	for split, instances := range scored {
		series := &match.forecasts[split]
		for _, instance := range instances {
			date := dates[instance.Target]
			key := entryKey{periodIndex: frequency.GetPeriodIndex(date), isInSample: domain.Split(split) == domain.Train}
			entry, isGiven := s.entries[key]
			if !isGiven {
				if !key.isInSample {
					match.missingDates = append(match.missingDates, frequency.FormatDate(date))
				}
				continue
			}
			delete(unmatched, key)
			series.Origins = append(series.Origins, instance.Origin)
			series.Values = append(series.Values, entry.forecast)
			fitDate = min(fitDate, dates[instance.Origin])
			if math.Abs(entry.actual-instance.Actual) > actualTolerance*math.Abs(instance.Actual) {
				match.conflictingDates = append(match.conflictingDates, frequency.FormatDate(date))
			}
		}
		if series.Origins != nil {
			match.coverage = append(
				match.coverage,
				fmt.Sprintf("%d of %d %s dates", len(series.Origins), len(instances), domain.Split(split)),
			)
		}
	}
	if match.coverage == nil {
		return match, usererror.Errorf("%s: no date of %s is in the validation or test period, which ends in %s; "+
			"date each row by what it forecasts", s.path, s.model, frequency.FormatDate(dates[len(dates)-1]))
	}
	for split, series := range match.forecasts {
		match.forecasts[split].FitDates = slices.Repeat([]timeseries.Date{fitDate}, len(series.Origins))
	}
	for key := range unmatched {
		match.unscoredDates = append(match.unscoredDates, frequency.FormatDate(frequency.GetPeriodStart(key.periodIndex)))
	}
	return match, nil
}

// describeDates returns one note, or none if there are no dates.
func describeDates(dates []string, remark string) []string {
	switch len(dates) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("  1 date (%s): %s", dates[0], remark)}
	}
	return []string{fmt.Sprintf("  %d dates (first %s, last %s): %s", len(dates), slices.Min(dates), slices.Max(dates), remark)}
}

// ScoreImportedRun returns the result that some imported forecasts imply. They
// determine its id and its errors. data needs its Instances.
func ScoreImportedRun(
	data *domain.Dataset,
	spec domain.RunSpec,
	forecasts [len(domain.SplitNames)]domain.ForecastSeries,
) (domain.Result, error) {
	var content []byte
	for split, series := range forecasts {
		for i, origin := range series.Origins {
			content = append(content, byte(split))
			content = binary.AppendUvarint(content, uint64(origin))
			content = binary.LittleEndian.AppendUint64(content, math.Float64bits(series.Values[i]))
		}
	}
	spec.ID = experiments.ComputeRunID(spec, content...)
	result := backtest.NewResult(spec, domain.Traits{Label: spec.Model})
	result.Forecasts = forecasts
	if !backtest.ScoreForecasts(&result, data) {
		return result, fmt.Errorf("the forecasts of %s are too large to score, or are for dates that the data set lacks", spec.Model)
	}
	return result, nil
}
