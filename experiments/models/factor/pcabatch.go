package factor

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/pca"
)

// maxIncrementalColumns bounds the memory of running moments, which grows with the square of the columns.
const maxIncrementalColumns = 256

// batchedPCA is the model pca. Runs that differ only in bottleneck share each factorisation.
type batchedPCA struct {
	PCA
	columnCount int
	schedule    model.Schedule
}

// isIncremental reports whether a refit updates running moments, at a cost of O(1) rows. A power-law weight
// cannot be updated, and a window with fewer rows than columns is faster from scratch.
func (b *batchedPCA) isIncremental() bool {
	windowSize := b.schedule.GetWindowSize()
	isTall := windowSize == 0 || windowSize >= b.columnCount
	return b.schedule.RefitEvery > 0 && b.Training.AgePower == 0 && b.columnCount <= maxIncrementalColumns && isTall
}

func (b *batchedPCA) GetBatchKey() model.BatchKey {
	type pcaGroup struct{ training TrainingParams }
	return model.BatchKey{Group: pcaGroup{training: b.Training}, IsIncremental: b.isIncremental()}
}

func (b *batchedPCA) PlanBatches(estimators []model.FactorModel) []model.Batch {
	columnCount := int64(b.columnCount)
	batch := model.Batch{CostPerFold: 500 * columnCount}
	if b.isIncremental() {
		batch.CostPerFold += columnCount * columnCount * columnCount
	} else {
		batch.CostPerRow = columnCount * (columnCount + 10)
	}
	for i := range estimators {
		batch.Indices = append(batch.Indices, i)
	}
	return []model.Batch{batch}
}

func (b *batchedPCA) NewBatchFitter(estimators []model.FactorModel) model.BatchFitter[[]model.Curves, model.Codec] {
	fitter := pcaFitter{largestPCA: b.PCA}
	for _, estimator := range model.CastEstimators[*batchedPCA](estimators) {
		fitter.componentCounts = append(fitter.componentCounts, estimator.ComponentCount)
		fitter.largestPCA.ComponentCount = max(fitter.largestPCA.ComponentCount, estimator.ComponentCount)
	}
	if b.isIncremental() {
		return &incrementalPCAFitter{pcaFitter: fitter, codecs: make([]pcaCodec, len(estimators))}
	}
	return &fitter
}

// pcaFitter fits each window from scratch.
type pcaFitter struct {
	largestPCA      PCA // has the components of all the batch's runs
	componentCounts []int
}

func (f *pcaFitter) FitBatch(ctx context.Context, windows [][]model.Curves, results []model.FitResult[model.Codec]) error {
	rows, weights := model.StackCurves(windows[0], f.largestPCA.Training.GetAgeWeights())
	codec, err := f.largestPCA.fitRows(ctx, rows, weights, windows[0][0].GetMaturities())
	if err != nil {
		return err
	}
	for i, count := range f.componentCounts {
		results[i].FittedModel = &pcaCodec{basis: codec.basis.TruncateComponents(count)}
	}
	return nil
}

// incrementalPCAFitter keeps running moments of each training data set. After its first windows it allocates nothing.
type incrementalPCAFitter struct {
	pcaFitter
	covarianceFitter *pca.CovarianceFitter
	curves           []model.Curves // the current windows, which momentWindows read
	momentWindows    []*moments.Window
	moments          []*moments.Moments
	codecs           []pcaCodec
}

func (f *incrementalPCAFitter) FitBatch(
	ctx context.Context, windows [][]model.Curves, results []model.FitResult[model.Codec],
) error {
	f.curves = windows[0]
	if f.covarianceFitter == nil {
		f.allocateState()
	}
	for i, curves := range f.curves {
		var err error
		if f.moments[i], err = f.momentWindows[i].ComputeMoments(ctx, curves.Start, curves.GetEnd()); err != nil {
			return err
		}
	}
	basis, err := f.covarianceFitter.FitMoments(ctx, f.moments...)
	if err != nil {
		return err
	}
	for i, count := range f.componentCounts {
		f.codecs[i].basis = basis.TruncateComponents(count)
		results[i].FittedModel = &f.codecs[i]
	}
	return nil
}

func (f *incrementalPCAFitter) allocateState() {
	columnCount := f.curves[0].GetColumnCount()
	f.covarianceFitter = pca.NewCovarianceFitter(columnCount, f.largestPCA.getOptions(f.curves[0].GetMaturities()))
	f.moments = make([]*moments.Moments, len(f.curves))
	for i := range f.curves {
		readRow := func(index int, row []float64) bool {
			curves := f.curves[i]
			copy(row, curves.GetRow(index-curves.Start))
			return curves.IsRowComplete(index - curves.Start)
		}
		window := moments.NewWindow(moments.Layout{InputCount: columnCount}, float64(f.largestPCA.Training.HalfLife), readRow)
		f.momentWindows = append(f.momentWindows, window)
	}
}
