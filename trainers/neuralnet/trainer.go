package neuralnet

import (
	"slices"
	"sync"

	"example.com/tracker/trainers/internal/simd"
)

// trainer trains one block of runs. Its memory is kept for the next block.
type trainer struct {
	model
	arena arena

	inputs           Inputs
	sequences        Sequences // inputs, as a concrete type
	targets          Matrix
	trainingRowCount int // the samples from this one up to holdoutStart are unused
	holdoutStart     int

	batchSize           int
	tileRows            int
	costPerRow          int
	accumulatesGradient bool // otherwise each row updates the weights directly
	hasNoise            bool
	targetsAreInputs    bool // then both are loaded as one
	runs                []run
	orders              []int32 // the runs' orders, end to end
	rowIndices          [maxTileRows]simd.RowIndices
	stepIndices         []simd.RowIndices // for each row of an LSTM's input

	tiles                                     []tile
	updateProgram, flushProgram, checkProgram simd.Program

	epoch           int
	stepCount       int
	uncollectedRows int // rows whose errors are still in the lanes
}

// tile holds the programs for a number of rows.
type tile struct {
	rowCount                   int
	gatherProgram, passProgram simd.Program
}

var trainerPool = sync.Pool{New: func() any { return new(trainer) }}

// newTrainer prepares the members of a block, which will write to their results.
func newTrainer(inputs Inputs, targets Matrix, specs []Spec, members []int, results []TrainingResult) *trainer {
	t := trainerPool.Get().(*trainer)
	first := &specs[members[0]]
	widths := slices.Clone(first.Widths)
	for _, member := range members {
		expandWidths(widths, specs[member].Widths)
		t.hasNoise = t.hasNoise || specs[member].Noise != 0
		t.hasDropout = t.hasDropout || specs[member].Dropout != 0
	}
	t.inputs = inputs
	t.sequences = inputs.getSequences()
	t.targets = targets
	t.trainingRowCount, t.holdoutStart = first.EarlyStopping.splitSamples(targets.RowCount)
	t.batchSize = min(first.BatchSize, t.trainingRowCount)
	t.accumulatesGradient = t.batchSize > 1 || first.Lookback > 0
	t.tileRows = min(t.batchSize, maxTileRows)
	if first.Lookback > 0 {
		t.tileRows = min(t.batchSize, lstmTileRows)
		t.stepIndices = make([]simd.RowIndices, t.tileRows*first.Lookback)
	}
	t.layout, t.costPerRow = chooseLayout(first, widths, len(members))
	t.rule.Optimizer = first.Optimizer.getKernel()
	if len(widths) > 2 {
		t.activation = first.Activation.getKernel()
	}
	t.allocateLayers(&t.arena, widths, first.Lookback, t.tileRows)
	orderLength := len(members) * t.trainingRowCount
	t.orders = slices.Grow(t.orders, orderLength)[:orderLength]
	for _, member := range members {
		t.addRun(&specs[member], &results[member])
	}
	t.targetsAreInputs = !t.hasNoise && t.lstm == nil && isSameMatrix(t.sequences.steps, targets)
	if t.targetsAreInputs {
		t.target = t.getInputs(t.tileRows)
	}
	t.appendBatchUpdate(&t.updateProgram)
	t.appendFlush(&t.flushProgram)
	t.appendFiniteCheck(&t.checkProgram, t.arena.allocateMatrix(1, 1))
	return t
}

// addRun adds a run to the block.
func (t *trainer) addRun(spec *Spec, result *TrainingResult) {
	runIndex := len(t.runs)
	*result = TrainingResult{Net: spec.NewNet(nil), Losses: make([]float32, 0, min(spec.Epochs, maxReservedEpochs))}
	r := run{
		spec:    spec,
		shapes:  listMatrixShapes(spec.Widths, spec.Lookback),
		result:  result,
		random:  newGenerator(spec.Seed, spec.Role),
		dropout: newGenerator(spec.Seed, spec.Role+" dropout"),
		order:   t.orders[runIndex*t.trainingRowCount:][:t.trainingRowCount],
	}
	r.noise = r.random.splitStream()
	_, r.separateCost = chooseLayout(spec, spec.Widths, 1)
	for row := range r.order {
		r.order[row] = int32(row)
	}
	t.initializeWeights(runIndex, &r)
	t.setLaneSettings(runIndex, spec)
	t.runs = append(t.runs, r)
}

