package backtest

import (
	"context"
	"math"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/metrics"
)

// The coefficients that the engine adds to a factor run's last fit.
const (
	// featureSignsName holds -1 for each feature that sign alignment negated, and 1 for the others.
	featureSignsName = "feature_signs"
	// reconstructionName holds each row's reconstruction by the fit that gave its features. Followed
	// by _ and a split's name, it holds that split's reconstruction, if another fit scored it.
	reconstructionName = "reconstruction"
)

func formatReconstructionName(split domain.Split) string {
	return reconstructionName + "_" + split.String()
}

// factorEvaluator collects the features and reconstruction errors of one run.
//
// A run that is fitted once per split keeps its last fit's features on every
// date. A walk-forward run keeps each held-out date's from the fit that scored
// it, and the earlier dates' from its first fit, with signs aligned from fit to fit.
type factorEvaluator struct {
	curves         *model.CurveTable
	folds          *foldSchedule
	isWalkForward  bool
	features       domain.Features
	reconstruction []float64    // beside the features; nil unless it is stored
	signs          *signTracker // nil unless signs are aligned
	splits         [len(domain.SplitNames)]factorSplit
	lastFitDate    timeseries.Date
}

// factorSplit is the errors on one split.
type factorSplit struct {
	// errorScale is each column's sd over all rows before the split, or for train up to
	// its end. It is the same for every model and window, so that their mse is comparable.
	errorScale     []float64
	firstFold      int
	foldErrors     []metrics.Errors // from firstFold on
	reconstruction []float64        // nil unless it is stored apart: see reconstructionName
}

func (s *FactorStudy) newEvaluator(run *factorRun) evaluator[model.Codec] {
	factorCount := run.Traits.FactorCount
	folds := run.folds.folds
	result := &factorEvaluator{
		curves:        s.curves,
		folds:         run.folds,
		isWalkForward: run.schedule.IsWalkForward(),
		features:      domain.Features{FactorCount: factorCount, Values: make([]float32, factorCount*len(s.curves.Dates))},
		lastFitDate:   s.getFitDate(run.schedule, &folds[len(folds)-1]),
	}
	if storesReconstruction(run) {
		result.reconstruction = make([]float64, len(s.curves.Values))
	}
	if result.isWalkForward && run.Traits.BetaCount == 0 {
		result.signs = newSignTracker(factorCount, len(folds))
	}
	for split, scored := range run.folds.scoredRows {
		if scored.getLength() == 0 {
			continue
		}
		scaleRowCount := scored.startRow
		if domain.Split(split) == domain.Train {
			scaleRowCount = scored.endRow
		}
		firstFold := slices.IndexFunc(folds, func(f fold) bool { return f.scoredRows[split].getLength() > 0 })
		lastFold := slices.IndexFunc(folds, func(f fold) bool { return f.scoredRows[split].endRow == scored.endRow })
		result.splits[split] = factorSplit{
			errorScale: s.getErrorScale(scaleRowCount),
			firstFold:  firstFold,
			foldErrors: make([]metrics.Errors, lastFold-firstFold+1),
		}
	}
	return result
}

// storesReconstruction reports whether a run's reconstructed curves cannot be recomputed without training a net or running a program.
func storesReconstruction(run *factorRun) bool {
	trainsNets := run.Requirements.BytesPerFit > 0
	return run.Requirements.StoresReconstruction || trainsNets && run.schedule.IsWalkForward()
}

func (e *factorEvaluator) evaluateFold(ctx context.Context, foldIndex int, codec model.Codec, buffers *foldBuffers) error {
	current := &e.folds.folds[foldIndex]
	if e.signs != nil {
		training := e.curves.SliceRows(current.training.startRow, current.training.endRow)
		loadings, err := computeLoadings(ctx, codec, training, e.features.FactorCount)
		if err != nil {
			return err
		}
		e.signs.addFold(foldIndex, loadings)
	}
	if e.isWalkForward && foldIndex == 0 {
		curves := e.curves.SliceRows(0, current.training.endRow)
		if err := e.transformRows(ctx, codec, curves, buffers); err != nil {
			return err
		}
		e.keepOutputs(curves, buffers)
	}
	for split := range current.scoredRows {
		rows := current.scoredRows[split]
		if rows.getLength() == 0 {
			continue
		}
		curves := e.curves.SliceRows(rows.startRow, rows.endRow)
		if err := e.transformRows(ctx, codec, curves, buffers); err != nil {
			return err
		}
		errors := &e.splits[split]
		if e.isWalkForward && domain.Split(split) != domain.Train || !e.isWalkForward && foldIndex == len(e.folds.folds)-1 {
			e.keepOutputs(curves, buffers)
		} else if e.reconstruction != nil {
			errors.reconstruction = slices.Clone(buffers.reconstructed)
		}
		errors.foldErrors[foldIndex-errors.firstFold] = computeCurveErrors(curves, errors.errorScale, buffers)
	}
	return nil
}

