package experiments

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

func countTestSegments(r *domain.Result) (counts [4]int) {
	for _, segment := range r.Forecasts[domain.Test].Segments {
		counts[segment-1]++
	}
	return counts
}

// Expected values: NumPy, scikit-learn, and R's MASS and trend, on the built-in data.
func TestRegimesStudy(t *testing.T) {
	results := computeAllResults(t, mustPlan(t, readShippedConfig(t, "regimes"), "seed=1", "hidden=2", "epochs=10", "segments=1,4", "horizon=1,3,12"))
	const oneMonth = `"horizon":1,`
	for _, expected := range []struct {
		name   []string
		metric domain.Metric
		value  float64
	}{
		{[]string{`random_walk {"horizon":1}`}, domain.RMSE, 0.219317},
		{[]string{`random_walk {"horizon":1}`}, domain.MAE, 0.170860},
		{[]string{`random_walk {"horizon":1}`}, domain.MAPE, 3.748308},
		{[]string{`random_walk {"horizon":3}`}, domain.RMSE, 0.494277},
		{[]string{`random_walk {"horizon":12}`}, domain.RMSE, 1.276673},
		{[]string{"ols", oneMonth}, domain.RMSE, 0.212988},
		{[]string{"ols", oneMonth}, domain.MAE, 0.155405},
		{[]string{"ols", oneMonth}, domain.MAPE, 3.392399},
	} {
		assertNear(t, fmt.Sprint(expected.name, expected.metric), findResult(t, results, expected.name...).Scores[domain.Test][expected.metric], expected.value, 5e-7)
	}
	assertNear(t, "ar mape", findResult(t, results, "ar {", oneMonth).Scores[domain.Test][domain.MAPE], 3.458, 5e-4)

	mda := findResult(t, results, "mda", oneMonth, `"segments":4`)
	var breaks string
	for _, s := range mda.Fits[1].Segments {
		breaks += fmt.Sprintf("%s %v %.6e, ", s.Last, s.K, s.P)
	}
	if breaks != "1965-11-01 4971 5.644008e-21, 1973-02-01 28332 2.779951e-42, 1978-05-01 6259 1.029826e-09, 1991-08-01 NaN NaN, " {
		t.Errorf("breaks: %s", breaks)
	}
	if actual := fmt.Sprint(countTestSegments(mda), countTestSegments(findResult(t, results, "cbr", oneMonth, `"segments":4`))); actual != "[19 3 0 71] [20 26 5 42]" {
		t.Errorf("mda's and cbr's test months by segment: %s", actual)
	}

	pure := findResult(t, results, "pure_nn", oneMonth).Forecasts[domain.Test].Values
	for _, classifier := range []string{"mda", "cbr", "bpn"} {
		if one := findResult(t, results, classifier, oneMonth, `"segments":1`).Forecasts[domain.Test].Values; !slices.Equal(one, pure) || len(one) != 93 {
			t.Errorf("%s with one segment is not pure_nn", classifier)
		}
	}

	twice := mustPlan(t, readShippedConfig(t, "regimes"), "model=hybrid", "classifier=mda", "seed=1", "hidden=2", "epochs=10", "segments=4",
		"data.us.inputs.again=logdiff(M2SL)")
	if actual := countTestSegments(findResult(t, computeAllResults(t, twice), "mda")); actual != countTestSegments(mda) {
		t.Errorf("a duplicated input gives mda's classes %v", actual)
	}
}

// Expected values: numpy.linalg.lstsq, refitted at each origin, and numpy.linalg.svd
// on the training curves.
func TestWalkForwardErrors(t *testing.T) {
	results := computeAllResults(t, mustPlan(t, readShippedConfig(t, "walk_forward"), "model=ols,dns,ar", "factors=none,pca", "horizon=3", "refit_every=5", "window=100", "lags=2"))
	for name, expected := range map[string]float64{
		`"factors":"none"`: 0.4575695521,
		`"factors":"pca"`:  0.4515596694,
		`dns`:              0.5741956404,
		`ar {`:             0.3963037030,
	} {
		assertNear(t, name, findResult(t, results, name).Scores[domain.Test][domain.RMSE], expected, 1e-9)
	}
}

