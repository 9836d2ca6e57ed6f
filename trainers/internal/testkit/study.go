package testkit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Sample is a run of months from the study of the one-year bill rate.
type Sample struct {
	Inputs     *mat.Dense // at each origin: growth of money, prices and output, and the change in the real rate
	Base, Rate []float64  // the rate at the origin, and a month later
}

// LoadBillStudy returns the 368 months from 1961-01 and the 93 from 1991-09.
func LoadBillStudy(t *testing.T) (train, test Sample) {
	t.Helper()
	macroDates, macro := ReadColumns(t, BuiltinDirectory+"us-macro.csv", "M2SL", "CPIAUCSL", "INDPRO")
	billDates, bill := ReadColumns(t, BuiltinDirectory+"us-macro.csv", "TB1YR")
	rate := func(month int) float64 { return bill.At(month-slices.Index(macroDates, billDates[0]), 0) }
	realRate := func(month int) float64 { return rate(month) - 100*(macro.At(month, 1)/macro.At(month-12, 1)-1) }
	sample := func(first string, n int) Sample {
		s := Sample{Inputs: mat.NewDense(n, 4, nil)}
		for i := range n {
			origin := slices.Index(macroDates, first) + i - 1
			for j := range 3 {
				s.Inputs.Set(i, j, math.Log(macro.At(origin, j)/macro.At(origin-1, j)))
			}
			s.Inputs.Set(i, 3, realRate(origin)-realRate(origin-1))
			s.Base, s.Rate = append(s.Base, rate(origin)), append(s.Rate, rate(origin+1))
		}
		return s
	}
	return sample("1961-01-01", 368), sample("1991-09-01", 93)
}
