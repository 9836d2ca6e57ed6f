package factor

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/shadowpca"
)

// ShadowPCAParams are the params of shadow_pca.
type ShadowPCAParams struct {
	BottleneckParams
	HalfLifeParams
	ShadowAgeParams
	model.TrainOnParams
}

// GetAgeWeights implements model.AgeWeightsProvider.
func (p ShadowPCAParams) GetAgeWeights() model.AgeWeights {
	return model.AgeWeights{HalfLife: float64(p.HalfLife), Power: p.AgePower}
}

// ShadowAgeParams favour recent rows by default, since the loadings of shadow rates drift.
type ShadowAgeParams struct {
	AgePower float64 `param:"age_power" default:"1.5" range:"[0,10]" help:"a training row's weight is (1 + age in years / 0.25)^-age_power"`
}

var shadowPCADefinition = model.FactorDefinition[ShadowPCAParams]{
	Name:             "shadow_pca",
	Help:             "principal components of shadow rates, with a decoder that knows the lower bound",
	AlgorithmVersion: 1,
	GetTraits: func(params ShadowPCAParams) domain.Traits {
		return domain.Traits{FactorCount: params.Bottleneck, ExactFeatures: true, ExactOutputs: true}
	},
	GetRequirements: acceptGaps[ShadowPCAParams],
	New: func(params ShadowPCAParams, setup model.Setup) (model.FactorModel, error) {
		if setup.Settings.Differenced {
			return nil, errors.New(`the lower bound applies to levels, and the data set has transform = "diff"; use pca for changes`)
		}
		if err := checkComponentCount(params.Bottleneck, setup); err != nil {
			return nil, err
		}
		return NewShadowPCA(params, setup.GetUnit())
	},
}

// floorName names the stored lower bound, which is in percent.
const floorName = "floor"

// shadowPCA converts yields to percent for package shadowpca, whose link function assumes that unit.
type shadowPCA struct {
	params         ShadowPCAParams
	percentPerUnit float64
}

// NewShadowPCA returns the model of yields in the given unit, which must be known.
func NewShadowPCA(params ShadowPCAParams, unit domain.Unit) (model.FactorModel, error) {
	percentPerUnit := unit.GetBasisPoints() / domain.UnitPercent.GetBasisPoints()
	if math.IsNaN(percentPerUnit) {
		return nil, errors.New(`the lower bound depends on the unit of the yields, which their values do not show; ` +
			`add unit = "percent", "bp" or "decimal" to the data set`)
	}
	return &shadowPCA{params: params, percentPerUnit: percentPerUnit}, nil
}

func (s *shadowPCA) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	rows, weights := model.StackCurves(windows, s.params.GetAgeWeights())
	if s.percentPerUnit != 1 {
		rows = mat.DenseCopyOf(rows)
		rows.Scale(s.percentPerUnit, rows)
	}
	fitted, err := shadowpca.FitYields(ctx, rows, weights, windows[0].GetMaturities(), s.params.Bottleneck)
	return &shadowCodec{model: fitted, percentPerUnit: s.percentPerUnit}, err
}

func (s *shadowPCA) Restore(_ context.Context, windows []model.Curves, state domain.Fit) (model.Codec, error) {
	basis, err := restoreBasis(state, windows[0].GetColumnCount(), s.params.Bottleneck)
	if err != nil {
		return nil, err
	}
	floor, err := model.RestoreCoefficients(state, floorName, 1)
	if err != nil {
		return nil, err
	}
	return &shadowCodec{model: shadowpca.Model{Floor: floor[0], Basis: basis}, percentPerUnit: s.percentPerUnit}, nil
}

type shadowCodec struct {
	model          shadowpca.Model
	percentPerUnit float64
}

func (c *shadowCodec) GetState() domain.Fit {
	state := StoreBasis(c.model.Basis)
	state.Coefficients = append(state.Coefficients, domain.Coefficients{Name: floorName, Values: []float64{c.model.Floor}})
	return state
}

func (c *shadowCodec) GetLoadings() [][]float64 { return c.model.Basis.Components }

func (c *shadowCodec) Transform(ctx context.Context, curves model.Curves, features, reconstructed []float64) error {
	encoder := shadowpca.NewEncoder(curves.GetColumnCount(), len(c.model.Basis.Components))
	return transformEachCurve(ctx, curves, features, reconstructed, func(curve, factors, decoded []float64) {
		floats.ScaleTo(decoded, c.percentPerUnit, curve)
		encoder.EncodeYields(c.model, decoded, factors)
		c.model.DecodeFactors(factors, decoded)
		floats.Scale(1/c.percentPerUnit, decoded)
	})
}