func TestChoiceDoesNotSeePastTheFirstTestOrigin(t *testing.T) {
	plan := mustPlan(t, buildContractConfig(domain.ForecastTask), "model=random_walk", "horizon=6")
	r := findResult(t, computeAllResults(t, plan), "random_walk")
	dates := plan.Datasets[0].Data.Table.Dates
	validation := r.Forecasts[domain.Validation].Origins
	test := r.Forecasts[domain.Test].Origins
	// The first test forecast is of 1998-01, from 1997-07, when 1997-01's has just come true.
	if actual := fmt.Sprint(dates[validation[len(validation)-1]], dates[test[0]], r.Forecasts[domain.Test].FitDates[0]); actual != "1997-01-01 1997-07-01 1997-07-01" {
		t.Errorf("last validation origin, first test origin and the test fit's last date: %s", actual)
	}
}

func TestNoChangeSpansAGap(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "regimes"), "model=ols", "target_transform=diff", "to=2012", "horizon=1")
	data := plan.Datasets[0].Data
	origins := findResult(t, computeAllResults(t, plan), "ols").Forecasts[domain.Test].Origins
	var around []string
	for _, origin := range origins {
		if date := data.Table.Dates[origin].String(); "2001-07" < date && date < "2008-08" {
			around = append(around, date[:7])
		}
	}
	// The bill rate stops after 2001-08 and resumes in 2008-06, so its first change is July's.
	if actual := strings.Join(around, " "); actual != "2001-07 2008-07" {
		t.Errorf("origins around the gap: %s", actual)
	}
}

func TestNegativeAndZeroRates(t *testing.T) {
	table := timeseries.Table{Frequency: timeseries.Monthly, Names: []string{"2Y"}, Columns: make([][]float64, 1)}
	for i := range 60 {
		table.Dates = append(table.Dates, timeseries.Monthly.GetPeriodStart(12*2016+i))
		table.Columns[0] = append(table.Columns[0], float64(i%5-3)/100)
	}
	const text = "task = 'forecast'\n[data.jp]\nsource = ''\ntarget = '2Y'\ntest_from = 2020\ninputs.level = '\"2Y\"'\n[[grid]]\nmodel = ['pure_nn', 'ols']"
	source := writeTable(t, table)
	results := computeAllResults(t, mustPlan(t, text, source))
	for name, r := range results {
		if s := r.Scores[domain.Test]; r.Status != domain.StatusDone || !math.IsNaN(s[domain.MAPE]) || !(s[domain.RMSE] <= 0.03) {
			t.Errorf("%s: %s with errors %v", name, r.Status, s)
		}
	}
	// Ten of the twelve changes are 0.01, and two are -0.04.
	assertNear(t, "random walk's mae", findResult(t, results, "random_walk").Scores[domain.Test][domain.MAE], 0.18/12, 1e-15)

	for overrides, expected := range map[string]string{
		"target_transform=logdiff":           "2Y is -0.03 on 2016-01-01",
		`data.jp.inputs.level=logdiff("2Y")`: "input level: ",
	} {
		if _, err := planConfig(t, t.TempDir(), text, source, overrides); err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(err.Error(), "2016-0") {
			t.Errorf("%s: error %v", overrides, err)
		}
	}
}

func TestDieboldLiRefusesADelayedCurve(t *testing.T) {
	_, err := planConfig(t, t.TempDir(), buildContractConfig(domain.ForecastTask), "model=dns", "data.us.delays.10Y=1")
	if err == nil || !strings.Contains(err.Error(), "10Y as last published") {
		t.Errorf("error %v", err)
	}
}
