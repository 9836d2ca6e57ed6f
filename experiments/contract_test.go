package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/store"
)

// The tests of this file take their models from the registry, so every model meets all of them.

var contractData = map[domain.Task]string{
	domain.ForecastTask: `
source = ["builtin:us-curve", "builtin:us-macro"]
target = "2Y"
curve = ["1Y", "2Y", "5Y", "10Y"]
from = "1990-01"
validation_from = "1996-01"
test_from = "1998-01"
to = "1999-12"
delays = { M2SL = 2, CPIAUCSL = 1 }
inputs = { money = "logdiff(M2SL)", real = 'lag("2Y", 2) - yoy(CPIAUCSL)' }
panels.macro = { source = "data:us", columns = ["M2SL", "CPIAUCSL", "INDPRO"], transform = "logdiff(x)", delay = 2 }
`,
	domain.FactorTask: `
source = "builtin:us-curve"
columns = ["1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "30Y"]
from = "1990-01"
validation_from = "1996-01"
test_from = "1998-01"
to = "1999-12"
`,
}

// contractAxes gives values to the params whose defaults would be slow, or would miss a code path.
var contractAxes = map[domain.Task]map[string]string{
	domain.ForecastTask: {
		"classifier":       `["mda", "cbr", "bpn"]`,
		"factors":          `["none", "pca", "shadow_pca", "ae", "nelson_siegel"]`,
		"n_factors":        "2",
		"segments":         "3",
		"lags":             "3",
		"half_life":        "[0, 20]",
		"dynamics":         `["ar", "var"]`,
		"panel_components": "1",
		"members":          `"ols ar"`,
		"epochs":           "2",
		"lookback":         "4",
		"seed":             "[1, 2]",
	},
	domain.FactorTask: {
		"bottleneck": "[1, 3]",
		"hidden":     `[4, "6-3"]`,
		"noise":      "[0, 0.1]",
		"decay":      `[0.6, "fit"]`,
		"epochs":     "2",
		"lookback":   "4",
		"seed":       "[1, 2]",
	},
}

var contractTasks = []domain.Task{domain.ForecastTask, domain.FactorTask}

// buildContractConfig returns a config with every registered model of a task.
func buildContractConfig(task domain.Task) string {
	var names []string
	for _, descriptor := range GetBuiltinRegistry().ListDescriptors(task) {
		names = append(names, fmt.Sprintf("%q", descriptor.Name))
	}
	text := fmt.Sprintf("task = %q\n[data.us]%s[[grid]]\nmodel = [%s]\n", task, contractData[task], strings.Join(names, ", "))
	for name, values := range contractAxes[task] {
		text += name + " = " + values + "\n"
	}
	return text
}

func drawOverride(random *rand.Rand, key string, values ...string) string {
	return key + "=" + values[random.IntN(len(values))]
}

// perturbRows changes a column from a row on.
func perturbRows(random *rand.Rand, column []float64, firstRow int) {
	for i := firstRow; i < len(column); i++ {
		column[i] *= 0.5 + random.Float64()
	}
}

// listDatedOutputs returns each held-out forecast with its origin, or each feature with its date.
func listDatedOutputs(result *domain.Result, data *domain.Dataset) (dates []timeseries.Date, values []float64) {
	if data.Task == domain.FactorTask {
		for i, value := range result.Features.Values {
			if date := data.Table.Dates[i/result.Features.FactorCount]; data.Settings.GetSplit(date) != domain.Train {
				dates = append(dates, date)
				values = append(values, float64(value))
			}
		}
		return dates, values
	}
	for _, series := range result.Forecasts[domain.Validation:] {
		for i, origin := range series.Origins {
			dates = append(dates, data.Table.Dates[origin])
			values = append(values, series.Values[i])
		}
	}
	return dates, values
}

// checkNoLookAhead changes all that is not yet published on a date. Every output made by then must keep its bits.
func checkNoLookAhead(t *testing.T, random *rand.Rand, task domain.Task, overrides []string, cutoff timeseries.Date) {
	t.Helper()
	text := buildContractConfig(task)
	table := readTable(t, "builtin:us-curve", "builtin:us-macro")
	plan := mustPlan(t, text, append(overrides, writeTable(t, table))...)
	original := computeAllResults(t, plan)
	delays := map[string]int{"M2SL": 2, "CPIAUCSL": 1}
	for j, name := range table.Names {
		perturbRows(random, table.Columns[j], table.CountRowsBefore(cutoff+1)-delays[name])
	}
	for name, perturbed := range computeAllResults(t, mustPlan(t, text, append(overrides, writeTable(t, table))...)) {
		dates, expected := listDatedOutputs(original[name], plan.Datasets[0].Data)
		_, actual := listDatedOutputs(perturbed, plan.Datasets[0].Data)
		checkedCount, changedCount := 0, 0
		for i, date := range dates {
			isSame := math.Float64bits(expected[i]) == math.Float64bits(actual[i])
			switch {
			case date <= cutoff && !isSame:
				t.Fatalf("%s: the output of %s changed with data after %s", name, date, cutoff)
			case date <= cutoff:
				checkedCount++
			case !isSame:
				changedCount++
			}
		}
		// A constant forecast from a fit before the cutoff cannot change.
		canChange := perturbed.Traits.Role != domain.RoleHistoricalMean
		if checkedCount == 0 || changedCount == 0 && canChange {
			t.Fatalf("%s, cut at %s: %d outputs were checked and %d changed, so the test shows nothing", name, cutoff, checkedCount, changedCount)
		}
	}
}

