package factor

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/pca"
	"example.com/tracker/trainers/scale"
)

var residualAutoencoderDefinition = model.FactorDefinition[AutoencoderParams]{
	Name:             "residual_ae",
	Help:             "PCA, and a net that is fitted to PCA's residuals",
	AlgorithmVersion: 1,
	GetTraits:        getNetTraits,
	New: func(params AutoencoderParams, setup model.Setup) (model.FactorModel, error) {
		return newResidualAutoencoder(params, setup), checkComponentCount(params.Bottleneck, setup)
	},
	GetRequirements: func(params AutoencoderParams, setup model.Setup) model.Requirements {
		return getNetRequirements(newResidualAutoencoder(params, setup).spec)
	},
}

// residualAutoencoder encodes with PCA, and adds to PCA's decoder a net from the
// standardised scores to PCA's residuals. The net's output starts at zero, so
// training starts from the PCA solution.
type residualAutoencoder struct {
	encoder PCA
	spec    neuralnet.Spec
}

func newResidualAutoencoder(params AutoencoderParams, setup model.Setup) *residualAutoencoder {
	spec := params.NewSpec("residual", params.listDecoderWidths(len(setup.ColumnNames)))
	spec.ZeroOutput = true
	encoder := PCA{ComponentCount: params.Bottleneck, Training: params.TrainingParams, RoundsLoadings: true}
	return &residualAutoencoder{encoder: encoder, spec: spec}
}

func (r *residualAutoencoder) getSpec() neuralnet.Spec { return r.spec }

func (r *residualAutoencoder) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	return model.FitSingle(ctx, r, windows)
}

func (r *residualAutoencoder) Restore(_ context.Context, windows []model.Curves, state domain.Fit) (model.Codec, error) {
	codec := &residualCodec{encoder: &pcaCodec{}}
	var err error
	if codec.encoder.basis, err = restoreBasis(state, windows[0].GetColumnCount(), r.encoder.ComponentCount); err != nil {
		return nil, err
	}
	if codec.scoreScaler, err = model.RestoreScaler(state, "score_scaler", r.encoder.ComponentCount); err != nil {
		return nil, err
	}
	residualScale, err := model.RestoreCoefficients(state, "residual_size", 1)
	if err != nil {
		return nil, err
	}
	codec.residualScale = residualScale[0]
	codec.net.Net, err = model.RestoreNet(state, netName, r.spec)
	return codec, err
}

func (r *residualAutoencoder) GetBatchKey() model.BatchKey {
	type residualGroup struct{ encoder PCA }
	return model.BatchKey{Group: residualGroup{r.encoder}}
}

func (r *residualAutoencoder) PlanBatches(estimators []model.FactorModel) []model.Batch {
	return planNetBatches(estimators)
}

func (r *residualAutoencoder) NewBatchFitter(estimators []model.FactorModel) model.BatchFitter[[]model.Curves, model.Codec] {
	return &residualFitter{encoder: r.encoder, specs: listNetSpecs(estimators)}
}

type residualFitter struct {
	encoder PCA
	specs   []neuralnet.Spec
}

func (f *residualFitter) FitBatch(ctx context.Context, windows [][]model.Curves, results []model.FitResult[model.Codec]) error {
	rows, weights := model.StackCurves(windows[0], f.encoder.Training.GetAgeWeights())
	encoder, err := f.encoder.fitRows(ctx, rows, weights, windows[0][0].GetMaturities())
	if err != nil {
		return err
	}
	rowCount, columnCount := rows.Dims()
	scores := mat.NewDense(rowCount, f.encoder.ComponentCount, nil)
	residuals := mat.NewDense(rowCount, columnCount, nil)
	projectRows(encoder.basis, rows, scores.RawMatrix().Data, residuals.RawMatrix().Data)
	residuals.Sub(encoder.basis.Scaler.TransformRows(rows), residuals)
	// The net is fitted to residuals of unit scale, so one learning rate suits every bottleneck.
	meanSquare := computeMeanSquare(residuals, weights)
	residualScale := math.Sqrt(meanSquare)
	if residualScale > 0 {
		residuals.Scale(1/residualScale, residuals)
	}
	scoreScaler := scale.FitWeighted(scores, weights)
	inputs := model.ConvertToFloat32(scoreScaler.TransformRows(scores))
	samples := curveSamples{inputs: inputs, targets: model.ConvertToFloat32(residuals), weights: weights, windows: windows[0]}
	nets, err := samples.trainNets(ctx, f.specs)
	for i, net := range nets {
		scaleLosses(net.Losses, meanSquare) // back to the scale of the run's mse
		scaleLosses(net.HoldoutLosses, meanSquare)
		results[i].FittedModel = &residualCodec{encoder: encoder, scoreScaler: scoreScaler, residualScale: residualScale, net: net}
		results[i].Err = model.CheckDivergence([]domain.Net{model.StoreNet(netName, net)})
	}
	return err
}

// scaleLosses leaves the bits of a NaN as they are.
func scaleLosses(losses []float32, factor float64) {
	for epoch, loss := range losses {
		if detmath.IsFinite(float64(loss)) {
			losses[epoch] = loss * float32(factor)
		}
	}
}

// projectRows writes the scores of rows, and the scaled rows that those stand for. Both are row-major.
func projectRows(basis pca.Basis, rows *mat.Dense, scores, scaled []float64) {
	rowCount, columnCount := rows.Dims()
	componentCount := len(basis.Components)
	for i := range rowCount {
		rowScores := scores[i*componentCount:][:componentCount]
		basis.EncodeRow(rows.RawRowView(i), rowScores)
		basis.DecodeScaled(rowScores, scaled[i*columnCount:][:columnCount])
	}
}

// computeMeanSquare weights each row of x, unless weights is nil.
func computeMeanSquare(x *mat.Dense, weights []float64) float64 {
	values := x.RawMatrix().Data
	if weights == nil {
		return detmath.ComputeDotProduct(values, values) / float64(len(values))
	}
	sum := 0.0
	for i, weight := range weights {
		sum += float64(weight * detmath.ComputeDotProduct(x.RawRowView(i), x.RawRowView(i)))
	}
	return sum / detmath.ComputeMean(weights) / float64(len(values))
}

type residualCodec struct {
	encoder       *pcaCodec
	scoreScaler   scale.Scaler
	residualScale float64
	net           neuralnet.TrainingResult
}

func (c *residualCodec) GetState() domain.Fit {
	state := c.encoder.GetState()
	state.Nets = []domain.Net{model.StoreNet(netName, c.net)}
	state.Coefficients = append(state.Coefficients,
		model.StoreScaler("score_scaler", c.scoreScaler),
		domain.Coefficients{Name: "residual_size", Values: []float64{c.residualScale}})
	return state
}

func (c *residualCodec) GetLoadings() [][]float64 { return c.encoder.GetLoadings() }

func (c *residualCodec) Transform(_ context.Context, curves model.Curves, features, reconstructed []float64) error {
	projectRows(c.encoder.basis, curves.GetMatrix(), features, reconstructed)
	scores := mat.NewDense(curves.GetRowCount(), len(c.scoreScaler.Mean), features)
	for i, correction := range c.net.ComputeOutputs(model.ConvertToFloat32(c.scoreScaler.TransformRows(scores))).Data {
		reconstructed[i] += float64(c.residualScale * float64(correction))
	}
	model.InverseTransform(c.encoder.basis.Scaler, reconstructed)
	return nil
}
