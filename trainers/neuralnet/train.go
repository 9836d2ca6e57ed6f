package neuralnet

import (
	"context"
	"slices"

	"example.com/tracker/trainers/detmath"
)

// TrainNets fits a net from inputs to targets for each spec, on the calling goroutine,
// and returns the results in the order of specs. The only error is that of ctx.
//
// Each run shuffles the samples anew for each epoch. With no samples the loss is undefined
// and every run diverges. Weights and moments that fall below about 1e-15 are soon set to
// zero. TrainNets panics if a spec is malformed or does not match the data.
func TrainNets(ctx context.Context, inputs Inputs, targets Matrix, specs []Spec) ([]TrainingResult, error) {
	for i := range specs {
		specs[i].requireShapes(inputs, targets)
	}
	results := make([]TrainingResult, len(specs))
	for _, members := range PartitionIntoBlocks(specs) {
		t := newTrainer(inputs, targets, specs, members, results)
		err := t.runEpochs(ctx)
		t.returnToPool()
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// run is the state of one run that is not in the lanes.
type run struct {
	spec                   *Spec
	shapes                 []matrixShape
	result                 *TrainingResult
	random, noise, dropout generator
	order                  []int32 // of the samples in this epoch
	squaredErrorSum        float64 // in this epoch
	bestEpoch              int     // on the holdout
	separateCost           int     // for each row, in a block of its own
	isFinished             bool
}

// markDiverged ends the run, and makes the current epoch's losses NaN.
func (r *run) markDiverged(hasHoldout bool) {
	r.isFinished = true
	r.result.HasDiverged = true
	r.result.Weights = nil
	r.result.Losses[len(r.result.Losses)-1] = getCanonicalNaN()
	if hasHoldout {
		r.result.HoldoutLosses = append(r.result.HoldoutLosses, getCanonicalNaN())
	}
}

// These counts decide where numbers are rounded or zeroed, and so the results.
const (
	flushIntervalSteps  = 128 // between flushes of tiny numbers
	collectIntervalRows = 256 // that are summed in float32, before float64 takes over
)

// runEpochs trains until every run is finished. The lane of a finished run computes
// on, unread, until the other runs are cheaper to train one by one.
func (t *trainer) runEpochs(ctx context.Context) error {
	for t.finishCompletedRuns(); slices.ContainsFunc(t.runs, isRunActive); t.finishCompletedRuns() {
		if t.shouldSeparateRuns() {
			return t.trainRunsSeparately(ctx)
		}
		t.beginEpoch()
		for first := 0; first < t.trainingRowCount; first += t.batchSize {
			if err := t.trainBatch(ctx, first, min(first+t.batchSize, t.trainingRowCount)); err != nil {
				return err
			}
		}
		if err := t.endEpoch(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isRunActive(r run) bool { return !r.isFinished }

// finishCompletedRuns ends the runs that have had all their epochs.
func (t *trainer) finishCompletedRuns() {
	for i := range t.runs {
		r := &t.runs[i]
		if r.isFinished || t.epoch < r.spec.Epochs {
			continue
		}
		r.isFinished = true
		if r.result.Weights == nil { // otherwise early stopping has chosen them
			r.result.Weights = t.extractState(i, r, selectWeights)
		}
	}
}

// shouldSeparateRuns reports whether enough runs have finished for the rest to be cheaper one by one.
func (t *trainer) shouldSeparateRuns() bool {
	activeCount, separateCost := 0, 0
	for i := range t.runs {
		if r := &t.runs[i]; !r.isFinished {
			activeCount++
			separateCost += r.separateCost
		}
	}
	return activeCount < len(t.runs) && separateCost < t.costPerRow*9/10
}

// trainRunsSeparately moves each active run to a trainer of its own, and finishes it there.
func (t *trainer) trainRunsSeparately(ctx context.Context) error {
	for i, r := range t.runs {
		if r.isFinished {
			continue
		}
		single := newTrainer(t.inputs, t.targets, []Spec{*r.spec}, []int{0}, make([]TrainingResult, 1))
		single.resumeRun(t, i)
		err := single.runEpochs(ctx)
		single.returnToPool()
		if err != nil {
			return err
		}
	}
	return nil
}

// beginEpoch sets each active run's order of samples and learning rate.
func (t *trainer) beginEpoch() {
	for i := range t.runs {
		r := &t.runs[i]
		if r.isFinished {
			continue
		}
		if r.spec.RowWeights != nil {
			r.random.resampleRows(r.order, r.spec.RowWeights[:t.trainingRowCount])
		}
		r.random.shuffleIndices(r.order)
		fillSlice(t.layout.sliceRunLanes(t.rule.LearningRate[:], i), float32(r.spec.computeLearningRate(t.epoch)))
	}
}

// trainBatch takes one step, on the rows from first to end-1 of each run's order.
func (t *trainer) trainBatch(ctx context.Context, first, end int) error {
	t.rule.AdvanceStep()
	for position := first; position < end; position += t.tileRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		rowCount := min(t.tileRows, end-position)
		tile := t.getTile(rowCount)
		t.loadRows(tile, position, rowCount)
		if t.hasNoise {
			t.addNoise(rowCount)
		}
		if t.hasDropout {
			t.drawDropoutMasks(rowCount)
		}
		tile.passProgram.RunOperations()
		if t.uncollectedRows += rowCount; t.uncollectedRows >= collectIntervalRows {
			t.collectSquaredErrors()
		}
	}
	if t.accumulatesGradient {
		fillSlice(t.inverseBatchSize.GetRow(0), 1/float32(end-first))
		t.updateProgram.RunOperations()
		clear(t.gradient.GetRow(0))
	}
	if t.stepCount++; t.stepCount%flushIntervalSteps == 0 {
		t.flushProgram.RunOperations()
	}
	return nil
}

// collectSquaredErrors moves the squared errors from the lanes to the runs.
func (t *trainer) collectSquaredErrors() {
	squares := t.squaredErrors.GetRow(0)
	for unit := range t.targets.ColumnCount {
		for i := range t.runs {
			t.runs[i].squaredErrorSum += float64(squares[t.layout.getOffset(unit, i)])
		}
	}
	clear(squares)
	t.uncollectedRows = 0
}

// endEpoch records the losses and ends the runs that have diverged or stopped improving.
//
// Padding can turn an infinity into NaN, and so change the step at which the loss
// shows it. But the weights stop being finite at the same step with or without
// padding, so they are checked in every epoch.
func (t *trainer) endEpoch(ctx context.Context) error {
	t.epoch++
	t.collectSquaredErrors()
	t.checkProgram.RunOperations()
	hasHoldout := t.holdoutStart < t.targets.RowCount
	for i := range t.runs {
		r := &t.runs[i]
		if r.isFinished {
			continue
		}
		loss := float32(r.squaredErrorSum / float64(t.trainingRowCount*t.targets.ColumnCount))
		r.squaredErrorSum = 0
		r.result.Losses = append(r.result.Losses, loss)
		if !areFinite(loss) || !areFinite(t.layout.sliceRunLanes(t.finiteCheck.GetRow(0), i)...) {
			r.markDiverged(hasHoldout)
		} else if hasHoldout {
			if err := t.checkHoldout(ctx, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func areFinite(numbers ...float32) bool {
	for _, x := range numbers {
		if !detmath.IsFinite(float64(x)) {
			return false
		}
	}
	return true
}
