package store

import (
	"database/sql"
	"fmt"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
)

// ImportedRun is a run that no config planned.
type ImportedRun struct {
	DatasetName string
	Result      domain.Result
}

// SaveImportedRuns saves runs as members of a version, in one transaction.
func (db *DB) SaveImportedRuns(experiment domain.Experiment, runs []ImportedRun) error {
	return db.runTransaction(func(tx *sql.Tx) error {
		results := make([]domain.Result, len(runs))
		for i, run := range runs {
			results[i] = run.Result
			if err := saveMembers(tx, experiment.VersionID, run.DatasetName, []domain.RunID{run.Result.ID}); err != nil {
				return err
			}
		}
		return saveResults(tx, results)
	})
}

// checkImportedNames refuses different imported forecasts under one name, which tables would pool as repeats.
func (m *merger) checkImportedNames() error {
	conflicts, err := m.target.queryStrings(
		`SELECT format('%s of %s, with params %s: runs %s', r.model, e.name, r.params, group_concat(r.run, ', '))
		FROM result r JOIN member m USING (run) JOIN version v ON v.id = m.version JOIN experiment e ON e.id = v.experiment
		WHERE r.algorithm = ? GROUP BY m.version, m.dataset, r.dataset, r.model, r.params
		HAVING count(*) > 1 AND count(*) > count(DISTINCT r.seed)`,
		domain.ImportedAlgorithmVersion,
	)
	if err != nil || conflicts == nil {
		return err
	}
	return fmt.Errorf("nothing was merged, since different imported forecasts have the same name:%s\n"+
		"`tracker rm` one of them from its file, and import it again under another name", textformat.IndentLines(conflicts))
}
