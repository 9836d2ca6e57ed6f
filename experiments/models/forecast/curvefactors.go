package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/pca"
)

var errNoCurve = errors.New(`the data set has no curve; add one, such as curve = ["1Y", "2Y", "5Y", "10Y"]`)

// A forecast run stores its factor model's scaler and net under names of their own.
var (
	storedFactorNames   = map[string]string{"scaler": "curve_scaler", "main": "factors"}
	restoredFactorNames = map[string]string{"curve_scaler": "scaler", "factors": "main"}
)

// newFactorModel returns the model of a run's curve factors, or nil if it has none.
func newFactorModel(params InputParams, netParams model.NetParams, setup model.Setup, feedsNet bool) (model.FactorModel, error) {
	curveNames := setup.Settings.Curve
	bottleneck := factor.BottleneckParams{Bottleneck: params.FactorCount}
	training := factor.TrainingParams{ScalingParams: params.CurveScaling}
	switch {
	case params.Factors == noFactors:
		return nil, nil
	case curveNames == nil:
		return nil, errNoCurve
	case params.Factors == nelsonSiegelFactors:
		return factor.NewParametricCurve(curveNames, 1, params.NelsonSiegel.Decay)
	case params.FactorCount > len(curveNames):
		return nil, fmt.Errorf("a curve of %d maturities has no %d factors; lower n_factors", len(curveNames), params.FactorCount)
	case params.Factors == pcaFactors:
		return &factor.PCA{ComponentCount: params.FactorCount, Training: training, RoundsLoadings: feedsNet}, nil
	case params.Factors == shadowPCAFactors:
		return factor.NewShadowPCA(factor.ShadowPCAParams{BottleneckParams: bottleneck, ShadowAgeParams: params.ShadowPCA}, setup.GetUnit())
	}
	autoencoderParams := factor.AutoencoderParams{BottleneckParams: bottleneck, NetParams: netParams, TrainingParams: training}
	return factor.NewAutoencoder(autoencoderParams, len(curveNames)), nil
}

// gatherCurves returns the curves on some rows, which must be complete.
func gatherCurves(history model.History, rows []int, maturities []float64) model.Curves {
	table := &model.CurveTable{
		Values:      model.GatherRows(history.GetCurve(), rows).RawMatrix().Data,
		ColumnCount: len(maturities),
		Dates:       sliceutil.GatherByIndex(history.GetDates(), rows),
		Maturities:  maturities,
	}
	return table.SliceRows(0, len(rows))
}

// curveFactors is a factor model that was fitted to the curves at a window's origins.
type curveFactors struct {
	codec       model.Codec
	factorCount int
	maturities  []float64
}

func (c *curveFactors) getState() domain.Fit {
	return renameArrays(c.codec.GetState(), storedFactorNames)
}

// renameArrays swaps nothing but names. An array that already has one of the new names is dropped.
func renameArrays(state domain.Fit, newNames map[string]string) domain.Fit {
	getNewName := func(name string) (string, bool) {
		if newName, isRenamed := newNames[name]; isRenamed {
			return newName, true
		}
		for _, newName := range newNames {
			if name == newName {
				return "", false
			}
		}
		return name, true
	}
	var renamed domain.Fit
	var isKept bool
	for _, net := range state.Nets {
		if net.Name, isKept = getNewName(net.Name); isKept {
			renamed.Nets = append(renamed.Nets, net)
		}
	}
	for _, coefficients := range state.Coefficients {
		if coefficients.Name, isKept = getNewName(coefficients.Name); isKept {
			renamed.Coefficients = append(renamed.Coefficients, coefficients)
		}
	}
	return renamed
}

// encodeRows returns the factors on rows that have the whole curve.
func (c *curveFactors) encodeRows(ctx context.Context, history model.History, rows []int) (*mat.Dense, error) {
	features := make([]float64, len(rows)*c.factorCount)
	reconstructed := make([]float64, len(rows)*len(c.maturities))
	err := c.codec.Transform(ctx, gatherCurves(history, rows, c.maturities), features, reconstructed)
	return mat.NewDense(len(rows), c.factorCount, features), err
}

// computeFeatures returns the factors on every row, and NaN where the curve is incomplete.
func (c *curveFactors) computeFeatures(ctx context.Context, history model.History) (domain.Features, error) {
	columns := history.GetCurve()
	var rows []int
	for row := range history.GetRowCount() {
		if model.IsRowComplete(columns, row) {
			rows = append(rows, row)
		}
	}
	factors, err := c.encodeRows(ctx, history, rows)
	if err != nil {
		return domain.Features{}, err
	}
	values := slices.Repeat([]float32{float32(math.NaN())}, c.factorCount*history.GetRowCount())
	for i, row := range rows {
		for j, value := range factors.RawRowView(i) {
			values[row*c.factorCount+j] = float32(value)
		}
	}
	return domain.Features{FactorCount: c.factorCount, Values: values}, nil
}

// lapackPCA is a PCA that is fitted by pca.FitRowsWithLAPACK.
type lapackPCA struct{ *factor.PCA }

func (p lapackPCA) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	basis, err := pca.FitRowsWithLAPACK(windows[0].GetMatrix(), p.ComponentCount, windows[0].GetMaturities())
	if err != nil {
		return nil, err
	}
	return p.Restore(ctx, windows, factor.StoreBasis(basis))
}
