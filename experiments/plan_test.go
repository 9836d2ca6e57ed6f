package experiments

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/experiments/config"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

func listRunIDs(plan *Plan) []domain.RunID {
	var ids []domain.RunID
	for _, run := range plan.listDistinctRuns() {
		ids = append(ids, run.ID)
	}
	slices.Sort(ids)
	return ids
}

func countByModel(plan *Plan) map[string]int {
	counts := map[string]int{}
	for _, run := range plan.listDistinctRuns() {
		counts[run.Model]++
	}
	return counts
}

func TestGridSize(t *testing.T) {
	for _, tc := range []struct {
		config    string
		overrides []string
		expected  map[string]int
	}{
		{"ae_sweep", nil, map[string]int{"ae": 5 * 3 * 16, "pca": 5}},
		{"ae_sweep", []string{"seed=[1, 1, '1..2', 2.0]", "bottleneck=3", "activation=TANH,tanh"}, map[string]int{"ae": 2, "pca": 1}},
		// Momentum multiplies only SGD's runs.
		{"ae_sweep", []string{"model=ae", "seed=1", "bottleneck=1", "optimizer=adam,sgd", "momentum=0,0.5,0.9"}, map[string]int{"ae": 3 * (1 + 3)}},
		// Neighbours multiply only cbr's, and the baselines join unasked.
		{"regimes", []string{"model=hybrid", "neighbors=1,3", "seed=1", "hidden=2", "epochs=1", "horizon=1,2", "refit_every=0,12"},
			map[string]int{"hybrid": (2 + 2) * 3 * 2 * 2, "ar": 2 * 2, "random_walk": 2}},
		{"regimes", []string{"model=ols", "inputs=all,M2+CPI,CPI+M2,M2+CPI+IPI+ERIR,none"}, map[string]int{"ols": 3, "ar": 1, "random_walk": 1}},
		{"walk_forward", []string{"seed=1"}, map[string]int{"hybrid": 3 * 2 * 4 * 2, "pure_nn": 4 * 2, "ols": 2 * 4, "dns": 4, "ar": 4, "random_walk": 4}},
	} {
		if actual := countByModel(mustPlan(t, readShippedConfig(t, tc.config), tc.overrides...)); !maps.Equal(actual, tc.expected) {
			t.Errorf("%s %v: runs %v, expected %v", tc.config, tc.overrides, actual, tc.expected)
		}
	}
}

func TestRunsAreIdentifiedByContent(t *testing.T) {
	text := readShippedConfig(t, "ae_sweep")
	table := readTable(t, "builtin:us-curve")
	expected := listRunIDs(mustPlan(t, text))
	for _, overrides := range [][]string{
		{"name=other", "metric=mae"},
		{writeTable(t, table)},
		{"data.us.Columns=30 Yr,20y,10Y,7Y,5Y,3Y,2Y,1Y", "bottleneck=5,4,3,2,1", "learning_rate=1e-3", "hidden='5'"},
		{"validation_from=2014", "test_from=2018-05-01", "to=2030"},
	} {
		if !slices.Equal(listRunIDs(mustPlan(t, text, overrides...)), expected) {
			t.Errorf("%v changes the ids", overrides)
		}
	}
	table.GetColumn("10Y")[400] += 1e-9
	for _, overrides := range []string{writeTable(t, table), "test_from=2018-06", "from=1993-11"} {
		for _, id := range listRunIDs(mustPlan(t, text, overrides)) {
			if slices.Contains(expected, id) {
				t.Fatalf("%s keeps the id %s", overrides, id)
			}
		}
	}
}

