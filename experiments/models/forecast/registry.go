// Package forecast holds the models of the forecast task, one in each file. From
// what is known at an origin, a model forecasts the target some rows ahead.
package forecast

import "example.com/tracker/experiments/model"

// ListEntries returns the task's built-in models.
func ListEntries() model.EntryList[*model.TrainingWindow, model.Predictor] {
	return model.EntryList[*model.TrainingWindow, model.Predictor]{
		model.NewEntry(hybridDefinition),
		model.NewEntry(pureNetDefinition),
		model.NewEntry(lstmDefinition),
		model.NewEntry(leastSquaresDefinition),
		model.NewEntry(ridgeDefinition),
		model.NewEntry(lassoDefinition),
		model.NewEntry(autoregressionDefinition),
		model.NewEntry(randomWalkDefinition),
		model.NewEntry(meanDefinition),
		model.NewEntry(dieboldLiDefinition),
		model.NewEntry(averageDefinition),
	}
}

// The engine detects these optional interfaces at run time, so a method with another signature would go unnoticed.
var (
	_ model.Batcher[*model.TrainingWindow, model.Predictor] = (*regressionForecaster)(nil)
	_ model.Batcher[*model.TrainingWindow, model.Predictor] = (*rollingForecaster)(nil)
	_ model.Batcher[*model.TrainingWindow, model.Predictor] = incrementalForecaster{}
	_ model.BatchPredictor                                  = (*rollingFitter)(nil)
	_ model.Combiner                                        = average{}
	_ model.EquationProvider                                = (*regressionForecaster)(nil)
	_ model.EquationProvider                                = incrementalForecaster{}
	_ model.FeatureProvider                                 = (*regressionPredictor)(nil)
	_ model.FeatureProvider                                 = (*programPredictor)(nil)
	_ model.RemarkProvider                                  = (*regressionPredictor)(nil)
	_ model.RemarkProvider                                  = (*hybridRegression)(nil)
	_ model.RemoteModel                                     = (*programPredictor)(nil)
	_ model.ScratchFitter                                   = (*rollingForecaster)(nil)
	_ model.ScratchFitter                                   = incrementalForecaster{}
)
