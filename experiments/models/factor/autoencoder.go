package factor

import (
	"context"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/scale"
)

var autoencoderDefinition = model.FactorDefinition[AutoencoderParams]{
	Name:             "ae",
	Help:             "autoencoder",
	AlgorithmVersion: 1,
	GetTraits:        getAutoencoderTraits,
	New: func(params AutoencoderParams, setup model.Setup) (model.FactorModel, error) {
		return NewAutoencoder(params, len(setup.ColumnNames)), nil
	},
	GetRequirements: func(params AutoencoderParams, setup model.Setup) model.Requirements {
		return getNetRequirements(NewAutoencoder(params, len(setup.ColumnNames)).spec)
	},
}

func getAutoencoderTraits(params AutoencoderParams) domain.Traits {
	traits := getNetTraits(params)
	traits.SeededFeatures = true
	return traits
}

// Autoencoder trains a net to copy each standardised curve through a bottleneck.
type Autoencoder struct {
	spec     neuralnet.Spec
	training TrainingParams
}

// NewAutoencoder returns the autoencoder of curves with columnCount series.
func NewAutoencoder(params AutoencoderParams, columnCount int) *Autoencoder {
	spec := params.NewSpec("autoencoder", []int{columnCount}, params.Hidden.ListWidths(), params.listDecoderWidths(columnCount))
	spec.BottleneckLayer = len(spec.Widths) / 2
	return &Autoencoder{spec: spec, training: params.TrainingParams}
}

func (a *Autoencoder) getSpec() neuralnet.Spec { return a.spec }

// Fit implements model.Estimator.
func (a *Autoencoder) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	return model.FitSingle(ctx, a, windows)
}

// Restore implements model.Estimator.
func (a *Autoencoder) Restore(_ context.Context, windows []model.Curves, state domain.Fit) (model.Codec, error) {
	scaler, err := model.RestoreScaler(state, scalerName, windows[0].GetColumnCount())
	if err != nil {
		return nil, err
	}
	net, err := model.RestoreNet(state, netName, a.spec)
	return &autoencoderCodec{inputs: &netInputs{scaler: scaler}, net: neuralnet.TrainingResult{Net: net}}, err
}

// GetBatchKey implements model.Batcher.
func (a *Autoencoder) GetBatchKey() model.BatchKey {
	type autoencoderGroup struct{ training TrainingParams }
	return model.BatchKey{Group: autoencoderGroup{training: a.training}}
}

// PlanBatches implements model.Batcher.
func (a *Autoencoder) PlanBatches(estimators []model.FactorModel) []model.Batch {
	return planNetBatches(estimators)
}

// NewBatchFitter implements model.Batcher.
func (a *Autoencoder) NewBatchFitter(estimators []model.FactorModel) model.BatchFitter[[]model.Curves, model.Codec] {
	return autoencoderFitter{specs: listNetSpecs(estimators), training: a.training}
}

type autoencoderFitter struct {
	specs    []neuralnet.Spec
	training TrainingParams
}

func (f autoencoderFitter) FitBatch(ctx context.Context, windows [][]model.Curves, results []model.FitResult[model.Codec]) error {
	rows, weights := model.StackCurves(windows[0], f.training.GetAgeWeights())
	inputs := &netInputs{scaler: fitCurveScaler(rows, weights, f.training.Scaling)}
	standardised := model.ConvertToFloat32(inputs.scaler.TransformRows(rows))
	samples := curveSamples{inputs: standardised, targets: standardised, weights: weights, windows: windows[0]}
	if lookback := f.specs[0].Lookback; lookback > 0 {
		samples.inputs = gatherCurveSequences(windows[0], inputs.scaler, lookback)
	}
	nets, err := samples.trainNets(ctx, f.specs)
	for i, net := range nets {
		results[i].FittedModel = &autoencoderCodec{inputs: inputs, net: net}
		results[i].Err = model.CheckDivergence([]domain.Net{model.StoreNet(netName, net)})
	}
	return err
}

// netInputs standardises each range of curves once for all the nets of a batch.
type netInputs struct {
	scaler scale.Scaler
	cache  model.Cache
}

// standardiseCurves takes a lookback of 0 for a dense net.
func (n *netInputs) standardiseCurves(curves model.Curves, lookback int) neuralnet.Inputs {
	standardised, _ := model.GetOrCompute(&n.cache, curves, func() (neuralnet.Inputs, error) {
		if lookback > 0 {
			return gatherCurveSequences([]model.Curves{curves}, n.scaler, lookback), nil
		}
		return model.ConvertToFloat32(n.scaler.TransformRows(curves.GetMatrix())), nil
	})
	return standardised
}

type autoencoderCodec struct {
	inputs *netInputs
	net    neuralnet.TrainingResult
}

func (c *autoencoderCodec) GetState() domain.Fit {
	return domain.Fit{
		Nets:         []domain.Net{model.StoreNet(netName, c.net)},
		Coefficients: []domain.Coefficients{model.StoreScaler(scalerName, c.inputs.scaler)},
	}
}

func (c *autoencoderCodec) Transform(ctx context.Context, curves model.Curves, features, reconstructed []float64) error {
	layerCount := len(c.net.Widths) - 1
	code, err := c.net.ComputeLayer(ctx, layerCount/2, c.inputs.standardiseCurves(curves, c.net.Lookback))
	if err != nil {
		return err
	}
	model.CopyToFloat64(features, code)
	model.CopyToFloat64(reconstructed, c.net.ApplyLayers(layerCount/2, layerCount, code))
	model.InverseTransform(c.inputs.scaler, reconstructed)
	return nil
}
