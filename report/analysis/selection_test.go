package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// newSeedRuns returns a run of a net for each validation error. NaN is a diverged run.
// Test errors are in the opposite order, so that a selection made on them is detected.
func newSeedRuns(epochs float64, validationErrors ...float64) (runs []*domain.ExperimentRun) {
	params := domain.NewParams([]*domain.Param{{Name: "epochs", Value: domain.NewNumberValue(epochs)}})
	newScore := func(value float64) domain.Score { return domain.Score{value, value, value, value, value} }
	for i, validationError := range validationErrors {
		run := &domain.ExperimentRun{DatasetName: "us"}
		run.RunSpec = domain.RunSpec{
			ID:               domain.RunID(100*int(epochs) + i + 1),
			Model:            "net",
			AlgorithmVersion: 1,
			Params:           params,
			Seed:             int64(i + 1),
		}
		run.Traits.Label = run.Model
		run.Status = domain.StatusDiverged
		run.Scores = domain.NewUndefinedScores()
		if !math.IsNaN(validationError) {
			run.Status = domain.StatusDone
			run.Scores[domain.Train] = newScore(validationError)
			run.Scores[domain.Validation] = newScore(validationError)
			run.Scores[domain.Test] = newScore(1 / validationError)
		}
		runs = append(runs, run)
	}
	return runs
}

func removeValidation(runs []*domain.ExperimentRun) []*domain.ExperimentRun {
	for _, run := range runs {
		run.Scores[domain.Validation] = domain.NewUndefinedScores()[domain.Validation]
	}
	return runs
}

// newTestStudy returns a forecast study of the runs, without a file.
func newTestStudy(runs []*domain.ExperimentRun) *Study {
	data := &domain.Dataset{Task: domain.ForecastTask, Table: timeseries.Table{Frequency: timeseries.Monthly}}
	return &Study{
		Experiment:  domain.Experiment{Datasets: []domain.DatasetRef{{Name: "us"}}, Configs: []domain.StoredConfig{{}}},
		Runs:        runs,
		dataByKey:   map[string]*domain.Dataset{"": data},
		runsByGroup: indexRunsByGroup(runs),
	}
}

func selectEpochs(metric domain.Metric, runs []*domain.ExperimentRun) (epochs []int, notes string, err error) {
	group := newTestStudy(runs).GroupRuns(runs)[0]
	selections, noteList, err := group.selectPerKey(
		AggregateByConfiguration(runs),
		[]string{"label"},
		selectionRule{metric: metric},
	)
	for _, selection := range selections {
		epochs = append(epochs, selection.FirstRun.Params.GetInt("epochs"))
	}
	return epochs, strings.Join(noteList, " "), err
}

func TestSelectionUsesMeanValidationError(t *testing.T) {
	nan := math.NaN()
	for _, tc := range []struct {
		description    string
		metric         domain.Metric
		runs           []*domain.ExperimentRun
		expectedEpochs []int
		expectedNote   string
	}{
		{"by the mean, not the best seed", domain.RMSE, slices.Concat(newSeedRuns(1, 1, 9), newSeedRuns(2, 4, 4)), []int{2}, ""},
		{"the highest hit rate", domain.HitRate, slices.Concat(newSeedRuns(1, 1, 9), newSeedRuns(2, 4, 4)), []int{1}, ""},
		{"never with a diverged seed", domain.RMSE, slices.Concat(newSeedRuns(1, 1, nan), newSeedRuns(2, 4, 4)), []int{2}, ""},
		{"only a diverged configuration", domain.RMSE, newSeedRuns(1, 1, nan), nil, "net is left out"},
		{"uneven seeds", domain.RMSE, slices.Concat(newSeedRuns(1, 1), newSeedRuns(2, 4, 4, 4)), []int{1}, "from 1 to 3 runs"},
	} {
		epochs, notes, err := selectEpochs(tc.metric, tc.runs)
		hasExpectedNote := strings.Contains(notes, tc.expectedNote) && (tc.expectedNote != "" || notes == "")
		if err != nil || !slices.Equal(epochs, tc.expectedEpochs) || !hasExpectedNote {
			t.Errorf("%s: selected %v with notes %q and error %v", tc.description, epochs, notes, err)
		}
	}
}

