package factor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/scale"
)

// netName names the stored net of a factor model.
const netName = "main"

// AutoencoderParams are the params of a factor model with a net.
type AutoencoderParams struct {
	BottleneckParams
	model.NetParams
	TrainingParams
}

func getNetTraits(params AutoencoderParams) domain.Traits {
	return domain.Traits{FactorCount: params.Bottleneck, ExactFeatures: true, ExactOutputs: true}
}

// listDecoderWidths runs from the bottleneck, through the hidden layers mirrored, to the curve.
func (p AutoencoderParams) listDecoderWidths(columnCount int) []int {
	hidden := p.Hidden.ListWidths()
	slices.Reverse(hidden)
	return slices.Concat([]int{p.Bottleneck}, hidden, []int{columnCount})
}

func getNetRequirements(spec neuralnet.Spec) (requirements model.Requirements) {
	requirements.AddNetStorage(spec)
	return requirements
}

// netEstimator is a factor model that trains one net.
type netEstimator interface{ getSpec() neuralnet.Spec }

func listNetSpecs(estimators []model.FactorModel) []neuralnet.Spec {
	specs := make([]neuralnet.Spec, len(estimators))
	for i, estimator := range model.CastEstimators[netEstimator](estimators) {
		specs[i] = estimator.getSpec()
	}
	return specs
}

// curveSamples are a net's training samples: one for each row that model.StackCurves gives for the windows.
type curveSamples struct {
	inputs  neuralnet.Inputs
	targets neuralnet.Matrix
	weights []float64 // nil if they are equal
	windows []model.Curves
}

// trainNets trains the specs of one block.
func (s curveSamples) trainNets(ctx context.Context, specs []neuralnet.Spec) ([]neuralnet.TrainingResult, error) {
	if len(s.windows) > 1 && specs[0].EarlyStopping.MaxStaleEpochs > 0 {
		s.sortByDate() // so that the holdout is the latest dates of all data sets, not the end of the last one
	}
	specs = slices.Clone(specs)
	for i := range specs {
		specs[i].RowWeights = s.weights
	}
	return model.TrainNets(ctx, s.inputs, s.targets, specs)
}

func (s *curveSamples) sortByDate() {
	var dates []timeseries.Date
	var order []int
	for _, window := range s.windows {
		for i, date := range window.GetDates() {
			if window.IsRowComplete(i) {
				order = append(order, len(dates))
				dates = append(dates, date)
			}
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(dates[i], dates[j]) })
	s.inputs = s.inputs.GatherSamples(order)
	s.targets = s.targets.GatherRows(order)
	if s.weights != nil {
		s.weights = sliceutil.GatherByIndex(s.weights, order)
	}
}

// fitCurveScaler returns the scaler of a net's curves. With CenterOnly it divides all series by the
// root mean square of their sds, which keeps their relative sizes and is independent of their unit.
func fitCurveScaler(rows *mat.Dense, weights []float64, scaling Scaling) scale.Scaler {
	scaler := model.FitWeightedNetScaler(rows, weights)
	varying := sliceutil.Filter(scaler.SD, detmath.IsFinite)
	if scaling == CenterOnly && len(varying) > 0 {
		commonSD := math.Sqrt(detmath.ComputeDotProduct(varying, varying) / float64(len(varying)))
		scaler.SD = slices.Repeat([]float64{commonSD}, len(scaler.SD))
	}
	return scaler
}

// planNetBatches gives each block of SIMD lanes a batch.
func planNetBatches(estimators []model.FactorModel) []model.Batch {
	specs := listNetSpecs(estimators)
	var batches []model.Batch
	for _, indices := range neuralnet.PartitionIntoBlocks(specs) {
		cost := neuralnet.EstimateCost(sliceutil.GatherByIndex(specs, indices))
		batches = append(batches, model.Batch{Indices: indices, CostPerRow: int64(cost)})
	}
	return batches
}
