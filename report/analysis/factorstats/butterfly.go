package factorstats

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/trainers/moments"
	"example.com/tracker/trainers/pca"
)

// DefaultButterflyWindow is two years of daily changes.
const DefaultButterflyWindow = 504

// DefaultLegs are the legs of the most quoted butterfly.
var DefaultLegs = []string{"2Y", "5Y", "10Y"}

// Butterfly is a spread between three maturities that is hedged against level and slope.
type Butterfly struct {
	Group        *analysis.Group
	Legs         []string // the series of the short wing, the belly and the long wing
	WindowLength int
	Points       []ButterflyPoint // oldest first; never empty
}

// ButterflyPoint is a butterfly on one date, from the window that ends on it. A value that the window does not determine is NaN.
type ButterflyPoint struct {
	Date timeseries.Date
	// The weights make belly - ShortWeight·short - LongWeight·long insensitive to the
	// first two principal components of the covariance of the curve's changes.
	ShortWeight, LongWeight float64
	// Spread is that combination of the date's levels, in the data's units.
	Spread float64
	// ZScore is Spread less its mean, over its sd (with n-1), on the window's levels with this date's weights.
	ZScore float64
}

// ComputeButterflies returns each data set's butterfly on the last date up to At or,
// if At is nil, on every date that has a full window. It needs no run.
func ComputeButterflies(study *analysis.Study, o Options) ([]Butterfly, error) {
	return computeForDatasets(study, o, o.computeButterfly)
}

func (o Options) computeButterfly(group *analysis.Group) (Butterfly, error) {
	data := group.Data
	levels := SelectCurve(data.GetLevels(), data.Table.Names)
	changes, firstChange := levels.ComputeChanges(), 1
	if data.Settings.Differenced {
		changes, firstChange = SelectCurve(data.Table, data.Table.Names), 0
	}
	legNames := o.Legs
	if legNames == nil {
		legNames = DefaultLegs
	}
	legs, err := findLegs(legNames, levels.Names)
	if err != nil {
		return Butterfly{}, err
	}
	rowCount, err := o.countRowsUpToAt(levels)
	if err != nil {
		return Butterfly{}, err
	}
	length := cmp.Or(o.Window, DefaultButterflyWindow)
	if err := checkWindowLength(length, levels.Dates[firstChange:rowCount], "change"); err != nil {
		return Butterfly{}, err
	}
	firstEnd := firstChange + length
	if o.At != nil {
		firstEnd = rowCount
	}

	butterfly := Butterfly{Group: group, Legs: sliceutil.GatherByIndex(levels.Names, legs), WindowLength: length}
	legLevels := sliceutil.GatherByIndex(levels.Columns, legs)
	changeWindow := newMomentsWindow(changes.Columns)
	levelWindow := newMomentsWindow(legLevels)
	fitter := pca.NewCovarianceFitter(len(levels.Names), pca.Options{ComponentCount: 2})
	for end := firstEnd; end <= rowCount; end++ {
		point := ButterflyPoint{Date: levels.Dates[end-1], ShortWeight: math.NaN(), LongWeight: math.NaN()}
		changeMoments, err := changeWindow.ComputeMoments(context.Background(), end-length, end)
		if err != nil {
			return butterfly, err
		}
		if changeMoments.RowCount >= minWindowRows {
			basis, err := fitter.FitMoments(context.Background(), changeMoments)
			if err != nil {
				return butterfly, err
			}
			point.ShortWeight, point.LongWeight = solveWingWeights(basis, legs)
		}
		weights := []float64{-point.ShortWeight, 1, -point.LongWeight}
		for leg, weight := range weights {
			point.Spread += weight * legLevels[leg][end-1]
		}
		levelMoments, err := levelWindow.ComputeMoments(context.Background(), end-length, end)
		if err != nil {
			return butterfly, err
		}
		point.ZScore = computeZScore(point.Spread, weights, levelMoments)
		butterfly.Points = append(butterfly.Points, point)
	}
	return butterfly, nil
}

// findLegs returns the index of each leg among a curve's names. A leg may be any spelling of its maturity, such as 24M for 2Y.
func findLegs(legs, curveNames []string) ([]int, error) {
	years := timeseries.ParseMaturities(legs)
	if len(legs) != 3 || years == nil || years[0] >= years[1] || years[1] >= years[2] {
		return nil, usererror.Errorf("the legs %s are not three maturities in ascending order; "+
			"give the short wing, the belly and the long wing, such as %s", strings.Join(legs,
			","), strings.Join(DefaultLegs, ","))
	}
	indices := make([]int, len(legs))
	for i, leg := range legs {
		if indices[i] = slices.Index(timeseries.ParseMaturities(curveNames), years[i]); indices[i] < 0 {
			return nil, usererror.Errorf("the leg %s is not among its maturities (%s); change %s, or add it to the config's columns",
				leg, cmp.Or(strings.Join(curveNames, ", "), "it has none"), usererror.Option("legs"))
		}
	}
	return indices, nil
}

// solveWingWeights returns the weights for which, in each of the two components,
// short·loading[short wing] + long·loading[long wing] = loading[belly].
// They are NaN if the second component has no variance, or the wings' loadings are collinear.
func solveWingWeights(basis pca.Basis, legs []int) (short, long float64) {
	const tolerance = 1e-12
	first, second := basis.Components[0], basis.Components[1]
	computeDeterminant := func(i, j int) float64 { return first[legs[i]]*second[legs[j]] - first[legs[j]]*second[legs[i]] }
	determinant := computeDeterminant(0, 2)
	if basis.Variances[1] <= tolerance*basis.Variances[0] || math.Abs(determinant) <= tolerance {
		return math.NaN(), math.NaN()
	}
	return computeDeterminant(1, 2) / determinant, computeDeterminant(0, 1) / determinant
}

// computeZScore standardises spread by the moments of the legs' weighted sum. It is NaN if that sum is constant.
func computeZScore(spread float64, weights []float64, legMoments *moments.Moments) float64 {
	// minVarianceRatio is the share of the legs' own variation below which the sum's is rounding error.
	const minVarianceRatio = 1e-12
	var mean, squares, legSquares float64
	for i, weight := range weights {
		mean += weight * legMoments.GetMean(i)
		legSquares += weight * weight * legMoments.SumsOfSquares[i]
		for j, other := range weights {
			squares += weight * other * legMoments.GetCrossProduct(i, j)
		}
	}
	if squares <= minVarianceRatio*legSquares {
		return math.NaN()
	}
	return (spread - mean) / math.Sqrt(squares/float64(legMoments.RowCount-1))
}
