package factorstats

import (
	"fmt"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/store"
)

// Features are a run's stored features: a column each, with a value for every row of its data set.
type Features struct {
	Run     *domain.ExperimentRun
	Columns [][]float64
}

// visitFeatures calls visit for each of some finished runs, and holds few in memory at a time.
func visitFeatures(study *analysis.Study, runs []*domain.ExperimentRun, visit func(Features)) error {
	return study.DB.VisitResults(runs, func(run *domain.ExperimentRun, result *domain.Result) error {
		rowCount := len(study.GetData(run.DatasetKey).Table.Dates)
		featureCount := result.Features.FactorCount
		if featureCount < max(1, countFactors(run)) || len(result.Features.Values) != rowCount*featureCount {
			return fmt.Errorf("run %s: the stored features do not match its data; check the file with `tracker verify`", run.ID)
		}
		features := Features{Run: run, Columns: make([][]float64, featureCount)}
		for j := range features.Columns {
			column := make([]float64, rowCount)
			for i := range column {
				column[i] = float64(result.Features.Values[i*featureCount+j])
			}
			features.Columns[j] = column
		}
		visit(features)
		return nil
	}, store.FeatureKind)
}

// ReadFeatures returns the features of some finished runs, in order.
func ReadFeatures(study *analysis.Study, runs ...*domain.ExperimentRun) (all []Features, err error) {
	err = visitFeatures(study, runs, func(features Features) { all = append(all, features) })
	return all, err
}

// GetFactors returns the columns that are not fitted decays.
func (f Features) GetFactors() [][]float64 { return f.Columns[:countFactors(f.Run)] }

// ListNames returns a name for each column, such as F1, PC1, beta1 or decay1.
func (f Features) ListNames() []string {
	prefix := "F"
	if IsPCA(f.Run) {
		prefix = "PC"
	} else if f.Run.Traits.BetaCount > 0 {
		prefix = "beta"
	}
	factorCount := countFactors(f.Run)
	return append(ListNumberedNames(prefix, factorCount), ListNumberedNames("decay", len(f.Columns)-factorCount)...)
}

// ListNumberedNames returns names such as PC1 to PCn.
func ListNumberedNames(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

// gatherRows returns a copy of some rows of each column.
func gatherRows(columns [][]float64, rows []int) [][]float64 {
	gathered := make([][]float64, len(columns))
	for j, column := range columns {
		gathered[j] = sliceutil.GatherByIndex(column, rows)
	}
	return gathered
}
