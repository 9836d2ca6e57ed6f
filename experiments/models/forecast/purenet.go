package forecast

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
)

var pureNetDefinition = model.ForecastDefinition[pureNetParams]{
	Name:             "pure_nn",
	Help:             "one net for the whole sample",
	AlgorithmVersion: 1,
	New: func(params pureNetParams, setup model.Setup) (model.Forecaster, error) {
		return newRegressionForecaster(netRegressor{}, params.InputParams, params.NetParams, true, setup)
	},
	GetTraits:           func(params pureNetParams) domain.Traits { return params.getTraits("pure_nn", true) },
	GetAlgorithmVersion: func(params pureNetParams, setup model.Setup) int { return params.getAlgorithmVersion(setup, true) },
	GetRequirements: func(params pureNetParams, setup model.Setup) model.Requirements {
		return getNetRequirements(params.InputParams, params.NetParams, setup)
	},
}

type pureNetParams struct {
	InputParams
	model.NetParams
}

func getNetRequirements(params InputParams, netParams model.NetParams, setup model.Setup) model.Requirements {
	requirements := params.getRequirements()
	requirements.AddNetStorage(newForecasterSpec(netParams, params.countInputs(setup.Settings)))
	return requirements
}

// mainNetName names the stored net of a model that has one.
const mainNetName = "main"

type netRegressor struct{}

func (netRegressor) fitRegression(ctx context.Context, problem regressionProblem) (regression, error) {
	nets, err := problem.nets.trainForecasters(ctx, 0, len(problem.targets))
	if err != nil {
		return nil, err
	}
	fitted := &netRegression{net: nets[problem.laneIndex]}
	return fitted, model.CheckDivergence(fitted.GetState().Nets)
}

func (netRegressor) restoreRegression(problem regressionProblem, state domain.Fit) (regression, error) {
	net, err := model.RestoreNet(state, mainNetName, newForecasterSpec(problem.nets.laneParams[0], countColumns(problem.inputs)))
	return &netRegression{net: neuralnet.TrainingResult{Net: net}}, err
}

type netRegression struct{ net neuralnet.TrainingResult }

func (r *netRegression) GetState() domain.Fit {
	return domain.Fit{Nets: []domain.Net{model.StoreNet(mainNetName, r.net)}}
}

func (r *netRegression) predictStandardised(_ context.Context, _ *model.Origins, inputs *mat.Dense, forecasts *model.Forecasts) error {
	model.CopyToFloat64(forecasts.Values, r.net.ComputeOutputs(convertNetInputs(inputs, len(forecasts.Values))))
	return nil
}
