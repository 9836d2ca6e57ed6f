package experiments

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// pooledFactorConfig has a curve whose 20Y is missing from 1987 to 1993, and a shorter second data set.
const pooledFactorConfig = `
task = "factors"
[data.us]
source = "builtin:us-curve"
columns = ["1Y", "2Y", "5Y", "10Y", "20Y", "30Y"]
from = "1982"
to = "2019"
test_from = "2000"
[data.other]
source = "builtin:us-curve"
columns = ["1Y", "2Y", "5Y", "10Y", "20Y", "30Y"]
from = "1982"
to = "2005"
test_from = "2000"
[[grid]]
data = "us"
model = "pca"
bottleneck = 2
`

func computeSingleResult(t *testing.T, overrides ...string) *domain.Result {
	t.Helper()
	return findResult(t, computeAllResults(t, mustPlan(t, pooledFactorConfig, overrides...)))
}

func TestWalkForwardPCAMatchesNumPy(t *testing.T) {
	// Expected values: numpy.linalg.eigh from scratch for each fit, and lstsq for a row with gaps.
	for overrides, expected := range map[string]float64{
		"refit_every=1 window=60":                                          0.117136408605,
		"refit_every=5 half_life=24 scaling=center":                        0.098394066828,
		"refit_every=12 half_life=48 age_power=1":                          0.100702049530,
		"refit_every=3 window=200 gaps=keep":                               0.110933611067,
		"refit_every=1 window=120 scaling=center gaps=keep transform=diff": 0.038994141050,
		"refit_every=2 window=36 half_life=12 train_on=us+other":           0.089421444757,
		"refit_every=2 age_power=1 train_on=other":                         0.113103666125,
	} {
		result := computeSingleResult(t, strings.Fields(overrides)...)
		assertNear(t, overrides, result.Scores[domain.Test][domain.RMSE], expected, 1e-11)
	}
}

func TestRowsWithGapsAreScoredOnTheirOtherValues(t *testing.T) {
	// Expected value: numpy.linalg.lstsq on the five maturities that 1987 to 1993 have.
	result := computeSingleResult(t, "refit_every=4", "gaps=keep", "test_from=1986")
	assertNear(t, "rmse", result.Scores[domain.Test][domain.RMSE], 0.100695520217, 1e-11)
}

func TestWalkForwardErrorsOnDailyYields(t *testing.T) {
	// Expected values: NumPy, with five Gauss-Newton steps for shadow_pca.
	const config = "task = 'factors'\n[data.us]\nsource = 'unset'\ntest_from = '2011'\n[[grid]]\nmodel = 'pca'\nbottleneck = [2, 3]\n"
	source := getPublishedSource(t, "derived/us-8-maturities.csv")
	for overrides, expected := range map[string][2]float64{
		"refit_every=252 scaling=center":               {0.124799, 0.052494},
		"refit_every=252 scaling=center age_power=1.5": {0.090280, 0.033004},
		"refit_every=252 model=shadow_pca":             {0.081502, 0.027740},
		"refit_every=21 window=252":                    {0.059337, 0.022048},
	} {
		for _, result := range computeAllResults(t, mustPlan(t, config, append(strings.Fields(overrides), source)...)) {
			assertNear(t, overrides, result.Scores[domain.Test][domain.RMSE], expected[result.Traits.FactorCount-2], 1e-6)
		}
	}
}

func TestShadowPCAIsIndependentOfTheUnit(t *testing.T) {
	overrides := []string{"model=shadow_pca", "refit_every=24"}
	expected := computeSingleResult(t, overrides...).Scores[domain.Test][domain.RMSE]
	for unit, factor := range map[string]float64{"bp": 100, "decimal": 0.01} {
		table := readTable(t, "builtin:us-curve")
		for _, column := range table.Columns {
			floats.Scale(factor, column)
		}
		scaled := slices.Concat(overrides, []string{writeTable(t, table)})
		if _, err := planConfig(t, t.TempDir(), pooledFactorConfig, scaled...); err == nil || !strings.Contains(err.Error(), "add unit") {
			t.Errorf("undeclared %s: error = %v, expected a request for the unit", unit, err)
		}
		actual := computeSingleResult(t, append(scaled, "unit="+unit)...)
		assertNear(t, unit, actual.Scores[domain.Test][domain.RMSE]/factor, expected, 1e-8)
	}
}

// computeOutputsUpTo formats each run's features and test residuals on the rows up to cutoff, by run name.
func computeOutputsUpTo(t *testing.T, plan *Plan, cutoff timeseries.Date) map[string]string {
	t.Helper()
	data := plan.Datasets[slices.IndexFunc(plan.Datasets, func(planned *PlannedData) bool { return planned.Ref.Name == "us" })].Data
	study := backtest.NewFactorStudy(data, GetBuiltinRegistry(), plan.findDatasetByKey)
	rowCount := data.Table.CountRowsBefore(cutoff + 1)
	testStart, _ := data.GetSplitRows(domain.Test)
	outputs := map[string]string{}
	for name, result := range computeAllResults(t, plan) {
		residuals, err := study.ComputeResiduals(t.Context(), result, domain.Test)
		requireNoError(t, err)
		values := residuals.RawMatrix().Data
		assertNear(t, name, floats.Norm(values, 1)/float64(len(values)), result.Scores[domain.Test][domain.MAE], 1e-12)
		outputs[name] = fmt.Sprint(result.Features.Values[:rowCount*result.Features.FactorCount],
			values[:(rowCount-testStart)*len(data.Table.Names)])
	}
	return outputs
}

