package domain

import (
	"strings"
	"testing"

	"example.com/tracker/internal/usererror"
)

// newSampleRuns returns runs that are named a to e by the first digit of their ids.
func newSampleRuns() []*ExperimentRun {
	newRun := func(id RunID, dataset, model string, seed int64, status Status, params ...string) *ExperimentRun {
		var list []*Param
		for _, pair := range params {
			name, value, _ := strings.Cut(pair, "=")
			list = append(list, &Param{Name: name, Value: ParseValue(value)})
		}
		spec := RunSpec{ID: id << 56, Model: model, Params: NewParams(list), Seed: seed}
		return &ExperimentRun{Run: Run{RunSpec: spec, Status: status}, DatasetName: dataset}
	}
	runs := []*ExperimentRun{
		newRun(0xa1, "us", "ae", 1, StatusDone, "bottleneck=2", "activation=tanh", "hidden=16-8", "learning_rate=0.001"),
		newRun(0xb2, "us", "ae", 9, StatusDiverged, "bottleneck=10", "activation=relu", "hidden=5", "learning_rate=0.1"),
		newRun(0xc3, "us", "pca", NoSeed, StatusDone, "bottleneck=2"),
		newRun(0xd4, "010", "hybrid", 2, StatusDone, "classifier=mda", "factors=pca", "segments=4"),
		newRun(0xe5, "010", "random_walk", NoSeed, StatusFailed),
	}
	runs[3].Traits.Label = "mda_nn+pca"
	runs[3].Target = "1Y"
	runs[0].Tags = []Tag{{Name: "best"}, {Name: "table 3"}}
	runs[2].Tags = []Tag{{Name: "1.0"}}
	return runs
}

func joinInitials(runs []*ExperimentRun) (text string) {
	for _, run := range runs {
		text += run.ID.String()[:1]
	}
	return text
}

func TestFilterSelects(t *testing.T) {
	for conditions, expected := range map[string]string{
		"model=ae":                  "ab",
		" Model == AE":              "ab",
		"model!=ae,pca":             "de",
		`model=["ae", 'pca']`:       "abc",
		"bottleneck=2.0":            "ac",
		"bottleneck<10":             "ac",
		"bottleneck<=10":            "abc",
		"bottleneck>2":              "b", // by size, not by spelling
		"bottleneck>=2":             "abc",
		"bottleneck!=2":             "bde", // runs without the param too
		"learning_rate=1e-3":        "a",
		"hidden=16-8":               "a",
		"hidden>1":                  "b",
		"seed=1..2":                 "ad",
		"seed=1,5..9":               "ab",
		"seed<1":                    "", // having no seed is not having a small one
		"status!=done":              "be",
		"label=mda_nn+pca":          "d",
		"target=1Y":                 "d",
		"dataset=010":               "de",
		"dataset=10":                "",
		"dataset=US":                "",
		"run=A1,c":                  "ac",
		"run=,":                     "",
		"tag=best":                  "a",
		"tag=table 3,1.0":           "ac",
		"tag=1":                     "",
		"tag!=best":                 "bcde",
		"tag=best;tag=table 3":      "a",
		"model=ae;bottleneck=2":     "a",
		"model=pca;activation=tanh": "",
	} {
		filter, err := ParseFilter(strings.Split(conditions, ";"))
		if err != nil {
			t.Fatalf("%s: %v", conditions, err)
		}
		runs := newSampleRuns()
		actual, err := filter.SelectRuns(runs)
		if err != nil || joinInitials(actual) != expected || joinInitials(runs) != "abcde" {
			t.Errorf("%s selects %q, %v; expected %q", conditions, joinInitials(actual), err, expected)
		}
	}
}

func TestFilterRefusesMalformedConditions(t *testing.T) {
	for _, text := range []string{"", "model", "model=", "=ae", "seed<", "seed<few", "seed<1,2", "seed>1..3", "seed<nan"} {
		if _, err := ParseFilter([]string{text}); !usererror.Is(err) {
			t.Errorf("%q: actual %v, expected an input error", text, err)
		}
	}
}

func TestFilterSuggestsAKey(t *testing.T) {
	filter, _ := ParseFilter([]string{"botleneck=2"})
	if _, err := filter.SelectRuns(newSampleRuns()); !usererror.Is(err) || !strings.Contains(err.Error(), `did you mean "bottleneck"`) {
		t.Errorf("actual %v", err)
	}
}

func TestSelectComparableRunsKeepsModelsWithoutTheParam(t *testing.T) {
	filter, _ := ParseFilter([]string{"activation=tanh"})
	if actual, err := filter.SelectComparableRuns(newSampleRuns()); err != nil || joinInitials(actual) != "acde" {
		t.Errorf("actual %q, %v; expected acde", joinInitials(actual), err)
	}
	filter, _ = ParseFilter([]string{"segments=3"})
	if _, err := filter.SelectComparableRuns(newSampleRuns()); !usererror.Is(err) {
		t.Errorf("a value that no run has gave %v, expected an input error", err)
	}
}

func TestFilterMatchesSetsInAnyOrder(t *testing.T) {
	params := NewParams([]*Param{
		{Name: "inputs", Value: NewStringValue("f1+f10+f2")},
		{Name: "members", Value: NewStringValue("ols+pca ridge")},
	})
	runs := []*ExperimentRun{{Run: Run{RunSpec: RunSpec{Params: params}}}}
	for condition, expectedCount := range map[string]int{
		"inputs=f1+f2+f10": 1, "inputs!=f1+f2+f10": 0, "inputs=f1+f2": 0, "members=ridge ols+pca": 1,
	} {
		filter, err := ParseFilter([]string{condition})
		if err != nil {
			t.Fatal(err)
		}
		if selected, err := filter.SelectRuns(runs); err != nil || len(selected) != expectedCount {
			t.Errorf("%s: selected %d runs with error %v, expected %d", condition, len(selected), err, expectedCount)
		}
	}
}
