package neuralnet

import (
	"context"
	"math"

	"example.com/tracker/trainers/detmath"
)

// EarlyStopping holds out the last samples, measures the loss on them after each epoch, and
// keeps the weights of the first epoch with the lowest such loss. The zero value disables it.
type EarlyStopping struct {
	// MaxStaleEpochs is the number of consecutive epochs without a lower loss that ends training.
	MaxStaleEpochs int
	// HoldoutShare is the share of samples that is held out, rounded to a count of at least 1.
	HoldoutShare float64
	// GapRows is the number of samples before the holdout that are not used, as their targets overlap it.
	GapRows int
}

// splitSamples returns the number of training samples and the index of the first held-out one.
// If no training sample would be left, nothing is held out.
func (e EarlyStopping) splitSamples(sampleCount int) (trainingCount, holdoutStart int) {
	holdoutStart = sampleCount - max(1, int(math.Round(e.HoldoutShare*float64(sampleCount))))
	if e.MaxStaleEpochs == 0 || holdoutStart <= e.GapRows {
		return sampleCount, sampleCount
	}
	return holdoutStart - e.GapRows, holdoutStart
}

// checkHoldout records a run's holdout loss after an epoch, and keeps the weights if that is the lowest so far.
func (t *trainer) checkHoldout(ctx context.Context, runIndex int) error {
	r := &t.runs[runIndex]
	net := r.result.Net
	net.Weights = t.extractState(runIndex, r, selectWeights)
	loss, err := t.computeHoldoutLoss(ctx, net, r.spec.RowWeights)
	if err != nil {
		return err
	}
	if !areFinite(loss) {
		r.markDiverged(true)
		return nil
	}
	epoch := len(r.result.HoldoutLosses)
	if epoch == 0 || loss < r.result.HoldoutLosses[r.bestEpoch] {
		r.bestEpoch = epoch
		r.result.Weights = net.Weights
	}
	r.result.HoldoutLosses = append(r.result.HoldoutLosses, loss)
	r.isFinished = epoch-r.bestEpoch >= r.spec.EarlyStopping.MaxStaleEpochs
	return nil
}

// computeHoldoutLoss returns the mean squared error on the held-out samples, without noise or
// dropout. rowWeights is nil, or has a weight for each sample from the first training one on.
func (t *trainer) computeHoldoutLoss(ctx context.Context, net Net, rowWeights []float64) (float32, error) {
	outputs, err := net.ComputeLayer(ctx, len(net.Widths)-1, t.inputs.sliceSamples(t.holdoutStart, t.targets.RowCount))
	if err != nil {
		return 0, err
	}
	var weightedSum, weightSum float64
	residuals := make([]float64, outputs.ColumnCount)
	for row := range outputs.RowCount {
		targets := t.targets.getRow(t.holdoutStart + row)
		for j, output := range outputs.getRow(row) {
			residuals[j] = float64(output) - float64(targets[j])
		}
		weight := 1.0
		if rowWeights != nil {
			weight = rowWeights[t.holdoutStart+row]
		}
		weightedSum += float64(weight * detmath.ComputeDotProduct(residuals, residuals))
		weightSum += weight
	}
	return float32(weightedSum / (weightSum * float64(outputs.ColumnCount))), nil
}
