package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/timeseries"
)

// FactorModel is an estimator of the factor task. It is fitted to the curves of one or more data sets.
type FactorModel = Estimator[[]Curves, Codec]

// FactorDefinition defines a factor model whose params are P. Its traits give FactorCount.
type FactorDefinition[P any] = Definition[P, []Curves, Codec]

// Codec is a fitted factor model.
type Codec interface {
	StateProvider
	// Transform encodes each curve to features, and decodes those to a reconstructed
	// curve. Both outputs are row-major. A curve's outputs depend on no later row.
	Transform(ctx context.Context, curves Curves, features, reconstructed []float64) error
}

// LoadingsProvider is an optional interface of a Codec whose features have known directions.
// The engine aligns signs from fit to fit by them, and otherwise by the features' covariances with the series.
type LoadingsProvider interface {
	// GetLoadings returns a vector over the series for each feature.
	GetLoadings() [][]float64
}

// Encoder is an optional interface of a Codec whose decoding is costly.
type Encoder interface {
	// EncodeCurves gives the features that Transform does.
	EncodeCurves(ctx context.Context, curves Curves, features []float64) error
}

// CurveTable holds one curve for each date.
type CurveTable struct {
	Values      []float64 // row-major
	ColumnCount int
	Dates       []timeseries.Date
	Maturities  []float64 // of each column, in years; nil unless all columns are maturities

	// gapCounts[i] counts the gaps (NaN) in the first i rows. It is nil if there are none.
	gapCounts []gapCount
}

type gapCount struct{ rowCount, cellCount int }

// NewCurveTable returns the rows of a table.
func NewCurveTable(table timeseries.Table) *CurveTable {
	columnCount := len(table.Columns)
	values := make([]float64, len(table.Dates)*columnCount)
	for j, column := range table.Columns {
		for i, value := range column {
			values[i*columnCount+j] = value
		}
	}
	return &CurveTable{
		Values:      values,
		ColumnCount: columnCount,
		Dates:       table.Dates,
		Maturities:  timeseries.ParseMaturities(table.Names),
		gapCounts:   countGaps(table, values),
	}
}

func countGaps(table timeseries.Table, values []float64) []gapCount {
	if !slices.ContainsFunc(values, math.IsNaN) {
		return nil
	}
	counts := make([]gapCount, len(table.Dates)+1)
	for row := range table.Dates {
		cellCount := len(table.ListBlankNames(row))
		counts[row+1] = gapCount{rowCount: counts[row].rowCount + min(1, cellCount), cellCount: counts[row].cellCount + cellCount}
	}
	return counts
}

// SliceRows returns the rows from start up to, but not including, end.
func (t *CurveTable) SliceRows(start, end int) Curves {
	return Curves{table: t, Start: start, end: end}
}

// Curves is a range of the rows of a CurveTable. It is comparable. A model may
// lower Start to read earlier rows, and cannot read later ones.
type Curves struct {
	Start int
	end   int
	table *CurveTable
}

// GetEnd returns the index after the last row.
func (c Curves) GetEnd() int { return c.end }

// GetRowCount returns the number of curves.
func (c Curves) GetRowCount() int { return c.end - c.Start }

// GetColumnCount returns the number of series in a curve.
func (c Curves) GetColumnCount() int { return c.table.ColumnCount }

// GetMaturities returns each column's maturity in years, or nil.
func (c Curves) GetMaturities() []float64 { return c.table.Maturities }

// GetDates returns the date of each curve.
func (c Curves) GetDates() []timeseries.Date { return c.table.Dates[c.Start:c.end:c.end] }

// GetValues returns the curves in row-major order. The caller does not modify them.
func (c Curves) GetValues() []float64 {
	endOffset := c.end * c.table.ColumnCount
	return c.table.Values[c.Start*c.table.ColumnCount : endOffset : endOffset]
}

// GetMatrix returns GetValues as a matrix.
func (c Curves) GetMatrix() *mat.Dense {
	return mat.NewDense(c.GetRowCount(), c.table.ColumnCount, c.GetValues())
}

// GetRow returns the curve at an index from Start. The caller does not modify it.
func (c Curves) GetRow(index int) []float64 {
	return c.GetValues()[index*c.table.ColumnCount:][:c.table.ColumnCount]
}

func (c Curves) countGaps() gapCount {
	counts := c.table.gapCounts
	if counts == nil {
		return gapCount{}
	}
	return gapCount{
		rowCount:  counts[c.end].rowCount - counts[c.Start].rowCount,
		cellCount: counts[c.end].cellCount - counts[c.Start].cellCount,
	}
}

// HasGaps reports whether any value is NaN. Only a model that sets Requirements.AcceptsGaps
// must transform such curves, but any may be fitted to them: see StackCurves.
func (c Curves) HasGaps() bool { return c.countGaps().rowCount > 0 }

// IsRowComplete reports whether the curve at an index from Start has no gap.
func (c Curves) IsRowComplete(index int) bool {
	return !c.table.SliceRows(c.Start+index, c.Start+index+1).HasGaps()
}

// CountCompleteRows returns the number of curves without gaps.
func (c Curves) CountCompleteRows() int { return c.GetRowCount() - c.countGaps().rowCount }

// CountValues returns the number of values that are not gaps.
func (c Curves) CountValues() int {
	return c.GetRowCount()*c.table.ColumnCount - c.countGaps().cellCount
}