// maxReservedEpochs bounds the memory that is reserved for a loss curve, which early stopping may cut short.
const maxReservedEpochs = 256

func (t *trainer) setLaneSettings(runIndex int, spec *Spec) {
	fillSlice(t.layout.sliceRunLanes(t.rule.Momentum[:], runIndex), float32(spec.Momentum))
	fillSlice(t.layout.sliceRunLanes(t.rule.WeightDecay[:], runIndex), float32(spec.WeightDecay))
}

// resumeRun gives the trainer's only run the state that a run of source has between two epochs.
func (t *trainer) resumeRun(source *trainer, runIndex int) {
	r := source.runs[runIndex]
	for _, selectState := range []stateSelector{selectWeights, selectFirstMoments, selectSecondMoments} {
		t.loadState(0, &r, selectState, source.extractState(runIndex, &r, selectState))
	}
	copy(t.orders, r.order)
	r.order = t.orders
	t.runs[0] = r
	t.epoch = source.epoch
	t.stepCount = source.stepCount
	t.rule = source.rule // for Adam's bias corrections
	t.setLaneSettings(0, r.spec)
}

// isSameMatrix reports whether x and y are one matrix, as an autoencoder's are.
func isSameMatrix(x, y Matrix) bool {
	return x.ColumnCount == y.ColumnCount && x.RowCount > 0 && &x.Data[0] == &y.Data[0]
}

// getTile returns the programs for rowCount rows, which it builds on first use.
func (t *trainer) getTile(rowCount int) *tile {
	for i := range t.tiles {
		if t.tiles[i].rowCount == rowCount {
			return &t.tiles[i]
		}
	}
	t.tiles = slices.Grow(t.tiles, 1)[:len(t.tiles)+1] // an earlier block's, if there is one
	tile := &t.tiles[len(t.tiles)-1]
	tile.rowCount = rowCount
	if t.layout == runPerLane {
		inputIndices := t.rowIndices[:]
		if t.lstm != nil {
			inputIndices = t.stepIndices
		}
		tile.gatherProgram.GatherRows(t.getInputs(rowCount), t.sequences.steps.getView(), inputIndices)
		if !t.targetsAreInputs {
			tile.gatherProgram.GatherRows(t.target.SliceRows(0, rowCount), t.targets.getView(), t.rowIndices[:])
		}
	}
	t.appendForwardPass(&tile.passProgram, rowCount)
	t.appendBackwardPass(&tile.passProgram, rowCount)
	if t.accumulatesGradient {
		t.appendGradientSum(&tile.passProgram, rowCount)
	} else {
		t.appendRowUpdate(&tile.passProgram)
	}
	return tile
}

// returnToPool returns t to the pool, with only its reusable memory.
func (t *trainer) returnToPool() {
	for i := range t.tiles {
		t.tiles[i].gatherProgram.ClearOperations()
		t.tiles[i].passProgram.ClearOperations()
	}
	t.updateProgram.ClearOperations()
	t.flushProgram.ClearOperations()
	t.checkProgram.ClearOperations()
	t.arena.releaseAll()
	clear(t.runs)
	*t = trainer{
		model:         model{layers: t.layers[:0]},
		arena:         t.arena,
		runs:          t.runs[:0],
		orders:        t.orders[:0],
		tiles:         t.tiles[:0],
		updateProgram: t.updateProgram,
		flushProgram:  t.flushProgram,
		checkProgram:  t.checkProgram,
	}
	trainerPool.Put(t)
}
