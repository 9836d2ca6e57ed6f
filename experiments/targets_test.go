package experiments

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// returnsData has a computed target, exactly collinear inputs, and a panel in which TB1YR ends in 2001.
const returnsData = `task = "forecast"
[data.us]
source = "builtin:us-curve"
benchmark = "mean"
curve = ["1Y", "2Y", "5Y", "10Y"]
test_from = "2000-01"
to = "2005-12"
targets = { rx2 = '2 * lag("2Y", 12) - "1Y" - lag("1Y", 12)' }
inputs = { slope = '"10Y" - "1Y"', short = '"2Y" - "1Y"', long = '"10Y" - "2Y"' }
[data.us.panels.macro]
source = "builtin:us-macro"
transform = "logdiff(x)"
delay = 1
`

// buildReturnsConfig adds a walk-forward block for each list of keys, which semicolons separate.
func buildReturnsConfig(blocks ...string) string {
	text := returnsData
	for _, block := range blocks {
		text += "[[grid]]\nhorizon = 12\nrefit_every = 1\n" + strings.ReplaceAll(block, ";", "\n") + "\n"
	}
	return text
}

// returnsErrors holds the test RMSE of each block. Expected values: a loop that fits each
// origin from scratch, with NumPy's lstsq and svd and scikit-learn 1.9's Lasso.
var returnsErrors = map[string]float64{
	`model="mean"`:                          1.5649083311,
	`model="mean"; half_life=24; window=60`: 1.8190421178,
	`model="ols"`:                           5.0680825106,
	`model="ols"; window=20`:                4.3248540573,
	`model="ols"; target_transform="diff"; factors="nelson_siegel"`:                          3.8551392179,
	`model="ols"; half_life=24; window=60; panel_components=2; factors="pca"; n_factors=2`:   4.2222611819,
	`model="ridge"; half_life=24; window=60; panel_components=2; factors="pca"; n_factors=2`: 3.8621496908,
	`model="ridge"; penalty=1e-6; factors="nelson_siegel"`:                                   4.6321521510,
	`model="lasso"; penalty=0.05; half_life=24; window=60; factors="pca"; n_factors=2`:       3.8590069252,
	`model="lasso"; penalty=0.01; panel_components=2`:                                        2.1105020986,
}

func TestLinearRefitsMatchFitsFromScratch(t *testing.T) {
	for block, expected := range returnsErrors {
		plan := mustPlan(t, buildReturnsConfig(block))
		result := computeAllResults(t, plan)[formatRunName(plan.Datasets[0].Runs[0])]
		assertNear(t, block, result.Scores[domain.Test][domain.RMSE], expected, 2e-9)
	}
}

func TestPanelsDoNotLookAhead(t *testing.T) {
	var blocks []string
	for block := range returnsErrors {
		blocks = append(blocks, block)
	}
	text := buildReturnsConfig(append(blocks, `model="average"; members="ols ridge+pca lasso"`)...)
	macro := readTable(t, "builtin:us-macro")
	plan := mustPlan(t, text, "panels.macro."+writeTable(t, macro))
	original := computeAllResults(t, plan)
	cutoff := timeseries.NewDate(2002, 6, 1)
	firstUnpublishedRow := macro.CountRowsBefore(cutoff)
	macro.Columns[0][firstUnpublishedRow] = math.NaN()
	macro.Columns[1][firstUnpublishedRow] = -1
	macro.Columns[2][firstUnpublishedRow] *= 1e9
	for name, changed := range computeAllResults(t, mustPlan(t, text, "panels.macro."+writeTable(t, macro))) {
		dates, expected := listDatedOutputs(original[name], plan.Datasets[0].Data)
		_, actual := listDatedOutputs(changed, plan.Datasets[0].Data)
		count, _ := slices.BinarySearch(dates, cutoff+1)
		if !slices.Equal(actual[:count], expected[:count]) {
			t.Errorf("%s: a forecast made by %s changed", name, cutoff)
		}
		if changed.Model != "mean" && slices.Equal(actual, expected) {
			t.Errorf("%s: no later forecast changed", name)
		}
	}
}

