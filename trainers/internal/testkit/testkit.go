// Package testkit holds what the tests of the numerical packages share.
package testkit

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// AssertNear fails the test unless actual is within tolerance of expected, value by value.
// A NaN is near only to a NaN.
func AssertNear(t *testing.T, description string, actual []float64, tolerance float64, expected ...float64) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("%s: it has %d values, expected %d", description, len(actual), len(expected))
	}
	for i, w := range expected {
		near := actual[i] == w || math.Abs(actual[i]-w) <= tolerance || math.IsNaN(actual[i]) && math.IsNaN(w)
		if !near {
			t.Fatalf("%s: value %d is %v, expected %v", description, i, actual[i], w)
		}
	}
}

// AssertPinnedBits fails the test unless the bits of the values hash to expected. The hash is
// recorded on one machine and must hold on all, so run it on arm64 too:
//
//	GOARCH=arm64 go test -exec qemu-aarch64 ./trainers/...
func AssertPinnedBits(t *testing.T, expected uint64, values ...[]float64) {
	t.Helper()
	if !strings.Contains(t.Name(), "Bit") {
		t.Error(`the name of a pinned-bit test must contain "Bit", which is how CI selects it on arm64`)
	}
	h := fnv.New64a()
	for _, v := range values {
		if err := binary.Write(h, binary.LittleEndian, v); err != nil {
			t.Fatal(err)
		}
	}
	if actual := h.Sum64(); actual != expected {
		t.Errorf("the bits hash to %#x, expected %#x", actual, expected)
	}
}

// NewRandomMatrix returns a matrix of values uniform on [-1, 1), the same on every machine.
func NewRandomMatrix(seed uint64, rows, columns int) *mat.Dense {
	source := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, rows*columns)
	for i := range values {
		values[i] = float64(source.Int64N(1<<53)-1<<52) / (1 << 52)
	}
	return mat.NewDense(rows, columns, values)
}

// NewRandomSeries returns n values like those of Random.
func NewRandomSeries(seed uint64, n int) []float64 { return FlattenMatrix(NewRandomMatrix(seed, n, 1)) }

// FlattenMatrix returns a copy of a matrix's values, row after row.
func FlattenMatrix(x mat.Matrix) []float64 { return mat.DenseCopyOf(x).RawMatrix().Data }

// NewMatrixFromColumns returns the matrix with the given columns.
func NewMatrixFromColumns(columns ...[]float64) *mat.Dense {
	x := mat.NewDense(len(columns[0]), len(columns), nil)
	for j, column := range columns {
		x.SetCol(j, column)
	}
	return x
}

// MapValues returns f of each value.
func MapValues(x []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = f(v)
	}
	return out
}
