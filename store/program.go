package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"example.com/tracker/internal/domain"
)

// savePrograms records the programs of a version. The last one of each model becomes
// its current program, unless it has one already and isLatest is not set.
func savePrograms(tx *sql.Tx, versionID int64, programs []*domain.Program, isLatest bool) error {
	var lastPosition, firstPosition int
	err := tx.QueryRow(`SELECT coalesce(max(position), 0), coalesce(min(position), 0) FROM version_program WHERE version = ?`,
		versionID).Scan(&lastPosition, &firstPosition)
	if err != nil {
		return err
	}
	for i, program := range programs {
		key := program.ComputeKey()
		if err := saveProgram(tx, key, program); err != nil {
			return err
		}
		position := firstPosition - len(programs) + i
		if isLatest {
			position = lastPosition + 1
			if err := cancelOutdatedRuns(tx, versionID, program.Model, key); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT INTO version_program VALUES (?1, ?2, ?3, ?4, ?5)
			ON CONFLICT DO UPDATE SET timeout = ?4, position = ?5 WHERE ?6
				AND (timeout != ?4
					OR position < (SELECT max(position) FROM version_program WHERE version = ?1 AND model = ?2))`,
			versionID, program.Model, key, program.Timeout.Seconds(), position, isLatest)
		if err != nil {
			return err
		}
	}
	return nil
}

func saveProgram(tx *sql.Tx, key string, program *domain.Program) error {
	definition, _ := json.Marshal(program.ProgramDefinition) // strings always marshal
	_, err := tx.Exec(`INSERT INTO program VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET takes_seed = ?3 WHERE takes_seed IS NULL`, key, string(definition), program.TakesSeed)
	if err != nil {
		return err
	}
	for _, file := range program.Files {
		_, err := tx.Exec(`INSERT OR IGNORE INTO program_file VALUES (?, ?, coalesce(?, x''))`, key, file.Name, file.Content)
		if err != nil {
			return err
		}
	}
	return nil
}

// cancelOutdatedRuns drops a version's unfinished runs, and the model's untagged failed ones, if its program
// is about to change. No command would finish those of the old program. The caller then adds the runs that it plans.
func cancelOutdatedRuns(tx *sql.Tx, versionID int64, model, newKey string) error {
	var oldKey string
	err := tx.QueryRow(`SELECT program FROM version_program `+currentProgramClause, versionID, model).Scan(&oldKey)
	if errors.Is(err, sql.ErrNoRows) || oldKey == newKey {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM member WHERE version = ? AND run NOT IN
		(SELECT run FROM result WHERE status != 'failed' OR model != ? OR run IN (SELECT run FROM tag))`, versionID, model)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM result WHERE status = 'failed' AND run NOT IN (SELECT run FROM member)`)
	return err
}

// currentProgramClause selects from version_program by version and model.
const currentProgramClause = `WHERE version = ? AND model = ? ORDER BY position DESC LIMIT 1`

// ListPrograms returns each program of the file, once for each model name that it has.
func (db *DB) ListPrograms() ([]*domain.Program, error) {
	return db.readPrograms(`GROUP BY model, program`)
}

// FindCurrentProgram returns the program that a version last gave a model, or nil.
func (db *DB) FindCurrentProgram(experiment domain.Experiment, model string) (*domain.Program, error) {
	programs, err := db.readPrograms(currentProgramClause, experiment.VersionID, model)
	if programs == nil {
		return nil, err
	}
	return programs[0], err
}

// listVersionPrograms returns the programs of a version, oldest first.
func (db *DB) listVersionPrograms(versionID int64) ([]*domain.Program, error) {
	return db.readPrograms(`WHERE version = ? ORDER BY position`, versionID)
}

// readPrograms returns the programs that clause selects from version_program. It
// refuses one whose content is not that of its key, and so not what its runs came from.
func (db *DB) readPrograms(clause string, args ...any) ([]*domain.Program, error) {
	var programs []*domain.Program
	var keys []string
	err := db.visitRows(func(rows *sql.Rows) error {
		program := new(domain.Program)
		var key, definition string
		var timeoutSeconds float64
		if err := rows.Scan(&program.Model, &key, &definition, &program.TakesSeed, &timeoutSeconds); err != nil {
			return err
		}
		program.Timeout = time.Duration(timeoutSeconds * float64(time.Second))
		programs = append(programs, program)
		keys = append(keys, key)
		_ = json.Unmarshal([]byte(definition), &program.ProgramDefinition) // invalid text fails the check of the key
		return nil
	}, `SELECT model, key, definition, takes_seed, timeout
		FROM version_program JOIN program ON key = program `+clause, args...)
	if err != nil {
		return nil, err
	}
	for i, program := range programs {
		if program.Files, err = db.readProgramFiles(keys[i]); err != nil {
			return nil, err
		}
		if program.ComputeKey() != keys[i] || program.Estimator == "" && len(program.Command) == 0 {
			return nil, fmt.Errorf("%s: the program of the model %q does not match its hash: its definition or a file was changed",
				db.path, program.Model)
		}
	}
	return programs, nil
}

func (db *DB) readProgramFiles(key string) (files []domain.ProgramFile, err error) {
	err = db.visitRows(func(rows *sql.Rows) error {
		var file domain.ProgramFile
		err := rows.Scan(&file.Name, &file.Content)
		files = append(files, file)
		return err
	}, `SELECT name, content FROM program_file WHERE program = ? ORDER BY name`, key)
	return files, err
}

// ReadTakesSeed returns domain.Program.TakesSeed of the program with a key. It is nil if the file does not know.
func (db *DB) ReadTakesSeed(key string) (takesSeed *bool, err error) {
	err = db.sql.QueryRow(`SELECT takes_seed FROM program WHERE key = ?`, key).Scan(&takesSeed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return takesSeed, db.translateError(err)
}

// ListImportedModels returns the names under which an experiment holds imported forecasts on the data set with a key.
func (db *DB) ListImportedModels(experimentName, datasetKey string) ([]string, error) {
	return db.queryStrings(`SELECT DISTINCT r.model FROM result r JOIN dataset d ON d.id = r.dataset
		WHERE r.algorithm = ? AND d.key = ? AND r.run IN (SELECT m.run FROM member m
			JOIN version v ON v.id = m.version JOIN experiment e ON e.id = v.experiment WHERE e.name = ?)`,
		domain.ImportedAlgorithmVersion, datasetKey, experimentName)
}

// pruneProgramsSQL deletes the programs that no version has, and the outdated ones that have no result.
const pruneProgramsSQL = `
	DELETE FROM version_program AS p
		WHERE position < (SELECT max(position) FROM version_program WHERE version = p.version AND model = p.model)
		AND program NOT IN (SELECT dependencies ->> 'program' FROM result WHERE dependencies ->> 'program' IS NOT NULL);
	DELETE FROM program WHERE key NOT IN (SELECT program FROM version_program);`
