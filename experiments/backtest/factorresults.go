package backtest

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/scale"
)

// transformCurves returns the features and reconstruction of some curves.
func transformCurves(
	ctx context.Context, codec model.Codec, curves model.Curves, factorCount int,
) (features, reconstructed *mat.Dense, err error) {
	features = mat.NewDense(curves.GetRowCount(), factorCount, nil)
	reconstructed = mat.NewDense(curves.GetRowCount(), curves.GetColumnCount(), nil)
	return features, reconstructed, codec.Transform(ctx, curves, features.RawMatrix().Data, reconstructed.RawMatrix().Data)
}

// prepareStoredFactorRun is prepareStoredRun for a run that may be fitted again.
func (s *FactorStudy) prepareStoredFactorRun(result *domain.Result) (*factorRun, error) {
	if _, err := s.listTrainingSets(result.RunSpec); err != nil {
		return nil, fmt.Errorf("run %s: %w", result.ID, err)
	}
	return prepareStoredRun(s, result.RunSpec)
}

// ComputeResiduals returns actual less reconstructed values on the rows of a split, from the
// fits that scored it. They are NaN at a gap, and on the train rows before a rolling window.
// The result needs its weights and coefficients. No net is trained, and no program is run.
func (s *FactorStudy) ComputeResiduals(ctx context.Context, result *domain.Result, split domain.Split) (*mat.Dense, error) {
	folds, err := s.getFoldSchedule(model.DecodeSchedule(result.RunSpec))
	if err != nil {
		return nil, err
	}
	rows := folds.scoredRows[split]
	if rows.getLength() == 0 || result.Status != domain.StatusDone {
		return nil, fmt.Errorf("run %s has no %s errors", result.ID, split)
	}
	reconstructed := s.findSplitReconstruction(result, split, rows)
	if reconstructed == nil {
		if reconstructed, err = s.reconstructSplit(ctx, result, split); err != nil {
			return nil, err
		}
	}
	columnCount := s.curves.ColumnCount
	start, end := s.data.GetSplitRows(split)
	residuals := slices.Repeat([]float64{math.NaN()}, (end-start)*columnCount)
	actual := s.curves.SliceRows(rows.startRow, rows.endRow).GetValues()
	floats.SubTo(residuals[(rows.startRow-start)*columnCount:], actual, reconstructed)
	return mat.NewDense(end-start, columnCount, residuals), nil
}

// ScoreReconstruction sets a result's errors from its stored reconstruction, without its model.
func (s *FactorStudy) ScoreReconstruction(result *domain.Result) error {
	run, err := s.prepareStoredFactorRun(result)
	if err != nil {
		return err
	}
	evaluator := s.newEvaluator(run).(*factorEvaluator)
	for split, rows := range run.folds.scoredRows {
		if rows.getLength() == 0 {
			continue
		}
		buffers := &foldBuffers{reconstructed: s.findSplitReconstruction(result, domain.Split(split), rows)}
		if buffers.reconstructed == nil {
			return fmt.Errorf("its reconstruction of the %s split is missing", domain.Split(split))
		}
		errors := computeCurveErrors(s.curves.SliceRows(rows.startRow, rows.endRow), evaluator.splits[split].errorScale, buffers)
		result.Scores[split] = newScore(errors, math.NaN())
	}
	return nil
}

// findReconstruction returns the stored reconstruction of all rows, or nil.
func (s *FactorStudy) findReconstruction(result *domain.Result) []float64 {
	if values := result.GetLastFit().GetCoefficients(reconstructionName); len(values) == len(s.curves.Values) {
		return values
	}
	return nil
}

// findSplitReconstruction returns the stored reconstruction of the rows that a split scored, or nil.
func (s *FactorStudy) findSplitReconstruction(result *domain.Result, split domain.Split, rows rowSpan) []float64 {
	columnCount := s.curves.ColumnCount
	if values := result.GetLastFit().GetCoefficients(formatReconstructionName(split)); len(values) == rows.getLength()*columnCount {
		return values
	}
	if values := s.findReconstruction(result); values != nil {
		return values[rows.startRow*columnCount : rows.endRow*columnCount]
	}
	return nil
}

