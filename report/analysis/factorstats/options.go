// Package factorstats computes the statistics of a factor study from its stored
// data and features: principal components, butterflies, correlations between runs,
// the number of features that is worth having, and what those features capture.
// Its results are typed, and know no output format.
//
// Features have an order and a sign of their own in every run, so they are never
// averaged over seeds. No choice of a run or a number depends on test errors.
package factorstats

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// Options choose the runs and rows of a statistic. The zero value is a sensible default.
type Options struct {
	// Where narrows the study. A condition on a param keeps the models that lack it.
	Where domain.Filter
	// A and B are the two sides of a correlation. One alone is compared with itself.
	A, B domain.Filter
	// Threshold is the absolute correlation above which two features overlap; 0 is DefaultThreshold.
	Threshold float64
	// At is the last date of the rows that are analysed, or nil for the statistic's default.
	At *timeseries.Date
	// Window is how many rows up to At are analysed, or 0 for the statistic's default.
	Window int
	// CentersOnly selects a covariance PCA in place of that of the standardised series.
	CentersOnly bool
	// Legs names a butterfly's short wing, belly and long wing; nil is DefaultLegs.
	Legs []string
}

// BottleneckParam names the param that sets a run's number of features.
const BottleneckParam = "bottleneck"

// HasSides reports whether A or B is set.
func (o Options) HasSides() bool { return len(o.A)+len(o.B) > 0 }

func checkFactorTask(study *analysis.Study) error {
	if study.Task != domain.FactorTask {
		return usererror.Errorf("%s is a %s study; name an experiment with task = \"factors\", which `tracker list` shows",
			study.GetReference(), study.Task)
	}
	return nil
}

// SelectRuns returns the runs of a factor study that Where accepts, whatever their status. At least one is done.
func (o Options) SelectRuns(study *analysis.Study) ([]*domain.ExperimentRun, error) {
	if err := checkFactorTask(study); err != nil {
		return nil, err
	}
	runs, err := o.Where.SelectComparableRuns(study.Runs)
	if err == nil && !slices.ContainsFunc(runs, analysis.IsDone) {
		err = usererror.Errorf("%s has no finished run to analyse; run it, or loosen %s",
			study.GetReference(), usererror.Option("where"))
	}
	return runs, err
}

// SelectDatasets returns a group without runs for each data set that Where accepts.
// With no conditions that is all of them, even before a run has finished.
func (o Options) SelectDatasets(study *analysis.Study) ([]*analysis.Group, error) {
	runs, err := o.Where.SelectComparableRuns(study.Runs)
	if err != nil {
		return nil, err
	}
	var groups []*analysis.Group
	for _, ref := range sliceutil.DeduplicateBy(study.Datasets, func(ref domain.DatasetRef) string { return ref.Name }) {
		usesDataset := func(run *domain.ExperimentRun) bool { return run.DatasetName == ref.Name }
		if len(o.Where) == 0 || slices.ContainsFunc(runs, usesDataset) {
			groups = append(groups, study.NewGroup(ref))
		}
	}
	if groups == nil {
		return nil, usererror.Errorf("no run of %s meets every condition; loosen %s",
			study.GetReference(), usererror.Option("where"))
	}
	return groups, nil
}

// computeForDatasets returns the result of compute for each selected data set of a factor study.
func computeForDatasets[T any](study *analysis.Study, o Options, compute func(*analysis.Group) (T, error)) ([]T, error) {
	if err := checkFactorTask(study); err != nil {
		return nil, err
	}
	groups, err := o.SelectDatasets(study)
	if err != nil {
		return nil, err
	}
	results := make([]T, len(groups))
	for i, group := range groups {
		if results[i], err = compute(group); err != nil {
			return nil, fmt.Errorf("data set %s: %w", group.Dataset.Name, err)
		}
	}
	return results, nil
}

// SelectDoneRuns returns the runs that have results.
func SelectDoneRuns(runs []*domain.ExperimentRun) []*domain.ExperimentRun {
	return sliceutil.Filter(runs, analysis.IsDone)
}

// GetBottleneck returns a run's bottleneck, or 0 if its model has none.
func GetBottleneck(run *domain.ExperimentRun) int { return run.Params.GetInt(BottleneckParam) }

// countFactors returns how many of a run's features are not fitted decays.
func countFactors(run *domain.ExperimentRun) int {
	return cmp.Or(run.Traits.BetaCount, run.Traits.FactorCount)
}

// IsPCA reports whether a run's features are principal components.
func IsPCA(run *domain.ExperimentRun) bool { return run.Traits.Role == domain.RoleLinearFactors }

// HasSeededFeatures reports whether the order and signs of a run's features depend on its seed.
func HasSeededFeatures(run *domain.ExperimentRun) bool { return run.Traits.SeededFeatures }
