package backtest

import (
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// rowSpan is the indices from start up to, but not including, end.
type rowSpan struct{ startRow, endRow int }

func (s rowSpan) getLength() int { return s.endRow - s.startRow }

// fold is one fit. Its spans index a study's observations: the forecast
// instances of a horizon, or the curves of a factor study.
type fold struct {
	training   rowSpan
	scoredRows [len(domain.SplitNames)]rowSpan
	// storesParameters is set for the last fit of each split.
	storesParameters bool
}

// timeline is what the folds of both tasks are built from.
type timeline struct {
	// heldOut holds the observations that validation and test score. Train's entry is unused.
	heldOut [len(domain.SplitNames)]rowSpan
	// knownCounts holds, for each observation, how many earlier ones are known when it is predicted.
	knownCounts []int
}

// foldSchedule is the fits of all runs with one schedule on one data set.
type foldSchedule struct {
	folds []fold // oldest first
	// scoredRows holds each split's observations, over all folds.
	scoredRows       [len(domain.SplitNames)]rowSpan
	trainingRowCount int64 // summed over the folds
}

// buildFolds returns the fits of a schedule. Each is trained only on what is known
// at the first observation that it scores. The first fit of the last split also
// scores its own training observations, as the train split.
func buildFolds(observations timeline, schedule model.Schedule) *foldSchedule {
	result := &foldSchedule{scoredRows: observations.heldOut}
	if schedule.RefitEvery > 0 {
		heldOutCount := observations.heldOut[domain.Validation].getLength() + observations.heldOut[domain.Test].getLength()
		result.folds = make([]fold, 0, heldOutCount/schedule.RefitEvery+2)
	}
	inSampleIndex := -1
	for _, split := range []domain.Split{domain.Validation, domain.Test} {
		heldOut := observations.heldOut[split]
		if heldOut.getLength() == 0 {
			continue
		}
		step := schedule.RefitEvery
		if step == 0 {
			step = heldOut.getLength()
		}
		for start := heldOut.startRow; start < heldOut.endRow; start += step {
			scored := &result.findOrAppendFold(observations.knownCounts[start], schedule).scoredRows[split]
			if scored.getLength() == 0 {
				scored.startRow = start
			}
			scored.endRow = min(start+step, heldOut.endRow)
			if start == heldOut.startRow {
				inSampleIndex = len(result.folds) - 1
			}
		}
		result.folds[len(result.folds)-1].storesParameters = true
	}
	if inSampleIndex < 0 {
		result.findOrAppendFold(len(observations.knownCounts), schedule)
		inSampleIndex = 0
	}
	inSample := &result.folds[inSampleIndex]
	inSample.scoredRows[domain.Train] = inSample.training
	inSample.storesParameters = true
	result.scoredRows[domain.Train] = inSample.training
	return result
}

// findOrAppendFold returns the fold that is trained on the first knownCount
// observations. Across a gap in the data a refit has no new rows, so that is the last fold.
func (s *foldSchedule) findOrAppendFold(knownCount int, schedule model.Schedule) *fold {
	if len(s.folds) == 0 || s.folds[len(s.folds)-1].training.endRow != knownCount {
		training := rowSpan{endRow: knownCount}
		if size := schedule.GetWindowSize(); size > 0 {
			training.startRow = max(0, knownCount-size)
		}
		s.folds = append(s.folds, fold{training: training})
		s.trainingRowCount += int64(training.getLength())
	}
	return &s.folds[len(s.folds)-1]
}

// getLastSplit returns the latest split that is scored.
func (s *foldSchedule) getLastSplit() domain.Split {
	split := domain.Test
	for split > domain.Train && s.scoredRows[split].getLength() == 0 {
		split--
	}
	return split
}
