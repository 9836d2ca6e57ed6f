package factor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/nelsonsiegel"
)

var (
	nelsonSiegelDefinition = defineParametricCurve("nelson_siegel", "Nelson-Siegel level, slope and curvature", 1)
	svenssonDefinition     = defineParametricCurve("svensson", "Nelson-Siegel with a second curvature", 2)
)

// FixedDecayParams are the params of a Nelson-Siegel curve whose decay is not fitted.
type FixedDecayParams struct {
	Decay float64 `param:"decay" default:"0.7308" range:"[0.01,100]" help:"per year"`
}

type parametricCurveParams struct {
	Decay optionalDecay `param:"decay" default:"0.7308" help:"per year, or \"fit\" for each curve's own"`
}

// optionalDecay is 0 for "fit".
type optionalDecay float64

func (optionalDecay) ParseParam(value domain.Value, data *domain.Dataset) (domain.Value, error) {
	if strings.EqualFold(value.Text, "fit") {
		return domain.NewStringValue("fit"), nil
	}
	return model.ListParams[FixedDecayParams]()[0].Parse(value, data)
}

func defineParametricCurve(name, help string, curvatureCount int) model.FactorDefinition[parametricCurveParams] {
	return model.FactorDefinition[parametricCurveParams]{
		Name:             name,
		Help:             help,
		AlgorithmVersion: 1,
		GetTraits: func(params parametricCurveParams) domain.Traits {
			traits := domain.Traits{BetaCount: 2 + curvatureCount, FactorCount: 2 + curvatureCount}
			if params.Decay == 0 {
				traits.FactorCount += curvatureCount
			}
			return traits
		},
		GetRequirements: acceptGaps[parametricCurveParams],
		New: func(params parametricCurveParams, setup model.Setup) (model.FactorModel, error) {
			curve, err := NewParametricCurve(setup.ColumnNames, curvatureCount, float64(params.Decay))
			if err != nil {
				return nil, fmt.Errorf("columns %s: %w", strings.Join(setup.ColumnNames, ", "), err)
			}
			return curve, nil
		},
	}
}

// ParametricCurve fits each curve on its own, so it takes nothing from a training
// window, and is its own Codec. Its features are the betas, then any fitted decays.
type ParametricCurve struct {
	fitter *nelsonsiegel.Fitter
}

// NewParametricCurve returns a Nelson-Siegel curve, or Svensson's if curvatureCount is 2. A decay of 0 is fitted to each curve.
func NewParametricCurve(columnNames []string, curvatureCount int, decay float64) (*ParametricCurve, error) {
	maturities := timeseries.ParseMaturities(columnNames)
	if maturities == nil {
		return nil, errors.New("every column must be a maturity, such as 6M or 10Y; list those in columns")
	}
	fitter, err := nelsonsiegel.NewFitter(maturities, curvatureCount == 2, decay)
	return &ParametricCurve{fitter: fitter}, err
}

// Fit implements model.Estimator.
func (p *ParametricCurve) Fit(context.Context, []model.Curves) (model.Codec, error) { return p, nil }

// Restore implements model.Estimator.
func (p *ParametricCurve) Restore(context.Context, []model.Curves, domain.Fit) (model.Codec, error) {
	return p, nil
}

// GetState implements model.Codec.
func (p *ParametricCurve) GetState() domain.Fit { return domain.Fit{} }

// Transform implements model.Codec.
func (p *ParametricCurve) Transform(ctx context.Context, curves model.Curves, features, reconstructed []float64) error {
	fitter := nelsonsiegel.NewGapFitter(p.fitter)
	return transformEachCurve(ctx, curves, features, reconstructed, func(yields, parameters, decoded []float64) {
		curve, isDetermined := fitter.FitYields(yields)
		if !isDetermined {
			floats.AddConst(math.NaN(), parameters)
			return
		}
		copy(decoded, curve.ComputeYields(curves.GetMaturities()))
		betaCount := copy(parameters, curve.Betas)
		copy(parameters[betaCount:], curve.Decays) // there is room for them only if they are fitted
	})
}
