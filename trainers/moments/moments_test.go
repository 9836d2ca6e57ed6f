package moments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/tracker/trainers/internal/testkit"
)

// newRowReader treats a row that starts with NaN as missing.
func newRowReader(x *mat.Dense) RowReader {
	return func(index int, row []float64) bool {
		copy(row, x.RawRowView(index))
		return !math.IsNaN(row[0])
	}
}

func mustComputeMoments(t testing.TB, window *Window, start, end int) *Moments {
	m, err := window.ComputeMoments(t.Context(), start, end)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func computeCrossProduct(m *Moments, i, j int) float64 {
	if !m.IsFactored {
		return m.GetCrossProduct(i, j)
	}
	sum := 0.0
	for k := range m.InputCount {
		sum += m.GetUpperRow(k)[i] * m.GetUpperRow(k)[j]
	}
	return sum
}

// assertMatchesTwoPass compares m with two passes over the rows from start up to end.
func assertMatchesTwoPass(t *testing.T, m *Moments, x *mat.Dense, start, end int, halfLife float64) {
	t.Helper()
	var weights []float64
	columns := make([][]float64, m.CountColumns())
	for i := start; i < end; i++ {
		if math.IsNaN(x.At(i, 0)) {
			continue
		}
		weight := 1.0
		if halfLife > 0 {
			weight = math.Pow(0.5, float64(end-1-i)/halfLife)
		}
		weights = append(weights, weight)
		for j := range columns {
			columns[j] = append(columns[j], x.At(i, j))
		}
	}
	if m.RowCount != len(weights) {
		t.Fatalf("rows %d to %d: RowCount is %d, expected %d", start, end, m.RowCount, len(weights))
	}
	description := fmt.Sprintf("rows %d to %d", start, end)
	for j, column := range columns {
		origin := column[len(column)-1]
		shifted := testkit.MapValues(column, func(v float64) float64 { return v - origin })
		mean := stat.Mean(shifted, weights)
		testkit.AssertNear(t, description, []float64{m.GetMean(j)}, 1e-12*(math.Abs(origin)+math.Abs(mean)), origin+mean)
		columns[j] = testkit.MapValues(shifted, func(v float64) float64 { return v - mean })
	}
	sumProducts := func(i, j int) (sum float64) {
		for k, weight := range weights {
			sum += weight * columns[i][k] * columns[j][k]
		}
		return sum
	}
	for j := range columns {
		testkit.AssertNear(t, description, m.SumsOfSquares[j:j+1], 1e-12*sumProducts(j, j), sumProducts(j, j))
		for i := range min(j+1, m.InputCount) {
			tolerance := 1e-12 * math.Sqrt(sumProducts(i, i)*sumProducts(j, j))
			testkit.AssertNear(t, description, []float64{computeCrossProduct(m, i, j)}, tolerance, sumProducts(i, j))
		}
	}
}

// newHardRows has a huge outlier, a large mean, a column that becomes constant and missing rows.
func newHardRows() *mat.Dense {
	x := testkit.NewRandomMatrix(1, 200, 5)
	x.Set(40, 0, 1e15)
	for i := range 200 {
		x.Set(i, 1, 1e9+x.At(i, 1))
		if i > 90 {
			x.Set(i, 2, 0.1)
		}
	}
	for _, i := range []int{63, 64, 127, 150} {
		x.Set(i, 0, math.NaN())
	}
	return x
}

func TestWindowMatchesTwoPassAndIgnoresCallHistory(t *testing.T) {
	x := newHardRows()
	for _, factored := range []bool{false, true} {
		layout := Layout{InputCount: 3, TargetCount: 2, IsFactored: factored}
		for _, halfLife := range []float64{0, 2.5, 60} {
			for _, length := range []int{3, 16, 37, 200} {
				window := NewWindow(layout, halfLife, newRowReader(x))
				for end := 1; end <= 200; end++ {
					start := max(0, end-length)
					actual := mustComputeMoments(t, window, start, end)
					assertMatchesTwoPass(t, actual, x, start, end, halfLife)
					fresh := mustComputeMoments(t, NewWindow(layout, halfLife, func(index int, row []float64) bool {
						if index < start || index >= end {
							t.Fatalf("rows %d to %d: read row %d", start, end, index)
						}
						return newRowReader(x)(index, row)
					}), start, end)
					if !slices.Equal(actual.storage, fresh.storage) {
						t.Fatalf("rows %d to %d: the bits depend on earlier calls", start, end)
					}
				}
				assertMatchesTwoPass(t, mustComputeMoments(t, window, 5, 50), x, 5, 50, halfLife)
			}
		}
	}
}

func TestRollingWindowReadsConstantRowsPerMove(t *testing.T) {
	for _, length := range []int{10, 255, 256, 257, 1000} {
		readCount := 0
		window := NewWindow(Layout{InputCount: 1}, 0, func(index int, row []float64) bool {
			readCount++
			row[0] = float64(index)
			return true
		})
		const rowCount = 10000
		for end := length; end < rowCount; end++ {
			mustComputeMoments(t, window, end-length, end)
		}
		if readCount > 5*rowCount {
			t.Errorf("a window of %d read %d rows in %d moves", length, readCount, rowCount)
		}
	}
}

func TestCancellationStopsALongRange(t *testing.T) {
	for _, start := range []int{0, 1} {
		ctx, cancel := context.WithCancel(t.Context())
		readCount := 0
		window := NewWindow(Layout{InputCount: 1}, 0, func(int, []float64) bool {
			readCount++
			cancel()
			return true
		})
		if _, err := window.ComputeMoments(ctx, start, 1<<16); !errors.Is(err, context.Canceled) || readCount > 300 {
			t.Errorf("from row %d it read %d rows, and gave the error %v", start, readCount, err)
		}
	}
}

func TestProjectionMatchesProjectedRows(t *testing.T) {
	x := testkit.NewRandomMatrix(2, 50, 5)
	inputs := []Combination{
		{FirstInput: 1, Weights: []float64{2, -1, 0.5}, Constant: 3},
		{FirstInput: 0, Weights: []float64{1}},
	}
	projected := mat.NewDense(50, 3, nil)
	for i := range 50 {
		projected.SetRow(i, []float64{3 + 2*x.At(i, 1) - x.At(i, 2) + 0.5*x.At(i, 3), x.At(i, 0), x.At(i, 4)})
	}
	for _, factored := range []bool{false, true} {
		window := NewWindow(Layout{InputCount: 4, TargetCount: 1, IsFactored: factored}, 9, newRowReader(x))
		assertMatchesTwoPass(
			t,
			new(Projector).ProjectInputs(mustComputeMoments(t, window, 7, 50), inputs),
			projected,
			7,
			50,
			9,
		)
	}
}

func BenchmarkRollingWindow(b *testing.B) {
	x := testkit.NewRandomMatrix(1, 10000, 13)
	for b.Loop() {
		window := NewWindow(Layout{InputCount: 5, TargetCount: 8}, 60, newRowReader(x))
		for end := 500; end < 10000; end++ {
			mustComputeMoments(b, window, end-500, end)
		}
	}
}
