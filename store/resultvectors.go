package store

import (
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// listVectors lists a result's arrays; addVector is its inverse.
func listVectors(result *domain.Result) []vector {
	vectors := listFitVectors(result)
	for split, series := range result.Forecasts {
		if len(series.Origins) == 0 {
			continue
		}
		forecasts := vector{fit: series.FitDates[0], kind: ForecastKind, name: domain.Split(split).String(), startIndex: series.Origins[0]}
		segments := forecasts
		forecasts.float64Values = spreadByRow(series.Origins, series.Values, math.NaN())
		if slices.ContainsFunc(series.FitDates, func(date timeseries.Date) bool { return date != forecasts.fit }) {
			forecasts.fitDates = spreadByRow(series.Origins, series.FitDates, 0)
		}
		vectors = append(vectors, forecasts)
		if series.Segments == nil {
			continue
		}
		numbers := make([]float32, len(series.Segments))
		for i, segment := range series.Segments {
			numbers[i] = float32(segment)
		}
		segments.kind = SegmentKind
		segments.float32Values = spreadByRow(series.Origins, numbers, float32(math.NaN()))
		vectors = append(vectors, segments)
	}
	return vectors
}

// listFitVectors lists all arrays but the forecasts.
func listFitVectors(result *domain.Result) []vector {
	vectorCount := 1
	for _, fit := range result.Fits {
		vectorCount += 3*len(fit.Nets) + len(fit.Coefficients)
	}
	vectors := make([]vector, 0, vectorCount)
	vectors = append(vectors, vector{kind: FeatureKind, stride: result.Features.FactorCount, float32Values: result.Features.Values})
	for _, fit := range result.Fits {
		for _, net := range fit.Nets {
			vectors = append(vectors,
				vector{fit: fit.LastDate, kind: LossKind, name: net.Name, float32Values: net.Losses},
				vector{fit: fit.LastDate, kind: HoldoutLossKind, name: net.Name, float32Values: net.HoldoutLosses},
				vector{fit: fit.LastDate, kind: WeightKind, name: net.Name, float32Values: net.Weights})
		}
		for _, coefficients := range fit.Coefficients {
			vectors = append(
				vectors,
				vector{fit: fit.LastDate, kind: CoefficientKind, name: coefficients.Name, float64Values: coefficients.Values},
			)
		}
	}
	return vectors
}

// spreadByRow lays values out by row from the first of rows, with filler between. It may return values itself.
func spreadByRow[T any](rows []int, values []T, filler T) []T {
	length := rows[len(rows)-1] - rows[0] + 1
	if length == len(values) {
		return values
	}
	spread := slices.Repeat([]T{filler}, length)
	for i, row := range rows {
		spread[row-rows[0]] = values[i]
	}
	return spread
}

// addVector adds an array to a result. Arrays must come in the order in which they
// were written. A split's forecasts may come in several, such as one for each fit.
func addVector(result *domain.Result, array vector) error {
	switch array.kind {
	case FeatureKind:
		result.Features = domain.Features{FactorCount: array.stride, Values: array.float32Values}
	case LossKind:
		findOrAddNet(findOrAddFit(result, array.fit), array.name).Losses = array.float32Values
	case HoldoutLossKind:
		findOrAddNet(findOrAddFit(result, array.fit), array.name).HoldoutLosses = array.float32Values
	case WeightKind:
		findOrAddNet(findOrAddFit(result, array.fit), array.name).Weights = array.float32Values
	case CoefficientKind:
		fit := findOrAddFit(result, array.fit)
		fit.Coefficients = append(fit.Coefficients, domain.Coefficients{Name: array.name, Values: array.float64Values})
	case ForecastKind, SegmentKind:
		split := slices.Index(domain.SplitNames[:], array.name)
		if split < 0 {
			return errMalformedArray
		}
		if array.kind == ForecastKind {
			return appendForecasts(&result.Forecasts[split], array)
		}
		return appendSegments(&result.Forecasts[split], array.float32Values)
	}
	return nil
}

func appendForecasts(series *domain.ForecastSeries, array vector) error {
	previousCount := len(series.Origins)
	isOutOfOrder := previousCount > 0 && array.startIndex <= series.Origins[previousCount-1]
	if isOutOfOrder || array.fitDates != nil && len(array.fitDates) != len(array.float64Values) {
		return errMalformedArray
	}
	series.Origins = slices.Grow(series.Origins, len(array.float64Values))
	series.FitDates = slices.Grow(series.FitDates, len(array.float64Values))
	if previousCount == 0 {
		series.Values = array.float64Values[:0]
	}
	for i, value := range array.float64Values {
		if math.IsNaN(value) {
			continue
		}
		fitDate := array.fit
		if array.fitDates != nil {
			fitDate = array.fitDates[i]
		}
		series.Origins = append(series.Origins, array.startIndex+i)
		series.FitDates = append(series.FitDates, fitDate)
		series.Values = append(series.Values, value)
	}
	if len(series.Origins) == previousCount {
		return errMalformedArray
	}
	return nil
}

// appendSegments ignores the segments of forecasts that were not read.
func appendSegments(series *domain.ForecastSeries, segmentsByRow []float32) error {
	if series.Origins == nil {
		return nil
	}
	for _, segment := range segmentsByRow {
		if !math.IsNaN(float64(segment)) {
			series.Segments = append(series.Segments, int(segment))
		}
	}
	if len(series.Segments) != len(series.Values) {
		return errMalformedArray
	}
	return nil
}

// findOrAddFit returns the fit with that last training date.
func findOrAddFit(result *domain.Result, lastDate timeseries.Date) *domain.Fit {
	index, isFound := slices.BinarySearchFunc(result.Fits, lastDate, func(fit domain.Fit, date timeseries.Date) int {
		return int(fit.LastDate - date)
	})
	if !isFound {
		result.Fits = slices.Insert(result.Fits, index, domain.Fit{LastDate: lastDate})
	}
	return &result.Fits[index]
}

// findOrAddNet returns the net with that name.
func findOrAddNet(fit *domain.Fit, name string) *domain.Net {
	index := slices.IndexFunc(fit.Nets, func(net domain.Net) bool { return net.Name == name })
	if index < 0 {
		index = len(fit.Nets)
		fit.Nets = append(fit.Nets, domain.Net{Name: name})
	}
	return &fit.Nets[index]
}
