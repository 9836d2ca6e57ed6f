package significance

import (
	"math"
	"testing"
)

func TestHolm(t *testing.T) {
	nan := math.NaN()
	for _, tc := range [][2][]float64{
		// 4·0.005, 3·0.01, 2·0.03, and 1·0.04 raised to the one before.
		{{0.01, 0.04, nan, 0.03, 0.005}, {0.03, 0.06, nan, 0.06, 0.02}},
		{{0.02, 0.02, 0.02}, {0.06, 0.06, 0.06}},
		{{0.7, 0.6, 0}, {1, 1, 0}},
		{{nan, 0.2}, {nan, 0.2}},
		{nil, nil},
	} {
		if actual := AdjustHolm(tc[0]); !areAllClose(actual, tc[1], 1e-15) {
			t.Errorf("Holm(%v) = %v, expected %v", tc[0], actual, tc[1])
		}
	}
}

func TestStars(t *testing.T) {
	for p, expected := range map[float64]string{0: "**", 0.01: "**", 0.0101: "*", 0.05: "*", 0.0501: "", math.NaN(): ""} {
		if actual := FormatStars(p); actual != expected {
			t.Errorf("Stars(%v) = %q, expected %q", p, actual, expected)
		}
	}
}
