// Package pca is principal component analysis of weighted rows or of a covariance
// matrix, with the same bits on every machine.
package pca

import (
	"math"
	"slices"

	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/internal/qr"
	"example.com/tracker/trainers/scale"
)

// Basis is a fitted PCA: how to scale a row, and the leading components of the scaled rows.
type Basis struct {
	Scaler scale.Scaler // every SD is 1 in a covariance PCA
	// Components holds a unit vector of loadings for each component, the largest variance first.
	Components [][]float64
	Variances  []float64 // of each component's scores, with n-1
	// TotalVariance is the sum of the scaled series' variances. Only FitRows sets it.
	TotalVariance float64
}

// TruncateComponents returns a view of the first count components.
func (b Basis) TruncateComponents(count int) Basis {
	b.Components = b.Components[:count]
	b.Variances = b.Variances[:count]
	return b
}

// Clone returns a copy that shares no memory with b.
func (b Basis) Clone() Basis {
	clone := Basis{
		Scaler:        scale.Scaler{Mean: slices.Clone(b.Scaler.Mean), SD: slices.Clone(b.Scaler.SD)},
		Variances:     slices.Clone(b.Variances),
		TotalVariance: b.TotalVariance,
	}
	for _, component := range b.Components {
		clone.Components = append(clone.Components, slices.Clone(component))
	}
	return clone
}

// QuantizeLoadings rounds the loadings, in place, to multiples of 2**-16. Stored nets
// were trained on the scores of such loadings, and must be reproduced to the bit.
func (b Basis) QuantizeLoadings() {
	const steps = 1 << 16
	for _, component := range b.Components {
		for j, loading := range component {
			component[j] = float64(int(math.Round(loading*steps))) / steps // an int has no -0
		}
	}
}

// AlignSigns negates, in place, each component that points away from the same
// component of reference, so that scores do not change sign from one fit to the next.
func (b Basis) AlignSigns(reference [][]float64) {
	for k, component := range b.Components {
		if detmath.ComputeDotProduct(component, reference[k]) < -tieTolerance {
			negateVector(component)
		}
	}
}

// EncodeRow fills scores with the projection of row on each component. If the row
// has gaps (NaN), the scores are those that fit its other scaled values best in
// least squares, or all NaN if those values do not determine them.
func (b Basis) EncodeRow(row, scores []float64) {
	var buffer [32]float64 // keeps an ordinary curve off the heap
	scaled := append(buffer[:0], row...)
	hasGaps := false
	for j, value := range scaled {
		scaled[j] = (value - b.Scaler.Mean[j]) / b.Scaler.SD[j]
		hasGaps = hasGaps || math.IsNaN(value)
	}
	if hasGaps {
		qr.SolveObserved(b.Components, scaled, scores)
		return
	}
	for k, component := range b.Components {
		scores[k] = detmath.ComputeDotProduct(scaled, component)
	}
}

// DecodeScaled fills row with the scaled values that the scores stand for.
func (b Basis) DecodeScaled(scores, row []float64) {
	clear(row)
	for k, component := range b.Components {
		detmath.AddScaled(row, scores[k], component)
	}
}

// DecodeScores fills row with the values that the scores stand for, in the data's units.
func (b Basis) DecodeScores(scores, row []float64) {
	b.DecodeScaled(scores, row)
	for j, value := range row {
		row[j] = float64(value*b.Scaler.SD[j]) + b.Scaler.Mean[j]
	}
}

func negateVector(vector []float64) {
	for j, value := range vector {
		vector[j] = -value
	}
}
