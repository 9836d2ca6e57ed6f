package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// VisitResults reads the runs' arrays of the given kinds, or of all kinds if none is
// given, and calls visit for each run in order. It holds a few runs in memory
// at a time, and no lock while visit is called.
func (db *DB) VisitResults(
	runs []*domain.ExperimentRun,
	visit func(*domain.ExperimentRun, *domain.Result) error,
	kinds ...ArrayKind,
) error {
	for len(runs) > 0 {
		results, err := db.readResults(runs, kinds)
		if err != nil {
			return err
		}
		for i := range results {
			if err := visit(runs[i], &results[i]); err != nil {
				return err
			}
		}
		runs = runs[len(results):]
	}
	return nil
}

// VisitResultsByID is VisitResults for the runs with those ids, in that order. It skips a run that is not stored.
func (db *DB) VisitResultsByID(ids []domain.RunID, visit func(*domain.Result) error) error {
	for chunk := range slices.Chunk(ids, maxRunsPerBatch) {
		runs, err := db.readUntaggedRuns(runIDClause, encodeJSONArray(chunk, domain.RunID.String))
		if err != nil {
			return err
		}
		slices.SortFunc(runs, func(a, b *domain.ExperimentRun) int { return slices.Index(chunk, a.ID) - slices.Index(chunk, b.ID) })
		if err := db.VisitResults(runs, func(_ *domain.ExperimentRun, result *domain.Result) error { return visit(result) }); err != nil {
			return err
		}
	}
	return nil
}

// ReadResult reads all that is stored of one run.
func (db *DB) ReadResult(run *domain.ExperimentRun) (*domain.Result, error) {
	results, err := db.readResults([]*domain.ExperimentRun{run}, nil)
	if err != nil {
		return nil, err
	}
	return &results[0], nil
}

const (
	maxRunsPerBatch  = 256
	maxBytesPerBatch = 1 << 20
)

// errBatchFull ends a query early.
var errBatchFull = errors.New("the batch is full")

// readChunks returns the chunks of a prefix of runs, which has at least one run.
func (db *DB) readChunks(runs []*domain.ExperimentRun, kinds []ArrayKind) ([][]vector, error) {
	query := `SELECT ` + vectorColumns + `, requested.key FROM json_each(?) requested
		CROSS JOIN result r ON r.run = requested.value CROSS JOIN vector v ON v.result = r.id`
	args := []any{encodeRunIDs(runs)}
	if len(kinds) > 0 {
		query += ` AND v.kind IN (SELECT value FROM json_each(?))`
		args = append(args, encodeJSONArray(kinds, func(kind ArrayKind) string { return string(kind) }))
	}
	chunksByRun := make([][]vector, len(runs))
	byteCount := 0
	err := db.visitRows(func(rows *sql.Rows) error {
		var runIndex int // ascends, since CROSS JOIN fixes the order of the loops
		chunk, err := scanVector(rows, &runIndex)
		if err != nil {
			return err
		}
		if byteCount > maxBytesPerBatch && chunksByRun[runIndex] == nil {
			chunksByRun = chunksByRun[:runIndex]
			return errBatchFull
		}
		chunksByRun[runIndex] = append(chunksByRun[runIndex], chunk)
		byteCount += chunk.getWidth() * chunk.getLength()
		return nil
	}, query, args...)
	if err != nil && !errors.Is(err, errBatchFull) {
		return nil, err
	}
	return chunksByRun, db.readFitDates(chunksByRun)
}

// readResults returns the results of a prefix of runs, which has at least one run.
func (db *DB) readResults(runs []*domain.ExperimentRun, kinds []ArrayKind) ([]domain.Result, error) {
	chunksByRun, err := db.readChunks(runs[:min(len(runs), maxRunsPerBatch)], kinds)
	if err != nil {
		return nil, err
	}
	runs = runs[:len(chunksByRun)]
	results := make([]domain.Result, len(runs))
	for i, run := range runs {
		results[i].Run = run.Run
		for _, array := range joinChunks(chunksByRun[i]) {
			if err := addVector(&results[i], array); err != nil {
				return nil, fmt.Errorf("%s: run %s: %w", db.path, run.ID, err)
			}
		}
	}
	if len(kinds) > 0 && !slices.Contains(kinds, SegmentKind) {
		return results, nil
	}
	return results, db.readSegments(runs, results)
}

// readSegments adds each run's segments to the fits of its result.
func (db *DB) readSegments(runs []*domain.ExperimentRun, results []domain.Result) error {
	return db.visitRows(func(rows *sql.Rows) error {
		var runIndex int
		var fitDate timeseries.Date
		var segment domain.Segment
		err := rows.Scan(&runIndex, &fitDate, &segment.First, &segment.Last, (*nullAsNaN)(&segment.K), (*nullAsNaN)(&segment.P))
		if err != nil {
			return err
		}
		fit := findOrAddFit(&results[runIndex], fitDate)
		fit.Segments = append(fit.Segments, segment)
		return nil
	}, `SELECT requested.key, fit, first, last, k, p FROM json_each(?) requested
		CROSS JOIN result r ON r.run = requested.value CROSS JOIN segment s ON s.result = r.id
		WHERE EXISTS (SELECT 1 FROM segment) ORDER BY requested.key, fit, number`, encodeRunIDs(runs))
}
