package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/tracker/internal/timeseries"
)

// The views in schema.sql depend on these two.
const (
	dayWidth             = 7 // characters of each entry of a day list
	daysPerCalendarChunk = 128
)

func encodeDayList(dates []timeseries.Date) []byte {
	days := bytes.Repeat([]byte{' '}, dayWidth*len(dates))
	for i, date := range dates {
		strconv.AppendInt(days[dayWidth*i:dayWidth*i:dayWidth*(i+1)], int64(date), 10)
	}
	return days
}

// queryDayLists returns the concatenation of the day lists that a query selects. It is never nil.
func (db *DB) queryDayLists(query string, args ...any) ([]timeseries.Date, error) {
	dates := []timeseries.Date{}
	err := db.visitRows(func(rows *sql.Rows) error {
		var days sql.RawBytes
		if err := rows.Scan(&days); err != nil {
			return err
		}
		for text := range slices.Chunk(days, dayWidth) {
			day, err := strconv.Atoi(string(bytes.TrimRight(text, " ")))
			if err != nil {
				return fmt.Errorf("%s: dates: %w", db.path, errMalformedArray)
			}
			dates = append(dates, timeseries.Date(day))
		}
		return nil
	}, query, args...)
	return dates, err
}

// saveCalendar returns the id of the calendar with these dates, and inserts it if there is none.
func saveCalendar(tx *sql.Tx, dates []timeseries.Date) (id int64, err error) {
	days := encodeDayList(dates)
	key := fmt.Sprintf("%x", sha256.Sum256(days))
	if err := tx.QueryRow(`SELECT id FROM calendar WHERE key = ?`, key).Scan(&id); !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	if err := tx.QueryRow(`INSERT INTO calendar (key) VALUES (?) RETURNING id`, key).Scan(&id); err != nil {
		return 0, err
	}
	statement, err := tx.Prepare(`INSERT INTO calendar_chunk VALUES (?, ?, ?)`)
	if err != nil {
		return 0, err
	}
	for number, chunk := range slices.Collect(slices.Chunk(days, dayWidth*daysPerCalendarChunk)) {
		if _, err := statement.Exec(id, number, chunk); err != nil {
			return 0, err
		}
	}
	return id, nil
}

func (db *DB) readCalendar(id int64) ([]timeseries.Date, error) {
	return db.queryDayLists(`SELECT days FROM calendar_chunk WHERE calendar = ? ORDER BY number`, id)
}