// reconstructSplit restores the fit that scored a split or, if there were several, replays the run.
func (s *FactorStudy) reconstructSplit(ctx context.Context, result *domain.Result, split domain.Split) ([]float64, error) {
	run, err := s.prepareStoredFactorRun(result)
	if err != nil {
		return nil, err
	}
	rows := run.folds.scoredRows[split]
	foldIndex := slices.IndexFunc(run.folds.folds, func(f fold) bool { return f.scoredRows[split] == rows })
	if foldIndex < 0 || storesReconstruction(run) {
		replayed, err := replayRun(ctx, run)
		if err != nil {
			return nil, err
		}
		return s.findSplitReconstruction(replayed, split, rows), nil
	}
	codec, err := run.restoreFold(ctx, result, foldIndex)
	if err != nil {
		return nil, err
	}
	_, reconstructed, err := transformCurves(ctx, codec, s.curves.SliceRows(rows.startRow, rows.endRow), run.Traits.FactorCount)
	return reconstructed.RawMatrix().Data, err
}

// replayRun computes a run of a closed-form model again, with its reconstruction, which would take
// longer to store. A run of any other model should have stored it, so for that it returns an error.
func replayRun(ctx context.Context, run *factorRun) (*domain.Result, error) {
	if storesReconstruction(run) {
		return nil, fmt.Errorf("run %s: %w", run.spec.ID, model.ErrInvalidState)
	}
	replay := *run
	replay.Requirements.StoresReconstruction = true
	results, err := computeBatch(ctx, []*factorRun{&replay})
	if err != nil {
		return nil, err
	}
	if results[0].Status != domain.StatusDone {
		return nil, fmt.Errorf("run %s: computing its residuals failed: %s", run.spec.ID, results[0].Reason)
	}
	return &results[0], nil
}

// TransformedCurves is what a stored run makes of some curves.
type TransformedCurves struct {
	Features      *mat.Dense
	Reconstructed *mat.Dense
	FitDates      []timeseries.Date // the last training date of the fit that served each curve
	LastFitDate   timeseries.Date
	// ResidualScaler standardises the last fit's residuals: see fitResidualScaler.
	ResidualScaler scale.Scaler
}

// GetRequirements returns what a stored run's model reads.
func (s *FactorStudy) GetRequirements(result *domain.Result) (model.Requirements, error) {
	run, err := prepareStoredRun(s, result.RunSpec)
	if err != nil {
		return model.Requirements{}, err
	}
	return run.Requirements, nil
}

// TransformWithLastFit applies a stored run's last fit to curves that have the study's columns.
func (s *FactorStudy) TransformWithLastFit(
	ctx context.Context, result *domain.Result, curves model.Curves,
) (*TransformedCurves, error) {
	run, err := s.prepareStoredFactorRun(result)
	if err != nil {
		return nil, err
	}
	lastIndex := len(run.folds.folds) - 1
	codec, err := run.restoreFold(ctx, result, lastIndex)
	if err != nil {
		return nil, err
	}
	defer model.ReleaseFitted(codec)
	lastFold := &run.folds.folds[lastIndex]
	transformed := &TransformedCurves{LastFitDate: s.getFitDate(run.schedule, lastFold)}
	transformed.FitDates = slices.Repeat([]timeseries.Date{transformed.LastFitDate}, curves.GetRowCount())
	training := s.curves.SliceRows(lastFold.training.startRow, lastFold.training.endRow)
	if transformed.ResidualScaler, err = fitResidualScaler(ctx, run, codec, training); err != nil {
		return nil, err
	}
	if transformed.Features, transformed.Reconstructed, err = transformCurves(ctx, codec, curves, run.Traits.FactorCount); err != nil {
		return nil, err
	}
	var isNegated []bool
	for _, sign := range result.GetLastFit().GetCoefficients(featureSignsName) {
		isNegated = append(isNegated, sign < 0)
	}
	negateFeatures(transformed.Features.RawMatrix().Data, isNegated)
	return transformed, nil
}

