package factor

import (
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/scale"
)

var lstmAutoencoderDefinition = model.FactorDefinition[lstmAutoencoderParams]{
	Name:             "lstm_ae",
	Help:             "autoencoder whose encoder is an LSTM over the latest curves",
	AlgorithmVersion: 1,
	GetTraits: func(params lstmAutoencoderParams) domain.Traits {
		return getAutoencoderTraits(params.AutoencoderParams)
	},
	New: func(params lstmAutoencoderParams, setup model.Setup) (model.FactorModel, error) {
		return newLSTMAutoencoder(params, setup), nil
	},
	GetRequirements: func(params lstmAutoencoderParams, setup model.Setup) model.Requirements {
		requirements := getNetRequirements(newLSTMAutoencoder(params, setup).spec)
		requirements.LookbackRows = params.Lookback - 1
		return requirements
	},
}

type lstmAutoencoderParams struct {
	model.LookbackParams
	AutoencoderParams
}

// newLSTMAutoencoder returns an autoencoder whose first hidden layer is an LSTM.
func newLSTMAutoencoder(params lstmAutoencoderParams, setup model.Setup) *Autoencoder {
	autoencoder := NewAutoencoder(params.AutoencoderParams, len(setup.ColumnNames))
	autoencoder.spec.Lookback = params.Lookback
	return autoencoder
}

// gatherCurveSequences returns a sample for each complete curve of the windows, in the order of
// model.StackCurves. Its steps are the complete ones among the last lookback curves of its own data set.
func gatherCurveSequences(windows []model.Curves, scaler scale.Scaler, lookback int) neuralnet.Sequences {
	var values []float64
	var spans []neuralnet.Span
	stepCount := 0
	for _, window := range windows {
		history := window
		history.Start = max(0, window.Start-lookback+1)
		stepCountsBefore := make([]int, history.GetRowCount())
		for i := range stepCountsBefore {
			stepCountsBefore[i] = stepCount
			if !history.IsRowComplete(i) {
				continue
			}
			values = append(values, history.GetRow(i)...)
			stepCount++
			if history.Start+i >= window.Start {
				spans = append(spans, neuralnet.Span{Start: stepCountsBefore[max(0, i-lookback+1)], End: stepCount})
			}
		}
	}
	steps := mat.NewDense(stepCount, windows[0].GetColumnCount(), values)
	return neuralnet.NewSequences(model.ConvertToFloat32(scaler.TransformRows(steps)), spans)
}
