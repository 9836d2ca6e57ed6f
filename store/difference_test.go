package store

import (
	"math"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
)

func TestDifference(t *testing.T) {
	up := func(x *float64) { *x = math.Nextafter(*x, 9) }
	upNarrow := func(x *float32) { *x = math.Nextafter32(*x, 9) }
	for name, tc := range map[string]struct {
		net      string // the name of the run's net, or "" for none
		change   func(r *domain.Result, f *domain.Fit)
		expected string // "" if they agree
	}{
		"build and reason":          {"main", func(r *domain.Result, _ *domain.Fit) { r.Build.Version, r.Reason = "v2", "reworded" }, ""},
		"status":                    {"main", func(r *domain.Result, _ *domain.Fit) { r.Status = domain.StatusDiverged }, "the status is done against diverged"},
		"seed":                      {"main", func(r *domain.Result, _ *domain.Fit) { r.Seed = 4 }, "the seed is 1 against 4"},
		"a weight's last bit":       {"main", func(_ *domain.Result, f *domain.Fit) { upNarrow(&f.Nets[0].Weights[0]) }, "value 1 is 0.5 against 0.50000006"},
		"a loss's last bit":         {"factors", func(_ *domain.Result, f *domain.Fit) { upNarrow(&f.Nets[0].Losses[2]) }, `loss array "factors" of fit 1970-01-02: value 3`},
		"a net's error":             {"main", func(r *domain.Result, _ *domain.Fit) { up(&r.Scores[domain.Test][domain.MSE]) }, "test mse is 0.25 against"},
		"a net's forecast":          {"main", func(r *domain.Result, _ *domain.Fit) { up(&r.Forecasts[domain.Test].Values[0]) }, "the test forecasts: value 1"},
		"a net's feature":           {"factors", func(r *domain.Result, _ *domain.Fit) { upNarrow(&r.Features.Values[0]) }, "the features: value 1"},
		"OLS on a net's factors":    {"factors", func(r *domain.Result, _ *domain.Fit) { up(&r.Forecasts[domain.Test].Values[0]) }, ""},
		"an error's last bit":       {"", func(r *domain.Result, _ *domain.Fit) { up(&r.Scores[domain.Test][domain.RMSE]) }, ""},
		"a feature's last bit":      {"", func(r *domain.Result, _ *domain.Fit) { upNarrow(&r.Features.Values[0]) }, ""},
		"a coefficient's last bit":  {"main", func(_ *domain.Result, f *domain.Fit) { up(&f.Coefficients[0].Values[0]) }, ""},
		"an error":                  {"", func(r *domain.Result, _ *domain.Fit) { r.Scores[domain.Test][domain.MAE] += 1e-8 }, "test mae"},
		"an infinite error":         {"", func(r *domain.Result, _ *domain.Fit) { r.Scores[domain.Test][domain.MAE] = math.Inf(1) }, "test mae"},
		"an undefined error":        {"", func(r *domain.Result, _ *domain.Fit) { r.Scores[domain.Test][domain.MAPE] = 0 }, "test mape is NaN against 0"},
		"a feature":                 {"", func(r *domain.Result, _ *domain.Fit) { r.Features.Values[9] += 1e-4 }, "the features: value 10"},
		"the count of factors":      {"", func(r *domain.Result, _ *domain.Fit) { r.Features.FactorCount = 1 }, "kind or position"},
		"a coefficient":             {"", func(_ *domain.Result, f *domain.Fit) { f.Coefficients[0].Values[1] += 1e-8 }, "coefficient array"},
		"weights of the first only": {"main", func(_ *domain.Result, f *domain.Fit) { f.Nets[0].Weights = nil }, ""},
		"weights of the second only": {"main", func(_ *domain.Result, f *domain.Fit) {
			f.Nets = append(f.Nets, domain.Net{Name: "z", Weights: []float32{1}})
		}, "the number of arrays"},
		"a lost loss curve":   {"main", func(_ *domain.Result, f *domain.Fit) { f.Nets[0].Losses = nil }, "kind or position"},
		"a shorter array":     {"main", func(_ *domain.Result, f *domain.Fit) { f.Nets[0].Losses = []float32{3, 2} }, "the length is 3 against 2"},
		"the origins":         {"", func(r *domain.Result, _ *domain.Fit) { r.Forecasts[domain.Test].Origins = []int{0, 2} }, "the origins differ"},
		"a predicted segment": {"", func(r *domain.Result, _ *domain.Fit) { r.Forecasts[domain.Test].Segments[0] = 1 }, "predicted segments"},
		"the date of a fit":   {"", func(r *domain.Result, _ *domain.Fit) { r.Forecasts[domain.Test].FitDates[1] = 0 }, "dates of the fits"},
		"a label":             {"", func(r *domain.Result, _ *domain.Fit) { r.Traits.Label = "other" }, "traits"},
		"a tiny p-value":      {"", func(_ *domain.Result, f *domain.Fit) { f.Segments[0].P *= 2 }, "p 2e-40"},
		"a lost segment":      {"", func(_ *domain.Result, f *domain.Fit) { f.Segments = f.Segments[:1] }, "the number of segments"},
	} {
		var pair [2]domain.Result
		for i := range pair {
			pair[i] = newSampleResult(1, newSampleDataset(1, 2, 3, 4, 5))
			pair[i].Traits = domain.Traits{ExactFeatures: tc.net != "", ExactOutputs: tc.net == "main"}
			if pair[i].Fits[0].Nets[0].Name = tc.net; tc.net == "" {
				pair[i].Fits[0].Nets = nil
			}
		}
		tc.change(&pair[1], &pair[1].Fits[0])
		if actual := FindDifference(&pair[0], &pair[1]); !strings.Contains(actual, tc.expected) || tc.expected == "" && actual != "" {
			t.Errorf("%s: actual %q, expected %q", name, actual, tc.expected)
		}
	}
}
