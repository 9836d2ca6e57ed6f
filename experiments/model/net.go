package model

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
)

// maxUnitCount and maxLayerCount bound a net, and so the memory of a block of SIMD lanes.
const (
	maxUnitCount  = 512
	maxLayerCount = 8
)

// NetParams are the params of every net. The struct is comparable.
type NetParams struct {
	Hidden       LayerWidths          `param:"hidden" default:"5" help:"units in each hidden layer: \"16-8\" is two layers, mirrored in a decoder"`
	Activation   neuralnet.Activation `param:"activation" default:"tanh" choices:"tanh,sigmoid,relu,linear" help:"tanh, sigmoid, relu or linear"`
	Epochs       int                  `param:"epochs" default:"50" range:"[1,1000000]" help:"passes over the training rows"`
	BatchSize    int                  `param:"batch" default:"1" range:"[1,10000000]" help:"rows per update"`
	Optimizer    neuralnet.Optimizer  `param:"optimizer" default:"adam" choices:"adam,sgd" help:"adam or sgd"`
	LearningRate float64              `param:"learning_rate" default:"0.001" range:"(0,1e30]" help:"step size"`
	RateSchedule neuralnet.Schedule   `param:"schedule" default:"constant" choices:"constant,cosine" help:"constant, or cosine: the learning rate falls towards 0"`
	Momentum     float64              `param:"momentum" default:"0" range:"[0,1)" when:"optimizer=sgd" help:"of sgd"`
	WeightDecay  float64              `param:"weight_decay" default:"0" range:"[0,1000000]" help:"L2 penalty, added to the gradient"`
	Noise        float64              `param:"noise" default:"0" range:"[0,1000000]" help:"sd of noise added to the standardised inputs in training"`
	Seed         int64                `param:"seed" default:"1" range:"[0,1e15]" help:"of the initial weights, the shuffles, the noise and dropout"`

	Dropout        float64 `param:"dropout" default:"0" range:"[0,1)" implicit:"true" help:"share of the hidden units that is zeroed for each training row"`
	MaxStaleEpochs int     `param:"early_stopping" default:"0" range:"[0,1000000]" implicit:"true" help:"stop after so many epochs without a lower holdout loss, and keep the best weights; 0 never stops"`
	HoldoutShare   float64 `param:"holdout" default:"0.15" range:"(0,1)" when:"early_stopping!=0" implicit:"true" help:"last share of the training rows, which early_stopping holds out"`
}

// LookbackParams are the params of a net whose first hidden layer is an LSTM.
type LookbackParams struct {
	Lookback int `param:"lookback" default:"12" range:"[1,512]" help:"latest rows that the LSTM reads"`
}

// LayerWidths is a value of the param hidden, such as "16-8".
type LayerWidths string

// ParseParam implements ParamParser.
func (LayerWidths) ParseParam(value domain.Value, _ *domain.Dataset) (domain.Value, error) {
	layers := strings.Split(value.Text, "-")
	for i, layer := range layers {
		unitCount, err := strconv.Atoi(strings.TrimSpace(layer))
		if err != nil || unitCount < 1 || unitCount > maxUnitCount || i >= maxLayerCount {
			return value, fmt.Errorf(`%q is not valid; use up to %d layers of 1 to %d units, such as 5 or "16-8"`,
				value.Text, maxLayerCount, maxUnitCount)
		}
		layers[i] = strconv.Itoa(unitCount)
	}
	return domain.ParseValue(strings.Join(layers, "-")), nil
}

// ListWidths returns the number of units in each layer.
func (w LayerWidths) ListWidths() []int {
	var widths []int
	for layer := range strings.SplitSeq(string(w), "-") {
		unitCount, _ := strconv.Atoi(layer) // ParseParam has accepted it
		widths = append(widths, unitCount)
	}
	return widths
}

// NewSpec returns how to train a net whose layers have the given widths. The
// seed and the role alone decide its random numbers.
func (p NetParams) NewSpec(role string, widths ...[]int) neuralnet.Spec {
	return neuralnet.Spec{
		Widths:        slices.Concat(widths...),
		Activation:    p.Activation,
		Optimizer:     p.Optimizer,
		Schedule:      p.RateSchedule,
		Epochs:        p.Epochs,
		BatchSize:     p.BatchSize,
		LearningRate:  p.LearningRate,
		Momentum:      p.Momentum,
		WeightDecay:   p.WeightDecay,
		Noise:         p.Noise,
		Seed:          p.Seed,
		Role:          role,
		Dropout:       p.Dropout,
		EarlyStopping: neuralnet.EarlyStopping{MaxStaleEpochs: p.MaxStaleEpochs, HoldoutShare: p.HoldoutShare},
	}
}

// AddNetStorage adds the size of a net's loss curve and weights to the requirements.
func (r *Requirements) AddNetStorage(spec neuralnet.Spec) {
	const float32Bytes = 4
	lossCount := spec.Epochs
	if staleEpochs := spec.EarlyStopping.MaxStaleEpochs; staleEpochs > 0 {
		lossCount = min(lossCount, 1+staleEpochs)
	}
	r.BytesPerFit += float32Bytes * int64(lossCount)
	r.ParameterBytes += float32Bytes * int64(spec.NewNet(nil).CountParameters())
}

// TrainNets trains a block of nets in shared SIMD lanes or, if enough cores are
// idle for that to be faster, one at a time on each. The results are the same.
func TrainNets(
	ctx context.Context,
	inputs neuralnet.Inputs,
	targets neuralnet.Matrix,
	specs []neuralnet.Spec,
) ([]neuralnet.TrainingResult, error) {
	pool := workerpool.FromContext(ctx)
	if !neuralnet.IsFasterSeparately(specs, 1+pool.CountIdleSlots()) {
		return neuralnet.TrainNets(ctx, inputs, targets, specs)
	}
	trained := make([]neuralnet.TrainingResult, len(specs))
	err := pool.RunEach(ctx, len(specs), func(i int) error {
		single, err := neuralnet.TrainNets(ctx, inputs, targets, specs[i:i+1])
		copy(trained[i:], single)
		return err
	})
	if err != nil {
		return nil, err
	}
	return trained, nil
}

// StoreNet returns what is stored of a trained net.
func StoreNet(name string, trained neuralnet.TrainingResult) domain.Net {
	return domain.Net{Name: name, Weights: trained.Weights, Losses: trained.Losses, HoldoutLosses: trained.HoldoutLosses}
}

// RestoreNet returns the named net of a stored fit.
func RestoreNet(state domain.Fit, name string, spec neuralnet.Spec) (neuralnet.Net, error) {
	index := slices.IndexFunc(state.Nets, func(net domain.Net) bool { return net.Name == name })
	if index < 0 || len(state.Nets[index].Weights) != spec.NewNet(nil).CountParameters() {
		return neuralnet.Net{}, ErrInvalidState
	}
	return spec.NewNet(state.Nets[index].Weights), nil
}

// CheckDivergence returns a *DivergenceError, with the nets up to it, if a newly trained net has no weights.
func CheckDivergence(nets []domain.Net) error {
	for i, net := range nets {
		if len(net.Weights) == 0 {
			reason := fmt.Sprintf("net %s became non-finite in epoch %d; lower learning_rate", net.Name, len(net.Losses))
			return &DivergenceError{Reason: reason, Nets: nets[:i+1]}
		}
	}
	return nil
}
