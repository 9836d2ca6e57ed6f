package domain

import (
	"slices"

	"example.com/tracker/internal/timeseries"
)

// Result is everything that is stored of a run.
type Result struct {
	Run
	Fits      []Fit // oldest first; only those with something to store
	Features  Features
	Forecasts [len(SplitNames)]ForecastSeries
}

// GetLastFit returns the newest fit, which is empty if there is none.
func (r *Result) GetLastFit() Fit {
	if len(r.Fits) == 0 {
		return Fit{}
	}
	return r.Fits[len(r.Fits)-1]
}

// FindFit returns the fit with that last training date, which is empty if nothing of it is stored.
func (r *Result) FindFit(lastDate timeseries.Date) Fit {
	index, isFound := slices.BinarySearchFunc(r.Fits, lastDate, func(fit Fit, date timeseries.Date) int { return int(fit.LastDate - date) })
	if !isFound {
		return Fit{LastDate: lastDate}
	}
	return r.Fits[index]
}

// Features are the last fit's factors on each row of the data set.
type Features struct {
	FactorCount int
	Values      []float32 // row by row; NaN where a row has none
}

// Fit is what is stored of a model that was fitted to one training window.
type Fit struct {
	LastDate     timeseries.Date // last training date; distinct among a run's fits
	Nets         []Net
	Coefficients []Coefficients
	Segments     []Segment
}

// HasParameters reports whether the fit holds weights or coefficients.
func (f Fit) HasParameters() bool {
	return len(f.Coefficients) > 0 || slices.ContainsFunc(f.Nets, func(net Net) bool { return len(net.Weights) > 0 })
}

// Net is a trained net. It has weights only in each split's last fit, and none if it diverged.
type Net struct {
	Name            string
	Weights, Losses []float32
	HoldoutLosses   []float32 // for each epoch; nil without early stopping
}

// Coefficients are the named parameters of a scaler, PCA or linear model.
type Coefficients struct {
	Name   string
	Values []float64
}

// GetCoefficients returns the values stored under name, or nil.
func (f Fit) GetCoefficients(name string) []float64 {
	for _, c := range f.Coefficients {
		if c.Name == name {
			return c.Values
		}
	}
	return nil
}

// Segment is a regime. K and P belong to the break that ends it, and are NaN
// for the last.
type Segment struct {
	First, Last timeseries.Date
	K, P        float64
}

// EstimateBytes returns about how much memory the result holds.
func (r *Result) EstimateBytes() int {
	const perArray = 100
	bytes := 3*perArray + 4*len(r.Features.Values)
	for _, fit := range r.Fits {
		for _, net := range fit.Nets {
			bytes += perArray + 4*(len(net.Weights)+len(net.Losses)+len(net.HoldoutLosses))
		}
	}
	for _, series := range r.Forecasts {
		bytes += 8 * (len(series.Values) + len(series.Segments))
	}
	return bytes
}

// ForecastSeries holds all of a run's forecasts for one split, in parallel
// slices. Runs may share Origins and FitDates, so no reader modifies them.
type ForecastSeries struct {
	Origins  []int             // rows of the data set, ascending
	FitDates []timeseries.Date // the last training date of the fit that made each forecast
	Values   []float64
	Segments []int // the predicted segment, from 1; nil for a model without segments
}
