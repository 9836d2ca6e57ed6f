package factor

import (
	"context"
	"math"

	"example.com/tracker/experiments/model"
)

// acceptGaps is the GetRequirements of a model that encodes a curve with gaps by least squares on its other values.
func acceptGaps[P any](P, model.Setup) model.Requirements {
	return model.Requirements{AcceptsGaps: true}
}

// transformEachCurve implements model.Codec.Transform for a model that encodes one curve at a time.
// transformCurve gives NaN features to a curve with too few values to determine them. Infinitely many
// features then fit those values exactly, so they are their own reconstruction, and the gaps stay NaN.
func transformEachCurve(
	ctx context.Context, curves model.Curves, features, reconstructed []float64, transformCurve func(curve, features, decoded []float64),
) error {
	const rowsPerCancellationCheck = 64
	rowCount := curves.GetRowCount()
	columnCount := curves.GetColumnCount()
	featureCount := len(features) / max(1, rowCount)
	for i := range rowCount {
		if (i+1)%rowsPerCancellationCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		rowFeatures := features[i*featureCount:][:featureCount]
		decoded := reconstructed[i*columnCount:][:columnCount]
		transformCurve(curves.GetRow(i), rowFeatures, decoded)
		if math.IsNaN(rowFeatures[0]) && !curves.IsRowComplete(i) {
			copy(decoded, curves.GetRow(i))
		}
	}
	return nil
}
