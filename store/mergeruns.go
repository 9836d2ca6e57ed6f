package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/tracker/internal/domain"
)

const runIDClause = `WHERE r.run IN (SELECT value FROM json_each(?))`

// CopyRuns saves some of another file's runs. Their data sets must be registered.
func (db *DB) CopyRuns(source *DB, ids []domain.RunID) error {
	runs, err := source.readUntaggedRuns(runIDClause, encodeJSONArray(ids, domain.RunID.String))
	if err = cmp.Or(err, db.enableCacheSpill()); err != nil {
		return err
	}
	return db.runTransaction(func(tx *sql.Tx) error {
		writer, err := newResultWriter(tx)
		if err == nil {
			err = source.VisitResults(runs, func(_ *domain.ExperimentRun, result *domain.Result) error { return writer.saveResult(result) })
		}
		if err != nil {
			return err
		}
		return writer.flushChunks()
	})
}

// addRuns reads the source's next batch while it saves the previous one.
func (m *merger) addRuns(source *DB) error {
	group, ctx := errgroup.WithContext(m.ctx)
	batches := make(chan []domain.Result)
	group.Go(func() error {
		defer close(batches)
		return source.sendResults(ctx, batches)
	})
	group.Go(func() error {
		for batch := range batches {
			if err := m.addBatch(batch, source.path); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// sendResults sends every result, in the order written.
func (db *DB) sendResults(ctx context.Context, batches chan<- []domain.Result) error {
	for previousID := int64(math.MinInt64); ; {
		var lastID sql.NullInt64
		err := db.sql.QueryRow(`SELECT max(id) FROM (SELECT id FROM result WHERE id > ? ORDER BY id LIMIT ?)`,
			previousID, maxRunsPerBatch).Scan(&lastID)
		if err != nil || !lastID.Valid {
			return db.translateError(err)
		}
		runs, err := db.readUntaggedRuns(`WHERE r.id > ? AND r.id <= ?`, previousID, lastID.Int64)
		if err != nil {
			return err
		}
		previousID = lastID.Int64
		for len(runs) > 0 {
			batch, err := db.readResults(runs, nil)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			select {
			case batches <- batch:
				runs = runs[len(batch):]
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// addBatch counts incoming results, saves those that the target lacks, and
// compares the others with the target's.
func (m *merger) addBatch(incoming []domain.Result, sourcePath string) error {
	incomingIDs := encodeJSONArray(incoming, func(result domain.Result) string { return result.ID.String() })
	storedRuns, err := m.target.readUntaggedRuns(runIDClause, incomingIDs)
	if err != nil {
		return err
	}
	var commonRuns []*domain.ExperimentRun
	incomingByID := map[domain.RunID]*domain.Result{}
	for i := range incoming {
		result := &incoming[i]
		storedIndex := slices.IndexFunc(storedRuns, func(run *domain.ExperimentRun) bool { return run.ID == result.ID })
		switch {
		case storedIndex < 0:
			m.AddedCount++
			err = m.writer.saveResult(result)
		case result.Status == domain.StatusFailed:
			m.ExistingCount++
		case storedRuns[storedIndex].Status == domain.StatusFailed:
			m.ReplacedCount++
			err = m.writer.saveResult(result)
		default:
			m.ExistingCount++
			commonRuns = append(commonRuns, storedRuns[storedIndex])
			incomingByID[result.ID] = result
		}
		if err != nil {
			return err
		}
	}
	if err := m.writer.flushChunks(); err != nil {
		return err
	}
	return m.target.VisitResults(commonRuns, func(_ *domain.ExperimentRun, stored *domain.Result) error {
		// Either side may be the one that holds the parameters of more fits.
		difference := FindDifference(incomingByID[stored.ID], stored)
		if difference != "" && FindDifference(stored, incomingByID[stored.ID]) != "" {
			m.conflicts = append(m.conflicts, fmt.Sprintf("run %s in %s: %s", stored.ID, sourcePath, difference))
		}
		return nil
	})
}

func (m *merger) addTags(source *DB) error {
	return source.visitRows(func(rows *sql.Rows) error {
		var run, name, note string
		if err := rows.Scan(&run, &name, &note); err != nil {
			return err
		}
		stored, err := m.target.queryStrings(`SELECT note FROM tag WHERE run = ? AND name = ?`, run, name)
		if err != nil {
			return err
		}
		if stored != nil {
			note = mergeNotes(stored[0], note)
		}
		_, err = m.tx.Exec(`INSERT INTO tag VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET note = ?3 WHERE note != ?3`, run, name, note)
		return m.target.translateError(err)
	}, `SELECT run, name, note FROM tag`)
}