func TestEveryModelWithInputsUsesPanels(t *testing.T) {
	for _, descriptor := range GetBuiltinRegistry().ListDescriptors(domain.ForecastTask) {
		if !descriptor.AcceptsParam("inputs") {
			continue
		}
		block := fmt.Sprintf(`model=%q; inputs=["slope", "slope+macro"]; panel_components=[0, 2]`, descriptor.Name)
		if descriptor.AcceptsParam("epochs") {
			block += "; epochs=1"
		}
		var errors []float64
		for _, result := range computeAllResults(t, mustPlan(t, buildReturnsConfig(block), "refit_every=40")) {
			if result.Model == descriptor.Name && result.Status == domain.StatusDone {
				errors = append(errors, result.Scores[domain.Test][domain.RMSE])
			}
		}
		slices.Sort(errors)
		if len(errors) != 3 || len(slices.Compact(errors)) != 3 {
			t.Errorf(
				"%s: expected different errors without the panel, with its series and with its components, not %v",
				descriptor.Name,
				errors,
			)
		}
	}
}

func TestEachTargetGivesTheRunsOfAStudyOfItAlone(t *testing.T) {
	const text = `task = "forecast"
[data.us]
source = ["builtin:us-curve", "builtin:us-macro"]
target = ["10Y", "CPIAUCSL", "3M", "2Y"]
benchmark = "random_walk"
test_from = "2015"
delays = { CPIAUCSL = 1 }
inputs = { inflation = "yoy(CPIAUCSL)", slope = '"10Y" - "2Y"' }
targets = { spread = '"10Y" - "1Y"', butterfly = '2 * "5Y" - "2Y" - "10Y"' }
[[grid]]
model = ["ols", "ridge", "lasso"]
half_life = [0, 30]
refit_every = 1
`
	plan := mustPlan(t, text)
	db, runs := runIntoFile(t, plan)
	stored := map[domain.RunID]*domain.Result{}
	requireNoError(t, db.VisitResults(runs, func(_ *domain.ExperimentRun, result *domain.Result) error {
		stored[result.ID] = new(*result)
		return nil
	}))
	expectedOrder := []string{"10Y", "CPIAUCSL", "3M", "2Y", "spread", "butterfly"}
	replanned := mustPlan(t, mustPlan(t, text, "test_from=2016").Config.Text)
	for i, target := range expectedOrder {
		if actual, again := plan.Datasets[i].Ref.Target, replanned.Datasets[i].Ref.Target; actual != target ||
			again != target {
			t.Fatalf("target %d is %s, and %s in the stored config; expected %s", i, actual, again, target)
		}
		overrides := []string{"target=" + target}
		if target == "CPIAUCSL" {
			overrides = append(overrides, "delays.CPIAUCSL=0")
		}
		for name, alone := range computeAllResults(t, mustPlan(t, text, overrides...)) {
			together := stored[alone.ID]
			if together == nil ||
				!slices.Equal(alone.Forecasts[domain.Test].Values, together.Forecasts[domain.Test].Values) {
				t.Fatalf("%s, %s: the run differs or is missing beside the other targets", target, name)
			}
			if difference := store.FindDifference(alone, together); difference != "" {
				t.Errorf("%s, %s: %s", target, name, difference)
			}
		}
	}
}

func TestMeanBenchmarkNeedsNoTargetAtTheOrigin(t *testing.T) {
	results := computeAllResults(t, mustPlan(t, buildReturnsConfig(`model="ols"`, `model=["random_walk", "ar"]`)))
	// The curve starts in 1977-02 and the returns a year later. The first test origin is 1999-01.
	for model, expected := range map[string]int{"mean": 252, "ols": 252, "random_walk": 240, "ar": 240} {
		forecasts := findResult(t, results, model+" {").Forecasts
		trainCount := len(forecasts[domain.Train].Values)
		testCount := len(forecasts[domain.Test].Values)
		if trainCount != expected || testCount != 72 {
			t.Errorf("%s has %d training and %d test rows, expected %d and 72", model, trainCount, testCount, expected)
		}
	}
}

