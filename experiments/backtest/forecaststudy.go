package backtest

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/metrics"
)

// ForecastStudy is the Study of the forecast task.
type ForecastStudy struct {
	data       *domain.Dataset
	sample     *model.Sample
	entries    model.EntryList[*model.TrainingWindow, model.Predictor]
	cache      model.Cache
	originSets *originSetPool
	// originSubset serves the runs that need the target at the origin. It is nil if every instance has it.
	originSubset *ForecastStudy
	// isOriginSubset is set for that study, which has only such instances.
	isOriginSubset bool
}

type forecastRun = preparedRun[*model.TrainingWindow, model.Predictor]

// NewForecastStudy prepares a forecast data set: see NewStudy.
func NewForecastStudy(data *domain.Dataset, registry model.Registry) (*ForecastStudy, error) {
	sample, err := forecastdata.NewDatasetSample(data)
	if err != nil {
		return nil, err
	}
	data.Inputs = sample.Inputs
	data.Instances = map[int][]domain.ForecastInstance{}
	study := &ForecastStudy{data: data, sample: sample, entries: registry.Forecast, originSets: new(originSetPool)}
	if !sample.RequiresOriginTarget() {
		study.originSubset = &ForecastStudy{
			data:           data,
			sample:         sample,
			entries:        registry.Forecast,
			originSets:     study.originSets,
			isOriginSubset: true,
		}
	}
	return study, nil
}

var _ subsetSelector[*model.TrainingWindow, model.Predictor] = (*ForecastStudy)(nil)

func (s *ForecastStudy) selectSubset(requirements model.Requirements) taskStudy[*model.TrainingWindow, model.Predictor] {
	if s.originSubset == nil || !requirements.NeedsOriginTarget() {
		return nil
	}
	return s.originSubset
}

// getRunStudy returns the study whose instances a run's folds index.
func getRunStudy(run *forecastRun) *ForecastStudy { return run.study.(*ForecastStudy) }

// GetData implements Study.
func (s *ForecastStudy) GetData() *domain.Dataset { return s.data }

// InspectRun implements Study.
func (s *ForecastStudy) InspectRun(spec domain.RunSpec) (RunInfo, error) {
	run, err := prepareRun(s, spec, new(model.Cache))
	if err != nil {
		return RunInfo{}, err
	}
	horizon := run.schedule.Horizon
	s.data.Instances[horizon] = s.getHorizonData(horizon).instances
	if err := s.checkTransform(run.Requirements.TargetTransform, horizon); err != nil {
		return RunInfo{}, err
	}
	info := RunInfo{AlgorithmVersion: run.AlgorithmVersion, Traits: run.Traits}
	if size, count := run.schedule.GetWindowSize(), run.Requirements.CoefficientCount; size > 0 && size < count {
		info.PlanningError = fmt.Errorf("a window of %d rows cannot fit %d inputs and an intercept; widen window, "+
			"use fewer inputs, or use ridge", size, count-1)
	}
	if rowCount, count := run.folds.folds[0].training.getLength(), run.Requirements.PanelComponentCount; rowCount <= count {
		info.PlanningError = fmt.Errorf("the first fit has %d training rows, which determine fewer than %d components of a panel; "+
			"lower panel_components, widen window, or start the splits later", rowCount, count)
	}
	if combiner, isCombiner := run.Estimator.(model.Combiner); isCombiner {
		info.MemberLabels = combiner.GetMemberLabels()
	}
	return info, nil
}

func (s *ForecastStudy) countOutputBytes(run *forecastRun) (byteCount int64) {
	for _, scored := range run.folds.scoredRows {
		byteCount += 8 * int64(scored.getLength())
	}
	return byteCount
}