// fitResidualScaler returns the mean and sd of each series' residuals on the complete rows of training, which
// are weighted as in the fit. The sd is NaN if the residuals are rounding error, or there are fewer than two rows.
func fitResidualScaler(ctx context.Context, run *factorRun, codec model.Codec, training model.Curves) (scale.Scaler, error) {
	if training.CountCompleteRows() < 2 {
		undefined := slices.Repeat([]float64{math.NaN()}, training.GetColumnCount())
		return scale.Scaler{Mean: undefined, SD: undefined}, nil
	}
	_, reconstructed, err := transformCurves(ctx, codec, training, run.Traits.FactorCount)
	if err != nil {
		return scale.Scaler{}, err
	}
	actual, weights := model.StackCurves([]model.Curves{training}, run.Requirements.AgeWeights)
	residuals := mat.DenseCopyOf(actual)
	completeCount := 0
	for i := range training.GetRowCount() {
		if training.IsRowComplete(i) {
			floats.Sub(residuals.RawRowView(completeCount), reconstructed.RawRowView(i))
			completeCount++
		}
	}
	scaler := scale.FitWeighted(residuals, weights)
	for j := range scaler.SD {
		_, residualSD := detmath.MeanSD(mat.Col(nil, j, residuals))
		if magnitude := mat.Norm(actual.ColView(j), math.Inf(1)); scale.IsRoundingNoise(magnitude, residualSD) {
			scaler.SD[j] = math.NaN()
		}
	}
	return scaler, nil
}

// TransformCurves is TransformWithLastFit, except that a walk-forward run gives each of the study's
// own curves the features and reconstruction of the fit that served it, which saw no later row.
func (s *FactorStudy) TransformCurves(
	ctx context.Context, result *domain.Result, curves model.Curves,
) (*TransformedCurves, error) {
	transformed, err := s.TransformWithLastFit(ctx, result, curves)
	if err != nil || !model.DecodeSchedule(result.RunSpec).IsWalkForward() {
		return transformed, err
	}
	run, err := s.prepareStoredFactorRun(result)
	if err != nil {
		return nil, err
	}
	var servedIndices []int
	for i, date := range curves.GetDates() {
		row, isOwnDate := slices.BinarySearch(s.curves.Dates, date)
		if isOwnDate && date <= transformed.LastFitDate && s.hasSameHistory(curves, i, row, run.Requirements.LookbackRows) {
			servedIndices = append(servedIndices, i)
		}
	}
	if servedIndices == nil || len(run.folds.folds) == 1 {
		return transformed, nil
	}
	if s.findReconstruction(result) == nil {
		if result, err = replayRun(ctx, run); err != nil {
			return nil, err
		}
	}
	for _, i := range servedIndices {
		s.copyServedRow(transformed, i, run, result, s.data.Table.CountRowsBefore(curves.GetDates()[i]))
	}
	return transformed, nil
}

// hasSameHistory reports whether the curve at an index, and the lookbackRows before it, equal the study's up to a row.
func (s *FactorStudy) hasSameHistory(curves model.Curves, index, row, lookbackRows int) bool {
	rowCount := min(lookbackRows, curves.Start+index) + 1
	curves.Start += index + 1 - rowCount
	stored := s.curves.SliceRows(max(0, row-lookbackRows), row+1)
	return floats.Same(curves.GetValues()[:rowCount*curves.GetColumnCount()], stored.GetValues())
}

// copyServedRow overwrites one curve of transformed with what a walk-forward run made of a row of the study.
func (s *FactorStudy) copyServedRow(transformed *TransformedCurves, index int, run *factorRun, result *domain.Result, row int) {
	// The fit that served a row is the last one that ends before it, or else the first.
	earlierCount, _ := slices.BinarySearchFunc(run.folds.folds, row+1, func(f fold, end int) int { return f.training.endRow - end })
	transformed.FitDates[index] = s.getFitDate(run.schedule, &run.folds.folds[max(0, earlierCount-1)])
	copy(transformed.Reconstructed.RawRowView(index), s.findReconstruction(result)[row*s.curves.ColumnCount:])
	for k := range run.Traits.FactorCount {
		transformed.Features.Set(index, k, float64(result.Features.Values[row*run.Traits.FactorCount+k]))
	}
}
