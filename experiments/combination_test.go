package experiments

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

var averageOverrides = []string{"model=pure_nn,ols,average", "members=pure_nn ols", "seed=1..3", "hidden=2", "epochs=2", "horizon=1,3"}

func TestAverageIsTheMeanOfItsMembersAtItsHorizon(t *testing.T) {
	results := computeAllResults(t, mustPlan(t, readShippedConfig(t, "regimes"), averageOverrides...))
	expected := make([]float64, 93)
	for _, result := range results {
		if result.GetHorizon() == 3 && (result.Model == "pure_nn" || result.Model == "ols") {
			for i, value := range result.Forecasts[domain.Test].Values {
				expected[i] += value / 4
			}
		}
	}
	for i, actual := range findResult(t, results, "average", `"horizon":3`).Forecasts[domain.Test].Values {
		assertNear(t, "average", actual, expected[i], 1e-13)
	}
}

// Without the target in 2020-03, the random walk has no forecast from that origin, and the mean has one.
func TestAverageCoversTheDatesThatItsMembersShare(t *testing.T) {
	const study = `task = "forecast"
data.d = { source = "rate.csv", target = "y", benchmark = "mean", test_from = "2020-02", inputs = { x = "x" }, delays = { x = 0 } }
grid = [{ model = ["mean", "random_walk", "average"], members = "mean random_walk" }]`
	text := "date,y,x\n"
	for month := range 12 {
		text += fmt.Sprintf("2019-%02d,2,%d\n", month+1, month)
	}
	text += "2020-01,2,1\n2020-02,4,2\n2020-03,,3\n2020-04,6,4\n2020-05,8,5\n"
	directory := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(directory, "rate.csv"), []byte(text), 0o600))
	plan, err := planConfig(t, directory, study)
	requireNoError(t, err)
	actual := findResult(t, computeAllResults(t, plan), "average").Forecasts[domain.Test].Values
	if expected := []float64{(2 + 2) / 2, (2 + 6) / 2}; !slices.Equal(actual, expected) {
		t.Errorf("forecasts %v, expected %v", actual, expected)
	}
}

func TestAverageSharesTheShardOfItsMembers(t *testing.T) {
	shards, err := mustPlan(t, readShippedConfig(t, "regimes"), averageOverrides...).SplitIntoShards(5)
	requireNoError(t, err)
	memberCount := 0
	for _, shard := range shards {
		for _, run := range shard {
			if run.Dependencies == nil {
				continue
			}
			for _, id := range run.Dependencies.Runs {
				memberCount++
				if !slices.ContainsFunc(shard, func(member *domain.RunSpec) bool { return member.ID == id }) {
					t.Errorf("member %s of %s is in another shard", id, run.ID)
				}
			}
		}
	}
	if memberCount != 8 {
		t.Errorf("the two averages have %d members, expected 8", memberCount)
	}
}

func TestAverageOfAnUnknownLabelIsRefused(t *testing.T) {
	_, err := planConfig(t, t.TempDir(), readShippedConfig(t, "regimes"), "model=pure_nn,average", "members=pure_n")
	if !usererror.Is(err) || !strings.Contains(err.Error(), `did you mean "pure_nn"?`) {
		t.Errorf("error %v", err)
	}
}
