package forecast

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
)

var lstmDefinition = model.ForecastDefinition[lstmParams]{
	Name:             "lstm",
	Help:             "an LSTM over the latest rows of the inputs",
	AlgorithmVersion: 1,
	New: func(params lstmParams, setup model.Setup) (model.Forecaster, error) {
		return newRegressionForecaster(params.Regressor, params.InputParams, params.NetParams, true, setup)
	},
	GetTraits: func(params lstmParams) domain.Traits { return params.getTraits("lstm", true) },
	GetRequirements: func(params lstmParams, setup model.Setup) model.Requirements {
		requirements := params.getRequirements()
		requirements.LookbackRows = params.Regressor.Lookback - 1
		requirements.NeedsFullLookback = true
		requirements.AddNetStorage(params.Regressor.newSpec(params.NetParams, params.countInputs(setup.Settings)))
		return requirements
	},
}

type lstmParams struct {
	InputParams
	Regressor lstmRegressor
	model.NetParams
}

type lstmRegressor struct{ model.LookbackParams }

func (r lstmRegressor) newSpec(params model.NetParams, inputCount int) neuralnet.Spec {
	spec := newForecasterSpec(params, inputCount)
	spec.Lookback = r.Lookback
	return spec
}

func (r lstmRegressor) fitRegression(ctx context.Context, problem regressionProblem) (regression, error) {
	nets, err := model.GetOrCompute(&problem.nets.cache, r, func() ([]neuralnet.TrainingResult, error) {
		sequences, err := problem.gatherSequences(ctx, problem.window.History, problem.window.ListOriginRows(), r.Lookback)
		if err != nil {
			return nil, err
		}
		targets := mat.NewDense(len(problem.targets), 1, problem.targets)
		return problem.nets.trainLanes(ctx, sequences, targets, r.newSpec)
	})
	if err != nil {
		return nil, err
	}
	fitted := &lstmRegression{netRegression: netRegression{net: nets[problem.laneIndex]}, design: problem.design}
	return fitted, model.CheckDivergence(fitted.GetState().Nets)
}

func (r lstmRegressor) restoreRegression(problem regressionProblem, state domain.Fit) (regression, error) {
	net, err := model.RestoreNet(state, mainNetName, r.newSpec(problem.nets.laneParams[0], countColumns(problem.inputs)))
	return &lstmRegression{netRegression: netRegression{net: neuralnet.TrainingResult{Net: net}}, design: problem.design}, err
}

type lstmRegression struct {
	netRegression
	design *design
}

func (r *lstmRegression) predictStandardised(
	ctx context.Context, origins *model.Origins, _ *mat.Dense, forecasts *model.Forecasts,
) error {
	type sequencesKey struct {
		origins  model.OriginsKey
		lookback int
	}
	key := sequencesKey{origins: origins.GetKey(), lookback: r.net.Lookback}
	sequences, err := model.GetOrCompute(&r.design.cache, key, func() (neuralnet.Sequences, error) {
		return r.design.gatherSequences(ctx, origins.History, origins.Rows, r.net.Lookback)
	})
	if err != nil {
		return err
	}
	outputs, err := r.net.ComputeLayer(ctx, len(r.net.Widths)-1, sequences)
	model.CopyToFloat64(forecasts.Values, outputs)
	return err
}

// gatherSequences returns, for each of the ascending origins, the standardised inputs
// on those rows of the last lookback periods that have all of them.
func (d *design) gatherSequences(
	ctx context.Context, history model.History, origins []int, lookback int,
) (neuralnet.Sequences, error) {
	columns := history.GetInputs(d.params.Inputs)
	if d.factors != nil {
		columns = append(columns, history.GetCurve()...)
	}
	var rows []int
	spans := make([]neuralnet.Span, len(origins))
	nextRow := 0
	for i, origin := range origins {
		firstRow := history.FindFirstRowWithin(origin, lookback-1)
		for nextRow = max(nextRow, firstRow); nextRow <= origin; nextRow++ {
			if model.IsRowComplete(columns, nextRow) {
				rows = append(rows, nextRow)
			}
		}
		spans[i].Start, _ = slices.BinarySearch(rows, firstRow)
		spans[i].End = len(rows)
	}
	inputs, err := d.standardiseRows(ctx, history, rows)
	if err != nil {
		return neuralnet.Sequences{}, err
	}
	return neuralnet.NewSequences(convertNetInputs(inputs, len(rows)), spans), nil
}