func TestNoForecasterLooksAhead(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 7))
	for range 12 {
		overrides := []string{
			drawOverride(random, "horizon", "1", "2", "7"),
			drawOverride(random, "refit_every", "0", "1", "5"),
			drawOverride(random, "window", "0", "40"),
			drawOverride(random, "target_transform", "diff", "logdiff", "level"),
			drawOverride(random, "early_stopping", "0", "1"),
			drawOverride(random, "dropout", "0", "0.2"),
		}
		cutoff := timeseries.NewDate(1995, 12, 1) + timeseries.Date(random.IntN(1150))
		checkNoLookAhead(t, random, domain.ForecastTask, overrides, cutoff)
	}
}

func TestNoFactorModelLooksAhead(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 9))
	for range 4 {
		overrides := []string{
			drawOverride(random, "refit_every", "1", "5"),
			drawOverride(random, "window", "0", "40"),
			drawOverride(random, "early_stopping", "0", "1"),
		}
		cutoff := timeseries.NewDate(1996, 1, 1) + timeseries.Date(random.IntN(1300))
		checkNoLookAhead(t, random, domain.FactorTask, overrides, cutoff)
	}
}

func TestFactorFitsDoNotSeeTheTestPeriod(t *testing.T) {
	text := buildContractConfig(domain.FactorTask)
	table := readTable(t, "builtin:us-curve")
	original := computeAllResults(t, mustPlan(t, text))
	random := rand.New(rand.NewPCG(1, 1))
	for _, column := range table.Columns {
		perturbRows(random, column, table.CountRowsBefore(timeseries.NewDate(1998, 1, 1)))
	}
	for name, actual := range computeAllResults(t, mustPlan(t, text, writeTable(t, table))) {
		expected := original[name]
		if fmt.Sprint(actual.Fits, actual.Scores[:domain.Test]) != fmt.Sprint(expected.Fits, expected.Scores[:domain.Test]) {
			t.Errorf("%s: the fits changed with the test rows", name)
		}
		if actual.Scores[domain.Test][domain.RMSE] == expected.Scores[domain.Test][domain.RMSE] {
			t.Errorf("%s: the test error did not change", name)
		}
	}
}

func TestResultsDoNotDependOnBatchesOrGoroutines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, task := range contractTasks {
		plan := mustPlan(t, buildContractConfig(task), "seed=1..17", "epochs=1,3", "refit_every=0,9")
		runs := plan.listDistinctRuns()
		batched := computeResults(t, plan, runs, 8)
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		const runsPerModel = 12
		checkedCounts := map[string]int{}
		for _, run := range runs {
			checkedCounts[run.Model]++
			if checkedCounts[run.Model] > runsPerModel || run.Dependencies != nil {
				continue
			}
			name := formatRunName(*run)
			single := computeResults(t, plan, []*domain.RunSpec{run}, 1)[name]
			if difference := store.FindDifference(single, batched[name]); difference != "" || single.Status != domain.StatusDone {
				t.Errorf("%s, %s: %s", name, single.Status, difference)
			}
		}
	}
}

// unfittableEstimator fails to fit, and so shows that a stored run is only restored.
type unfittableEstimator[W, F any] struct{ model.Estimator[W, F] }

func (unfittableEstimator[W, F]) Fit(context.Context, W) (fitted F, _ error) {
	return fitted, errors.New("a stored run was trained again")
}

func disableFitting[W, F any](entries model.EntryList[W, F]) (disabled model.EntryList[W, F]) {
	for _, entry := range entries {
		instantiate := func(run domain.RunSpec, setup model.Setup) (model.Instance[W, F], error) {
			instance, err := entry.Instantiate(run, setup)
			if _, isCombiner := instance.Estimator.(model.Combiner); !isCombiner {
				instance.Estimator = unfittableEstimator[W, F]{instance.Estimator}
			}
			return instance, err
		}
		disabled = append(disabled, &model.Entry[W, F]{Descriptor: entry.Descriptor, Instantiate: instantiate})
	}
	return disabled
}

