package timeseries

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestChangesSpanHolidaysButNoGapOrSuspension(t *testing.T) {
	missing := math.NaN()
	levels := Table{
		Frequency: Daily,
		Dates: []Date{
			NewDate(2002, 2, 1), NewDate(2002, 2, 12), NewDate(2002, 2, 13),
			NewDate(2002, 2, 14), NewDate(2006, 2, 9), NewDate(2006, 2, 10),
		},
		Columns: [][]float64{{5, 5.5, missing, 5.25, 4.5, 4.25}},
	}
	expected := []float64{missing, 0.5, missing, missing, missing, -0.25}
	if actual := levels.ComputeChanges().Columns[0]; !floats.Same(actual, expected) {
		t.Errorf("changes = %v, expected %v", actual, expected)
	}
}
