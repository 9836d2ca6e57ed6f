package store

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"slices"
	"strings"
)

const (
	// Starting a statement costs more than writing a small chunk, so small chunks share one.
	chunksPerInsert = 16
	// A large chunk gets its own, since a statement with several rows copies each page that it changes to a journal.
	minLargeChunkBytes = 4 << 10
	chunkColumnCount   = 11
)

// vectorOwner has one id set.
type vectorOwner struct{ resultID, datasetID int64 }

// vectorWriter inserts arrays, in order. They are all in the file after flush.
type vectorWriter struct {
	tx               *sql.Tx
	statements       map[int]*sql.Stmt // by their number of chunks; the end of tx closes them
	pendingArguments []any             // chunkColumnCount for each chunk
	pendingBytes     []byte            // holds their blobs

	recentFitDayLists []fitDayList
	sharedBlobIDs     map[chunkAddress]int64
}

// chunkAddress identifies values by their memory, which the data sets of several targets share.
type chunkAddress struct {
	first  *float64
	length int
}

func (w *vectorWriter) addVector(array vector, owner vectorOwner) error {
	for start := 0; start < array.getLength(); start += maxChunkLength {
		if err := w.addChunk(&array, owner, start, min(start+maxChunkLength, array.getLength())); err != nil {
			return err
		}
	}
	return nil
}

func (w *vectorWriter) addChunk(array *vector, owner vectorOwner, start, end int) (err error) {
	isLarge := owner.datasetID == 0 && (end-start)*array.getWidth() >= minLargeChunkBytes
	if isLarge {
		if err := w.flushChunks(); err != nil {
			return err
		}
	}
	data := []byte{}
	var sharedDataID, fitDaysID int64
	if owner.datasetID != 0 {
		if sharedDataID, err = w.saveSharedValues(array, start, end); err != nil {
			return err
		}
	} else {
		offset := len(w.pendingBytes)
		w.pendingBytes = array.appendBytes(w.pendingBytes, start, end)
		data = slices.Clip(w.pendingBytes[offset:])
	}
	if array.fitDates != nil {
		if fitDaysID, err = w.saveFitDayList(array.fitDates[start:end]); err != nil {
			return err
		}
	}
	w.pendingArguments = append(w.pendingArguments,
		encodeOptionalID(owner.resultID), encodeOptionalID(owner.datasetID), int64(array.fit), string(array.kind), array.name,
		int64(max(array.stride, 1)), int64(array.startIndex+start), int64(array.getWidth()), data,
		encodeOptionalID(sharedDataID), encodeOptionalID(fitDaysID))
	if isLarge || len(w.pendingArguments) == chunksPerInsert*chunkColumnCount {
		return w.flushChunks()
	}
	return nil
}

// encodeOptionalID binds 0 as NULL.
func encodeOptionalID(id int64) any {
	if id == 0 {
		return nil
	}
	return id
}

// saveSharedValues is saveSharedBlob for a chunk of a data set's array, which holds float64 values.
func (w *vectorWriter) saveSharedValues(array *vector, start, end int) (id int64, err error) {
	address := chunkAddress{first: &array.float64Values[start], length: end - start}
	if id = w.sharedBlobIDs[address]; id != 0 {
		return id, nil
	}
	if w.sharedBlobIDs == nil {
		w.sharedBlobIDs = map[chunkAddress]int64{}
	}
	w.sharedBlobIDs[address], err = w.saveSharedBlob(array.appendBytes(nil, start, end))
	return w.sharedBlobIDs[address], err
}

// saveSharedBlob returns the id of the shared blob with this content, and inserts it if there is none.
func (w *vectorWriter) saveSharedBlob(data []byte) (id int64, err error) {
	digest := sha256.Sum256(data)
	err = w.tx.QueryRow(`SELECT id FROM shared_blob WHERE digest = ?`, digest[:]).Scan(&id)
	if !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	inserted, err := w.tx.Exec(`INSERT INTO shared_blob (digest, data) VALUES (?, ?)`, digest[:], data)
	if err != nil {
		return 0, err
	}
	return inserted.LastInsertId()
}

func (w *vectorWriter) flushChunks() error {
	chunkCount := len(w.pendingArguments) / chunkColumnCount
	if chunkCount == 0 {
		return nil
	}
	statement, err := w.prepareInsert(chunkCount)
	if err != nil {
		return err
	}
	_, err = statement.Exec(w.pendingArguments...)
	w.pendingArguments = w.pendingArguments[:0]
	w.pendingBytes = w.pendingBytes[:0]
	return err
}

func (w *vectorWriter) prepareInsert(chunkCount int) (statement *sql.Stmt, err error) {
	if statement = w.statements[chunkCount]; statement != nil {
		return statement, nil
	}
	// A failure ends the transaction, so OR FAIL need not undo the statement.
	statement, err = w.tx.Prepare(`INSERT OR FAIL INTO vector
		(result, dataset, fit, kind, name, stride, start, width, data, shared_data, fit_days) VALUES ` +
		strings.Repeat(`, (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, chunkCount)[1:])
	if w.statements == nil {
		w.statements = map[int]*sql.Stmt{}
	}
	w.statements[chunkCount] = statement
	return statement, err
}
