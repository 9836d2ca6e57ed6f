package factor

import (
	"slices"
	"testing"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/neuralnet"
)

// Only the latest date of both data sets is 1, and a net that is never updated outputs 0.
func TestPooledHoldoutIsTheLatestDates(t *testing.T) {
	values := []float64{0, 0, 0, 1}
	table := timeseries.Table{Names: []string{"1Y"}, Dates: []timeseries.Date{1, 2, 3, 4}, Columns: [][]float64{values}}
	window := model.NewCurveTable(table).SliceRows(0, len(values))
	windows := []model.Curves{window, window}
	rows, _ := model.StackCurves(windows, model.AgeWeights{})
	matrix := model.ConvertToFloat32(rows)
	spec := neuralnet.Spec{
		Widths: []int{1, 1}, Optimizer: neuralnet.SGD, Epochs: 1, BatchSize: 1, ZeroOutput: true,
		EarlyStopping: neuralnet.EarlyStopping{MaxStaleEpochs: 1, HoldoutShare: 0.25},
	}
	nets, err := curveSamples{inputs: matrix, targets: matrix, windows: windows}.trainNets(t.Context(), []neuralnet.Spec{spec})
	if err != nil {
		t.Fatal(err)
	}
	if actual := slices.Concat(nets[0].Losses, nets[0].HoldoutLosses); !slices.Equal(actual, []float32{0, 1}) {
		t.Errorf("training and holdout loss = %v, expected 0 and 1", actual)
	}
}
