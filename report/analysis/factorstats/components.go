package factorstats

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/trainers/pca"
)

// ExplainedVariance is the share of a data set's variance in each principal component, one for each series.
type ExplainedVariance struct {
	Group               *analysis.Group
	Dates               []timeseries.Date // of the rows that were analysed
	Percent, Cumulative []float64
}

// ComputeExplainedVariance analyses the rows that At and Window choose or, by
// default, the training rows of each data set. It needs no run.
func ComputeExplainedVariance(study *analysis.Study, o Options) ([]ExplainedVariance, error) {
	return computeForDatasets(study, o, func(group *analysis.Group) (ExplainedVariance, error) {
		rows, err := o.selectWindow(group.Data)
		if err != nil {
			return ExplainedVariance{}, err
		}
		variances, err := pca.ComputeVariances(context.Background(), convertToMatrix(rows), !o.CentersOnly)
		if err != nil {
			return ExplainedVariance{}, err
		}
		explained := ExplainedVariance{Group: group, Dates: rows.Dates}
		runningSums := floats.CumSum(make([]float64, len(variances)), variances)
		total := runningSums[len(runningSums)-1]
		for k, variance := range variances {
			explained.Percent = append(explained.Percent, variance/total*100)
			explained.Cumulative = append(explained.Cumulative, runningSums[k]/total*100)
		}
		return explained, nil
	})
}

// Loadings is the leading principal components of a data set.
type Loadings struct {
	Group *analysis.Group
	Dates []timeseries.Date // of the rows that were analysed
	pca.Basis
}

// ComputeLoadings returns up to maxCount components of the rows of ComputeExplainedVariance.
// With n rows there are at most n-1, since any further ones are arbitrary.
func ComputeLoadings(study *analysis.Study, o Options, maxCount int) ([]Loadings, error) {
	return computeForDatasets(study, o, func(group *analysis.Group) (Loadings, error) {
		rows, err := o.selectWindow(group.Data)
		if err != nil {
			return Loadings{}, err
		}
		basis, err := o.fitComponents(rows, maxCount)
		return Loadings{Group: group, Dates: rows.Dates, Basis: basis}, err
	})
}

func (o Options) fitComponents(rows timeseries.Table, maxCount int) (pca.Basis, error) {
	options := o.newPCAOptions(rows.Names, min(maxCount, len(rows.Dates)-1))
	return pca.FitRows(context.Background(), convertToMatrix(rows), nil, options)
}

func (o Options) newPCAOptions(names []string, maxCount int) pca.Options {
	return pca.Options{
		ComponentCount: min(maxCount, len(names)),
		Standardize:    !o.CentersOnly,
		Years:          timeseries.ParseMaturities(names),
	}
}

// GetSensitivity returns how far a series moves, in the data's units, when a
// component's score rises by 1: the loading times what the series was divided by.
func (l Loadings) GetSensitivity(component, series int) float64 {
	return l.Components[component][series] * l.Scaler.SD[series]
}