func TestShardsPartitionTheGridEvenly(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "ae_sweep"), "seed=1..64")
	var ids []domain.RunID
	var costs []int64
	shards, err := plan.SplitIntoShards(4)
	if err != nil {
		t.Fatal(err)
	}
	for _, shard := range shards {
		cost := int64(0)
		for _, job := range mustPlanJobs(t, plan, shard) {
			if cost += job.EstimatedCost; job.Runs[0].Model == "ae" && len(job.Runs) != 16 {
				t.Errorf("a block has %d of 16 lanes", len(job.Runs))
			}
		}
		costs = append(costs, cost)
		for _, run := range shard {
			ids = append(ids, run.ID)
		}
	}
	if slices.Sort(ids); !slices.Equal(ids, listRunIDs(plan)) || 100*slices.Max(costs) > 105*slices.Min(costs) {
		t.Errorf("%d of %d runs, with costs %v", len(ids), len(listRunIDs(plan)), costs)
	}
}

func TestBadStudiesAreExplained(t *testing.T) {
	for _, tc := range []struct{ config, old, new, expected string }{
		{"ae_sweep", "activation =", "activaton =", `study.toml:20: activaton: unknown key; did you mean "activation"?`},
		{"ae_sweep", "test_from =", "test_form =", `study.toml:13: test_form: unknown key; did you mean "test_from"?`},
		{"ae_sweep", `"relu"`, `"rellu"`, `study.toml:20: activation: "rellu" is not known; did you mean "relu"?`},
		{"ae_sweep", `["ae", "pca"]`, `"pca"`, "study.toml:20: activation: no model of this block takes it"},
		{"ae_sweep", `"20Y"`, `"25Y"`, "study.toml:10: columns: "},
		{"ae_sweep", `"1993-10"`, `"2031"`, "study.toml:11: from: the date range is empty"},
		{"ae_sweep", `"1993-10"`, `1993-10`, "study.toml:11: not valid TOML"},
		{"ae_sweep", `"85%"`, `"60%"`, "study.toml:13: test_from: it leaves too few rows for validation"},
		{"ae_sweep", `"85%"`, `0.85`, `give a share of the rows, such as "80%"`},
		{"ae_sweep", `"85%"`, `2040`, "test_from: the period is empty"},
		{"ae_sweep", "columns =", "# ", "1M lacks 93"},
		{"ae_sweep", `"1..5"`, `"1..9"`, "8 series have no 9 principal components"},
		{"ae_sweep", `"1..5"`, `"5..1"`, "write the smaller number first"},
		{"ae_sweep", `"1..5"`, `[]`, "the list is empty"},
		{"ae_sweep", `"1..16"`, `"1..999999999999"`, "limit of 1000000 runs"},
		{"ae_sweep", `"1..16"`, `"1..100000"`, "limit of 1000000 runs"},
		{"ae_sweep", "600", "nan", `epochs: "NaN" is not valid`},
		{"ae_sweep", "600", "2.5", "use an integer"},
		{"ae_sweep", "epochs = 600", `hidden = "16--8"`, `such as 5 or "16-8"`},
		{"ae_sweep", "epochs = 600", "momentum = 1.5", "at least 0 and below 1"},
		{"ae_sweep", "epochs = 600", `data = "uk"`, `there is no data set "uk"`},
		{"ae_sweep", `name = "ae_sweep"`, `name = "a@2"`, "without @"},
		{"ae_sweep", `name = "ae_sweep"`, `name = "a\nb"`, "on one line"},
		{"ae_sweep", `"builtin:us-curve"`, `""`, "source is missing"},
		{"regimes", "CPIAUCSL = 0, ", "", `delays = { "CPIAUCSL" = 1 }`},
		{"regimes", "M2SL = 0", "M2SL = -1", "use an integer from 0"},
		{"regimes", "M2SL = 0", "M2SL = 0, TB1YR = 1", "TB1YR is the target"},
		{"regimes", "logdiff(M2SL)", "logdiff(M2X)", "study.toml:21: M2: "},
		{"regimes", "hidden = [2, 4]", `inputs = "M2+GDP"`, `no input is called "GDP"`},
		{"regimes", "hidden = [2, 4]", `factors = "pca"`, "the data set has no curve"},
		{"regimes", "hidden = [2, 4]", "horizon = 100", "at horizon 100 the validation or test period has no forecast"},
		{"regimes", `"ols"`, `"dns"`, "TB1YR is not a maturity"},
	} {
		_, err := planConfig(t, t.TempDir(), strings.Replace(readShippedConfig(t, tc.config), tc.old, tc.new, 1))
		if !usererror.Is(err) || !strings.Contains(err.Error(), tc.expected) {
			t.Errorf("%s for %s: actual %v, expected %s", tc.new, tc.old, err, tc.expected)
		}
	}
}

