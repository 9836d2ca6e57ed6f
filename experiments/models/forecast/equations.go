package forecast

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/moments"
)

// newEquation returns an equation with the window's rows that readRow accepts. A row
// has width values, of which the first are the terms' inputs and one is the target.
func newEquation(
	window *model.TrainingWindow,
	terms []string,
	halfLife float64,
	width, targetColumn int,
	readRow moments.RowReader,
) model.Equation {
	equation := model.Equation{Terms: terms}
	var inputs []float64
	row := make([]float64, width)
	start, end := window.GetIndexRange()
	for index := start; index < end; index++ {
		if readRow(index, row) {
			inputs = append(inputs, row[:len(terms)]...)
			equation.Targets = append(equation.Targets, row[targetColumn])
			equation.Weights = append(equation.Weights, moments.ComputeWeight(end-1-index, halfLife))
		}
	}
	if len(inputs) > 0 {
		equation.Inputs = mat.NewDense(len(equation.Targets), len(terms), inputs)
	}
	return equation
}

// IsLinear implements model.EquationProvider.
func (incrementalForecaster) IsLinear() bool { return true }

// IsLinear implements model.EquationProvider.
func (f *regressionForecaster) IsLinear() bool {
	_, isLinear := f.regressor.(linearRegressor)
	return isLinear
}

// RestoreEquations implements model.EquationProvider.
func (f *regressionForecaster) RestoreEquations(
	ctx context.Context,
	window *model.TrainingWindow,
	state domain.Fit,
) ([]model.Equation, error) {
	predictor, err := f.Restore(ctx, window, state)
	if err != nil {
		return nil, err
	}
	method := f.regressor.(linearRegressor)
	restored := predictor.(*regressionPredictor)
	inputs, err := restored.design.gatherInputs(ctx, window.History, window.ListOriginRows())
	if err != nil {
		return nil, err
	}
	terms := restored.design.listTerms(f.setup.Settings)
	equation := newEquation(window, terms, method.halfLife, len(terms)+1, len(terms), func(index int, row []float64) bool {
		copy(row, getRow(inputs, index-window.FirstIndex))
		row[len(terms)] = window.ComputeTarget(f.params.TargetTransform, index)
		return true
	})
	equation.IsPenalized = method.penalty.Strength > 0
	equation.Coefficients = restored.design.convertToDataUnits(restored.regression.(linearRegression).Coefficients)
	return []model.Equation{equation}, nil
}

// listTerms names the columns of gatherInputs.
func (d *design) listTerms(settings domain.DatasetSettings) (terms []string) {
	for _, input := range settings.Inputs {
		if d.params.Inputs.IncludesInput(input.Name) {
			terms = append(terms, input.Name)
		}
	}
	switch d.params.Factors {
	case nelsonSiegelFactors:
		for _, name := range betaNames {
			terms = append(terms, "curve:"+name)
		}
	case pcaFactors:
		terms = append(terms, listNumberedTerms("curve:PC", d.params.FactorCount)...)
	case shadowPCAFactors:
		terms = append(terms, listNumberedTerms("curve:shadow", d.params.FactorCount)...)
	case autoencoderFactors:
		terms = append(terms, listNumberedTerms("curve:AE", d.params.FactorCount)...)
	}
	for i, panel := range d.params.listPanels(settings) {
		terms = append(terms, d.panels[i].listTerms(panel)...)
	}
	return terms
}

// convertToDataUnits takes the intercept and slopes of the standardised target on the standardised inputs.
func (d *design) convertToDataUnits(standardised []float64) []float64 {
	coefficients := slices.Clone(standardised)
	targetSD := d.targetScaler.SD[0]
	coefficients[0] = d.targetScaler.Mean[0] + float64(targetSD*standardised[0])
	for j, sd := range d.inputScaler.SD {
		coefficients[1+j] *= targetSD / sd
		coefficients[0] -= float64(coefficients[1+j] * d.inputScaler.Mean[j])
	}
	return coefficients
}
