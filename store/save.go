package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/tracker/internal/domain"
)

// listScoreColumns lists the result table's columns in the order of Scores.
func listScoreColumns() string {
	var names []string
	for _, split := range domain.SplitNames {
		for _, metric := range domain.MetricNames {
			names = append(names, split+"_"+metric)
		}
	}
	return strings.Join(names, ", ")
}

// SaveResults writes results in one transaction. Their data sets must be registered. A
// run that is stored already stays as it is, unless it had failed.
func (db *DB) SaveResults(results []domain.Result) error {
	return db.runTransaction(func(tx *sql.Tx) error { return saveResults(tx, results) })
}

// resultWriter holds one transaction's prepared statements and known ids. The
// end of the transaction closes the statements.
type resultWriter struct {
	vectorWriter
	resultStatement, segmentStatement *sql.Stmt
	datasetIDs                        map[string]int64
	buildIDs                          map[domain.Build]int64
	traitsTexts                       map[domain.Traits]string
}

func newResultWriter(tx *sql.Tx) (w *resultWriter, err error) {
	w = &resultWriter{vectorWriter: vectorWriter{tx: tx}, datasetIDs: map[string]int64{}, buildIDs: map[domain.Build]int64{}}
	w.traitsTexts = map[domain.Traits]string{}
	w.resultStatement, err = tx.Prepare(
		`INSERT OR IGNORE INTO result (run, model, algorithm, params, seed, dataset, build, status, reason, traits, dependencies, ` +
			listScoreColumns() + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?` + strings.Repeat(", ?", len(domain.SplitNames)*len(domain.MetricNames)) + `)`,
	)
	if err == nil {
		w.segmentStatement, err = tx.Prepare(`INSERT INTO segment VALUES (?, ?, ?, ?, ?, ?, ?)`)
	}
	return w, err
}

func saveResults(tx *sql.Tx, results []domain.Result) error {
	w, err := newResultWriter(tx)
	for i := 0; err == nil && i < len(results); i++ {
		err = w.saveResult(&results[i])
	}
	if err != nil {
		return err
	}
	return w.flushChunks()
}

func (w *resultWriter) saveResult(result *domain.Result) error {
	id, err := w.insertRun(&result.Run)
	if err != nil {
		return err
	}
	if !id.Valid {
		return w.replaceFailedRun(result)
	}
	for _, array := range listVectors(result) {
		if err := w.addVector(array, vectorOwner{resultID: id.Int64}); err != nil {
			return err
		}
	}
	for _, fit := range result.Fits {
		for i, segment := range fit.Segments {
			if _, err := w.segmentStatement.Exec(
				id,
				int64(fit.LastDate),
				int64(i+1),
				int64(segment.First),
				int64(segment.Last),
				segment.K,
				segment.P,
			); err != nil {
				return err
			}
		}
	}
	return nil
}

// insertRun returns the new row's id, or null if the run is stored already.
func (w *resultWriter) insertRun(result *domain.Run) (id sql.NullInt64, err error) {
	dataset, build, err := w.findForeignKeys(result)
	if err != nil {
		return id, err
	}
	seed := sql.NullInt64{Int64: result.Seed, Valid: result.Seed != domain.NoSeed}
	args := append(
		make([]any, 0, 26),
		result.ID.String(),
		result.Model,
		int64(result.AlgorithmVersion),
		result.Params.GetJSON(),
		seed,
		dataset,
		build,
		string(result.Status),
		result.Reason,
		w.encodeTraits(result.Traits),
		encodeDependencies(result.Dependencies),
	)
	for _, score := range result.Scores {
		for _, value := range score {
			args = append(args, value) // SQLite takes NaN as NULL
		}
	}
	execResult, err := w.resultStatement.Exec(args...)
	if err != nil {
		return id, err
	}
	if n, err := execResult.RowsAffected(); err != nil || n == 0 {
		return id, err
	}
	id.Int64, err = execResult.LastInsertId()
	id.Valid = true
	return id, err
}

func (w *resultWriter) encodeTraits(traits domain.Traits) string {
	if w.traitsTexts[traits] == "" {
		text, _ := json.Marshal(traits) // these types always marshal
		w.traitsTexts[traits] = string(text)
	}
	return w.traitsTexts[traits]
}

// replaceFailedRun saves r in place of its stored self if that had failed.
func (w *resultWriter) replaceFailedRun(result *domain.Result) error {
	execResult, err := w.tx.Exec(`DELETE FROM result WHERE run = ? AND status = 'failed'`, result.ID.String())
	if err != nil {
		return err
	}
	if n, err := execResult.RowsAffected(); err != nil || n == 0 {
		return err
	}
	return w.saveResult(result)
}

func (w *resultWriter) findForeignKeys(result *domain.Run) (dataset, build int64, err error) {
	if dataset = w.datasetIDs[result.DatasetKey]; dataset == 0 {
		err = w.tx.QueryRow(`SELECT id FROM dataset WHERE key = ?`, result.DatasetKey).Scan(&dataset)
		if errors.Is(err, sql.ErrNoRows) {
			err = fmt.Errorf("the experiment of run %s was removed while it ran; run its config again", result.ID)
		}
		w.datasetIDs[result.DatasetKey] = dataset
	}
	if build = w.buildIDs[result.Build]; build == 0 && err == nil {
		err = w.tx.QueryRow(`INSERT INTO build (version, platform) VALUES (?, ?)
			ON CONFLICT DO UPDATE SET version = version RETURNING id`, result.Build.Version, result.Build.Platform).Scan(&build)
		w.buildIDs[result.Build] = build
	}
	return dataset, build, err
}

// ListCompletedRunIDs returns the runs on a data set that need not be run again.
func (db *DB) ListCompletedRunIDs(dataset string) (map[domain.RunID]bool, error) {
	completedIDs := map[domain.RunID]bool{}
	err := db.visitRows(func(rows *sql.Rows) error {
		var id domain.RunID
		err := rows.Scan(&id)
		completedIDs[id] = true
		return err
	}, `SELECT run FROM result WHERE dataset = (SELECT id FROM dataset WHERE key = ?) AND status != 'failed'`, dataset)
	return completedIDs, err
}
