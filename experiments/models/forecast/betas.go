package forecast

import (
	"math"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/nelsonsiegel"
)

const betaCount = 3

var betaNames = [betaCount]string{"level", "slope", "curvature"}

// betaFitter fits a Nelson-Siegel curve with a fixed decay to the curve on a row.
type betaFitter struct {
	fitter        *nelsonsiegel.Fitter
	maturityCount int
}

func newBetaFitter(curveNames []string, decay float64) (betaFitter, error) {
	fitter, err := nelsonsiegel.NewFitter(timeseries.ParseMaturities(curveNames), false, decay)
	return betaFitter{fitter: fitter, maturityCount: len(curveNames)}, err
}

// fitBetas returns NaN if the curve is incomplete on the row.
func (f betaFitter) fitBetas(history *model.History, row int) [betaCount]float64 {
	yields := make([]float64, f.maturityCount)
	history.CopyCurve(yields, row)
	if slices.ContainsFunc(yields, math.IsNaN) {
		return [betaCount]float64{math.NaN(), math.NaN(), math.NaN()}
	}
	return [betaCount]float64(f.fitter.FitYields(yields).Betas)
}

// betaCache holds the betas of the rows of one sample.
type betaCache struct {
	fitter betaFitter
	betas  [][betaCount]float64
}

// getBetas returns NaN if the curve is incomplete on the row.
func (c *betaCache) getBetas(history *model.History, row int) []float64 {
	for len(c.betas) <= row {
		c.betas = append(c.betas, c.fitter.fitBetas(history, len(c.betas)))
	}
	return c.betas[row][:]
}
