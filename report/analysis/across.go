package analysis

import (
	"cmp"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// RankingSummary averages each configuration's rank and ratio over the rankings
// of several data sets, targets or horizons. It pools no errors.
type RankingSummary struct {
	AcrossKey string // one of GroupKeys
	Rankings  []*Ranking
	// Rows are in order of MeanRank. Configurations that some rankings lack come last.
	Rows []SummaryRow
}

// SummaryRow is one configuration of a RankingSummary.
type SummaryRow struct {
	FirstRun     *domain.ExperimentRun
	Studies      StudySet // that hold the configuration
	RankingCount int      // the rankings that hold it
	// MeanRank is the mean of its ranks, from 1. Rows with equal errors share their mean rank.
	MeanRank float64
	// MeanRatio is the mean of its error ratios, by each ranking's metric on the split that is shown.
	MeanRatio float64
}

// SummarizeRankings ranks the runs, and averages over the values of across, which is one of GroupKeys.
// There is a summary for each value of the other two keys.
func (set StudySet) SummarizeRankings(across string, options RankingOptions) ([]*RankingSummary, error) {
	if options.ListsRuns {
		return nil, usererror.Errorf("%s averages the ranks of configurations, and %s shows single runs; use one of the two",
			acrossOption, runsOption)
	}
	if err := set.checkKeys(acrossOption, []string{across}, false); err != nil {
		return nil, err
	}
	top := options.Top
	options.Top = 0
	rankings, err := set.RankRuns(options)
	if err != nil {
		return nil, err
	}
	var summaries []*RankingSummary
	for _, partition := range partitionRankings(rankings, across) {
		summary := &RankingSummary{AcrossKey: across, Rankings: partition, Rows: summarizeRows(partition, options)}
		if top > 0 {
			summary.Rows = summary.Rows[:min(top, len(summary.Rows))]
		}
		summaries = append(summaries, summary)
	}
	return summaries, nil
}

// partitionKey holds the values that the rankings of one summary share.
type partitionKey struct {
	task    domain.Task
	dataset string
	target  string
	horizon int
}

func partitionRankings(rankings []*Ranking, across string) (partitions [][]*Ranking) {
	getPartitionKey := func(ranking *Ranking) partitionKey {
		group := ranking.Groups[0]
		key := partitionKey{
			task:    group.Data.Task,
			dataset: group.Dataset.Name,
			target:  group.GetTarget(),
			horizon: group.Horizon,
		}
		switch across {
		case "horizon":
			key.horizon = 0
		case "target":
			key.target = ""
		default:
			key.dataset = ""
			// The sole targets of data sets correspond, whatever their names are.
			if !hasSeveralTargets(rankings) {
				key.target = ""
			}
		}
		return key
	}
	for _, partition := range sliceutil.GroupBy(rankings, getPartitionKey) {
		values := sliceutil.DeduplicateBy(partition, func(ranking *Ranking) string {
			return DescribeRun(ranking.Groups[0].Runs[0], []string{across})
		})
		if across == "dataset" || len(values) == len(partition) {
			partitions = append(partitions, partition)
			continue
		}
		// A value repeats, so studies have different data under one name.
		byStudy := sliceutil.GroupBy(partition, func(ranking *Ranking) *Study { return ranking.Groups[0].Study })
		partitions = append(partitions, byStudy...)
	}
	return partitions
}

func hasSeveralTargets(rankings []*Ranking) bool {
	return slices.ContainsFunc(rankings, func(ranking *Ranking) bool {
		group := ranking.Groups[0]
		return group.Study.HasSeveralTargets(group.Dataset.Name)
	})
}

func summarizeRows(rankings []*Ranking, options RankingOptions) []SummaryRow {
	var rows []SummaryRow
	rowIndices := map[string]int{}
	identify := func(row RankingRow) string { return options.identifyAcrossGroups(row.FirstRun) }
	for _, ranking := range rankings {
		// Studies of the same data may share a configuration, which counts once.
		distinctRows := sliceutil.DeduplicateBy(ranking.Rows, identify)
		for i, rank := range computeMidRanks(distinctRows) {
			row := distinctRows[i]
			index, isListed := rowIndices[identify(row)]
			if !isListed {
				index = len(rows)
				rowIndices[identify(row)] = index
				rows = append(rows, SummaryRow{FirstRun: row.FirstRun})
			}
			rows[index].RankingCount++
			rows[index].MeanRank += rank
			rows[index].MeanRatio += ranking.computeErrorRatio(row)
		}
		for _, row := range ranking.Rows {
			if summaryRow := &rows[rowIndices[identify(row)]]; !slices.Contains(summaryRow.Studies, row.Group.Study) {
				summaryRow.Studies = append(summaryRow.Studies, row.Group.Study)
			}
		}
	}
	for i := range rows {
		rows[i].MeanRank /= float64(rows[i].RankingCount)
		rows[i].MeanRatio /= float64(rows[i].RankingCount)
	}
	slices.SortStableFunc(rows, func(a, b SummaryRow) int {
		return cmp.Or(cmp.Compare(b.RankingCount, a.RankingCount), cmp.Compare(a.MeanRank, b.MeanRank))
	})
	return rows
}

// GetRatioMetric returns the metric of a ranking's ratios: its own, or rmse if that is not an error.
func (r *Ranking) GetRatioMetric() domain.Metric {
	if r.Criterion.Metric == domain.HitRate {
		return domain.RMSE
	}
	return r.Sample.ResolveMetric(r.Criterion.Metric)
}

func (r *Ranking) computeErrorRatio(row RankingRow) float64 {
	return r.GetRelativeErrors(row).ComputeRatio(r.GetRatioMetric())
}

// identifyAcrossGroups returns a text that is equal for corresponding rows of different rankings.
func (o RankingOptions) identifyAcrossGroups(run *domain.ExperimentRun) string {
	isGroupKey := func(key string) bool { return slices.Contains(GroupKeys, key) }
	switch {
	case o.BestPer != nil:
		return DescribeRun(run, slices.DeleteFunc(slices.Clone(o.BestPer), isGroupKey))
	case o.By != nil:
		return DescribeRun(run, slices.DeleteFunc(o.listPoolingKeys(), isGroupKey))
	}
	fields := []string{run.Model}
	for _, param := range run.Params.GetList() {
		if !isGroupKey(param.Name) {
			fields = append(fields, param.Name, param.Text)
		}
	}
	return strings.Join(fields, "\x00")
}

// computeMidRanks returns the rank of each of the sorted rows. Tied rows share the mean of their ranks.
func computeMidRanks(rows []RankingRow) []float64 {
	ranks := make([]float64, len(rows))
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && rows[end].sortKey == rows[start].sortKey {
			end++
		}
		for i := start; i < end; i++ {
			ranks[i] = float64(start+1+end) / 2
		}
		start = end
	}
	return ranks
}
