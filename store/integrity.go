package store

import (
	"example.com/tracker/internal/usererror"
)

// integrityQuery describes one structural defect of the file, if there is any. The
// views locate values by a chunk's start or number, and Go by the chunks' order,
// so the two must agree.
const integrityQuery = `
	WITH chunk AS NOT MATERIALIZED (SELECT id, result, dataset, fit, kind, name, start, width, fit_days,
		coalesce((SELECT length(data) FROM shared_blob WHERE id = shared_data), length(data)) AS byte_count FROM vector)
	SELECT 'its pages fail SQLite''s check' FROM pragma_quick_check WHERE quick_check != 'ok'
	UNION ALL SELECT 'a row of ' || "table" || ' has lost its ' || parent FROM pragma_foreign_key_check
	UNION ALL SELECT 'a version has no config' FROM version WHERE id NOT IN (SELECT version FROM config)
	UNION ALL SELECT name || ' has no current version' FROM experiment WHERE (id, current) NOT IN (SELECT experiment, number FROM version)
	UNION ALL SELECT 'run ' || run || ' failed, yet has results' FROM result r WHERE status = 'failed'
		AND (coalesce(train_rmse, validation_rmse, test_rmse) IS NOT NULL OR EXISTS (SELECT 1 FROM vector WHERE result = r.id))
	UNION ALL SELECT 'dates are misnumbered' FROM calendar_chunk GROUP BY calendar
		HAVING min(number) != 0 OR max(number) != count(*) - 1
	UNION ALL SELECT 'run ' || run || ' is filed under data that is not its own' FROM member m CROSS JOIN result r USING (run)
		WHERE r.dataset NOT IN (SELECT dataset FROM version_dataset WHERE version = m.version AND name = m.dataset)
	UNION ALL SELECT 'a data set names two targets' FROM dataset WHERE target IS NOT settings ->> 'target'
	UNION ALL SELECT 'an array of ' || coalesce('run ' || (SELECT run FROM result WHERE id = result), 'data') || ' is malformed'
	FROM chunk v
	WHERE byte_count % width != 0 OR start != coalesce(
			(SELECT start + byte_count / width FROM chunk
				WHERE (result, dataset, fit, kind, name) IS (v.result, v.dataset, v.fit, v.kind, v.name) AND id < v.id
				ORDER BY id DESC LIMIT 1),
			iif(kind IN ('forecast', 'segment'), start, 0))
		OR width IS NOT CASE WHEN kind IN ('feature', 'loss', 'holdout_loss', 'weight', 'segment') THEN 4
			WHEN kind IN ('observation', 'input', 'coefficient', 'forecast') THEN 8 END
		OR (SELECT length(data) FROM shared_blob WHERE id = v.fit_days) != 7 * byte_count / width
		OR kind = 'segment' AND NOT EXISTS (SELECT 1 FROM vector f
			WHERE (f.result, f.kind, f.fit, f.name, f.start) = (v.result, 'forecast', v.fit, v.name, v.start))
	LIMIT 1`

// CheckIntegrity reads the whole file, and reports a defect in its structure.
func (db *DB) CheckIntegrity() error {
	problems, err := db.queryStrings(integrityQuery)
	if err == nil && problems != nil {
		return db.newAlteredFileError(problems[0])
	}
	return err
}

// checkIntegrityAndHashes is CheckIntegrity, and also compares each data set with its hash.
func (db *DB) checkIntegrityAndHashes() error {
	if err := db.CheckIntegrity(); err != nil {
		return err
	}
	keys, err := db.queryStrings(`SELECT key FROM dataset`)
	if err != nil {
		return err
	}
	for _, key := range keys {
		data, err := db.ReadDataset(key)
		if err != nil {
			return err
		}
		if data.ComputeKey() != key {
			return db.newAlteredFileError("data set " + key + " does not match its hash")
		}
	}
	return nil
}

func (db *DB) newAlteredFileError(problem string) error {
	return usererror.Errorf("%s: %s, so the file is damaged or another program has changed it; get a fresh copy", db.path, problem)
}