func TestAConfigAsPeopleTypeIt(t *testing.T) {
	text := readShippedConfig(t, "ae_sweep")
	expected := listRunIDs(mustPlan(t, text))
	typed := strings.NewReplacer("\n", "\r\n", "[[grid]]", "[Grid]", "source", "Source", `"factors"`, `'Factors'`,
		`"1993-10"`, "1993-10-01", `"85%"`, `"85 %"`, "600", `"600"`, "1..5", "1 .. 5").Replace(text)
	if !slices.Equal(listRunIDs(mustPlan(t, "\ufeff"+typed)), expected) {
		t.Error("the runs differ")
	}
}

func TestDatesAsPeopleTypeThem(t *testing.T) {
	text := readShippedConfig(t, "ae_sweep")
	expected := listRunIDs(mustPlan(t, text, "from=1995-03-01"))
	for _, from := range []string{"1995/3", "1995M03", "mar 1995", "March 1995", "19950301", "1 Mar 1995", "March 1, 1995"} {
		if !slices.Equal(listRunIDs(mustPlan(t, text, "from="+from)), expected) {
			t.Errorf("%s is another date", from)
		}
	}
}

func TestAPathTypedOnWindows(t *testing.T) {
	text := strings.Replace(readShippedConfig(t, "ae_sweep"), `"builtin:us-curve"`, `'..\data\us.csv'`, 1)
	c, err := config.ParseConfig(config.Source{Path: "work/study.toml", Bytes: []byte(text)}, config.Overrides{}, NewCatalog())
	if err != nil || c.Data[0].Sources[0] != filepath.Join("data", "us.csv") {
		t.Errorf("actual %+v, %v", c, err)
	}
}

// FuzzConfig checks that any text and override give an input error or a config
// whose stored text can be read again.
func FuzzConfig(f *testing.F) {
	f.Add(buildContractConfig(domain.FactorTask), "seed=[1..3, 7]")
	f.Add(buildContractConfig(domain.ForecastTask), "data.us.inputs.x=diff(GS1)")
	f.Fuzz(func(t *testing.T, text, overrides string) {
		c, err := config.ParseConfig(config.Source{Name: "f", Bytes: []byte(text)}, config.Overrides{Assignments: []string{overrides}}, NewCatalog())
		if err == nil {
			if _, err := config.ParseConfig(config.Source{Name: "f", Bytes: []byte(c.Text)}, config.Overrides{}, NewCatalog()); err != nil {
				t.Fatalf("%v in\n%s", err, c.Text)
			}
		} else if !usererror.Is(err) {
			t.Fatalf("not an input error: %v", err)
		}
	})
}

func TestStoredConfigHasOverridesAndNoDirectories(t *testing.T) {
	text := readShippedConfig(t, "regimes")
	if actual := mustPlan(t, text).Config.Text; actual != text {
		t.Errorf("the author's text became %s", actual)
	}
	changed := mustPlan(t, text, "seed=3..4", "data.us.inputs.M2=lag(M2SL, 2)", "to=1998", "model=ols,pure_nn")
	if !slices.Equal(listRunIDs(mustPlan(t, changed.Config.Text)), listRunIDs(changed)) {
		t.Errorf("the overrides are not all in %s", changed.Config.Text)
	}
	if actual := mustPlan(t, text, writeTable(t, readTable(t, "builtin:us-macro"))).Config.Text; !strings.Contains(actual, "source = 'data.csv'") {
		t.Errorf("the directory is in %s", actual)
	}
}
