package factorstats

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
)

// BottleneckSweep is the configurations of a data set that differ only in bottleneck.
type BottleneckSweep struct {
	Group          *analysis.Group
	Criterion      analysis.SelectionCriterion
	Name           string                   // the model, and its other params that vary in the study
	Configurations []*analysis.RunAggregate // by bottleneck
}

// OmittedSweeps says that only the best of a model's sweeps on a data set were analysed.
type OmittedSweeps struct {
	BestSweep             BottleneckSweep
	KeptCount, TotalCount int
}

// ListOtherParams returns the params, besides bottleneck, that vary in a study.
func ListOtherParams(study *analysis.Study) []string {
	return sliceutil.Filter(analysis.ListVaryingParams(study.Runs), func(key string) bool { return key != BottleneckParam })
}

func listGroupSweeps(group *analysis.Group) []BottleneckSweep {
	keys := append([]string{"model"}, ListOtherParams(group.Study)...)
	formatName := func(aggregate *analysis.RunAggregate) string { return analysis.DescribeRun(aggregate.FirstRun, keys) }
	criterion := group.Study.GetDisplayCriterion(group.Runs)
	var sweeps []BottleneckSweep
	for _, configurations := range sliceutil.GroupBy(analysis.AggregateByConfiguration(group.Runs), formatName) {
		slices.SortFunc(configurations, func(a, b *analysis.RunAggregate) int {
			return GetBottleneck(a.FirstRun) - GetBottleneck(b.FirstRun)
		})
		sweeps = append(sweeps, BottleneckSweep{
			Group: group, Criterion: criterion, Name: formatName(configurations[0]), Configurations: configurations,
		})
	}
	return sweeps
}

// listSweeps returns the sweeps of some runs: for each model and data set, at most the best maxCount.
func listSweeps(
	study *analysis.Study, runs []*domain.ExperimentRun, maxCount int,
) (sweeps []BottleneckSweep, omitted []OmittedSweeps) {
	for _, group := range study.GroupRuns(runs) {
		for _, modelSweeps := range sliceutil.GroupBy(listGroupSweeps(group), BottleneckSweep.GetModel) {
			if len(modelSweeps) > maxCount {
				compare := modelSweeps[0].Criterion.Compare
				slices.SortStableFunc(modelSweeps, func(a, b BottleneckSweep) int {
					return compare(slices.MinFunc(a.Configurations, compare), slices.MinFunc(b.Configurations, compare))
				})
				omitted = append(omitted,
					OmittedSweeps{BestSweep: modelSweeps[0], KeptCount: maxCount, TotalCount: len(modelSweeps)})
				modelSweeps = modelSweeps[:maxCount]
			}
			sweeps = append(sweeps, modelSweeps...)
		}
	}
	return sweeps, omitted
}

func (s BottleneckSweep) getTrainingRows() rowRange {
	return getTrainingRows(s.Group.Data, s.Configurations[0].FirstRun)
}

// ListTrainingDates returns the dates on which the sweep's features are analysed.
func (s BottleneckSweep) ListTrainingDates() []timeseries.Date {
	return s.getTrainingRows().selectCompleteRows(s.Group.Data.Table).Dates
}

// GetModel returns the name of the sweep's model.
func (s BottleneckSweep) GetModel() string { return s.Configurations[0].FirstRun.Model }
