package forecast

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/pettitt"
)

// netBlock trains each net that a fold needs once, for all lanes together.
type netBlock struct {
	matrix     *designMatrix
	laneParams []model.NetParams
	horizon    int
	cache      model.Cache
}

func newNetBlock(matrix *designMatrix, laneParams []model.NetParams, horizon int) *netBlock {
	return &netBlock{matrix: matrix, laneParams: laneParams, horizon: horizon}
}

// newForecasterSpec gives the same role whatever the net is trained on, so that a
// segment's net is the same under every segment count, and one segment is pure_nn.
func newForecasterSpec(params model.NetParams, inputCount int) neuralnet.Spec {
	return params.NewSpec("forecaster", []int{inputCount}, params.Hidden.ListWidths(), []int{1})
}

// newClassifierSpec disables early stopping, since a holdout of the last rows would hide the last segment.
func newClassifierSpec(params model.NetParams, inputCount, classCount int) neuralnet.Spec {
	spec := params.NewSpec("classifier", []int{inputCount}, params.Hidden.ListWidths(), []int{classCount})
	spec.EarlyStopping = neuralnet.EarlyStopping{}
	return spec
}

// trainForecasters returns each lane's net for the training rows from start up to end.
func (b *netBlock) trainForecasters(ctx context.Context, start, end int) ([]neuralnet.TrainingResult, error) {
	type forecasterKey struct{ start, end int }
	return model.GetOrCompute(&b.cache, forecasterKey{start: start, end: end}, func() ([]neuralnet.TrainingResult, error) {
		targets := mat.NewDense(end-start, 1, b.matrix.targets[start:end])
		inputs := gatherNetInputs(b.matrix.inputs, listIndices(end)[start:])
		return b.trainLanes(ctx, inputs, targets, newForecasterSpec)
	})
}

// trainClassifiers returns each lane's net with an output per segment, which is trained to be 1 in it and 0 elsewhere.
func (b *netBlock) trainClassifiers(
	ctx context.Context,
	params SegmentationParams,
	segments []pettitt.Segment,
) ([]neuralnet.TrainingResult, error) {
	return model.GetOrCompute(&b.cache, params, func() ([]neuralnet.TrainingResult, error) {
		targets := mat.NewDense(len(b.matrix.targets), len(segments), nil)
		for i, class := range listClasses(segments) {
			targets.Set(i, class, 1)
		}
		inputs := convertNetInputs(b.matrix.inputs, len(b.matrix.targets))
		return b.trainLanes(ctx, inputs, targets, func(params model.NetParams, inputCount int) neuralnet.Spec {
			return newClassifierSpec(params, inputCount, len(segments))
		})
	})
}

// specBuilder returns the spec of one lane's net.
type specBuilder func(params model.NetParams, inputCount int) neuralnet.Spec

// trainLanes trains a net for each lane.
func (b *netBlock) trainLanes(
	ctx context.Context, inputs neuralnet.Inputs, targets *mat.Dense, newSpec specBuilder,
) ([]neuralnet.TrainingResult, error) {
	specs := make([]neuralnet.Spec, len(b.laneParams))
	for i, params := range b.laneParams {
		specs[i] = newSpec(params, countColumns(b.matrix.inputs))
		specs[i].EarlyStopping.GapRows = b.horizon - 1 // these rows' targets are realised after the holdout's first origin
	}
	return model.TrainNets(ctx, inputs, model.ConvertToFloat32(targets), specs)
}

// describeMissingHoldout returns a remark if a newly trained forecasting net could not stop early.
func describeMissingHoldout(params model.NetParams, fitted regression) string {
	lacksHoldout := func(net domain.Net) bool { return net.Name != classifierNetName && net.HoldoutLosses == nil }
	if params.MaxStaleEpochs == 0 || !slices.ContainsFunc(fitted.GetState().Nets, lacksHoldout) {
		return ""
	}
	return "a net had too few rows for a holdout, so it was trained on all of them without early_stopping"
}

// gatherNetInputs returns some rows of inputs, which may be nil, in a net's precision.
func gatherNetInputs(inputs *mat.Dense, rows []int) neuralnet.Matrix {
	gathered := neuralnet.Matrix{RowCount: len(rows), ColumnCount: countColumns(inputs)}
	gathered.Data = make([]float32, 0, gathered.RowCount*gathered.ColumnCount)
	for _, row := range rows {
		for _, value := range getRow(inputs, row) {
			gathered.Data = append(gathered.Data, float32(value))
		}
	}
	return gathered
}

// convertNetInputs returns all rowCount rows of inputs, which may be nil, in a net's precision.
func convertNetInputs(inputs *mat.Dense, rowCount int) neuralnet.Matrix {
	if inputs == nil {
		return neuralnet.Matrix{RowCount: rowCount}
	}
	return model.ConvertToFloat32(inputs)
}
