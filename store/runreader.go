package store

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"example.com/tracker/internal/domain"
)

// ParamCompleter returns a run's params with the defaults of those that are not stored.
type ParamCompleter func(domain.Task, domain.RunSpec) domain.Params

// SetParamCompleter makes every run that is read pass through complete.
func (db *DB) SetParamCompleter(complete ParamCompleter) { db.completeParams = complete }

// runReader reads rows of the result table. It decodes each distinct description once.
type runReader struct {
	db           *DB
	descriptions map[descriptionKey]*domain.ExperimentRun
	tags         map[domain.RunID][]domain.Tag
}

// descriptionKey is the columns that many runs of a sweep share.
type descriptionKey struct {
	model, params, traits, dependencies string
	datasetID, buildID                  int64
	isImported                          bool
}

func (db *DB) newRunReader() (*runReader, error) {
	reader := &runReader{db: db, tags: map[domain.RunID][]domain.Tag{}}
	return reader, db.visitRows(func(rows *sql.Rows) error {
		var id domain.RunID
		var tag domain.Tag
		err := rows.Scan(&id, &tag.Name, &tag.Note)
		reader.tags[id] = append(reader.tags[id], tag)
		return err
	}, `SELECT run, name, note FROM tag ORDER BY run, name`)
}

// readUntaggedRuns is runReader.read for a caller that has no use for tags.
func (db *DB) readUntaggedRuns(clause string, args ...any) ([]*domain.ExperimentRun, error) {
	return (&runReader{db: db}).readRuns(clause, args...)
}

// readRuns returns the runs that a clause selects from the result table, called r.
func (r *runReader) readRuns(clause string, args ...any) ([]*domain.ExperimentRun, error) {
	var row domain.Run
	var key descriptionKey
	targets := []any{&row.ID, &row.AlgorithmVersion, &row.Seed, &row.Status, &row.Reason,
		&key.model, &key.params, &key.traits, &key.dependencies, &key.datasetID, &key.buildID}
	for split := range row.Scores {
		for metric := range row.Scores[split] {
			targets = append(targets, (*nullAsNaN)(&row.Scores[split][metric]))
		}
	}
	var runs []*domain.ExperimentRun
	var descriptions []*domain.ExperimentRun // of each run; filled in once the query has ended
	var newKeys []descriptionKey
	if r.descriptions == nil {
		r.descriptions = map[descriptionKey]*domain.ExperimentRun{}
	}
	err := r.db.visitRows(func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		key.isImported = row.AlgorithmVersion == domain.ImportedAlgorithmVersion
		description := r.descriptions[key]
		if description == nil {
			description = &domain.ExperimentRun{}
			description.ID = row.ID
			r.descriptions[key] = description
			newKeys = append(newKeys, key)
		}
		runs = append(runs, &domain.ExperimentRun{Run: row, Tags: r.tags[row.ID]})
		descriptions = append(descriptions, description)
		return nil
	}, `SELECT r.run, algorithm, coalesce(seed, -1), status, reason, model, params, traits, coalesce(dependencies, ''), r.dataset, r.build, `+
		listScoreColumns()+` FROM result r `+clause, args...)
	if err == nil && newKeys != nil {
		err = r.decodeDescriptions(newKeys)
	}
	for i, run := range runs {
		description := descriptions[i]
		run.Task = description.Task
		run.Target = description.Target
		run.DatasetKey = description.DatasetKey
		run.Model = description.Model
		run.Params = description.Params
		run.Dependencies = description.Dependencies
		run.Traits = description.Traits
		run.Build = description.Build
	}
	return runs, err
}

func (r *runReader) decodeDescriptions(keys []descriptionKey) error {
	type ownerIDs struct{ dataset, build int64 }
	owners := map[ownerIDs]*domain.ExperimentRun{}
	traitsByText := map[string]domain.Traits{}
	for _, key := range keys {
		run := r.descriptions[key]
		ids := ownerIDs{dataset: key.datasetID, build: key.buildID}
		if owners[ids] == nil {
			owners[ids] = run
			err := r.db.visitRows(func(rows *sql.Rows) error {
				return rows.Scan(&run.DatasetKey, &run.Task, &run.Target, &run.Build.Version, &run.Build.Platform)
			}, `SELECT key, task, coalesce(target, ''), version, platform FROM dataset d, build b WHERE d.id = ? AND b.id = ?`, ids.dataset, ids.build)
			if err != nil {
				return err
			}
		}
		id := run.ID
		*run = *owners[ids]
		if err := r.decodeDescription(run, key, traitsByText); err != nil {
			return fmt.Errorf("%s: params of run %s: %w", r.db.path, id, err)
		}
	}
	return nil
}

func (r *runReader) decodeDescription(run *domain.ExperimentRun, key descriptionKey, traitsByText map[string]domain.Traits) (err error) {
	run.Model = key.model
	if run.Params, err = domain.ParseParams(key.params); err != nil {
		return err
	}
	traits, isDecoded := traitsByText[key.traits]
	if !isDecoded {
		if err := json.Unmarshal([]byte(key.traits), &traits); err != nil {
			return err
		}
		traitsByText[key.traits] = traits
	}
	run.Traits = traits
	run.Dependencies = nil
	if key.dependencies != "" {
		if err := json.Unmarshal([]byte(key.dependencies), &run.Dependencies); err != nil {
			return err
		}
	}
	// The completer recognises a user's model by its dependencies.
	if r.db.completeParams != nil && !key.isImported { // an import may be older than a model of its name
		run.Params = r.db.completeParams(run.Task, run.RunSpec)
	}
	return nil
}
