package backtest

import (
	"errors"
	"fmt"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/scale"
)

// FactorStudy is the Study of the factor task. Each held-out date is encoded and scored by a fit to earlier rows.
type FactorStudy struct {
	data        *domain.Dataset
	curves      *model.CurveTable
	timeline    timeline
	entries     model.EntryList[[]model.Curves, model.Codec]
	cache       model.Cache
	findDataset DatasetFinder
}

type factorRun = preparedRun[[]model.Curves, model.Codec]

// NewFactorStudy prepares a factor data set. findDataset supplies those that its runs name in train_on.
func NewFactorStudy(data *domain.Dataset, registry model.Registry, findDataset DatasetFinder) *FactorStudy {
	study := &FactorStudy{
		data:        data,
		curves:      model.NewCurveTable(data.Table),
		entries:     registry.Factor,
		findDataset: findDataset,
	}
	study.timeline.knownCounts = make([]int, len(data.Table.Dates))
	for row := range study.timeline.knownCounts {
		study.timeline.knownCounts[row] = row
	}
	for _, split := range []domain.Split{domain.Validation, domain.Test} {
		start, end := data.GetSplitRows(split)
		study.timeline.heldOut[split] = rowSpan{startRow: start, endRow: end}
	}
	return study
}

// GetData implements Study.
func (s *FactorStudy) GetData() *domain.Dataset { return s.data }

// InspectRun implements Study.
func (s *FactorStudy) InspectRun(spec domain.RunSpec) (RunInfo, error) {
	run, err := prepareRun(s, spec, new(model.Cache))
	if err == nil {
		err = s.checkRun(run)
	}
	if err != nil {
		return RunInfo{}, err
	}
	return RunInfo{AlgorithmVersion: run.AlgorithmVersion, Traits: run.Traits}, nil
}

func (s *FactorStudy) countOutputBytes(run *factorRun) int64 {
	const float32Bytes, float64Bytes = 4, 8
	size := float32Bytes * int64(run.Traits.FactorCount) * int64(len(s.data.Table.Dates))
	if storesReconstruction(run) {
		size += float64Bytes * int64(len(s.curves.Values))
	}
	return size
}

func (s *FactorStudy) getEntries() model.EntryList[[]model.Curves, model.Codec] { return s.entries }

func (s *FactorStudy) getFoldSchedule(schedule model.Schedule) (*foldSchedule, error) {
	return model.GetOrCompute(&s.cache, schedule, func() (*foldSchedule, error) {
		if rowCount := len(s.data.Table.Dates); schedule.GetWindowSize() > rowCount {
			return nil, fmt.Errorf("window = %d is longer than the data, which has %d rows; lower window",
				schedule.GetWindowSize(), rowCount)
		}
		if settings := s.data.Settings; schedule.RefitEvery > 0 && settings.ValidationFrom == nil && settings.TestFrom == nil {
			return nil, errors.New("refit_every needs held-out dates to walk through; add validation_from or test_from to the data set")
		}
		return buildFolds(s.timeline, schedule), nil
	})
}

func (s *FactorStudy) newSetup(schedule model.Schedule, cache *model.Cache) model.Setup {
	return model.Setup{Settings: s.data.Settings, ColumnNames: s.data.Table.Names, Schedule: schedule, Cache: cache}
}

func (s *FactorStudy) getFitDate(_ model.Schedule, current *fold) timeseries.Date {
	return s.data.Table.Dates[current.training.endRow-1]
}

// getErrorScale returns the sd of each column over the complete rows among the first rowCount, by which mse is standardised.
func (s *FactorStudy) getErrorScale(rowCount int) []float64 {
	type errorScaleKey struct{ rowCount int }
	deviations, _ := model.GetOrCompute(&s.cache, errorScaleKey{rowCount}, func() ([]float64, error) {
		rows, _ := model.StackCurves([]model.Curves{s.curves.SliceRows(0, rowCount)}, model.AgeWeights{})
		return scale.FitColumns(rows).SD, nil
	})
	return deviations
}
