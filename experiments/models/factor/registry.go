// Package factor holds the models of the factor task, one in each file. A factor
// model reduces each yield curve to a few features, and reconstructs it from them.
package factor

import "example.com/tracker/experiments/model"

// ListEntries returns the task's built-in models.
func ListEntries() model.EntryList[[]model.Curves, model.Codec] {
	return model.EntryList[[]model.Curves, model.Codec]{
		model.NewEntry(autoencoderDefinition),
		model.NewEntry(residualAutoencoderDefinition),
		model.NewEntry(lstmAutoencoderDefinition),
		model.NewEntry(pcaDefinition),
		model.NewEntry(shadowPCADefinition),
		model.NewEntry(nelsonSiegelDefinition),
		model.NewEntry(svenssonDefinition),
	}
}

// scalerName names the stored scaler of the curves.
const scalerName = "scaler"

// The engine detects these optional interfaces at run time, so a method with another signature would go unnoticed.
var (
	_ model.AgeWeightsProvider                   = TrainingParams{}
	_ model.AgeWeightsProvider                   = ShadowPCAParams{}
	_ model.Batcher[[]model.Curves, model.Codec] = (*Autoencoder)(nil)
	_ model.Batcher[[]model.Curves, model.Codec] = (*batchedPCA)(nil)
	_ model.Batcher[[]model.Curves, model.Codec] = (*residualAutoencoder)(nil)
	_ model.Encoder                              = (*programCodec)(nil)
	_ model.LoadingsProvider                     = (*pcaCodec)(nil)
	_ model.LoadingsProvider                     = (*residualCodec)(nil)
	_ model.LoadingsProvider                     = (*shadowCodec)(nil)
	_ model.RemoteModel                          = (*programCodec)(nil)
)
