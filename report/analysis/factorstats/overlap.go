package factorstats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// DefaultThreshold is the absolute correlation above which two features overlap.
const DefaultThreshold = 0.9

// OverlapAnalysis says, for each bottleneck, how far a run's own features are
// correlated on the training rows, and how much one more feature cuts the error.
type OverlapAnalysis struct {
	Threshold     float64
	Sweeps        []SweepOverlap
	OmittedSweeps []OmittedSweeps
}

// SweepOverlap has a result for each bottleneck of a sweep, and the number of features that those suggest.
type SweepOverlap struct {
	BottleneckSweep
	Results    []BottleneckResult
	Suggestion Suggestion
}

// BottleneckResult is one bottleneck of a sweep, over its seeds.
type BottleneckResult struct {
	Configuration *analysis.RunAggregate
	// MaxCorrelation summarises each run's largest |r| between two of its own features.
	MaxCorrelation Summary
	// OverlapShare is the share of the finished runs in which that is above the threshold.
	OverlapShare float64
	DeadRunCount int         // runs with a constant feature
	MeanError    float64     // by the sweep's criterion
	NextStep     Improvement // to the next bottleneck; NaN for the last
}

// ComputeOverlap analyses up to maxSweepCount sweeps of each model and data set.
func ComputeOverlap(study *analysis.Study, o Options, maxSweepCount int) (*OverlapAnalysis, error) {
	runs, err := o.SelectRuns(study)
	if err != nil {
		return nil, err
	}
	runs = sliceutil.Filter(runs, func(run *domain.ExperimentRun) bool { return GetBottleneck(run) > 0 })
	if len(runs) == 0 {
		return nil, usererror.Errorf("overlap compares bottlenecks, and no selected run of %s has one; "+
			"add a model with bottleneck = \"1..5\" to the grid", study.GetReference())
	}
	sweeps, omitted := listSweeps(study, runs, maxSweepCount)
	overlap := &OverlapAnalysis{Threshold: cmp.Or(o.Threshold, DefaultThreshold), OmittedSweeps: omitted}
	for _, sweep := range sweeps {
		results := make([]BottleneckResult, len(sweep.Configurations))
		for i := range results {
			if results[i], err = sweep.computeBottleneckResult(i, overlap.Threshold); err != nil {
				return nil, err
			}
		}
		suggestion := suggestFactorCount(results, sweep.Criterion)
		overlap.Sweeps = append(overlap.Sweeps, SweepOverlap{BottleneckSweep: sweep, Results: results, Suggestion: suggestion})
	}
	return overlap, nil
}

func (s BottleneckSweep) computeBottleneckResult(index int, threshold float64) (BottleneckResult, error) {
	configuration := s.Configurations[index]
	result := BottleneckResult{
		Configuration: configuration,
		OverlapShare:  math.NaN(),
		MeanError:     s.Criterion.ComputeMean(configuration),
		NextStep:      Improvement{Gain: math.NaN(), Variance: math.NaN()},
	}
	trainingRows := s.getTrainingRows().listCompleteRows(s.Group.Data.Table)
	var maxCorrelations []float64
	err := visitFeatures(s.Group.Study, configuration.DoneRuns, func(features Features) {
		variables := centerColumns(gatherRows(features.Columns, trainingRows))
		maxCorrelations = append(maxCorrelations, findMaxCorrelation(variables))
		if slices.ContainsFunc(variables, centeredVariable.isConstant) {
			result.DeadRunCount++
		}
	})
	result.MaxCorrelation = summarizeValues(maxCorrelations)
	if GetBottleneck(configuration.FirstRun) > 1 {
		overlapCount := floats.Count(func(r float64) bool { return r > threshold }, maxCorrelations)
		result.OverlapShare = float64(overlapCount) / float64(len(maxCorrelations))
	}
	if index+1 < len(s.Configurations) {
		result.NextStep = computeImprovement(s.Criterion, configuration, s.Configurations[index+1])
	}
	return result, err
}

// findMaxCorrelation returns the largest |r| between two variables. It is NaN unless two of them vary.
func findMaxCorrelation(variables []centeredVariable) float64 {
	largest := math.NaN()
	for i, x := range variables {
		for _, y := range variables[:i] {
			if r := math.Abs(computeCorrelation(x, y)); cmp.Less(largest, r) { // NaN is less than any number
				largest = r
			}
		}
	}
	return largest
}
