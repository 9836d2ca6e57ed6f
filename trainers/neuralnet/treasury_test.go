package neuralnet

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tracker/trainers/detmath"
)

// loadTreasuryYields returns eight maturities of daily yields, standardised.
func loadTreasuryYields(t testing.TB) Matrix {
	t.Helper()
	text, err := os.ReadFile("../../../shared/data/derived/us-8-maturities.csv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the Treasury's yields are not here")
	}
	records, parseErr := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err := errors.Join(err, parseErr); err != nil {
		t.Fatal(err)
	}
	x := Matrix{len(records) - 1, 8, make([]float32, (len(records)-1)*8)}
	column := make([]float64, x.RowCount)
	for c := range x.ColumnCount {
		for r, record := range records[1:] {
			if column[r], err = strconv.ParseFloat(record[1+c], 64); err != nil {
				t.Fatal(err)
			}
		}
		mean, sd := detmath.MeanSD(column)
		for r, v := range column {
			x.getRow(r)[c] = float32((v - mean) / sd)
		}
	}
	return x
}

func TestAutoencoderOnTreasuryYields(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	x := loadTreasuryYields(t)
	// Medians of 32 seeds, on which implementations in Numba and JAX agree.
	for k, expected := range map[int]float64{1: 0.0964, 3: 0.00251} {
		s, mse := newSpec(8, 5, k, 5, 8), make([]float64, 16)
		s.Epochs, s.LearningRate = 50, 0.001
		for seed, r := range mustTrain(t, x, x, repeatWithSeeds(s, len(mse))...) {
			for i, v := range r.ComputeOutputs(x).Data {
				residual := float64(v - x.Data[i])
				mse[seed] += residual * residual / float64(len(x.Data))
			}
		}
		slices.Sort(mse)
		if actual := (mse[7] + mse[8]) / 2; !(math.Abs(actual/expected-1) < 0.25) {
			t.Errorf("bottleneck %d: median mse = %v, expected about %v", k, actual, expected)
		}
	}
}
