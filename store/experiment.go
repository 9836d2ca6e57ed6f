package store

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// ListExperiments returns every version of every experiment, from the experiment
// that was run last to the one that was run first.
func (db *DB) ListExperiments() ([]domain.Experiment, error) {
	var experiments []domain.Experiment
	err := db.visitRows(func(rows *sql.Rows) error {
		var experiment domain.Experiment
		err := rows.Scan(
			&experiment.VersionID,
			&experiment.Name,
			&experiment.Version,
			&experiment.IsCurrent,
			&experiment.Task,
			&experiment.VersionCount,
		)
		experiments = append(experiments, experiment)
		return err
	}, `SELECT v.id, e.name, v.number, v.number = e.current, v.task, count(*) OVER (PARTITION BY e.id)
		FROM experiment e JOIN version v ON v.experiment = e.id
		WHERE v.id IN (SELECT version FROM config) ORDER BY e.used DESC, e.name, v.number`)
	for i := 0; err == nil && i < len(experiments); i++ {
		err = db.readVersionDetails(&experiments[i])
	}
	return experiments, err
}

func (db *DB) readVersionDetails(experiment *domain.Experiment) error {
	err := db.visitRows(func(rows *sql.Rows) error {
		var config domain.StoredConfig
		var metric, registered string
		if err := rows.Scan(&config.Text, &metric, &registered); err != nil {
			return err
		}
		config.Metric = domain.Metric(max(0, slices.Index(domain.MetricNames[:], metric)))
		var err error
		config.RegisteredAt, err = time.Parse(time.RFC3339, registered)
		experiment.Configs = append(experiment.Configs, config)
		return err
	}, `SELECT text, metric, registered FROM config WHERE version = ? ORDER BY id`, experiment.VersionID)
	if err != nil {
		return err
	}
	return db.visitRows(func(rows *sql.Rows) error {
		var dataset domain.DatasetRef
		err := rows.Scan(&dataset.Name, &dataset.Key, &dataset.Source, &dataset.IsAveraged, &dataset.Unit, &dataset.Target)
		experiment.Datasets = append(experiment.Datasets, dataset)
		return err
	}, `SELECT name, key, source, averaged, unit, coalesce(target, '') FROM version_dataset JOIN dataset d ON d.id = dataset
		WHERE version = ? ORDER BY name, position`, experiment.VersionID)
}

// FindExperiment finds NAME or NAME@N. An empty ref is the experiment run last.
// The error is an input error if there is no such experiment.
func (db *DB) FindExperiment(ref string) (domain.Experiment, error) {
	experiments, err := db.ListExperiments()
	if err != nil {
		return domain.Experiment{}, err
	}
	if len(experiments) == 0 {
		return domain.Experiment{}, newEmptyFileError(db.path)
	}
	name, number, hasNumber := strings.Cut(ref, "@")
	if name == "" {
		name = experiments[0].Name
	}
	var references []string
	for _, experiment := range experiments {
		if experiment.Name == name && (hasNumber && number == strconv.Itoa(experiment.Version) || !hasNumber && experiment.IsCurrent) {
			return experiment, nil
		}
		references = append(references, experiment.GetReference())
	}
	suggestion := usererror.SuggestName(ref, references)
	if strings.HasSuffix(ref, ".db") {
		return domain.Experiment{}, usererror.Errorf(
			"%s has no experiment %q; to read that file, type %s before it",
			db.path,
			ref,
			dbOption,
		)
	}
	return domain.Experiment{}, usererror.Errorf("%s has no experiment %q; %s", db.path, ref, suggestion)
}

// ListVersions returns every version of the experiment with that exact name.
func (db *DB) ListVersions(name string) ([]domain.Experiment, error) {
	experiments, err := db.ListExperiments()
	return slices.DeleteFunc(experiments, func(experiment domain.Experiment) bool { return experiment.Name != name }), err
}
