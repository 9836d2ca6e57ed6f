package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/backtest/factordata"
	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// Request names a study to plan.
type Request struct {
	Config         string // a path, a stored experiment or a shipped config
	Overrides      config.Overrides
	DBPath         string          // of the tracker file, which need not exist
	ShippedConfigs fs.FS           // holds configs/*.toml
	FetchOptions   dataset.Options // Refresh and Progress, for downloads
	// Host runs the config's own models. WorkerCount is how many of their fits will run at once, if any.
	Host        *external.Host
	WorkerCount int
}

// Plan is a checked study: its data, and every run that it asks for. Making one writes nothing.
type Plan struct {
	Config       *config.Config
	ConfigOrigin string // where the config was found, in words
	// Datasets has an entry for each data set and target.
	Datasets []*PlannedData

	registry      model.Registry
	programs      []*domain.Program
	remainingRuns int
	// retainedConfig is the stored config that stays current: see store.Registration.
	retainedConfig *domain.StoredConfig
}

// PlannedData is one data set of a plan.
type PlannedData struct {
	config.LoadedData
	SplitNotes []string
	Runs       []domain.RunSpec

	study       backtest.Study
	isCompleted map[domain.RunID]bool // in the tracker file when the plan was made
}

// dataReader is how one task goes from sources to data sets.
type dataReader struct {
	readDataset func(context.Context, *config.SourceOpener, config.Data) ([]config.LoadedData, error)
	// splitDataset sets the split dates of data that was just read or was stored, and returns notes on it.
	splitDataset func(*domain.Dataset, config.Data) ([]string, error)
}

var dataReaders = map[domain.Task]dataReader{
	domain.FactorTask:   {readDataset: factordata.Read, splitDataset: factordata.SplitDataset},
	domain.ForecastTask: {readDataset: forecastdata.Read, splitDataset: forecastdata.SplitDataset},
}

// NewPlan reads and checks a config and its data, and expands its grid.
func NewPlan(ctx context.Context, request Request) (_ *Plan, err error) {
	db, err := store.OpenDB(request.DBPath)
	if err == nil {
		defer func() { err = errors.Join(err, db.Close()) }()
	} else if !errors.Is(err, store.ErrEmpty) {
		return nil, err
	}
	located, err := locateConfig(request.Config, db, request.ShippedConfigs)
	if err != nil {
		return nil, err
	}
	parsed, err := config.ParseConfig(located.Source, request.Overrides, NewCatalog())
	if err != nil {
		return nil, err
	}
	plan := &Plan{Config: parsed, ConfigOrigin: located.description, registry: GetBuiltinRegistry(), remainingRuns: config.MaxRuns}
	if err := plan.loadPrograms(ctx, request, db, located.experiment); err != nil {
		return nil, err
	}
	opener := &config.SourceOpener{FetchOptions: request.FetchOptions}
	if err := plan.planDatasets(ctx, opener, db, located.experiment); err != nil {
		return nil, err
	}
	if err := plan.resolveImportedNames(db); err != nil {
		return nil, err
	}
	return plan, plan.retainStoredConfig(located)
}

// CheckConfig plans a parsed config without a tracker file, and returns the notes from reading its first data set.
func CheckConfig(ctx context.Context, parsed *config.Config, opener *config.SourceOpener) (notes []string, _ error) {
	plan := &Plan{Config: parsed, registry: GetBuiltinRegistry(), remainingRuns: config.MaxRuns}
	if err := plan.planDatasets(ctx, opener, nil, nil); err != nil {
		return nil, err
	}
	return plan.Datasets[0].Notes, nil
}

