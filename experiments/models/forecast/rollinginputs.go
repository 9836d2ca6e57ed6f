package forecast

import (
	"context"
	"math"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/pca"
	"example.com/tracker/trainers/scale"
)

// rollingInputs is the incremental counterpart of a design's inputs. A raw row has
// the declared inputs, the curve or its Nelson-Siegel betas, and the panels' series.
// In each fit, every input of the regression is a linear combination of those.
type rollingInputs struct {
	window         *model.TrainingWindow
	declaredInputs []int      // indices among the study's inputs
	betas          *betaCache // nil unless the factors are Nelson-Siegel's
	directCount    int        // of the raw columns that are inputs as they are
	curve          *rollingComponents
	panels         []*rollingPanel
	rawCount       int

	// combinations has an entry for each input, unless all raw columns are direct.
	combinations []moments.Combination
	rawRow       []float64
}

func newRollingInputs(params InputParams, setup model.Setup, window *model.TrainingWindow) (*rollingInputs, error) {
	settings := setup.Settings
	r := &rollingInputs{window: window}
	for j, input := range settings.Inputs {
		if params.Inputs.IncludesInput(input.Name) {
			r.declaredInputs = append(r.declaredInputs, j)
		}
	}
	r.directCount = len(r.declaredInputs)
	if params.Factors == nelsonSiegelFactors {
		fitter, err := newBetaFitter(settings.Curve, params.NelsonSiegel.Decay)
		if err != nil {
			return nil, err
		}
		r.betas = &betaCache{fitter: fitter}
		r.directCount += betaCount
	}
	r.rawCount = r.directCount
	if params.Factors == pcaFactors {
		options := pca.Options{
			ComponentCount: params.FactorCount,
			Standardize:    params.CurveScaling.Scaling != factor.CenterOnly,
			Years:          timeseries.ParseMaturities(settings.Curve),
		}
		r.curve = newRollingComponents(window, len(settings.Curve), options)
		r.rawCount += len(settings.Curve)
	}
	for _, panel := range params.listPanels(settings) {
		r.panels = append(r.panels, newRollingPanel(window, panel.Name, len(panel.Series), int(params.PanelComponents)))
		r.rawCount += len(panel.Series)
	}
	r.rawRow = make([]float64, r.rawCount)
	return r, nil
}

// isDirect reports whether the raw columns are the inputs.
func (r *rollingInputs) isDirect() bool { return r.rawCount == r.directCount }

// readRawRow sets the first rawCount values. A panel's may be missing.
func (r *rollingInputs) readRawRow(history *model.History, row int, values []float64) {
	history.CopyInputs(values, r.declaredInputs, row)
	if r.betas != nil {
		copy(values[len(r.declaredInputs):], r.betas.getBetas(history, row))
	}
	values = values[r.directCount:]
	if r.curve != nil {
		values = values[history.CopyCurve(values, row):]
	}
	for _, panel := range r.panels {
		values = values[history.CopyPanel(values, panel.basis.name, row):]
	}
}

// readTrainingRow sets the first rawCount values from the origin of the instance with the given index.
func (r *rollingInputs) readTrainingRow(index int, values []float64) {
	r.readRawRow(&r.window.History, r.window.GetInstance(index).Origin, values)
	zeroMissingValues(values[r.directCount:r.rawCount])
}

// zeroMissingValues keeps the running moments finite. No fit uses a series that is missing in its window.
func zeroMissingValues(values []float64) {
	for j, value := range values {
		if math.IsNaN(value) {
			values[j] = 0
		}
	}
}

// refitBases fits the curve's and the panels' components to the current window.
func (r *rollingInputs) refitBases(ctx context.Context) error {
	if r.isDirect() {
		return nil
	}
	r.combinations = r.combinations[:0]
	for j := range r.directCount {
		r.combinations = append(r.combinations, selectColumn(j))
	}
	offset := r.directCount
	if r.curve != nil {
		if err := r.curve.refitBasis(ctx); err != nil {
			return err
		}
		r.appendComponents(r.curve.basis, r.curve.series, offset)
		offset += len(r.curve.series)
	}
	for _, panel := range r.panels {
		if err := panel.refitBasis(ctx); err != nil {
			return err
		}
		r.appendComponents(panel.basis.Basis, panel.basis.series, offset)
		if len(panel.basis.Components) == 0 {
			for _, j := range panel.basis.series {
				r.combinations = append(r.combinations, selectColumn(offset+j))
			}
		}
		offset += len(panel.lastGaps)
	}
	return nil
}

var unitWeight = []float64{1}

func selectColumn(column int) moments.Combination {
	return moments.Combination{FirstInput: column, Weights: unitWeight}
}

// appendComponents appends the scores of a basis that was fitted to some of the raw columns from offset on.
func (r *rollingInputs) appendComponents(basis pca.Basis, series []int, offset int) {
	for _, loadings := range basis.Components {
		combination := moments.Combination{FirstInput: offset, Weights: make([]float64, series[len(series)-1]+1)}
		for i, j := range series {
			combination.Weights[j] = loadings[i] / basis.Scaler.SD[i]
			combination.Constant -= float64(combination.Weights[j] * basis.Scaler.Mean[i])
		}
		r.combinations = append(r.combinations, combination)
	}
}