func TestLaterRowsOfNoTrainingSetChangeAnOutput(t *testing.T) {
	overrides := strings.Fields("model=pca,shadow_pca,ae,residual_ae epochs=2 to=2004 train_on=us+other,other refit_every=5 window=0,40 age_power=0,1")
	cutoff := timeseries.NewDate(2002, 2, 1) // the first date of a fold
	expected := computeOutputsUpTo(t, mustPlan(t, pooledFactorConfig, overrides...), cutoff)
	table := readTable(t, "builtin:us-curve")
	perturbAfter := func(date timeseries.Date, dataset string) string {
		for _, column := range table.Columns {
			perturbRows(rand.New(rand.NewPCG(1, 2)), column, table.CountRowsBefore(date+1))
		}
		return "data." + dataset + "." + writeTable(t, table)
	}
	// The other data set's row of the cutoff itself is later than the fit.
	perturbed := slices.Concat(overrides, []string{perturbAfter(cutoff, "us"), perturbAfter(cutoff-1, "other")})
	for name, actual := range computeOutputsUpTo(t, mustPlan(t, pooledFactorConfig, perturbed...), cutoff) {
		if actual != expected[name] {
			t.Errorf("%s: an output up to %s changed with later rows", name, cutoff)
		}
	}
}

func TestSignsAreAlignedFromFitToFit(t *testing.T) {
	// Two series rotate half a turn against each other, so any fixed rule for signs reverses PC1 on the way.
	const rowCount = 400
	table := timeseries.Table{Names: []string{"a", "b"}, Columns: make([][]float64, 2)}
	for i := range rowCount {
		sine, cosine := math.Sincos(math.Pi * float64(i) / rowCount)
		score := float64(1 - 2*(i%2))
		table.Dates = append(table.Dates, timeseries.NewDate(1980, time.Month(1+i), 1))
		table.Columns[0] = append(table.Columns[0], score*cosine)
		table.Columns[1] = append(table.Columns[1], score*sine)
	}
	const config = "task = 'factors'\n[data.d]\nsource = 'unset'\ntest_from = '1982'\n[[grid]]\nmodel = ['pca', 'residual_ae', 'ae']\n" +
		"bottleneck = 1\nscaling = 'center'\nwindow = 10\nrefit_every = 4\nactivation = 'linear'\nlearning_rate = 0.02\nepochs = 30\n"
	plan := mustPlan(t, config, writeTable(t, table))
	data := plan.Datasets[0].Data
	for name, result := range computeAllResults(t, plan) {
		features := result.Features.Values
		for i := 1; i < rowCount; i++ {
			if features[i]*features[i-1] >= 0 {
				t.Fatalf("%s: the features of rows %d and %d do not alternate: %v", name, i-1, i, features[i-1:i+1])
			}
		}
		lastCurve := model.NewCurveTable(data.Table).SliceRows(rowCount-1, rowCount)
		transformed, err := backtest.NewFactorStudy(data, GetBuiltinRegistry(), nil).TransformWithLastFit(t.Context(),
			result, lastCurve)
		requireNoError(t, err)
		assertNear(t, name+", restored", transformed.Features.At(0, 0), float64(features[rowCount-1]), 1e-6)
	}
}

func TestAgeWeightsMakeANetFitRecentRows(t *testing.T) {
	// The second series follows the first for 150 rows, and opposes it from then on.
	table := timeseries.Table{Names: []string{"a", "b"}, Columns: make([][]float64, 2)}
	for i := range 240 {
		value := math.Sin(float64(i))
		table.Dates = append(table.Dates, timeseries.NewDate(1980, time.Month(1+i), 1))
		table.Columns[0] = append(table.Columns[0], value)
		table.Columns[1] = append(table.Columns[1], value*math.Copysign(1, float64(150-i)))
	}
	const config = "task = 'factors'\n[data.d]\nsource = 'unset'\ntest_from = '1997'\n[[grid]]\nmodel = ['ae', 'residual_ae']\n" +
		"bottleneck = 1\nactivation = 'linear'\nlearning_rate = 0.01\nschedule = 'cosine'\nhalf_life = [0, 5]\n"
	for name, result := range computeAllResults(t, mustPlan(t, config, writeTable(t, table))) {
		rmse := result.Scores[domain.Test][domain.RMSE]
		if isWeighted := strings.Contains(name, "half_life"); isWeighted && rmse > 0.02 || !isWeighted && rmse < 0.5 {
			t.Errorf("%s: test rmse = %v", name, rmse)
		}
	}
}

func TestInvalidFactorStudiesAreRefused(t *testing.T) {
	for overrides, expected := range map[string]string{
		"train_on=us+other data.other.columns=1Y,2Y":  "their columns differ (1Y,2Y,5Y,10Y,20Y,30Y against 1Y,2Y)",
		"train_on=us+other data.other.transform=diff": "one holds changes",
		"train_on=us+other data.other.unit=bp":        "their units differ (percent against bp)",
		"train_on=other data.other.frequency=yearly":  "their frequencies differ",
		"train_on=us+jp": "the config has no data set jp",
		"train_on=other data.other.from=2001 data.other.test_from=2004": "has 0 complete training rows",
		"window=500":                         "longer than the data",
		"window=3 bottleneck=3":              "a window of 3 rows has no 3 principal components",
		"gaps=keep window=24 test_from=1992": "has 0 complete training rows",
		"gaps=keep model=ae":                 "cannot encode a row with gaps",
		"transform=diff model=shadow_pca":    "the lower bound applies to levels",
		"half_life=0.5":                      "at least 1",
	} {
		_, err := planConfig(t, t.TempDir(), pooledFactorConfig, strings.Fields(overrides)...)
		if !usererror.Is(err) || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error = %v, expected %q", overrides, err, expected)
		}
	}
}
