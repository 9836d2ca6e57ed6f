package resulttable

import (
	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// The DropPriority of a ranking's columns. The params, and the mean and ratio of the ranking's metric, have none.
const (
	rankedSDPriority = iota + 1
	otherMeanPriority
	// DetailPriority is the least DropPriority of the sds and ratios of metrics other than the ranking's.
	DetailPriority
	redundantPriority // hit_rate, mse, and r2_oos unless the benchmark is the historical mean
	otherSDPriority
)

// errorMetrics are the metrics that have an sd and a ratio.
var errorMetrics = []domain.Metric{domain.RMSE, domain.MAE, domain.MAPE, domain.MSE}

// errorColumnBuilder adds a ranking's errors, with their sds and ratios.
type errorColumnBuilder struct {
	*rankingBuilder
	ranking   *analysis.Ranking
	hasRatios bool
}

// addByMetric puts each error's sd and ratio beside it, for a reader.
func (b errorColumnBuilder) addByMetric() {
	for _, metric := range errorMetrics {
		b.addMean(metric)
		b.addSD(metric)
		b.addRatio(metric)
	}
	b.addMean(domain.HitRate)
	b.addR2()
}

// addByStatistic adds the columns in their documented order, for a program.
func (b errorColumnBuilder) addByStatistic() {
	for _, metric := range errorMetrics {
		b.addMean(metric)
		b.addSD(metric)
	}
	for _, metric := range errorMetrics {
		b.addRatio(metric)
	}
	if sample := b.ranking.Sample; sample != nil && sample.Group.IsForecast() {
		b.addMean(domain.HitRate)
	}
	b.addR2()
}

// choosePriority returns the DropPriority of a metric's column: 0 for the ranking's metric,
// and at least priority for another.
func (b errorColumnBuilder) choosePriority(metric domain.Metric, priority int) int {
	switch metric {
	case b.ranking.Criterion.Metric:
		return 0
	case domain.MSE, domain.HitRate:
		return max(priority, redundantPriority)
	default:
		return priority
	}
}

func (b errorColumnBuilder) addMean(metric domain.Metric) {
	column := table.Column{Name: metric.String(), DropPriority: b.choosePriority(metric, otherMeanPriority)}
	if metric == domain.HitRate {
		column.Digits = 1
	}
	b.addColumn(column, func(row analysis.RankingRow) table.Cell {
		return table.NewFloatCell(row.SummarizeMetric(b.ranking.Sample.Split, metric).Mean)
	})
}

func (b errorColumnBuilder) addSD(metric domain.Metric) {
	column := table.Column{
		Name:         metric.String() + "_sd",
		DropPriority: max(rankedSDPriority, b.choosePriority(metric, otherSDPriority)),
	}
	b.addColumn(column, func(row analysis.RankingRow) table.Cell {
		return table.NewFloatCell(row.SummarizeMetric(b.ranking.Sample.Split, metric).SD)
	})
}

func (b errorColumnBuilder) addRatio(metric domain.Metric) {
	if !b.hasRatios {
		return
	}
	column := table.Column{
		Name:         metric.String() + "_ratio",
		Digits:       3,
		DropPriority: b.choosePriority(metric, DetailPriority),
	}
	b.addColumn(column, func(row analysis.RankingRow) table.Cell {
		return table.NewFloatCell(b.ranking.GetRelativeErrors(row).ComputeRatio(metric))
	})
}

func (b errorColumnBuilder) addR2() {
	if !b.hasRatios {
		return
	}
	column := table.Column{Name: "r2_oos", Digits: 2, DropPriority: redundantPriority}
	if b.ranking.Sample.Group.GetBenchmarkRole() == domain.RoleHistoricalMean {
		column.DropPriority = 0
	}
	b.addColumn(column, func(row analysis.RankingRow) table.Cell {
		return table.NewFloatCell(b.ranking.GetRelativeErrors(row).ComputeR2())
	})
}
