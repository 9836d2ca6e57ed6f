package domain

import (
	"testing"

	"example.com/tracker/internal/timeseries"
)

func TestInferUnitRecognizesOnlyPercent(t *testing.T) {
	for _, tc := range []struct {
		description, series string
		values              []float64
		expected            Unit
	}{
		{"percent", "10Y", []float64{4.2, 4.25, 4.25, 4.1}, UnitPercent},
		{"negative rates in percent", "10Y", []float64{-0.12, -0.11, 0.02}, UnitPercent},
		{"decimals", "10Y", []float64{0.042, 0.0425}, ""},
		{"negative rates in decimals", "10Y", []float64{-0.0095, -0.009}, ""},
		{"basis points", "10Y", []float64{420, 425}, ""},
		{"a low curve in basis points", "10Y", []float64{-12.5, -11.9, -11.9, -13}, ""},
		{"not a maturity", "CPI", []float64{4.2, 4.25}, ""},
	} {
		levels := timeseries.Table{Frequency: timeseries.Daily, Names: []string{tc.series}, Columns: [][]float64{tc.values}}
		if actual := InferUnit(levels); actual != tc.expected {
			t.Errorf("%s: unit = %q, expected %q", tc.description, actual, tc.expected)
		}
	}
}