func TestSelectionRequiresValidation(t *testing.T) {
	runs := removeValidation(slices.Concat(newSeedRuns(1, 1), newSeedRuns(2, 4)))
	if _, _, err := selectEpochs(domain.RMSE, runs); err == nil || !strings.Contains(err.Error(), "these vary: epochs") {
		t.Errorf("error = %v, expected one that names epochs", err)
	}
}

func TestBenchmarkWithoutValidationIsSelectedOnTrainingError(t *testing.T) {
	runs := removeValidation(slices.Concat(newSeedRuns(1, 4), newSeedRuns(2, 1)))
	benchmark, err := newTestStudy(runs).GroupRuns(runs)[0].SelectBenchmark("net")
	if err != nil || benchmark.FirstRun != runs[1] || benchmark.Criterion.Split != domain.Train {
		t.Errorf("selected %+v with error %v, expected the second run by training error", benchmark, err)
	}
}

func TestUndefinedMAPEFallsBackToRMSE(t *testing.T) {
	runs := slices.Concat(newSeedRuns(1, 4), newSeedRuns(2, 1))
	for _, run := range runs {
		run.Scores[domain.Validation][domain.MAPE] = math.NaN()
	}
	if epochs, _, err := selectEpochs(domain.MAPE, runs); err != nil || !slices.Equal(epochs, []int{2}) {
		t.Errorf("selected %v with error %v, expected [2]", epochs, err)
	}
}

func TestDivergedAggregateRanksLast(t *testing.T) {
	aggregates := AggregateByConfiguration(
		slices.Concat(newSeedRuns(1, math.NaN(), 1), newSeedRuns(2, 5, 7, 9), newSeedRuns(3, 6)),
	)
	slices.SortFunc(aggregates, SelectionCriterion{Split: domain.Validation, Metric: domain.RMSE}.Compare)
	var actual []string
	for _, aggregate := range aggregates {
		actual = append(
			actual,
			fmt.Sprint(len(aggregate.DoneRuns), aggregate.FailedCount, aggregate.SummarizeMetric(domain.Validation, domain.RMSE)),
		)
	}
	if expected := []string{"1 0 {6 NaN}", "3 0 {7 2}", "1 1 {1 NaN}"}; !slices.Equal(actual, expected) {
		t.Errorf("done, failed, mean and sd: %q, expected %q", actual, expected)
	}
}

func TestBestRunIsBestOnValidation(t *testing.T) {
	study := newTestStudy(slices.Concat(newSeedRuns(1, 1, math.NaN()), newSeedRuns(2, 5, 3), newSeedRuns(3, 4, 6)))
	for condition, expectedID := range map[string]domain.RunID{"epochs>0": 202, "epochs=3": 301} {
		filter, err := domain.ParseFilter([]string{condition})
		if err != nil {
			t.Fatal(err)
		}
		if best, err := study.SelectBestRuns(filter); err != nil || len(best) != 1 || best[0].Run.ID != expectedID {
			t.Errorf("%s: selected %+v with error %v, expected run %d", condition, best, err, expectedID)
		}
	}
	removeValidation(study.Runs)
	if best, err := study.SelectBestRuns(nil); err == nil {
		t.Errorf("selected %+v without a validation period", best)
	}
}

func TestTiedRowsShareTheirMeanRank(t *testing.T) {
	var rows []RankingRow
	for _, cost := range []float64{1, 2, 2, 2, 3} {
		rows = append(rows, RankingRow{sortKey: sortKey{cost: cost}})
	}
	// Expected values: scipy.stats.rankdata.
	if actual, expected := computeMidRanks(rows), []float64{1, 3, 3, 3, 5}; !slices.Equal(actual, expected) {
		t.Errorf("ranks = %v, expected %v", actual, expected)
	}
}
