package backtest

import (
	"cmp"
	"context"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
)

// Job is a set of runs that are computed together. The grouping never changes a result.
type Job struct {
	Runs []*domain.RunSpec
	// EstimatedCost is rough, in processor cycles.
	EstimatedCost int64
	// MinimumBytes is a lower bound on what the runs add to the tracker file.
	MinimumBytes int64
	// ReadsResults is set if the runs combine others, which must be stored first.
	ReadsResults bool

	computeResults func(context.Context, ResultReader) ([]domain.Result, error)
}

// ResultReader calls visit with the stored forecasts of each run, in order. It skips a run that is not stored.
type ResultReader func(ids []domain.RunID, visit func(*domain.Result) error) error

// StudyFinder returns the study of the data set with a key.
type StudyFinder func(datasetKey string) Study

const (
	// maxRunsPerPartition bounds the memory of planning, and leaves few SIMD lanes empty.
	maxRunsPerPartition = 8192
	// defaultCostPerRow is the cost of a model that is not a model.Batcher.
	defaultCostPerRow = 100
)

// PlanJobs groups runs of one task that have passed InspectRun. It returns the
// costliest jobs first, so that the cores finish together.
func PlanJobs(runs []*domain.RunSpec, findStudy StudyFinder) ([]Job, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	planTaskJobs := jobPlanner[*model.TrainingWindow, model.Predictor]{findStudy}.planJobs
	if findStudy(runs[0].DatasetKey).GetData().Task == domain.FactorTask {
		planTaskJobs = jobPlanner[[]model.Curves, model.Codec]{findStudy}.planJobs
	}
	jobs, err := planTaskJobs(runs)
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(b.EstimatedCost, a.EstimatedCost) })
	return jobs, err
}

type jobPlanner[W any, F model.StateProvider] struct{ findStudy StudyFinder }

// groupKey is equal for runs that may share a batch.
type groupKey struct {
	dataKey  string
	folds    *foldSchedule // shared by the studies of ShareOrigins
	schedule model.Schedule
	batchKey model.BatchKey
}

func (p jobPlanner[W, F]) planJobs(runs []*domain.RunSpec) ([]Job, error) {
	keys := make([]groupKey, 0, 1)
	groups := map[groupKey][]*domain.RunSpec{}
	var key groupKey
	for i, spec := range runs {
		if i == 0 || !differOnlyInSeed(runs[i-1], spec) {
			run, err := p.prepareRun(spec, new(model.Cache))
			if err != nil {
				return nil, err
			}
			key = run.getGroupKey()
		}
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], spec)
	}
	var jobs []Job
	for _, key := range keys {
		cache := new(model.Cache)
		for partition := range slices.Chunk(groups[key], maxRunsPerPartition) {
			partitionJobs, err := p.planPartition(partition, cache)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, partitionJobs...)
		}
	}
	return jobs, nil
}

func differOnlyInSeed(a, b *domain.RunSpec) bool {
	return a.DatasetKey == b.DatasetKey && a.Model == b.Model && a.Dependencies == b.Dependencies &&
		a.Params.GetJSON() == b.Params.GetJSON()
}

func (r *preparedRun[W, F]) getGroupKey() groupKey {
	key := groupKey{dataKey: r.spec.DatasetKey, folds: r.folds, schedule: r.schedule}
	if batcher, isBatcher := r.Estimator.(model.Batcher[W, F]); isBatcher {
		key.batchKey = batcher.GetBatchKey()
	}
	if key.batchKey.SpansTargets {
		key.dataKey = ""
	}
	return key
}

func (p jobPlanner[W, F]) prepareRun(spec *domain.RunSpec, cache *model.Cache) (*preparedRun[W, F], error) {
	return prepareRun(p.findStudy(spec.DatasetKey).(taskStudy[W, F]), *spec, cache)
}

func (p jobPlanner[W, F]) prepareRuns(specs []*domain.RunSpec, cache *model.Cache) ([]*preparedRun[W, F], error) {
	runs := make([]*preparedRun[W, F], len(specs))
	for i, spec := range specs {
		var err error
		if i > 0 && differOnlyInSeed(specs[i-1], spec) {
			runs[i] = new(*runs[i-1])
			err = runs[i].instantiateModel(*spec)
		} else {
			runs[i], err = p.prepareRun(spec, cache)
		}
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// planPartition returns the jobs of runs with one groupKey. A job keeps only its
// specs, and prepares them again when it starts, so that a large plan stays small.
func (p jobPlanner[W, F]) planPartition(specs []*domain.RunSpec, cache *model.Cache) ([]Job, error) {
	runs, err := p.prepareRuns(specs, cache)
	if err != nil {
		return nil, err
	}
	folds := runs[0].folds
	var jobs []Job
	for _, batch := range planBatches(runs) {
		batchSpecs := sliceutil.GatherByIndex(specs, batch.Indices)
		job := Job{Runs: batchSpecs, EstimatedCost: batch.CostPerRow*folds.trainingRowCount + batch.CostPerFold*int64(len(folds.folds))}
		job.computeResults = func(ctx context.Context, _ ResultReader) ([]domain.Result, error) {
			batchRuns, err := p.prepareRuns(batchSpecs, cache)
			if err != nil {
				return nil, err
			}
			return computeBatch(ctx, batchRuns)
		}
		for _, index := range batch.Indices {
			job.MinimumBytes += runs[index].estimateMinimumBytes()
		}
		first := runs[batch.Indices[0]]
		if combiner, isCombiner := first.Estimator.(model.Combiner); isCombiner {
			job.EstimatedCost = 0
			job.ReadsResults = true
			job.computeResults = newCombination(first.spec, first.Traits, first.study.GetData(), combiner).computeResults
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func planBatches[W any, F model.StateProvider](runs []*preparedRun[W, F]) []model.Batch {
	if batcher, isBatcher := runs[0].Estimator.(model.Batcher[W, F]); isBatcher {
		return batcher.PlanBatches(listEstimators(runs))
	}
	batches := make([]model.Batch, len(runs))
	for i := range runs {
		batches[i] = model.Batch{Indices: []int{i}, CostPerRow: defaultCostPerRow, CostPerFold: runs[i].Requirements.CostPerFit}
	}
	return batches
}

func listEstimators[W any, F model.StateProvider](runs []*preparedRun[W, F]) []model.Estimator[W, F] {
	estimators := make([]model.Estimator[W, F], len(runs))
	for i, run := range runs {
		estimators[i] = run.Estimator
	}
	return estimators
}