func TestTransformCodes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "panel.csv")
	text := "sasdate,a,b,c,d,e,f,g\nTransform:,1,2,3,4,5,6,7\n"
	for month, value := range []string{",2", ",4", ",12"} {
		text += fmt.Sprintf("1977-%02d%s\n", month+1, strings.Repeat(value, 7))
	}
	config := buildReturnsConfig(`model="mean"`)
	overrides := []string{"panels.macro.source=" + path, "panels.macro.transform=tcode"}
	requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
	table := mustPlan(t, config, overrides...).Datasets[0].Data.Table
	april := table.CountRowsBefore(timeseries.NewDate(1977, 4, 1))
	for i, expected := range []float64{12, 8, 6, math.Log(12), math.Log(3), math.Log(1.5), 1} {
		name := "macro:" + string(rune('a'+i))
		assertNear(t, name, table.GetColumn(name)[april], expected, 1e-15)
	}

	requireNoError(t, os.WriteFile(path, []byte(strings.Replace(text, "6,7", "6,8", 1)), 0o600))
	if _, err := planConfig(t, t.TempDir(), config, overrides...); !usererror.Is(err) ||
		!strings.Contains(err.Error(), `gives g the unknown transform code "8"`) {
		t.Errorf("code 8 gave the error %v", err)
	}
}

func TestBadTargetsAndPanelsAreExplained(t *testing.T) {
	for _, test := range []struct{ old, replacement, expected string }{
		{"delay = 1", "", "study.toml:10: macro: delay is missing"},
		{"delay = 1", "delay = -1", "study.toml:13: delay: "},
		{"delay = 1", "dealy = 1", `did you mean "delay"?`},
		{"delay = 1", "delay = 400", "no series of panel macro has a value on all the training origins"},
		{"delay = 1", "delay = 1\ncolumns = ['GDP']", `study.toml:14: columns: builtin:us-macro: there is no column "GDP"`},
		{"logdiff(x)", "tcode", "has no transform code for"},
		{"logdiff(x)", "logdiff(y)", `"y" is unknown`},
		{"panels.macro", "panels.slope", "an input is also called slope"},
		{`benchmark = "mean"`, "", "computed targets need a benchmark"},
		{`benchmark = "mean"`, `benchmark = "means"`, `did you mean "mean"?`},
		{"rx2 =", "2Y =", "the study also reads a column called 2Y"},
		{`'2 * lag("2Y", 12) - "1Y" - lag("1Y", 12)'`, `'2 * 3'`, "reads no series"},
		{`'2 * lag("2Y", 12) - "1Y" - lag("1Y", 12)'`, `'log("1Y" - "2Y")'`, "study.toml:8: rx2: "},
		{`short = '"2Y" - "1Y"'`, `short = '"1M"'`, "the input short starts only in 2001-07"},
		{`"ols"`, `"ols"` + "\nwindow = 8", "a window of 8 rows cannot fit 8 inputs and an intercept"},
		{`"ols"`, `"ols"` + "\npanel_components = 6", "panel macro has 5 series that are complete"},
		{`"ols"`, `"ridge"` + "\nwindow = 4\npanel_components = 4", "4 training rows, which determine fewer than 4 components"},
		{`"ols"`, `"ridge"` + "\npenalty = -1", `penalty: "-1" is not valid`},
		{`"ols"`, `["ols", "average"]` + "\nmembers = 'ridge'", `members names "ridge", and no run of this config has that label`},
		{`"ols"`, `"dns"`, "rx2 is not a maturity"},
	} {
		_, err := planConfig(t, t.TempDir(), strings.Replace(buildReturnsConfig(`model="ols"`), test.old, test.replacement, 1))
		if !usererror.Is(err) || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%q for %q gave the error %v, expected %s", test.replacement, test.old, err, test.expected)
		}
	}
}
