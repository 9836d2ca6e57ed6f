// Package breaks divides a series into regimes with Pettitt's test.
package breaks

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/pettitt"
)

// Segmentation is the settings of a search for breaks, as in pettitt.Split.
type Segmentation struct {
	SegmentCount, MinSegment int
	Alpha                    float64
}

// Regime is a segment of a series, with the count and mean of its values.
type Regime struct {
	domain.Segment
	RowCount int
	Mean     float64
}

// FindRegimes segments the sole series of t, without its missing values, and returns
// notes on how to read the result. A series that is not divided has the K and P of
// its strongest break, although that break was not made.
func (s Segmentation) FindRegimes(t timeseries.Table) (regimes []Regime, notes []string, err error) {
	if slices.ContainsFunc(t.Columns[0], math.IsNaN) {
		rows := len(t.Dates)
		t = t.DropIncompleteRows()
		notes = append(notes, fmt.Sprintf("%d of %d rows are missing and left out.", rows-len(t.Dates), rows))
	}
	x := t.Columns[0]
	if len(x) == 0 {
		return nil, nil, usererror.Errorf("%s has no values in this period; choose another %s, or widen %s and %s",
			t.Names[0], usererror.Option("column"), usererror.Option("from"), usererror.Option("to"))
	}
	segments := pettitt.SplitSeries(x, s.SegmentCount, s.MinSegment, s.Alpha)
	if len(segments) < s.SegmentCount {
		notes = append(notes, fmt.Sprintf("Found only %d of %d segments: each is constant, or its strongest break "+
			"has p above %v or would leave fewer than %d rows on a side.", len(segments), s.SegmentCount, s.Alpha, s.MinSegment))
	}
	if len(segments) == 1 {
		fullSample := pettitt.FindBreak(x)
		segments[0].K, segments[0].P = fullSample.K, fullSample.P
		notes = append(notes, "No break was made, so k and p are those of the test on the whole sample.")
	}
	residuals := make([]float64, 0, len(x))
	for _, part := range segments {
		values := x[part.Start:part.End]
		mean := detmath.ComputeMean(values)
		for _, value := range values {
			residuals = append(residuals, value-mean)
		}
		span := domain.Segment{First: t.Dates[part.Start], Last: t.Dates[part.End-1], K: part.K, P: part.P}
		regimes = append(regimes, Regime{Segment: span, RowCount: len(values), Mean: mean})
	}
	return regimes, append(notes, checkPersistence(residuals)...), nil
}

// checkPersistence looks at deviations from each segment's mean, because a
// true break makes even independent values look persistent. It warns when their
// autocorrelation is above 0.2, which already makes the variance of a long sum
// half as large again, and two standard errors above 0.
func checkPersistence(residuals []float64) []string {
	if r := pettitt.ComputeAutocorrelation(residuals); r > max(0.2, 2/math.Sqrt(float64(len(residuals)))) {
		return []string{
			fmt.Sprintf("The series is persistent (lag-1 autocorrelation %.2f within segments), and p assumes independent values, "+
				"so p means little here: take the breaks as a way to segment, not as evidence of a change.", r),
		}
	}
	return nil
}
