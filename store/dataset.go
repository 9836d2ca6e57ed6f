package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/tracker/internal/domain"
)

// saveDataset writes whatever of d the file lacks, and returns its id.
func saveDataset(writer *vectorWriter, data *domain.Dataset) (id int64, err error) {
	tx := writer.tx
	err = tx.QueryRow(`SELECT id FROM dataset WHERE key = ?`, data.Key).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = insertDataset(writer, data)
	}
	if err != nil {
		return 0, err
	}
	for _, horizon := range slices.Sorted(maps.Keys(data.Instances)) {
		if err := saveInstances(tx, id, horizon, data.Instances[horizon]); err != nil {
			return 0, err
		}
	}
	return id, nil
}

func insertDataset(writer *vectorWriter, data *domain.Dataset) (id int64, err error) {
	tx := writer.tx
	settings, err := json.Marshal(data.Settings)
	if err != nil {
		return 0, err
	}
	calendarID, err := saveCalendar(tx, data.Table.Dates)
	if err != nil {
		return 0, err
	}
	err = tx.QueryRow(`INSERT INTO dataset (key, task, frequency, settings, calendar, target) VALUES (?, ?, ?, ?, ?, nullif(?, '')) RETURNING id`,
		data.Key, data.Task, data.Table.Frequency, string(settings), calendarID, data.Settings.Target).
		Scan(&id)
	if err != nil {
		return 0, err
	}
	var vectors []vector
	for j, name := range data.Table.Names {
		vectors = append(vectors, vector{kind: observationKind, name: name, float64Values: data.Table.Columns[j]})
	}
	for j, input := range data.Settings.Inputs {
		vectors = append(vectors, vector{kind: inputKind, name: input.Name, float64Values: data.Inputs[j]})
	}
	for _, array := range vectors {
		if err := writer.addVector(array, vectorOwner{datasetID: id}); err != nil {
			return 0, err
		}
	}
	return id, writer.flushChunks()
}

func saveInstances(tx *sql.Tx, datasetID int64, horizon int, instances []domain.ForecastInstance) error {
	var isStored bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM origin_range WHERE dataset = ? AND horizon = ?)`, datasetID, horizon).Scan(&isStored)
	if err != nil || isStored {
		return err
	}
	statement, err := tx.Prepare(`INSERT INTO origin_range VALUES (?, ?, ?, ?, ?)`)
	for err == nil && len(instances) > 0 {
		first := instances[0]
		length := 1
		for length < len(instances) && instances[length].Origin == first.Origin+length && instances[length].Target == first.Target+length {
			length++
		}
		_, err = statement.Exec(datasetID, horizon, first.Origin, first.Origin+length-1, first.Target-first.Origin)
		instances = instances[length:]
	}
	return err
}

// ReadDataset reads the data set with the given key.
func (db *DB) ReadDataset(key string) (*domain.Dataset, error) {
	data := &domain.Dataset{Key: key}
	var id int64
	var calendarID int64
	var settings []byte
	err := db.sql.QueryRow(`SELECT id, task, frequency, settings, calendar FROM dataset WHERE key = ?`, key).
		Scan(&id, &data.Task, &data.Table.Frequency, &settings, &calendarID)
	if err != nil {
		return nil, db.translateError(err)
	}
	if err := json.Unmarshal(settings, &data.Settings); err != nil {
		return nil, fmt.Errorf("%s: data set %s: %w", db.path, key, err)
	}
	if data.Table.Dates, err = db.readCalendar(calendarID); err != nil {
		return nil, err
	}
	if err := db.readColumns(id, data); err != nil {
		return nil, err
	}
	return data, db.readInstances(id, data)
}

func (db *DB) readColumns(id int64, data *domain.Dataset) error {
	var vectors []vector
	err := db.visitRows(func(rows *sql.Rows) error {
		chunk, err := scanVector(rows)
		vectors = append(vectors, chunk)
		return err
	}, `SELECT `+vectorColumns+` FROM vector v WHERE v.dataset = ?`, id)
	if err != nil {
		return err
	}
	for _, array := range joinChunks(vectors) {
		switch {
		case len(array.float64Values) != len(data.Table.Dates):
			return fmt.Errorf("%s: series %s: %w", db.path, array.name, errMalformedArray)
		case array.kind == inputKind:
			data.Inputs = append(data.Inputs, array.float64Values)
		default:
			data.Table.Names = append(data.Table.Names, array.name)
			data.Table.Columns = append(data.Table.Columns, array.float64Values)
		}
	}
	return nil
}

func (db *DB) readInstances(datasetID int64, data *domain.Dataset) error {
	data.Instances = map[int][]domain.ForecastInstance{}
	actuals := data.Table.GetColumn(data.Settings.Target)
	return db.visitRows(func(rows *sql.Rows) error {
		var horizon, firstOrigin, lastOrigin, rowOffset int
		if err := rows.Scan(&horizon, &firstOrigin, &lastOrigin, &rowOffset); err != nil {
			return err
		}
		if firstOrigin < 0 || rowOffset < 1 || lastOrigin >= len(actuals)-rowOffset {
			return fmt.Errorf("%s: forecast dates: %w", db.path, errMalformedArray)
		}
		instances := slices.Grow(data.Instances[horizon], max(0, lastOrigin-firstOrigin+1))
		for origin := firstOrigin; origin <= lastOrigin; origin++ {
			instances = append(
				instances,
				domain.ForecastInstance{Origin: origin, Target: origin + rowOffset, Actual: actuals[origin+rowOffset]},
			)
		}
		data.Instances[horizon] = instances
		return nil
	}, `SELECT horizon, first_origin, last_origin, row_offset FROM origin_range WHERE dataset = ? ORDER BY horizon, last_origin`, datasetID)
}