// transformRows leaves the features and the reconstruction in buffers.
func (e *factorEvaluator) transformRows(
	ctx context.Context, codec model.Codec, curves model.Curves, buffers *foldBuffers,
) error {
	buffers.features = resizeBuffer(buffers.features, curves.GetRowCount()*e.features.FactorCount)
	buffers.reconstructed = resizeBuffer(buffers.reconstructed, curves.GetRowCount()*e.curves.ColumnCount)
	return codec.Transform(ctx, curves, buffers.features, buffers.reconstructed)
}

// keepOutputs makes the features and reconstruction in buffers the run's own for those curves.
func (e *factorEvaluator) keepOutputs(curves model.Curves, buffers *foldBuffers) {
	stored := e.features.Values[curves.Start*e.features.FactorCount:]
	for i, value := range buffers.features {
		stored[i] = float32(value)
	}
	if e.reconstruction != nil {
		copy(e.reconstruction[curves.Start*e.curves.ColumnCount:], buffers.reconstructed)
	}
}

func resizeBuffer(buffer []float64, length int) []float64 {
	return slices.Grow(buffer[:0], length)[:length]
}

// computeCurveErrors gives errors in the data's units, and mse on the standardised scale. It leaves out gaps.
func computeCurveErrors(curves model.Curves, errorScale []float64, buffers *foldBuffers) metrics.Errors {
	buffers.columnSums = resizeBuffer(buffers.columnSums, len(errorScale))
	squareSums := buffers.columnSums
	clear(squareSums)
	actual, reconstructed := curves.GetValues(), buffers.reconstructed
	for offset := 0; offset < len(actual); offset += len(squareSums) {
		for j := range squareSums {
			if value := actual[offset+j]; !math.IsNaN(value) {
				residual := value - reconstructed[offset+j]
				squareSums[j] += float64(residual * residual)
			}
		}
	}
	if curves.HasGaps() {
		actual, reconstructed = metrics.RemoveGaps(actual, reconstructed)
	}
	errors := metrics.ComputeErrors(actual, reconstructed)
	errors.MSE = 0
	for j, sum := range squareSums {
		errors.MSE += sum / float64(errorScale[j]*errorScale[j]) / float64(len(actual))
	}
	return errors
}

func (e *factorEvaluator) completeResult(result *domain.Result) bool {
	result.Features = e.features
	if e.signs != nil {
		e.alignSigns(result)
	}
	e.addCoefficients(result, reconstructionName, e.reconstruction)
	for split, errors := range e.splits {
		if errors.foldErrors == nil {
			continue
		}
		e.addCoefficients(result, formatReconstructionName(domain.Split(split)), errors.reconstruction)
		result.Scores[split] = newScore(e.poolFoldErrors(domain.Split(split)), math.NaN())
		if !detmath.IsFinite(result.Scores[split][domain.RMSE]) {
			return false
		}
	}
	return true
}

// alignSigns negates the features that need it, and stores the last fit's signs for its later use.
func (e *factorEvaluator) alignSigns(result *domain.Result) {
	factorCount := e.features.FactorCount
	for foldIndex := range e.folds.folds {
		for _, rows := range e.folds.folds[foldIndex].scoredRows[domain.Validation:] {
			negateFeatures(e.features.Values[rows.startRow*factorCount:rows.endRow*factorCount], e.signs.getNegations(foldIndex))
		}
	}
	signs := slices.Repeat([]float64{1}, factorCount)
	negateFeatures(signs, e.signs.getNegations(len(e.folds.folds)-1))
	e.addCoefficients(result, featureSignsName, signs)
}

// addCoefficients stores values, unless they are nil, with the run's last fit.
func (e *factorEvaluator) addCoefficients(result *domain.Result, name string, values []float64) {
	if values == nil {
		return
	}
	if len(result.Fits) == 0 || result.GetLastFit().LastDate != e.lastFitDate {
		result.Fits = append(result.Fits, domain.Fit{LastDate: e.lastFitDate})
	}
	last := &result.Fits[len(result.Fits)-1]
	last.Coefficients = append(slices.Clip(last.Coefficients), domain.Coefficients{Name: name, Values: values})
}

// poolFoldErrors weights each fold's errors by its share of the split's values.
func (e *factorEvaluator) poolFoldErrors(split domain.Split) metrics.Errors {
	errors := &e.splits[split]
	if len(errors.foldErrors) == 1 {
		return errors.foldErrors[0]
	}
	countValues := func(rows rowSpan) float64 {
		return float64(e.curves.SliceRows(rows.startRow, rows.endRow).CountValues())
	}
	totalCount := countValues(e.folds.scoredRows[split])
	var pooled metrics.Errors
	var meanSquare float64
	for i, foldErrors := range errors.foldErrors {
		weight := countValues(e.folds.folds[errors.firstFold+i].scoredRows[split]) / totalCount
		meanSquare += float64(weight * foldErrors.RMSE * foldErrors.RMSE)
		pooled.MAE += float64(weight * foldErrors.MAE)
		pooled.MAPE += float64(weight * foldErrors.MAPE)
		pooled.MSE += float64(weight * foldErrors.MSE)
	}
	pooled.RMSE = math.Sqrt(meanSquare)
	return pooled
}
