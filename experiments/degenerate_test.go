package experiments

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// newStepTable returns 60 months of a series that is constant for the first 48, and one that always varies.
func newStepTable(unit float64) timeseries.Table {
	table := timeseries.Table{Frequency: timeseries.Monthly, Names: []string{"1Y", "2Y"}, Columns: make([][]float64, 2)}
	for month := range 60 {
		table.Dates = append(table.Dates, timeseries.Monthly.GetPeriodStart(12*2016+month))
		table.Columns[0] = append(table.Columns[0], unit*(0.25+0.125*float64(max(0, month-48))))
		table.Columns[1] = append(table.Columns[1], unit*(2+math.Sin(float64(month))))
	}
	return table
}

func buildStepConfig(target, input string) string {
	return fmt.Sprintf(`task = "forecast"
[data.us]
source = ""
target = %q
test_from = 2020
inputs.x = '%q'
[[grid]]
model = ["pure_nn", "hybrid", "ols"]`, target, input)
}

func TestNetsForecastNoChangeOfATargetThatWasConstant(t *testing.T) {
	for _, unit := range []float64{1, 0.01} {
		results := computeAllResults(t, mustPlan(t, buildStepConfig("1Y", "2Y"), writeTable(t, newStepTable(unit))))
		expected := findResult(t, results, "random_walk").Scores[domain.Test][domain.RMSE]
		for name, expectedVersion := range map[string]int{"pure_nn": 2, "hybrid": 2, "ols": 1} {
			result := findResult(t, results, name)
			assertNear(t, name, result.Scores[domain.Test][domain.RMSE], expected, 1e-15)
			if result.AlgorithmVersion != expectedVersion {
				t.Errorf("%s has algorithm version %d, expected %d", name, result.AlgorithmVersion, expectedVersion)
			}
		}
	}
}

func TestNetsIgnoreAnInputThatWasConstantInAnyUnit(t *testing.T) {
	percent := computeAllResults(t, mustPlan(t, buildStepConfig("2Y", "1Y"), writeTable(t, newStepTable(1))))
	for name, result := range computeAllResults(t, mustPlan(t, buildStepConfig("2Y", "1Y"), writeTable(t, newStepTable(100)))) {
		assertNear(t, name, result.Scores[domain.Test][domain.RMSE]/100, percent[name].Scores[domain.Test][domain.RMSE], 1e-6)
	}
}

func TestGridThatCannotFitTheDiskIsRefused(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "regimes"), "model=pure_nn", "epochs=1000000", "refit_every=1", "seed=1..1000", "horizon=1..40")
	work, err := plan.NewWork(plan.listDistinctRuns())
	requireNoError(t, err)
	// 80,000 runs of about 150 fits, each with a loss curve of 4 MB, need some 50 TB.
	if err := work.CheckDiskSpace(filepath.Join(t.TempDir(), "study.db")); !usererror.Is(err) || !strings.Contains(err.Error(), " TB, and the disk") {
		t.Errorf("error %v", err)
	}
}
