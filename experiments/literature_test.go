package experiments

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
)

// computeResultsByTarget returns the results of each data set, under NAME/TARGET.
func computeResultsByTarget(t *testing.T, plan *Plan) map[string]map[string]*domain.Result {
	t.Helper()
	byTarget := map[string]map[string]*domain.Result{}
	for _, planned := range plan.Datasets {
		runs := make([]*domain.RunSpec, len(planned.Runs))
		for i := range runs {
			runs[i] = &planned.Runs[i]
		}
		byTarget[planned.Ref.Name+"/"+planned.Ref.Target] = computeResults(t, plan, runs, 2)
	}
	return byTarget
}

// assertTestErrors takes, for the run that the space-separated parts of each key select, its test RMSE on each target.
func assertTestErrors(t *testing.T, plan *Plan, targets []string, expected map[string][]float64) {
	t.Helper()
	results := computeResultsByTarget(t, plan)
	for parts, values := range expected {
		for i, value := range values {
			result := findResult(t, results["us/"+targets[i]], strings.Fields(parts)...)
			assertNear(t, fmt.Sprint(targets[i], " ", parts), result.Scores[domain.Test][domain.RMSE], value, sixDecimals)
		}
	}
}

// The expected values of the shipped studies were computed independently with NumPy and scikit-learn 1.9.
const sixDecimals = 5e-7

func TestDieboldLiStudy(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "diebold_li"), getPublishedSource(t, "diebold-li/FBFitted.txt"))
	assertTestErrors(t, plan, []string{"3M", "1Y", "3Y", "5Y", "10Y"}, map[string][]float64{
		`random_walk "horizon":1}`:  {0.178674, 0.239504, 0.277062, 0.274796, 0.253068},
		`dns 8,"horizon":1,`:        {0.174584, 0.234416, 0.276840, 0.290223, 0.258639},
		`dns var","horizon":1,`:     {0.176549, 0.228363, 0.292631, 0.305137, 0.264714},
		`random_walk "horizon":12}`: {1.013434, 1.189938, 1.229828, 1.184426, 1.045295},
		`dns 8,"horizon":12,`:       {0.735292, 0.836554, 0.912960, 0.972440, 0.976858},
		`dns var","horizon":12,`:    {1.099372, 1.286089, 1.385896, 1.378603, 1.273535},
	})
}

func TestBondReturnsStudy(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "bond_returns"), "data.us.target=rx5,rx10",
		"data.cp."+getPublishedSource(t, "diebold-li/FBFitted.txt"),
		"data.us."+getPublishedSource(t, "liu-wu/LW_monthly.xlsx"),
		"data.us.panels.macro."+getPublishedSource(t, "fred/fred-md.csv"))
	assertTestErrors(
		t,
		plan,
		[]string{"rx10"},
		map[string][]float64{"mean": {8.441787}, "ols f10": {9.463278}, "ridge": {8.863578}},
	)
	assertTestErrors(
		t,
		plan,
		[]string{"rx5"},
		map[string][]float64{"mean": {4.502370}, "ols macro": {4.802303}},
	)
}

func TestShortRatesStudy(t *testing.T) {
	plan := mustPlan(t, readShippedConfig(t, "short_rates"), getPublishedSource(t, "federal-reserve/FRB_H15.csv"))
	assertTestErrors(t, plan, []string{"3M", "6M", "1Y", "2Y", "10Y"}, map[string][]float64{
		"random_walk":                         {0.219277, 0.207305, 0.204032, 0.225809, 0.251458},
		`ridge "half_life":60 "penalty":0.1,`: {0.195561, 0.184548, 0.188130, 0.224826, 0.255440},
		"lasso":                               {0.195415, 0.185776, 0.189966, 0.223430, 0.254096},
		"average":                             {0.196543, 0.185101, 0.187710, 0.222816, 0.253177},
	})
}
