package experiments

import (
	"slices"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/domain"
)

// MaxShardCount limits how far a grid is split.
const MaxShardCount = 10_000

// SplitIntoShards splits the plan's runs into parts of about equal cost. Each job
// stays whole, and a run that combines others shares their part. The parts depend
// on the plan alone, not on what is stored.
func (p *Plan) SplitIntoShards(shardCount int) ([][]*domain.RunSpec, error) {
	shards := make([][]*domain.RunSpec, shardCount)
	if shardCount == 1 {
		shards[0] = p.listDistinctRuns()
		return shards, nil
	}
	jobs, err := p.planJobs(p.listDistinctRuns())
	if err != nil {
		return nil, err
	}
	costs := make([]int64, shardCount)
	for _, group := range groupDependentJobs(jobs) {
		lightest := slices.Index(costs, slices.Min(costs))
		for _, job := range group {
			shards[lightest] = append(shards[lightest], job.Runs...)
			costs[lightest] += job.EstimatedCost + 1
		}
	}
	return shards, nil
}

// groupDependentJobs returns the connected components of jobs under "combines a run of", in order of their first jobs.
func groupDependentJobs(jobs []backtest.Job) [][]backtest.Job {
	parents := make([]int, len(jobs))
	jobIndices := map[domain.RunID]int{}
	hasDependents := slices.ContainsFunc(jobs, func(job backtest.Job) bool { return job.ReadsResults })
	for i, job := range jobs {
		parents[i] = i
		for j := 0; hasDependents && j < len(job.Runs); j++ {
			jobIndices[job.Runs[j].ID] = i
		}
	}
	findRoot := func(index int) int {
		for parents[index] != index {
			parents[index] = parents[parents[index]]
			index = parents[index]
		}
		return index
	}
	for i, job := range jobs {
		if !job.ReadsResults {
			continue
		}
		for _, memberID := range job.Runs[0].Dependencies.Runs {
			root, memberRoot := findRoot(i), findRoot(jobIndices[memberID])
			parents[max(root, memberRoot)] = min(root, memberRoot)
		}
	}
	groups := make([][]backtest.Job, len(jobs))
	for i, job := range jobs {
		root := findRoot(i)
		groups[root] = append(groups[root], job)
	}
	return slices.DeleteFunc(groups, func(group []backtest.Job) bool { return group == nil })
}

// listDistinctRuns lists a run once even if two data sets are the same in all but name.
func (p *Plan) listDistinctRuns() []*domain.RunSpec {
	var runs []*domain.RunSpec
	isListed := map[domain.RunID]bool{}
	for _, planned := range p.Datasets {
		hasIdentical := slices.ContainsFunc(p.Datasets, func(other *PlannedData) bool {
			return other != planned && other.Ref.Key == planned.Ref.Key
		})
		for i := range planned.Runs {
			run := &planned.Runs[i]
			if hasIdentical && isListed[run.ID] {
				continue
			}
			if hasIdentical {
				isListed[run.ID] = true
			}
			runs = append(runs, run)
		}
	}
	return runs
}

func (p *Plan) planJobs(runs []*domain.RunSpec) ([]backtest.Job, error) {
	return backtest.PlanJobs(runs, func(key string) backtest.Study { return p.findDataset(key).study })
}
