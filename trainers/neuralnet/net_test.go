package neuralnet

import (
	"math"
	"testing"
)

func TestWeightLayout(t *testing.T) {
	n := Net{Widths: []int{2, 2, 1}, Activation: ReLU, Weights: []float32{1, 2, 3, -4, 5, -6, 10, 100, 0.5}}
	// Row 1: the units are 1+4+3 = 8 and -4+10-6 = 0. Row 2: 6+3 = 9 and 15-6 = 9.
	actual := n.ComputeOutputs(Matrix{2, 2, []float32{1, 2, 0, 3}})
	if actual.RowCount != 2 || actual.ColumnCount != 1 || !haveSameBits(actual.Data, []float32{80.5, 990.5}) {
		t.Errorf("actual %v, expected 80.5 and 990.5", actual)
	}
}

func TestOutputsMatchReferenceNet(t *testing.T) {
	for _, widths := range [][]int{{8, 5, 3, 5, 8}, {0, 2, 1}, {3, 1}, {21, 33, 2}} {
		for _, activation := range activations {
			n := Net{Widths: widths, Activation: activation}
			n.Weights = newUniformMatrix(1, n.CountParameters(), 1).Data
			p := newReferenceNet(Spec{Widths: widths, Activation: activation}, n.Weights)
			x := newUniformMatrix(77, widths[0], 2)
			y := n.ComputeOutputs(x)
			for r := range x.RowCount {
				if expected := p.computeOutputs(x.getRow(r)); !areNear(y.getRow(r), expected, 1e-5) {
					t.Fatalf("%v %s: row %d = %v, expected %v", widths, activation, r, y.getRow(r), expected)
				}
				if single := n.ComputeOutputs(Matrix{1, x.ColumnCount, x.getRow(r)}); !haveSameBits(single.Data, y.getRow(r)) {
					t.Fatalf("%v %s: row %d = %v alone, %v among others", widths, activation, r, single.Data, y.getRow(r))
				}
			}
		}
	}
}

func TestEncodingThenDecodingIsApply(t *testing.T) {
	n := newInitialNet(t, newSpec(8, 5, 3, 5, 8))
	for _, rows := range []int{0, 1, 50} {
		x := newUniformMatrix(rows, 8, 1)
		code := n.ApplyLayers(0, 2, x)
		if actual := n.ApplyLayers(2, 4, code); code.ColumnCount != 3 || actual.RowCount != rows || !haveSameBits(actual.Data, n.ComputeOutputs(x).Data) {
			t.Errorf("%d rows: decoded %v, expected %v", rows, actual, n.ComputeOutputs(x))
		}
	}
}

func TestApplyReturnsOneKindOfNaN(t *testing.T) {
	n := Net{Widths: []int{1, 1}, Weights: []float32{0, 1}}
	actual := n.ComputeOutputs(Matrix{2, 1, []float32{float32(math.Inf(1)), 5}})
	if !haveSameBits(actual.Data, []float32{math.Float32frombits(0x7fc00000), 1}) {
		t.Errorf("actual %v, expected the positive quiet NaN and 1", actual.Data)
	}
}
