package experiments

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

const inSampleFactors = `
task = "factors"
[data.us]
source = "builtin:us-curve"
columns = ["1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "20Y", "30Y"]
from = "1993-10"
[[grid]]
model = ["ae", "residual_ae", "pca"]
bottleneck = "1..5"
seed = "1..32"
`

func computeMedianMSE(results map[string]*domain.Result, model string, bottleneck int) float64 {
	var values []float64
	for _, r := range results {
		if r.Model == model && r.Params.GetInt("bottleneck") == bottleneck {
			values = append(values, r.Scores[domain.Train][domain.MSE])
		}
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// Expected values: scikit-learn's PCA, and the medians of 32 seeds in Numba and JAX.
func TestReconstructionOfDailyYields(t *testing.T) {
	results := computeAllResults(t, mustPlan(t, inSampleFactors, getPublishedSource(t, "derived/us-8-maturities.csv")))
	for i, expected := range []struct{ mse, rmse, autoencoder float64 }{
		{0.130765, 0.446351, 0.0964}, {0.006944, 0.103446, 0.00518}, {0.001350, 0.041599, 0.00251},
		{0.000513, 0.029033, 0.00198}, {0.000171, 0.015487, 0.00144},
	} {
		k := i + 1
		pca := findResult(t, results, fmt.Sprintf(`pca {"bottleneck":%d}`, k)).Scores[domain.Train]
		assertNear(t, "pca mse", pca[domain.MSE], expected.mse, 5e-7)
		assertNear(t, "pca rmse", pca[domain.RMSE], expected.rmse, 5e-7)
		assertNear(t, "ae mse", computeMedianMSE(results, "ae", k), expected.autoencoder, expected.autoencoder/4)
		if ratio := computeMedianMSE(results, "residual_ae", k) / expected.mse; ratio > 0.8 || math.IsNaN(ratio) {
			t.Errorf("residual_ae with %d factors has %.2f of PCA's mse", k, ratio)
		}
	}
}

// Expected values: numpy.linalg.svd of the rows before each split, standardised with ddof=1.
func TestHeldOutErrorsOfPCA(t *testing.T) {
	r := findResult(t, computeAllResults(t, mustPlan(t, readShippedConfig(t, "ae_sweep"), "model=pca", "bottleneck=3")), "pca")
	for split, expected := range [][4]float64{
		{0.0473127634, 0.0358651603, 2.4664168221, 0.0007539802},
		{0.1133125225, 0.0957315774, 8.2807593177, 0.0057611701},
		{0.0542310341, 0.0387755454, 5.6578524492, 0.0010304933},
	} {
		for metric, value := range expected {
			assertNear(t, fmt.Sprint(domain.Split(split), domain.Metric(metric)), r.Scores[split][metric], value, 1e-9)
		}
	}
	if actual := fmt.Sprint(r.Fits[0].LastDate, r.Fits[1].LastDate, len(r.Features.Values)); actual != "2013-12-01 2018-04-01 1044" {
		t.Errorf("fits and features: %s", actual)
	}
}

// Expected values: numpy.linalg.lstsq on the Treasury's curve of that day.
func TestNelsonSiegelFeaturesAreTheBetas(t *testing.T) {
	r := findResult(t, computeAllResults(t, mustPlan(t, inSampleFactors, getPublishedSource(t, "us-treasury/yield-curve-rates-1990-2021.csv"),
		"model=nelson_siegel", "columns=1M,3M,6M,1Y,2Y,3Y,5Y,7Y,10Y,20Y,30Y", "from=2021", "to=2021-07-23")), "nelson")
	for j, expected := range []float64{2.091407, -1.939157, -3.155716} {
		assertNear(t, "beta", float64(r.Features.Values[len(r.Features.Values)-3+j]), expected, 7e-7)
	}
}

func TestDivergedRunDoesNotAffectOtherLanes(t *testing.T) {
	overrides := []string{"model=ae", "bottleneck=2", "seed=1..4", "epochs=3", "optimizer=sgd", "activation=linear"}
	alone := computeAllResults(t, mustPlan(t, inSampleFactors, append(overrides, "learning_rate=0.01")...))
	for name, r := range computeAllResults(t, mustPlan(t, inSampleFactors, append(overrides, "learning_rate=0.01,1000")...)) {
		if healthy := alone[name]; healthy != nil {
			if d := store.FindDifference(r, healthy); d != "" || r.Status != domain.StatusDone {
				t.Errorf("%s: %s %s", name, r.Status, d)
			}
		} else if r.Status != domain.StatusDiverged || r.Scores.HasSplit(domain.Train) || r.Features.Values != nil || len(r.Fits[0].Nets[0].Losses) == 0 {
			t.Errorf("%s: stored as %+v", name, r)
		}
	}
}
