// Package predictor applies a stored run to its own data or to new data.
package predictor

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// Predictor is a stored run, and the data to apply it to: at first its own.
type Predictor struct {
	Result *domain.Result
	Data   *domain.Dataset
	Table  timeseries.Table
	Notes  []string
	Unit   domain.Unit // of the data; "" if it is not known

	study       backtest.Study
	readResults backtest.ResultReader
	dataConfig  config.Data // says how its data was read
	// sourceTable holds the series as they were read, on dates that a forecast may not count.
	sourceTable timeseries.Table
}

// LoadPredictor reads a run and its data. The host runs a user's model, if that has to be fitted again.
func LoadPredictor(db *store.DB, run *domain.ExperimentRun, host *external.Host) (*Predictor, error) {
	if run.Status != domain.StatusDone {
		return nil, usererror.Errorf("run %s %s (%s), so it cannot predict; choose another run", run.ID, run.Status, run.Reason)
	}
	p := &Predictor{readResults: db.VisitResultsByID}
	var err error
	if p.Result, err = db.ReadResult(run); err != nil {
		return nil, err
	}
	if p.Data, err = db.ReadDataset(run.DatasetKey); err != nil {
		return nil, err
	}
	p.Table = p.Data.Table
	p.sourceTable = p.Table
	programs, err := db.ListPrograms()
	if err != nil {
		return nil, err
	}
	studyData := *p.Data // NewStudy replaces what is derived
	if p.study, err = backtest.NewStudy(&studyData, experiments.NewStoredRegistry(programs, host), db.ReadDataset); err != nil {
		return nil, err
	}
	p.Unit = p.Data.GetUnit()
	usages, err := db.ListRunUsages(run)
	if err != nil || usages == nil {
		return p, err
	}
	p.Unit = cmp.Or(p.Unit, usages[0].Dataset.Unit)
	parsed, err := config.ParseConfig(experiments.GetStoredConfigSource(usages[0].Experiment), config.Overrides{}, experiments.NewCatalog())
	if err != nil {
		return nil, err
	}
	for _, dataConfig := range parsed.Data {
		if dataConfig.Name == usages[0].Dataset.Name {
			p.dataConfig = dataConfig
		}
	}
	return p, nil
}

// ReadSources replaces the data with the run's series from other sources. They
// are aggregated as the run's own were; options says how to read them.
func (p *Predictor) ReadSources(ctx context.Context, sources []string, options dataset.Options) error {
	options.Frequency = p.dataConfig.Options.Frequency
	options.Aggregate = p.dataConfig.Options.Aggregate
	options.FileOptions = options.WithDefaults(p.dataConfig.Options.GetCodeOptions())
	stored := p.Data.GetLevels()
	var err error
	if study, isForecast := p.study.(*backtest.ForecastStudy); isForecast {
		p.Table, err = p.readForecastTable(ctx, study, sources, options)
	} else {
		p.Table, err = p.readSeries(ctx, stored.Names, sources, options, (*dataset.Source).SelectColumns)
		p.sourceTable = p.Table
	}
	if err != nil {
		return err
	}
	if mismatch := findUnitMismatch(stored, p.Table); mismatch != "" {
		return usererror.Errorf(
			"%s: %s that run %s was fitted on; give the data in the same unit or, if it is, include some of the study's own dates",
			strings.Join(sources, ", "),
			mismatch,
			p.Result.ID,
		)
	}
	if !p.Data.Settings.Differenced {
		return nil
	}
	p.Table = p.Table.DropEmptyRows()
	if len(p.Table.Dates) < 2 {
		return usererror.Errorf("%s has fewer than two rows, and run %s was fitted to changes; include the previous row",
			strings.Join(sources, ", "), p.Result.ID)
	}
	if p.Table.Frequency != stored.Frequency {
		return usererror.Errorf("%s is %s, but run %s was fitted to %s changes; give data of that frequency",
			strings.Join(sources, ", "), p.Table.Frequency, p.Result.ID, stored.Frequency)
	}
	p.Table = p.Table.ComputeChanges()
	return nil
}

// readSeries returns the named series under those names, and adds the notes on reading them.
func (p *Predictor) readSeries(
	ctx context.Context, names, sources []string, options dataset.Options,
	selectSeries func(*dataset.Source, []string) (dataset.Selection, error),
) (timeseries.Table, error) {
	source, err := dataset.OpenSource(ctx, sources, options)
	if err != nil {
		return timeseries.Table{}, err
	}
	selection, err := selectSeries(source, names)
	if err != nil {
		return timeseries.Table{}, fmt.Errorf(
			"%w (run %s needs %s; several sources can be joined)",
			err,
			p.Result.ID,
			strings.Join(names, ", "),
		)
	}
	p.Notes = append(p.Notes, selection.Notes...)
	selection.Names = names
	return selection.Table, nil
}

// omitTruncatedHistories takes the number of earlier rows that each date lacks, in order of date. It
// returns and notes how many leading dates lack any, since their results would depend on where the data starts.
func (p *Predictor) omitTruncatedHistories(missingRowCounts []int) (omittedCount int, _ error) {
	omittedCount = slices.Index(missingRowCounts, 0)
	if omittedCount < 0 {
		return 0, usererror.Errorf("the data is shorter than the lookback of run %s; start it at least %s earlier",
			p.Result.ID, textformat.FormatCount(slices.Min(missingRowCounts), "row"))
	}
	if omittedCount > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%d of %d dates are left out, because the data starts inside their lookback.",
			omittedCount, len(missingRowCounts)))
	}
	return omittedCount, nil
}

// withAllCores returns a context whose worker pool has a slot for each core.
func withAllCores(ctx context.Context) context.Context {
	return workerpool.NewContext(ctx, workerpool.NewPool(runtime.GOMAXPROCS(0)))
}
