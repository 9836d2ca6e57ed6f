package store

import (
	"slices"

	"example.com/tracker/internal/timeseries"
)

// maxRecentFitDayLists bounds how many lists a transaction remembers.
const maxRecentFitDayLists = 64

type fitDayList struct {
	id    int64
	dates []timeseries.Date
}

// saveFitDayList returns the id of the shared blob with these dates, and inserts it if there is none.
func (w *vectorWriter) saveFitDayList(dates []timeseries.Date) (int64, error) {
	for _, list := range slices.Backward(w.recentFitDayLists) {
		if len(list.dates) == len(dates) && (&list.dates[0] == &dates[0] || slices.Equal(list.dates, dates)) {
			return list.id, nil
		}
	}
	id, err := w.saveSharedBlob(encodeDayList(dates))
	list := fitDayList{id: id, dates: dates}
	firstKept := max(0, len(w.recentFitDayLists)-maxRecentFitDayLists)
	w.recentFitDayLists = append(w.recentFitDayLists[firstKept:], list)
	return list.id, err
}

// readFitDates sets the fit dates of each chunk that refers to a list.
func (db *DB) readFitDates(chunksByRun [][]vector) error {
	datesByID := map[int64][]timeseries.Date{}
	for _, chunks := range chunksByRun {
		for i, chunk := range chunks {
			if chunk.fitDaysID == 0 {
				continue
			}
			if datesByID[chunk.fitDaysID] == nil {
				dates, err := db.queryDayLists(`SELECT data FROM shared_blob WHERE id = ?`, chunk.fitDaysID)
				if err != nil {
					return err
				}
				datesByID[chunk.fitDaysID] = dates
			}
			chunks[i].fitDates = datesByID[chunk.fitDaysID]
		}
	}
	return nil
}
