package store

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
)

// ReadExperimentRuns reads an experiment's runs, without their arrays.
func (db *DB) ReadExperimentRuns(experiment domain.Experiment) (domain.ExperimentRuns, error) {
	var result domain.ExperimentRuns
	reader, err := db.newRunReader()
	if err != nil {
		return result, err
	}
	for _, targets := range experiment.GroupDatasetsByName() {
		var runs []*domain.ExperimentRun
		for _, ref := range targets {
			targetRuns, err := reader.readMembers(experiment.VersionID, ref)
			if err != nil {
				return result, err
			}
			runs = append(runs, targetRuns...)
		}
		current, superseded, err := db.splitSuperseded(experiment.VersionID, targets[0].Name, runs)
		if err != nil {
			return result, err
		}
		result.Runs = append(result.Runs, current...)
		result.SupersededRuns = append(result.SupersededRuns, superseded...)
	}
	var plannedCount int
	err = db.sql.QueryRow(`SELECT count(*) FROM member WHERE version = ?`, experiment.VersionID).Scan(&plannedCount)
	result.MissingCount = max(0, plannedCount-len(result.Runs)-len(result.SupersededRuns))
	return result, db.translateError(err)
}

// readMembers returns a version's finished runs on one data set, in the order of compareRuns.
func (r *runReader) readMembers(versionID int64, ref domain.DatasetRef) ([]*domain.ExperimentRun, error) {
	// The result table is the outer loop of the join, so it is scanned in the order of its pages.
	runs, err := r.readRuns(`CROSS JOIN member m ON m.version = ? AND m.dataset = ? AND m.run = r.run
		WHERE r.dataset = (SELECT id FROM dataset WHERE key = ?)`, versionID, ref.Name, ref.Key)
	for _, run := range runs {
		run.DatasetName = ref.Name
	}
	slices.SortFunc(runs, compareRuns)
	return runs, err
}

func compareRuns(a, b *domain.ExperimentRun) int {
	if order := strings.Compare(a.Model, b.Model); order != 0 {
		return order
	}
	if a.Params.GetJSON() == b.Params.GetJSON() {
		return cmp.Or(cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.ID, b.ID))
	}
	return slices.CompareFunc(a.Params.GetList(), b.Params.GetList(), func(p, q *domain.Param) int {
		return cmp.Or(strings.Compare(p.Name, q.Name), p.Compare(q.Value))
	})
}

// nullAsNaN is a float64 that can be scanned from NULL.
type nullAsNaN float64

func (x *nullAsNaN) Scan(src any) error {
	value, ok := src.(float64)
	if !ok {
		value = math.NaN()
	}
	*x = nullAsNaN(value)
	return nil
}

// ListUnfinishedRuns returns the runs of a version that have no result yet. Only their
// ids and data sets' names are known.
func (db *DB) ListUnfinishedRuns(experiment domain.Experiment) (runs []*domain.ExperimentRun, err error) {
	err = db.visitRows(func(rows *sql.Rows) error {
		run := &domain.ExperimentRun{Run: domain.Run{RunSpec: domain.RunSpec{Seed: domain.NoSeed}, Status: domain.StatusMissing}}
		runs = append(runs, run)
		return rows.Scan(&run.ID, &run.DatasetName)
	}, `SELECT run, dataset FROM member WHERE version = ? AND run NOT IN (SELECT run FROM result)`, experiment.VersionID)
	return runs, err
}

// CountRunsByStatus counts the runs of a version by status.
func (db *DB) CountRunsByStatus(experiment domain.Experiment) (map[domain.Status]int, error) {
	counts := map[domain.Status]int{}
	return counts, db.visitRows(func(rows *sql.Rows) error {
		var status domain.Status
		var count int
		err := rows.Scan(&status, &count)
		counts[status] = count
		return err
	}, `SELECT coalesce(status, ?), count(*) FROM member LEFT JOIN result USING (run) WHERE version = ? GROUP BY 1`, domain.StatusMissing, experiment.VersionID)
}
