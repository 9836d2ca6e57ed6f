package browse

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSparkline(t *testing.T) {
	for expected, losses := range map[string][]float32{
		"█▇▆▅▄▃▂▁":                    {128, 64, 32, 16, 8, 4, 2, 1}, // halving is a straight line
		"▁":                           {0.5},
		"▁▁":                          {0, 0},
		"▁█××":                        {1, 1e30, float32(math.Inf(1)), float32(math.NaN())},
		strings.Repeat("█", 39) + "▁": append(slices.Repeat([]float32{2}, 999), 1),
	} {
		if actual := drawSparkline(losses); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestPValueKeepsItsDigits(t *testing.T) {
	for p, expected := range map[float64]string{1: "1", 0.00158075: "0.001581", 5.644008e-21: "5.644e-21", 0: "<1e-300", math.NaN(): "-"} {
		if actual := NewPValueCell(p).String(); actual != expected {
			t.Errorf("%v is shown as %s, expected %s", p, actual, expected)
		}
	}
}
