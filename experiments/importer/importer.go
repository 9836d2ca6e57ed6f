// Package importer adds forecasts that were made elsewhere to an experiment, as runs.
package importer

import (
	"slices"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// Request names a file of forecasts, and the experiment that they belong to.
type Request struct {
	Path          string
	SourceOptions dataset.Options
	Experiment    string // "" is the one run last
	DatasetName   string // "" takes it from the file or the experiment
	Target        string // "" takes it from the file or the experiment
	ModelName     string // "" takes it from the file
	Horizon       int    // 0 takes it from the file or the experiment
	Build         domain.Build
}

// Summary describes a completed import.
type Summary struct {
	Experiment domain.Experiment
	Notes      []string // on the dates that matched and the columns that were ignored
}

// ImportForecasts saves all the file's forecasts, or none.
func ImportForecasts(db *store.DB, request Request) (Summary, error) {
	experiment, err := db.FindExperiment(request.Experiment)
	if err != nil {
		return Summary{}, err
	}
	if experiment.Task != domain.ForecastTask {
		return Summary{}, usererror.Errorf("%s is a factor study; name a forecast experiment after the file", experiment.Name)
	}
	records, err := dataset.ReadRecords(request.Path, request.SourceOptions)
	if err != nil {
		return Summary{}, err
	}
	destinations, err := assignDestinations(db, experiment, records, request)
	if err != nil {
		return Summary{}, err
	}
	file, err := parseForecastFile(records, destinations, request)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Experiment: experiment, Notes: file.notes}
	var runs []store.ImportedRun
	for _, series := range file.series {
		result, notes, err := series.buildResult()
		if err != nil {
			return Summary{}, err
		}
		if err := checkModelName(result.RunSpec, series.destination); err != nil {
			return Summary{}, err
		}
		result.Build = request.Build
		series.destination.addRun(&result.Run)
		runs = append(runs, store.ImportedRun{DatasetName: series.destination.datasetRef.Name, Result: result})
		summary.Notes = append(summary.Notes, notes...)
	}
	return summary, db.SaveImportedRuns(experiment, runs)
}

// checkModelName refuses a name under which tables would pool different forecasts.
func checkModelName(spec domain.RunSpec, destination *destination) error {
	descriptors := experiments.GetBuiltinRegistry().ListDescriptors(domain.ForecastTask)
	isBuiltin := slices.ContainsFunc(descriptors, func(descriptor model.Descriptor) bool {
		return strings.EqualFold(descriptor.Name, spec.Model)
	})
	if isBuiltin || slices.Contains(config.VariantLabels, strings.ToLower(spec.Model)) || strings.ContainsAny(spec.Model, "+,") {
		return usererror.Errorf("%q is the name of one of tracker's models, or contains + or a comma; choose another with %s",
			spec.Model, nameOption)
	}
	for _, run := range destination.runsByModel[strings.ToLower(spec.Model)] {
		if run.AlgorithmVersion != domain.ImportedAlgorithmVersion {
			return usererror.Errorf("%q is the name of a model in the experiment's config; choose another with %s",
				spec.Model, nameOption)
		}
		hasSameSeed := run.Seed == spec.Seed || run.Seed == domain.NoSeed || spec.Seed == domain.NoSeed
		if hasSameSeed && run.Params.GetJSON() == spec.Params.GetJSON() && run.ID != spec.ID {
			return usererror.Errorf("the experiment has other forecasts called %s with %s; choose another %s, "+
				"or remove them with `tracker rm %s`", spec.Model, formatParams(spec.Params.GetList()), nameOption, run.ID)
		}
	}
	return nil
}

const (
	nameOption    = usererror.Option("name")
	horizonOption = usererror.Option("horizon")
)
