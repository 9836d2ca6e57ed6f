package factor

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/pca"
)

type pcaParams struct {
	BottleneckParams
	TrainingParams
}

var pcaDefinition = model.FactorDefinition[pcaParams]{
	Name:             "pca",
	Help:             "principal components",
	AlgorithmVersion: 1,
	Role:             domain.RoleLinearFactors,
	GetTraits:        func(params pcaParams) domain.Traits { return domain.Traits{FactorCount: params.Bottleneck} },
	GetRequirements:  acceptGaps[pcaParams],
	New: func(params pcaParams, setup model.Setup) (model.FactorModel, error) {
		estimator := &batchedPCA{
			PCA:         PCA{ComponentCount: params.Bottleneck, Training: params.TrainingParams},
			columnCount: len(setup.ColumnNames),
			schedule:    setup.Schedule,
		}
		return estimator, checkComponentCount(params.Bottleneck, setup)
	},
}

// PCA keeps the first principal components of the scaled curves.
type PCA struct {
	ComponentCount int
	Training       TrainingParams
	// RoundsLoadings is set if the features are the inputs of a net: see pca.Basis.QuantizeLoadings.
	RoundsLoadings bool
}

// Fit implements model.Estimator.
func (p *PCA) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	rows, weights := model.StackCurves(windows, p.Training.GetAgeWeights())
	return p.fitRows(ctx, rows, weights, windows[0].GetMaturities())
}

func (p *PCA) fitRows(ctx context.Context, rows *mat.Dense, weights, maturities []float64) (*pcaCodec, error) {
	options := p.getOptions(maturities)
	basis, err := pca.FitRows(ctx, rows, weights, options)
	if err == nil && weights == nil && options.Standardize && hasArbitraryComponent(basis) {
		basis, err = pca.FitRowsWithLAPACK(rows, p.ComponentCount, maturities)
	}
	if p.RoundsLoadings {
		basis.QuantizeLoadings()
	}
	return &pcaCodec{basis: basis}, err
}

// hasArbitraryComponent reports whether the last component has no variance, so that the eigensolver decides
// its direction. Runs of algorithm version 1 have LAPACK's choice, for as many series as that solves promptly.
func hasArbitraryComponent(basis pca.Basis) bool {
	const minVarianceShare, maxSeriesCount = 1e-12, 400
	lastVariance := basis.Variances[len(basis.Variances)-1]
	return lastVariance <= minVarianceShare*basis.TotalVariance && len(basis.Scaler.Mean) <= maxSeriesCount
}

func (p *PCA) getOptions(maturities []float64) pca.Options {
	return pca.Options{ComponentCount: p.ComponentCount, Standardize: p.Training.Scaling != CenterOnly, Years: maturities}
}

// Restore implements model.Estimator.
func (p *PCA) Restore(_ context.Context, windows []model.Curves, state domain.Fit) (model.Codec, error) {
	basis, err := restoreBasis(state, windows[0].GetColumnCount(), p.ComponentCount)
	return &pcaCodec{basis: basis}, err
}

// loadingsName names the stored loadings, which have a row for each series.
const loadingsName = "loadings"

// StoreBasis returns the state from which PCA restores a basis.
func StoreBasis(basis pca.Basis) domain.Fit {
	loadings := domain.Coefficients{Name: loadingsName}
	for j := range basis.Scaler.Mean {
		for _, component := range basis.Components {
			loadings.Values = append(loadings.Values, component[j])
		}
	}
	return domain.Fit{Coefficients: []domain.Coefficients{loadings, model.StoreScaler(scalerName, basis.Scaler)}}
}

func restoreBasis(state domain.Fit, columnCount, componentCount int) (pca.Basis, error) {
	scaler, err := model.RestoreScaler(state, scalerName, columnCount)
	if err != nil {
		return pca.Basis{}, err
	}
	loadings, err := model.RestoreCoefficients(state, loadingsName, columnCount*componentCount)
	if err != nil {
		return pca.Basis{}, err
	}
	basis := pca.Basis{Scaler: scaler}
	for k := range componentCount {
		basis.Components = append(basis.Components, mat.Col(nil, k, mat.NewDense(columnCount, componentCount, loadings)))
	}
	return basis, nil
}

type pcaCodec struct{ basis pca.Basis }

func (c *pcaCodec) GetState() domain.Fit { return StoreBasis(c.basis) }

func (c *pcaCodec) GetLoadings() [][]float64 { return c.basis.Components }

func (c *pcaCodec) Transform(ctx context.Context, curves model.Curves, features, reconstructed []float64) error {
	return transformEachCurve(ctx, curves, features, reconstructed, func(curve, scores, decoded []float64) {
		c.basis.EncodeRow(curve, scores)
		c.basis.DecodeScores(scores, decoded)
	})
}