// encodeRow appends the regression's inputs on a row, before they are standardised.
func (r *rollingInputs) encodeRow(inputs []float64, history *model.History, row int) []float64 {
	r.readRawRow(history, row, r.rawRow)
	inputs = append(inputs, r.rawRow[:r.directCount]...)
	if r.isDirect() {
		return inputs
	}
	inputs = slices.Grow(inputs, len(r.combinations))[:len(r.combinations)]
	values, outputs := r.rawRow[r.directCount:], inputs[r.directCount:]
	if r.curve != nil {
		r.curve.basis.EncodeRow(values[:len(r.curve.series)], outputs[:len(r.curve.basis.Components)])
		values = values[len(r.curve.series):]
		outputs = outputs[len(r.curve.basis.Components):]
	}
	for _, panel := range r.panels {
		panel.basis.encodeRow(values, outputs)
		values = values[len(panel.lastGaps):]
		outputs = outputs[panel.basis.countOutputs():]
	}
	return inputs
}

// rollingComponents is the PCA of the curve at the origins of a window that moves.
type rollingComponents struct {
	window  *model.TrainingWindow
	moments *moments.Window
	fitter  *pca.CovarianceFitter
	series  []int // every maturity's index
	basis   pca.Basis
}

func newRollingComponents(window *model.TrainingWindow, maturityCount int, options pca.Options) *rollingComponents {
	readCurve := func(index int, values []float64) bool {
		window.CopyCurve(values, window.GetInstance(index).Origin)
		return true
	}
	return &rollingComponents{
		window:  window,
		moments: moments.NewWindow(moments.Layout{InputCount: maturityCount}, 0, readCurve),
		fitter:  pca.NewCovarianceFitter(maturityCount, options),
		series:  listIndices(maturityCount),
	}
}

func (c *rollingComponents) refitBasis(ctx context.Context) error {
	current, err := c.window.ComputeMoments(ctx, c.moments)
	if err != nil {
		return err
	}
	c.basis, err = c.fitter.FitMoments(ctx, current)
	return err
}

// rollingPanel is the panelBasis of a window that moves forwards.
type rollingPanel struct {
	window         *model.TrainingWindow
	componentCount int
	basis          panelBasis

	lastGaps   []int // for each series, the index of the last scanned instance whose origin lacks it, or -1
	scannedEnd int
	values     []float64
	moments    *moments.Window
	projector  moments.Projector
	fitter     *pca.CovarianceFitter
}

func newRollingPanel(window *model.TrainingWindow, name string, seriesCount, componentCount int) *rollingPanel {
	layout := moments.Layout{InputCount: seriesCount}
	if componentCount == 0 {
		layout = moments.Layout{TargetCount: seriesCount} // which needs no cross-products
	}
	readPanel := func(index int, values []float64) bool {
		window.CopyPanel(values, name, window.GetInstance(index).Origin)
		zeroMissingValues(values)
		return true
	}
	return &rollingPanel{
		window:         window,
		componentCount: componentCount,
		basis:          panelBasis{name: name},
		lastGaps:       slices.Repeat([]int{-1}, seriesCount),
		values:         make([]float64, seriesCount),
		moments:        moments.NewWindow(layout, 0, readPanel),
	}
}

func (p *rollingPanel) refitBasis(ctx context.Context) error {
	previousCount := len(p.basis.series)
	p.basis = panelBasis{name: p.basis.name, series: p.listCompleteSeries()}
	seriesCount := len(p.basis.series)
	if seriesCount == 0 {
		return nil
	}
	all, err := p.window.ComputeMoments(ctx, p.moments)
	if err != nil {
		return err
	}
	if p.componentCount == 0 {
		p.basis.Scaler = scale.NewIdentity(seriesCount)
		for i, j := range p.basis.series {
			p.basis.Scaler.Mean[i] = all.GetMean(j)
			p.basis.Scaler.SD[i] = scale.ComputeDivisor(all.GetMean(j), all.SumsOfSquares[j]/float64(all.RowCount-1))
		}
		return nil
	}
	if seriesCount != previousCount {
		p.fitter = pca.NewCovarianceFitter(seriesCount, newPanelOptions(p.componentCount, seriesCount))
	}
	columns := make([]moments.Combination, seriesCount)
	for i, j := range p.basis.series {
		columns[i] = selectColumn(j)
	}
	p.basis.Basis, err = p.fitter.FitMoments(ctx, p.projector.ProjectInputs(all, columns))
	return err
}

func (p *rollingPanel) listCompleteSeries() (series []int) {
	start, end := p.window.GetIndexRange()
	for index := max(start, p.scannedEnd); index < end; index++ {
		p.window.CopyPanel(p.values, p.basis.name, p.window.GetInstance(index).Origin)
		for j, value := range p.values {
			if math.IsNaN(value) {
				p.lastGaps[j] = index
			}
		}
	}
	p.scannedEnd = end
	for j, lastGap := range p.lastGaps {
		if lastGap < start {
			series = append(series, j)
		}
	}
	return series
}
