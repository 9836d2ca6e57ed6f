package factorstats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
)

// ShapeNames names the empirical shapes of a curve.
var ShapeNames = [...]string{"level", "slope", "curvature"}

// AlignmentAnalysis holds statistics that do not depend on the order, sign or
// rotation of a run's k features, all on the training rows.
type AlignmentAnalysis struct {
	Datasets        []DatasetAlignment
	OmittedSweeps   []OmittedSweeps
	HasFittedDecays bool // which are left out: only the betas count as features
	FailedRunCount  int
}

// DatasetAlignment is the alignments on one data set.
type DatasetAlignment struct {
	Group *analysis.Group
	// ShapeSeries names the shortest maturity, the belly and the longest maturity. It is nil if the series are not a curve.
	ShapeSeries []string
	Sweeps      []SweepAlignment
}

// SweepAlignment has an Alignment for each configuration of a sweep.
type SweepAlignment struct {
	BottleneckSweep
	Alignments []Alignment
}

// Alignment is one configuration's statistics, each over its seeds.
type Alignment struct {
	Configuration *analysis.RunAggregate
	// CanonicalCorrelations are those with the first k principal components.
	CanonicalCorrelations []Summary
	// ShapeRSquared is the R² of each of ShapeNames on the features.
	ShapeRSquared [len(ShapeNames)]Summary
	// Stability is the mean canonical correlation between each seed and the next.
	Stability Summary
}

// ComputeAlignments analyses up to maxSweepCount sweeps of each model and data set.
func ComputeAlignments(study *analysis.Study, o Options, maxSweepCount int) (*AlignmentAnalysis, error) {
	runs, err := o.SelectRuns(study)
	if err != nil {
		return nil, err
	}
	sweeps, omitted := listSweeps(study, runs, maxSweepCount)
	result := &AlignmentAnalysis{OmittedSweeps: omitted, FailedRunCount: len(runs) - len(SelectDoneRuns(runs))}
	maxFactorCount := 0
	for _, run := range runs {
		maxFactorCount = max(maxFactorCount, countFactors(run))
		result.HasFittedDecays = result.HasFittedDecays || countFactors(run) < run.Traits.FactorCount
	}
	for _, groupSweeps := range sliceutil.GroupBy(sweeps, func(sweep BottleneckSweep) *analysis.Group { return sweep.Group }) {
		dataset, err := alignDataset(groupSweeps, maxFactorCount)
		if err != nil {
			return nil, err
		}
		result.Datasets = append(result.Datasets, dataset)
	}
	return result, nil
}

func alignDataset(sweeps []BottleneckSweep, maxFactorCount int) (DatasetAlignment, error) {
	group := sweeps[0].Group
	dataset := DatasetAlignment{Group: group}
	references := map[rowRange]*alignmentReference{}
	for _, sweep := range sweeps {
		rows := sweep.getTrainingRows()
		reference := references[rows]
		if reference == nil {
			var err error
			if reference, err = newAlignmentReference(group.Data.Table, rows, maxFactorCount); err != nil {
				return dataset, err
			}
			references[rows] = reference
		}
		dataset.ShapeSeries = reference.shapeSeries
		aligned := SweepAlignment{BottleneckSweep: sweep}
		for _, configuration := range sweep.Configurations {
			alignment, err := reference.alignConfiguration(group.Study, configuration)
			if err != nil {
				return dataset, err
			}
			aligned.Alignments = append(aligned.Alignments, alignment)
		}
		dataset.Sweeps = append(dataset.Sweeps, aligned)
	}
	return dataset, nil
}

// alignmentReference is what a data set's features are compared with, on some training rows.
type alignmentReference struct {
	rows        []int
	scores      *mat.Dense                // of the leading principal components
	shapes      [len(ShapeNames)]subspace // empty unless the series are a curve
	shapeSeries []string
}

func newAlignmentReference(table timeseries.Table, rows rowRange, maxFactorCount int) (*alignmentReference, error) {
	training := rows.selectCompleteRows(table)
	basis, err := Options{}.fitComponents(training, max(1, maxFactorCount))
	if err != nil {
		return nil, err
	}
	reference := &alignmentReference{
		rows:   rows.listCompleteRows(table),
		scores: mat.NewDense(len(training.Dates), len(basis.Components), nil),
	}
	curves := convertToMatrix(training)
	for i := range training.Dates {
		basis.EncodeRow(curves.RawRowView(i), reference.scores.RawRowView(i))
	}
	if years := timeseries.ParseMaturities(training.Names); len(years) >= len(ShapeNames) {
		reference.addShapes(training, years)
	}
	return reference, nil
}

// addShapes takes series in order of maturity. The belly is the one nearest to the middle on a log scale.
func (r *alignmentReference) addShapes(training timeseries.Table, years []float64) {
	last := len(years) - 1
	distances := make([]float64, last-1)
	for j := range distances {
		distances[j] = math.Abs(math.Log(years[j+1] * years[j+1] / (years[0] * years[last])))
	}
	bellyIndex := 1 + floats.MinIdx(distances)
	short := training.Columns[0]
	belly := training.Columns[bellyIndex]
	long := training.Columns[last]
	level := make([]float64, len(training.Dates))
	for _, column := range training.Columns {
		floats.AddScaled(level, 1/float64(len(years)), column)
	}
	var slope, curvature []float64
	for i := range training.Dates {
		slope = append(slope, long[i]-short[i])
		curvature = append(curvature, 2*belly[i]-short[i]-long[i])
	}
	r.shapes = [...]subspace{newSubspace(level), newSubspace(slope), newSubspace(curvature)}
	r.shapeSeries = []string{training.Names[0], training.Names[bellyIndex], training.Names[last]}
}

func (r *alignmentReference) alignConfiguration(
	study *analysis.Study, configuration *analysis.RunAggregate,
) (Alignment, error) {
	_, componentCount := r.scores.Dims()
	leadingScores := make([][]float64, min(componentCount, countFactors(configuration.FirstRun)))
	for k := range leadingScores {
		leadingScores[k] = mat.Col(nil, k, r.scores)
	}
	components := newSubspace(leadingScores...)
	correlations := make([][]float64, len(leadingScores))
	var rSquared [len(ShapeNames)][]float64
	var similarities []float64
	var previous *subspace
	err := visitFeatures(study, configuration.DoneRuns, func(features Features) {
		current := newSubspace(gatherRows(features.GetFactors(), r.rows)...)
		for k, correlation := range computeCanonicalCorrelations(current, components, len(leadingScores)) {
			correlations[k] = append(correlations[k], correlation)
		}
		for i, shape := range r.shapes {
			rSquared[i] = append(rSquared[i], computeRSquared(shape, current))
		}
		if previous != nil {
			similarities = append(similarities, computeSimilarity(*previous, current))
		}
		previous = &current
	})
	alignment := Alignment{Configuration: configuration, Stability: summarizeValues(similarities)}
	for _, values := range correlations {
		alignment.CanonicalCorrelations = append(alignment.CanonicalCorrelations, summarizeValues(values))
	}
	for i, values := range rSquared {
		alignment.ShapeRSquared[i] = summarizeValues(values)
	}
	return alignment, err
}
