package experiments

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

var netData = map[domain.Task]string{
	domain.ForecastTask: `target = "2Y"` + "\n" + `inputs = { long = '"10Y"' }`,
	domain.FactorTask:   `columns = ["1Y", "2Y", "10Y"]`,
}

// computeNetResult runs one net on a table of US yields.
func computeNetResult(
	t *testing.T, task domain.Task, modelName string, table timeseries.Table, overrides ...string,
) (*domain.Result, *domain.Dataset) {
	t.Helper()
	config := fmt.Sprintf(`task = %q
[data.us]
source = "builtin:us-curve"
from = "1990-01"
test_from = "1998-01"
to = "1999-12"
%s
[[grid]]
model = %q
epochs = 5
`, task, netData[task], modelName)
	plan := mustPlan(t, config, append(overrides, writeTable(t, table))...)
	for _, result := range computeAllResults(t, plan) {
		if result.Model == modelName {
			return result, plan.Datasets[0].Data
		}
	}
	t.Fatalf("the study has no run of %s", modelName)
	return nil, nil
}

func TestLSTMsReadExactlyTheirLookback(t *testing.T) {
	expected := []timeseries.Date{
		timeseries.NewDate(1998, 6, 1), timeseries.NewDate(1998, 7, 1), timeseries.NewDate(1998, 8, 1),
	}
	for task, modelName := range map[domain.Task]string{domain.ForecastTask: "lstm", domain.FactorTask: "lstm_ae"} {
		table := readTable(t, "builtin:us-curve")
		dates, originalOutputs := listDatedOutputs(computeNetResult(t, task, modelName, table, "lookback=3"))
		table.GetColumn("10Y")[table.CountRowsBefore(expected[0])]++
		_, outputs := listDatedOutputs(computeNetResult(t, task, modelName, table, "lookback=3"))
		var actual []timeseries.Date
		for i, date := range dates {
			if outputs[i] != originalOutputs[i] {
				actual = append(actual, date)
			}
		}
		if actual = slices.Compact(actual); !slices.Equal(actual, expected) {
			t.Errorf("%s: one row changed the outputs of %v, expected %v", modelName, actual, expected)
		}
	}
}

func TestEarlyStoppingSeesNoRowAfterTheEarliestOrigin(t *testing.T) {
	overrides := []string{"horizon=6", "early_stopping=3", "epochs=200", "learning_rate=0.02"}
	for _, modelName := range []string{"pure_nn", "hybrid", "lstm"} {
		table := readTable(t, "builtin:us-curve")
		expected, data := computeNetResult(t, domain.ForecastTask, modelName, table, overrides...)
		earliestOrigin := data.Table.Dates[expected.Forecasts[domain.Test].Origins[0]]
		for _, column := range table.Columns {
			perturbRows(rand.New(rand.NewPCG(1, 1)), column, table.CountRowsBefore(earliestOrigin+1))
		}
		actual, _ := computeNetResult(t, domain.ForecastTask, modelName, table, overrides...)
		if fmt.Sprint(actual.Fits) != fmt.Sprint(expected.Fits) {
			t.Errorf("%s: the fit changed with the rows after %s", modelName, earliestOrigin)
		}
		if epochCount := len(expected.GetLastFit().Nets[0].HoldoutLosses); epochCount == 0 || epochCount == 200 {
			t.Errorf("%s did not stop early: it has %d holdout losses", modelName, epochCount)
		}
	}
}

// The holdout has 2 rows and 11 overlap it, so a window of 14 is the shortest that leaves a training row.
func TestEarlyStoppingDropsTheOverlappingRows(t *testing.T) {
	table := readTable(t, "builtin:us-curve")
	for window, expectsHoldout := range map[string]bool{"13": false, "14": true} {
		result, _ := computeNetResult(t, domain.ForecastTask, "pure_nn", table, "horizon=12", "early_stopping=2", "window="+window)
		hasHoldout := result.GetLastFit().Nets[0].HoldoutLosses != nil
		if hasHoldout != expectsHoldout || hasHoldout != (result.Reason == "") {
			t.Errorf("window %s: holdout %v with the remark %q, expected holdout %v", window, hasHoldout, result.Reason, expectsHoldout)
		}
	}
}