func (s *ForecastStudy) checkTransform(transform model.TargetTransform, horizon int) error {
	type transformCheckKey struct{ horizon int }
	if transform != model.TransformLogDiff {
		return nil
	}
	_, err := model.GetOrCompute(&s.cache, transformCheckKey{horizon}, func() (struct{}, error) {
		for _, instance := range s.getHorizonData(horizon).instances {
			if err := checkPositiveTarget(s.sample, instance.Origin, instance.Target); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

func checkPositiveTarget(sample *model.Sample, rows ...int) error {
	for _, row := range rows {
		if sample.Target[row] <= 0 {
			return fmt.Errorf(`target_transform = "logdiff" needs a positive target, and %s is %v on %s; use "diff"`,
				sample.Settings.Target, sample.Target[row], sample.Table.Dates[row])
		}
	}
	return nil
}

// horizonData is the instances on which every model of a horizon is trained or scored.
type horizonData struct {
	*originSet
	instances    []domain.ForecastInstance
	originLevels []float64
	actuals      []float64
}

func (s *ForecastStudy) getHorizonData(horizon int) *horizonData {
	type horizonKey struct{ horizon int }
	data, _ := model.GetOrCompute(&s.cache, horizonKey{horizon}, func() (*horizonData, error) {
		instances := s.sample.ListInstances(horizon)
		if s.isOriginSubset {
			instances = slices.DeleteFunc(instances, func(instance domain.ForecastInstance) bool {
				return math.IsNaN(s.sample.Target[instance.Origin])
			})
		}
		return &horizonData{
			originSet: s.originSets.findOriginSet(s.data, instances),
			instances: instances,
			originLevels: gatherTarget(
				s.sample.Target,
				instances,
				func(instance domain.ForecastInstance) int { return instance.Origin },
			),
			actuals: gatherTarget(
				s.sample.Target,
				instances,
				func(instance domain.ForecastInstance) int { return instance.Target },
			),
		}, nil
	})
	return data
}

func buildForecastFolds(
	settings domain.DatasetSettings,
	observations timeline,
	schedule model.Schedule,
) (*foldSchedule, error) {
	isValidationEmpty := settings.ValidationFrom != nil && observations.heldOut[domain.Validation].getLength() == 0
	isTestEmpty := settings.TestFrom != nil && observations.heldOut[domain.Test].getLength() == 0
	if isValidationEmpty || isTestEmpty {
		return nil, fmt.Errorf(
			"at horizon %d the validation or test period has no forecast; lengthen it, or lower horizon",
			schedule.Horizon,
		)
	}
	if len(observations.knownCounts) == 0 {
		return nil, fmt.Errorf("at horizon %d no date can be forecast; lower horizon", schedule.Horizon)
	}
	folds := buildFolds(observations, schedule)
	if rowCount := folds.folds[0].training.getLength(); rowCount < model.MinTrainingRows {
		return nil, fmt.Errorf(
			"at horizon %d the first fit has only %d training rows; start the splits later, or lower horizon",
			schedule.Horizon,
			rowCount,
		)
	}
	return folds, nil
}

// ListScoredInstances returns the instances on which a model that is fitted once
// is scored, in each split. data needs its Instances.
func ListScoredInstances(
	data *domain.Dataset,
	horizon int,
) (scored [len(domain.SplitNames)][]domain.ForecastInstance, err error) {
	instances := data.Instances[horizon]
	folds, err := buildForecastFolds(data.Settings, buildForecastTimeline(data, instances), model.Schedule{Horizon: horizon})
	if err != nil {
		return scored, err
	}
	for split, indices := range folds.scoredRows {
		if indices.getLength() > 0 {
			scored[split] = instances[indices.startRow:indices.endRow]
		}
	}
	return scored, nil
}

func (s *ForecastStudy) getEntries() model.EntryList[*model.TrainingWindow, model.Predictor] {
	return s.entries
}

func (s *ForecastStudy) getFoldSchedule(schedule model.Schedule) (*foldSchedule, error) {
	type foldsKey struct {
		schedule               model.Schedule
		hasValidation, hasTest bool
	}
	settings := s.data.Settings
	origins := s.getHorizonData(schedule.Horizon).originSet
	key := foldsKey{schedule: schedule, hasValidation: settings.ValidationFrom != nil, hasTest: settings.TestFrom != nil}
	return model.GetOrCompute(&origins.cache, key, func() (*foldSchedule, error) {
		return buildForecastFolds(settings, origins.timeline, schedule)
	})
}

func (s *ForecastStudy) newSetup(schedule model.Schedule, cache *model.Cache) model.Setup {
	return model.Setup{
		Settings:    s.data.Settings,
		ColumnNames: s.data.Table.Names,
		Schedule:    schedule,
		Cache:       cache,
		Constants:   constantDetector{study: s, schedule: schedule},
	}
}

func (s *ForecastStudy) newWindowSetter(run *forecastRun) func(*fold, **model.TrainingWindow) {
	schedule := run.schedule
	instances := s.getHorizonData(schedule.Horizon).instances
	return func(current *fold, pointer **model.TrainingWindow) {
		if *pointer == nil {
			*pointer = new(model.TrainingWindow)
		}
		window := *pointer
		training := current.training
		window.History = model.NewHistory(s.sample, instances[training.endRow-1].Target+1)
		window.Instances = instances[training.startRow:training.endRow:training.endRow]
		window.FirstIndex = training.startRow
	}
}

func (s *ForecastStudy) getFitDate(schedule model.Schedule, current *fold) timeseries.Date {
	return s.data.Table.Dates[s.getHorizonData(schedule.Horizon).instances[current.training.endRow-1].Target]
}

// listFitDates returns the date of the fit behind each forecast of each split.
func (s *ForecastStudy) listFitDates(run *forecastRun) [len(domain.SplitNames)][]timeseries.Date {
	type fitDatesKey struct{ schedule model.Schedule }
	type splitDates = [len(domain.SplitNames)][]timeseries.Date
	fitDates, _ := model.GetOrCompute(
		&s.getHorizonData(run.schedule.Horizon).cache,
		fitDatesKey{run.schedule},
		func() (dates splitDates, _ error) {
			instances := s.getHorizonData(run.schedule.Horizon).instances
			for split, scored := range run.folds.scoredRows {
				dates[split] = slices.Grow(dates[split], scored.getLength())
			}
			for _, current := range run.folds.folds {
				date := s.data.Table.Dates[instances[current.training.endRow-1].Target]
				for split, scored := range current.scoredRows {
					for range scored.getLength() {
						dates[split] = append(dates[split], date)
					}
				}
			}
			return dates, nil
		},
	)
	return fitDates
}

// IsMeanBetterThanNoChange reports whether the mean of the first fit's training
// targets has a lower squared error on them than the value at each origin has.
func (s *ForecastStudy) IsMeanBetterThanNoChange(horizon int) bool {
	folds, err := s.getFoldSchedule(model.Schedule{Horizon: horizon})
	if err != nil {
		return false
	}
	data := s.getHorizonData(horizon)
	rowCount := folds.folds[0].training.endRow
	actuals := data.actuals[:rowCount]
	means := slices.Repeat([]float64{detmath.ComputeMean(actuals)}, rowCount)
	return metrics.ComputeErrors(actuals, means).MSE < metrics.ComputeErrors(actuals, data.originLevels[:rowCount]).MSE
}
