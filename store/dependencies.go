package store

import (
	"database/sql"
	"encoding/json"
	"slices"

	"example.com/tracker/internal/domain"
)

// CurrentDependency is the dependencies that a version last planned for a model and its params on one data set.
type CurrentDependency struct{ model, paramsJSON, text string }

// ListCurrentDependencies returns what a version must record of some planned runs.
// The table version_program records their programs.
func ListCurrentDependencies(runs []domain.RunSpec) (current []CurrentDependency) {
	for _, run := range runs {
		if run.Dependencies == nil || run.Dependencies.ProgramKey != "" {
			continue
		}
		dependency := CurrentDependency{
			model:      run.Model,
			paramsJSON: run.Params.GetJSON(),
			text:       encodeDependencies(run.Dependencies).String,
		}
		if len(current) == 0 || current[len(current)-1] != dependency { // seeds are adjacent
			current = append(current, dependency)
		}
	}
	return current
}

func encodeDependencies(dependencies *domain.Dependencies) sql.NullString {
	if dependencies == nil {
		return sql.NullString{}
	}
	text, _ := json.Marshal(dependencies) // these types always marshal
	return sql.NullString{String: string(text), Valid: true}
}

// saveCurrentDependencies keeps the rows that the version has, unless shouldReplace is set.
func saveCurrentDependencies(tx *sql.Tx, versionID, datasetID int64, dependencies []CurrentDependency, shouldReplace bool) error {
	for _, dependency := range dependencies {
		_, err := tx.Exec(`INSERT INTO current_dependency VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET dependencies = excluded.dependencies WHERE ? AND dependencies != excluded.dependencies`,
			versionID, datasetID, dependency.model, dependency.paramsJSON, dependency.text, shouldReplace)
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) readCurrentDependencies(versionID int64, datasetKey string) (dependencies []CurrentDependency, err error) {
	err = db.visitRows(func(rows *sql.Rows) error {
		var dependency CurrentDependency
		err := rows.Scan(&dependency.model, &dependency.paramsJSON, &dependency.text)
		dependencies = append(dependencies, dependency)
		return err
	}, `SELECT model, params, dependencies FROM current_dependency
		WHERE version = ? AND dataset = (SELECT id FROM dataset WHERE key = ?)`, versionID, datasetKey)
	return dependencies, err
}

// splitSuperseded separates the runs that a version has under one data set name, by the view finished_member.
func (db *DB) splitSuperseded(
	versionID int64,
	datasetName string,
	runs []*domain.ExperimentRun,
) (current, superseded []*domain.ExperimentRun, err error) {
	canSupersede := func(run *domain.ExperimentRun) bool { return run.AlgorithmVersion > 1 || run.Dependencies != nil }
	if !slices.ContainsFunc(runs, canSupersede) {
		return runs, nil, nil
	}
	ids, err := db.queryRunIDs(
		`SELECT run FROM finished_member WHERE version = ? AND dataset = ? AND is_superseded`,
		versionID,
		datasetName,
	)
	for _, run := range runs {
		if _, isSuperseded := slices.BinarySearch(ids, run.ID); isSuperseded {
			superseded = append(superseded, run)
		} else {
			current = append(current, run)
		}
	}
	return current, superseded, err
}
