package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
)

// DatasetFinder returns the data set with a key.
type DatasetFinder func(key string) (*domain.Dataset, error)

// trainingSet is a data set that a factor run is fitted to.
type trainingSet struct {
	data   *domain.Dataset
	curves *model.CurveTable
}

// listTrainingSets returns the data sets of a run's train_on, or else its own.
func (s *FactorStudy) listTrainingSets(spec domain.RunSpec) ([]trainingSet, error) {
	if spec.Dependencies == nil || spec.Dependencies.DatasetKeys == nil {
		return []trainingSet{{data: s.data, curves: s.curves}}, nil
	}
	type trainingSetKey string
	var sets []trainingSet
	for _, key := range spec.Dependencies.DatasetKeys {
		set, err := model.GetOrCompute(&s.cache, trainingSetKey(key), func() (trainingSet, error) {
			data, err := s.findDataset(key)
			if err != nil {
				return trainingSet{}, fmt.Errorf("the data set %s of its train_on: %w", key, err)
			}
			if data.ComputeKey() != key {
				return trainingSet{}, fmt.Errorf("the data set %s of its train_on does not match its hash", key)
			}
			return trainingSet{data: data, curves: model.NewCurveTable(data.Table)}, CheckPoolable(s.data, data)
		})
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// CheckPoolable reports why a fit to the rows of training cannot be scored on those of scored.
func CheckPoolable(scored, training *domain.Dataset) error {
	describeUnit := func(data *domain.Dataset) string { return string(cmp.Or(data.GetUnit(), "an unknown unit")) }
	switch {
	case !slices.Equal(scored.Table.Names, training.Table.Names):
		return fmt.Errorf("their columns differ (%s against %s); list the same columns in both",
			strings.Join(scored.Table.Names, ","), strings.Join(training.Table.Names, ","))
	case scored.Table.Frequency != training.Table.Frequency:
		return fmt.Errorf("their frequencies differ (%s against %s); set the same frequency in both",
			scored.Table.Frequency, training.Table.Frequency)
	case scored.Settings.Differenced != training.Settings.Differenced:
		return errors.New("one holds changes and the other levels; set the same transform in both")
	case scored.GetUnit() != training.GetUnit():
		return fmt.Errorf("their units differ (%s against %s); give both in the same unit, and name it with the data key unit",
			describeUnit(scored), describeUnit(training))
	}
	return nil
}

// sliceWindow returns the rows up to and including lastDate: the latest windowSize of them, unless that is 0.
func (t trainingSet) sliceWindow(lastDate timeseries.Date, windowSize int) model.Curves {
	end := t.data.Table.CountRowsBefore(lastDate + 1)
	if windowSize == 0 {
		return t.curves.SliceRows(0, end)
	}
	return t.curves.SliceRows(max(0, end-windowSize), end)
}

func (s *FactorStudy) newWindowSetter(run *factorRun) func(*fold, *[]model.Curves) {
	if run.spec.Dependencies == nil || run.spec.Dependencies.DatasetKeys == nil {
		return func(current *fold, window *[]model.Curves) {
			*window = append((*window)[:0], s.curves.SliceRows(current.training.startRow, current.training.endRow))
		}
	}
	sets, _ := s.listTrainingSets(run.spec) // checkRun has accepted them
	return func(current *fold, window *[]model.Curves) {
		*window = (*window)[:0]
		for _, set := range sets {
			*window = append(*window, set.sliceWindow(s.getFitDate(run.schedule, current), run.schedule.GetWindowSize()))
		}
	}
}

// checkRun reports gaps that a run's model cannot encode, and a fit with too few complete rows.
func (s *FactorStudy) checkRun(run *factorRun) error {
	sets, err := s.listTrainingSets(run.spec)
	if err != nil {
		return err
	}
	hasGaps := s.curves.SliceRows(0, len(s.curves.Dates)).HasGaps()
	if hasGaps && !run.Requirements.AcceptsGaps {
		return errors.New(`it cannot encode a row with gaps, and the data set has gaps = "keep"; remove that key, or this model`)
	}
	isFitted := run.Traits.BetaCount == 0
	if isOwnData := len(sets) == 1 && sets[0].curves == s.curves; isOwnData && !hasGaps || !isFitted {
		return nil
	}
	minRowCount := max(model.MinTrainingRows, run.Traits.FactorCount+1)
	setWindow := s.newWindowSetter(run)
	var windows []model.Curves
	for i := range run.folds.folds {
		setWindow(&run.folds.folds[i], &windows)
		rowCount := 0
		for _, window := range windows {
			rowCount += window.CountCompleteRows()
		}
		if rowCount < minRowCount {
			return fmt.Errorf("the fit of %s has %s, and needs at least %d; start the splits later, or lengthen window",
				s.getFitDate(run.schedule, &run.folds.folds[i]),
				textformat.FormatCount(rowCount, "complete training row"), minRowCount)
		}
	}
	return nil
}
