package factorstats

import (
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
)

// maxResidualSeedCount bounds the runs of a configuration whose residuals are computed.
const maxResidualSeedCount = 32

// DatasetResiduals holds the residuals of the typical configuration of each model, on a data set's last split.
type DatasetResiduals struct {
	Sample *analysis.Sample
	Models []ModelResiduals
}

// ModelResiduals is the root mean squared residual of each series, over the seeds of one configuration.
type ModelResiduals struct {
	Run  *domain.ExperimentRun // the first of the configuration
	RMSE []Summary             // in the data's units
}

// ComputeResidualsBySeries analyses each selected data set that has a finished run.
func ComputeResidualsBySeries(study *analysis.Study, o Options) ([]DatasetResiduals, error) {
	runs, err := o.SelectRuns(study)
	if err != nil {
		return nil, err
	}
	var datasets []DatasetResiduals
	for _, group := range study.GroupRuns(runs) {
		sample, err := group.BuildSample(group.GetLastSplit(), timeseries.UnboundedRange, group.Runs)
		if err != nil {
			return nil, err
		}
		dataset := DatasetResiduals{Sample: sample}
		for _, modelRuns := range sliceutil.GroupBy(group.Runs, func(run *domain.ExperimentRun) string { return run.Model }) {
			if !slices.ContainsFunc(modelRuns, analysis.IsDone) {
				continue
			}
			seeds := selectTypicalConfiguration(study, modelRuns).DoneRuns
			rmse, err := summarizeSeriesErrors(sample, seeds[:min(len(seeds), maxResidualSeedCount)])
			if err != nil {
				return nil, err
			}
			dataset.Models = append(dataset.Models, ModelResiduals{Run: seeds[0], RMSE: rmse})
		}
		if dataset.Models != nil {
			datasets = append(datasets, dataset)
		}
	}
	return datasets, nil
}

// summarizeSeriesErrors leaves out the gaps in the data.
func summarizeSeriesErrors(sample *analysis.Sample, runs []*domain.ExperimentRun) ([]Summary, error) {
	seriesCount := len(sample.Group.Data.Table.Names)
	errorsBySeries := make([][]float64, seriesCount)
	err := sample.VisitPredictions(runs, func(_ *domain.ExperimentRun, reconstructed []float64) {
		for j := range errorsBySeries {
			squares, count := 0.0, 0
			for index := j; index < len(reconstructed); index += seriesCount {
				if residual := sample.Actual[index] - reconstructed[index]; !math.IsNaN(residual) {
					squares += residual * residual
					count++
				}
			}
			errorsBySeries[j] = append(errorsBySeries[j], math.Sqrt(squares/float64(count)))
		}
	})
	summaries := make([]Summary, seriesCount)
	for j, errors := range errorsBySeries {
		summaries[j] = summarizeValues(errors)
	}
	return summaries, err
}
