package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/tracker/internal/domain"
)

// Registration is what a config asks for.
type Registration struct {
	Name     string
	Task     domain.Task
	Config   domain.StoredConfig
	Datasets []PlannedDataset
	Programs []*domain.Program // of users' own models
	// RetainedConfig, if set, is the config that the experiment's name is to run, with
	// Config kept beside it. A version that has no config yet ignores it.
	RetainedConfig *domain.StoredConfig
}

// PlannedDataset is a data set with the runs that are planned on it.
type PlannedDataset struct {
	domain.DatasetRef
	Data *domain.Dataset
	Runs []domain.RunID
	// Dependencies comes from ListCurrentDependencies.
	Dependencies []CurrentDependency
}

// computeVersionKey digests the names and keys of the data sets, in any order.
func computeVersionKey(datasets []PlannedDataset) string {
	var lines []string
	for _, planned := range datasets {
		lines = append(lines, fmt.Sprintf("%q %s", planned.Name, planned.Key))
	}
	slices.Sort(lines)
	digest := sha256.Sum256(fmt.Append(nil, lines))
	return hex.EncodeToString(digest[:16])
}

// RegisterExperiment records a config, its data and its planned runs, makes their version
// the experiment's current one, and returns that version's number.
func (db *DB) RegisterExperiment(registration Registration) (number int, err error) {
	err = db.runTransaction(func(tx *sql.Tx) error {
		var version int64
		if version, number, err = saveVersion(tx, registration, true); err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE experiment SET current = ?1,
			used = 1 + (SELECT coalesce(max(used), 0) FROM experiment WHERE name != ?2) WHERE name = ?2`, number, registration.Name)
		if err != nil {
			return err
		}
		var hasConfig bool
		if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM config WHERE version = ?)`, version).Scan(&hasConfig); err != nil {
			return err
		}
		if registration.RetainedConfig == nil || !hasConfig {
			return saveConfig(tx, version, registration.Config)
		}
		if err := saveEarlierConfig(tx, version, registration.Config); err != nil {
			return err
		}
		return saveConfig(tx, version, *registration.RetainedConfig)
	})
	return number, err
}

// saveVersion writes whatever the file lacks of r, other than its config.
// If isLatest is set, the unit, the order of targets, the programs and the dependencies replace the file's.
func saveVersion(tx *sql.Tx, registration Registration, isLatest bool) (id int64, number int, err error) {
	if _, err := tx.Exec(
		`INSERT INTO experiment (name, current, used) VALUES (?, 1, 0) ON CONFLICT DO NOTHING`,
		registration.Name,
	); err != nil {
		return 0, 0, err
	}
	key := computeVersionKey(registration.Datasets)
	err = tx.QueryRow(`SELECT v.id, number FROM version v JOIN experiment e ON e.id = v.experiment
		WHERE name = ? AND key = ?`, registration.Name, key).Scan(&id, &number)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow(`INSERT INTO version (experiment, number, key, task)
			SELECT id, 1 + (SELECT coalesce(max(number), 0) FROM version WHERE experiment = e.id), ?, ?
			FROM experiment e WHERE name = ? RETURNING id, number`, key, registration.Task, registration.Name).Scan(&id, &number)
	}
	if err != nil {
		return 0, 0, err
	}
	if err := savePrograms(tx, id, registration.Programs, isLatest); err != nil {
		return 0, 0, err
	}
	writer := &vectorWriter{tx: tx}
	for position, planned := range registration.Datasets {
		dataset, err := saveDataset(writer, planned.Data)
		if err != nil {
			return 0, 0, err
		}
		_, err = tx.Exec(`INSERT INTO version_dataset VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT DO UPDATE SET averaged = max(averaged, ?5), position = iif(?8, ?7, position),
				unit = iif(?6 != '' AND (?8 OR unit = ''), ?6, unit)`,
			id, planned.Name, dataset, planned.Source, planned.IsAveraged, string(planned.Unit), position, isLatest)
		if err != nil {
			return 0, 0, err
		}
		if err := saveCurrentDependencies(tx, id, dataset, planned.Dependencies, isLatest); err != nil {
			return 0, 0, err
		}
		if err := saveMembers(tx, id, planned.Name, planned.Runs); err != nil {
			return 0, 0, err
		}
	}
	return id, number, nil
}

func saveMembers(tx *sql.Tx, version int64, dataset string, runs []domain.RunID) error {
	for chunk := range slices.Chunk(slices.Sorted(slices.Values(runs)), 10_000) {
		_, err := tx.Exec(`INSERT OR IGNORE INTO member SELECT ?, ?, value FROM json_each(?)`,
			version, dataset, encodeJSONArray(chunk, domain.RunID.String))
		if err != nil {
			return err
		}
	}
	return nil
}

// saveConfig makes c the version's latest config, unless it is that already.
func saveConfig(tx *sql.Tx, version int64, config domain.StoredConfig) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO config (version, text, metric, registered) SELECT ?1, ?2, ?3, ?4
		WHERE ?2 IS NOT (SELECT text FROM config WHERE version = ?1 ORDER BY id DESC LIMIT 1)`,
		version, config.Text, config.Metric.String(), config.RegisteredAt.UTC().Format(time.RFC3339))
	return err
}

// saveEarlierConfig puts c before the version's configs, unless it is among them.
func saveEarlierConfig(tx *sql.Tx, version int64, config domain.StoredConfig) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO config (id, version, text, metric, registered)
		SELECT coalesce(min(id), 1) - 1, ?, ?, ?, ? FROM config`,
		version, config.Text, config.Metric.String(), config.RegisteredAt.UTC().Format(time.RFC3339))
	return err
}
