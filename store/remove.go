package store

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"example.com/tracker/internal/domain"
)

// Removal takes runs out of one version of an experiment.
type Removal struct {
	Experiment domain.Experiment
	// Runs are nil to remove the version itself, with its configs and the runs
	// that it has yet to compute.
	Runs []*domain.ExperimentRun
}

// RemovalSummary counts the finished runs that removals touch.
type RemovalSummary struct {
	DeletedCount  int
	TaggedCount   int // of those deleted
	RetainedCount int // because another experiment, version or data set uses them
}

// removalCTE defines the versions and members that removals, bound as JSON, take
// away. It finds versions by name and number, since their ids can be reused
// between the preview and the confirmation.
const removalCTE = `WITH
	requested AS MATERIALIZED (SELECT v.id AS version, j.value ->> 'Runs' AS runs FROM json_each(?) j
		JOIN experiment e ON e.name = j.value ->> 'Name'
		JOIN version v ON v.experiment = e.id AND v.number = j.value ->> 'Number'),
	removed(version, dataset, run) AS (
		SELECT version, dataset, run FROM requested JOIN member USING (version) WHERE runs IS NULL
		UNION SELECT version, pair.value ->> 0, pair.value ->> 1 FROM requested, json_each(runs) pair) `

func encodeRemovals(removals []Removal) string {
	type encodedRemoval struct {
		Name   string
		Number int
		Runs   [][2]string // data set and id
	}
	encoded := make([]encodedRemoval, len(removals))
	for i, removal := range removals {
		encoded[i] = encodedRemoval{Name: removal.Experiment.Name, Number: removal.Experiment.Version}
		if removal.Runs != nil {
			encoded[i].Runs = [][2]string{}
		}
		for _, run := range removal.Runs {
			encoded[i].Runs = append(encoded[i].Runs, [2]string{run.DatasetName, run.ID.String()})
		}
	}
	text, _ := json.Marshal(encoded) // these types always marshal
	return string(text)
}

// PreviewRemovals says what ApplyRemovals would do, and changes nothing.
func (db *DB) PreviewRemovals(removals []Removal) (summary RemovalSummary, err error) {
	err = db.sql.QueryRow(removalCTE+`
		SELECT count(*) FILTER (WHERE NOT kept), count(*) FILTER (WHERE NOT kept AND tagged), count(*) FILTER (WHERE kept)
		FROM (SELECT run IN (SELECT run FROM (SELECT * FROM member EXCEPT SELECT * FROM removed)) AS kept,
			run IN (SELECT run FROM tag) AS tagged FROM result WHERE run IN (SELECT run FROM removed))`,
		encodeRemovals(removals)).Scan(&summary.DeletedCount, &summary.TaggedCount, &summary.RetainedCount)
	return summary, db.translateError(err)
}

// ApplyRemovals carries out removals in one transaction, deletes the runs, tags and
// data that nothing uses any more, and shrinks the file. An experiment that
// loses its current version gets its highest remaining one, or is deleted if it has none.
func (db *DB) ApplyRemovals(removals []Removal) error {
	if err := db.enableCacheSpill(); err != nil {
		return err
	}
	requested := encodeRemovals(removals)
	err := db.runTransaction(func(tx *sql.Tx) error {
		for _, statement := range []string{
			`DELETE FROM member WHERE (version, dataset, run) IN removed`,
			`DELETE FROM version WHERE id IN (SELECT version FROM requested WHERE runs IS NULL)`,
		} {
			if _, err := tx.Exec(removalCTE+statement, requested); err != nil {
				return err
			}
		}
		return deleteUnreferencedRows(tx)
	})
	if err != nil {
		return err
	}
	if _, err := db.sql.Exec(`VACUUM`); db.rollBackJournal(err) != nil {
		return fmt.Errorf("%s: the removal is complete, but the file could not shrink (%w); later runs will reuse its space", db.path, err)
	}
	return nil
}

// deleteUnreferencedRows deletes the rows that no version refers to. Arrays and segments are deleted by cascade.
func deleteUnreferencedRows(tx *sql.Tx) error {
	_, err := tx.Exec(`
		DELETE FROM experiment WHERE id NOT IN (SELECT experiment FROM version);
		UPDATE experiment SET current = (SELECT max(number) FROM version WHERE experiment = experiment.id)
			WHERE current NOT IN (SELECT number FROM version WHERE experiment = experiment.id);
		DELETE FROM result WHERE run NOT IN (SELECT run FROM member);
		DELETE FROM tag WHERE run NOT IN (SELECT run FROM result);
		DELETE FROM dataset WHERE id NOT IN (SELECT dataset FROM version_dataset);
		DELETE FROM calendar WHERE id NOT IN (SELECT calendar FROM dataset);
		DELETE FROM shared_blob WHERE NOT EXISTS (SELECT 1 FROM vector WHERE shared_data = shared_blob.id)
			AND NOT EXISTS (SELECT 1 FROM vector WHERE fit_days = shared_blob.id);
		DELETE FROM build WHERE id NOT IN (SELECT build FROM result);` + pruneProgramsSQL)
	return err
}