// planDatasets takes a nil db if there is no tracker file, and a nil stored if the config is not a stored one.
func (p *Plan) planDatasets(ctx context.Context, opener *config.SourceOpener, db *store.DB, stored *domain.Experiment) error {
	for _, dataConfig := range p.Config.Data {
		loadedSets, err := p.loadData(ctx, dataConfig, opener, db, stored)
		if err != nil {
			return err
		}
		plannedSets, err := p.splitDatasets(loadedSets, dataConfig)
		if err != nil {
			return err
		}
		for _, planned := range plannedSets {
			if err := p.addDataset(planned); err != nil {
				return err
			}
		}
	}
	for _, planned := range p.Datasets {
		err := p.expandRuns(planned)
		if err == nil && db != nil {
			planned.isCompleted, err = db.ListCompletedRunIDs(planned.Ref.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// loadData takes a data set from the stored experiment, if there is one and it can serve, and else from its sources.
func (p *Plan) loadData(
	ctx context.Context,
	dataConfig config.Data,
	opener *config.SourceOpener,
	db *store.DB,
	stored *domain.Experiment,
) ([]config.LoadedData, error) {
	if stored != nil && !dataConfig.NeedsReload {
		return loadStoredData(db, stored, dataConfig.Name)
	}
	loadedSets, err := dataReaders[p.Config.Task].readDataset(ctx, opener, dataConfig)
	if errors.Is(err, fs.ErrNotExist) && stored != nil {
		err = fmt.Errorf("%w (the stored data serves new params and splits; any other change to [data.%s] needs its source again)",
			err, dataConfig.Name)
	}
	return loadedSets, err
}

func loadStoredData(db *store.DB, experiment *domain.Experiment, name string) (loadedSets []config.LoadedData, _ error) {
	for _, ref := range experiment.Datasets {
		if ref.Name != name {
			continue
		}
		data, err := db.ReadDataset(ref.Key)
		if err != nil {
			return nil, err
		}
		loadedSets = append(loadedSets, config.LoadedData{Ref: ref, Data: data})
	}
	if loadedSets == nil {
		return nil, fmt.Errorf("%s lacks the data set %s of its own config; check it with `tracker verify`", db.GetPath(), name)
	}
	return loadedSets, nil
}

// splitDatasets splits and hashes the data sets of one [data.NAME] table concurrently. Its error is that of the first.
func (p *Plan) splitDatasets(loadedSets []config.LoadedData, dataConfig config.Data) ([]*PlannedData, error) {
	plannedSets := make([]*PlannedData, len(loadedSets))
	errs := make([]error, len(loadedSets))
	var group sync.WaitGroup
	for i, loaded := range loadedSets {
		planned := &PlannedData{LoadedData: loaded}
		plannedSets[i] = planned
		group.Go(func() {
			planned.SplitNotes, errs[i] = dataReaders[p.Config.Task].splitDataset(planned.Data, dataConfig)
			planned.Data.DeclareUnit(dataConfig.Unit)
			planned.Ref.Unit = cmp.Or(dataConfig.Unit, planned.Ref.Unit)
			planned.Data.Key = planned.Data.ComputeKey()
			planned.Ref.Key = planned.Data.Key
		})
	}
	group.Wait()
	return plannedSets, cmp.Or(errs...)
}

// addDataset prepares a data set's study.
func (p *Plan) addDataset(planned *PlannedData) (err error) {
	if identical := p.findDataset(planned.Ref.Key); identical != nil {
		planned.Data = identical.Data
		planned.study = identical.study
	} else if planned.study, err = backtest.NewStudy(planned.Data, p.registry, p.findDatasetByKey); err != nil {
		return err
	}
	for _, earlier := range slices.Backward(p.Datasets) {
		if backtest.ShareOrigins(planned.study, earlier.study) {
			break
		}
	}
	p.Datasets = append(p.Datasets, planned)
	return nil
}

func (p *Plan) expandRuns(planned *PlannedData) error {
	blocks := slices.DeleteFunc(slices.Clone(p.Config.Grid), func(block config.GridBlock) bool {
		return !slices.Contains(block.Data, planned.Ref.Name)
	})
	trainOn := &trainOnResolver{scoredData: planned, datasets: p.Datasets}
	expanded, err := expandGrid(blocks, p.registry.ListDescriptors(p.Config.Task), planned.study, trainOn, &p.remainingRuns)
	if err != nil {
		return err
	}
	planned.Runs = expanded.runs
	return nil
}

// findDataset returns the first data set with that key, or nil.
func (p *Plan) findDataset(key string) *PlannedData {
	index := slices.IndexFunc(p.Datasets, func(planned *PlannedData) bool { return planned.Ref.Key == key })
	if index < 0 {
		return nil
	}
	return p.Datasets[index]
}

// retainStoredConfig stops another grid on a stored experiment and its data from
// replacing its config, of which there may be no other copy.
func (p *Plan) retainStoredConfig(located locatedConfig) error {
	experiment := located.experiment
	if experiment == nil || !p.Config.GridOverridden || p.Config.Name != experiment.Name {
		return nil
	}
	hasSameKey := func(planned *PlannedData, ref domain.DatasetRef) bool { return planned.Ref.Key == ref.Key }
	if !slices.EqualFunc(p.Datasets, experiment.Datasets, hasSameKey) {
		return nil
	}
	p.retainedConfig = new(experiment.GetCurrentConfig())
	if p.retainedConfig.Metric == p.Config.Metric {
		return nil
	}
	withMetric, err := config.ParseConfig(
		located.Source,
		config.Overrides{Assignments: []string{"metric=" + p.Config.Metric.String()}},
		NewCatalog(),
	)
	if err == nil {
		p.retainedConfig = &domain.StoredConfig{Text: withMetric.Text, Metric: withMetric.Metric, RegisteredAt: time.Now()}
	}
	return err
}

// RegisterExperiment records the plan in db, and returns the experiment's version.
func (p *Plan) RegisterExperiment(db *store.DB) (version int, _ error) {
	registration := store.Registration{
		Name:           p.Config.Name,
		Task:           p.Config.Task,
		Config:         domain.StoredConfig{Text: p.Config.Text, Metric: p.Config.Metric, RegisteredAt: time.Now()},
		RetainedConfig: p.retainedConfig,
		Programs:       p.programs,
	}
	for _, planned := range p.Datasets {
		runIDs := make([]domain.RunID, len(planned.Runs))
		for i, run := range planned.Runs {
			runIDs[i] = run.ID
		}
		registration.Datasets = append(registration.Datasets, store.PlannedDataset{
			DatasetRef:   planned.Ref,
			Data:         planned.Data,
			Runs:         runIDs,
			Dependencies: store.ListCurrentDependencies(planned.Runs),
		})
	}
	return db.RegisterExperiment(registration)
}

// IsCompleted reports whether the tracker file held a run when the plan was made.
func (p *Plan) IsCompleted(run *domain.RunSpec) bool {
	return p.findDataset(run.DatasetKey).isCompleted[run.ID]
}