// runIntoFile runs a plan into a new tracker file, and returns the file with its runs.
func runIntoFile(t *testing.T, plan *Plan) (*store.DB, []*domain.ExperimentRun) {
	t.Helper()
	schema, err := os.ReadFile("../schema.sql")
	requireNoError(t, err)
	db, err := store.CreateDB(filepath.Join(t.TempDir(), "study.db"), string(schema))
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	work, err := plan.NewWork(plan.listDistinctRuns())
	requireNoError(t, err)
	register := func() (ProgressFunc, error) {
		_, err := plan.RegisterExperiment(db)
		return func(int, float64) {}, err
	}
	_, err = Runner{DB: db, GoroutineCount: 4, Prepare: register}.RunPlan(t.Context(), work)
	requireNoError(t, err)
	experiment, err := db.FindExperiment("")
	requireNoError(t, err)
	runs, err := db.ReadExperimentRuns(experiment)
	requireNoError(t, err)
	if len(runs.Runs) != work.PlannedCount {
		t.Fatalf("the file has %d of %d runs", len(runs.Runs), work.PlannedCount)
	}
	return db, runs.Runs
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoredForecastersPredictWithoutTraining(t *testing.T) {
	const horizon = 2
	plan := mustPlan(t, buildContractConfig(domain.ForecastTask), "horizon=2", "refit_every=7", "seed=1")
	db, runs := runIntoFile(t, plan)
	data := plan.Datasets[0].Data
	study, err := backtest.NewForecastStudy(new(*data), model.Registry{Forecast: disableFitting(GetBuiltinRegistry().Forecast)})
	requireNoError(t, err)
	// Without its last stored forecast, a run must take that one from its restored fit.
	readTruncatedResults := func(ids []domain.RunID, visit func(*domain.Result) error) error {
		return db.VisitResultsByID(ids, func(result *domain.Result) error {
			series := &result.Forecasts[domain.Test]
			series.Origins = series.Origins[:len(series.Origins)-1]
			return visit(result)
		})
	}
	for _, run := range runs {
		requireNoError(t, readTruncatedResults([]domain.RunID{run.ID}, func(result *domain.Result) error {
			predictions, err := study.PredictForecasts(t.Context(), result, data.Table, readTruncatedResults)
			expected := result.Forecasts[domain.Test]
			if err != nil || len(predictions) != len(expected.Values)+horizon {
				return fmt.Errorf("%s: %d predictions for %d forecasts: %w", formatRunName(run.RunSpec), len(predictions), len(expected.Values), err)
			}
			for i, value := range expected.Values {
				assertNear(t, formatRunName(run.RunSpec), predictions[i].Forecast, value, 1e-11)
				if predictions[i].FitDate != expected.FitDates[i] {
					t.Errorf("%s: prediction %d is from the fit of %s", formatRunName(run.RunSpec), i, predictions[i].FitDate)
				}
			}
			return nil
		}))
	}
}

func TestStoredFactorModelsReproduceTheirOutputsWithoutTraining(t *testing.T) {
	for _, refitEvery := range []string{"0", "7"} {
		plan := mustPlan(t, buildContractConfig(domain.FactorTask), "refit_every="+refitEvery)
		db, runs := runIntoFile(t, plan)
		data := plan.Datasets[0].Data
		study := backtest.NewFactorStudy(data, model.Registry{Factor: disableFitting(GetBuiltinRegistry().Factor)}, db.ReadDataset)
		rowCount := len(data.Table.Dates)
		requireNoError(t, db.VisitResults(runs, func(run *domain.ExperimentRun, result *domain.Result) error {
			name := formatRunName(run.RunSpec)
			transformed, err := study.TransformWithLastFit(t.Context(), result, model.NewCurveTable(data.Table).SliceRows(rowCount-1, rowCount))
			requireNoError(t, err)
			for j, expected := range result.Features.Values[(rowCount-1)*result.Features.FactorCount:] {
				assertNear(t, name, transformed.Features.At(0, j), float64(expected), 1e-6*math.Abs(float64(expected)))
			}
			for split := 0; refitEvery == "0" && split < len(result.Scores); split++ {
				residuals, err := study.ComputeResiduals(t.Context(), result, domain.Split(split))
				requireNoError(t, err)
				sum := 0.0
				for _, residual := range residuals.RawMatrix().Data {
					sum += math.Abs(residual)
				}
				assertNear(t, name, sum/float64(len(residuals.RawMatrix().Data)), result.Scores[split][domain.MAE], 1e-12)
			}
			return nil
		}))
	}
}

func TestEveryModelIsInTheContractGrid(t *testing.T) {
	for _, task := range contractTasks {
		runs := mustPlan(t, buildContractConfig(task)).listDistinctRuns()
		for _, descriptor := range GetBuiltinRegistry().ListDescriptors(task) {
			t.Logf("%s model %s", task, descriptor.Name)
			if !slices.ContainsFunc(runs, func(run *domain.RunSpec) bool { return run.Model == descriptor.Name }) {
				t.Errorf("the %s grid has no run of %s", task, descriptor.Name)
			}
		}
	}
}
