package store

import (
	"cmp"
	"database/sql"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"example.com/tracker/internal/timeseries"
)

// ArrayKind is a kind of array; schema.sql says what each holds.
type ArrayKind string

// The kinds that belong to a run.
const (
	FeatureKind     ArrayKind = "feature"
	LossKind        ArrayKind = "loss"
	HoldoutLossKind ArrayKind = "holdout_loss"
	WeightKind      ArrayKind = "weight"
	CoefficientKind ArrayKind = "coefficient"
	ForecastKind    ArrayKind = "forecast"
	SegmentKind     ArrayKind = "segment" // predicted segments, and the fits' breaks
)

const (
	observationKind ArrayKind = "observation"
	inputKind       ArrayKind = "input"
)

// maxChunkLength bounds a row of the vector table, because the views read a whole
// row for each value in it. The counter table has as many entries.
const maxChunkLength = 4096

// vector is an array as stored, or one chunk of it. Either float32Values or float64Values is set.
type vector struct {
	id                 int64 // of its first chunk, when read
	fit                timeseries.Date
	kind               ArrayKind
	name               string
	stride, startIndex int
	float32Values      []float32
	float64Values      []float64
	// fitDates holds the fit of each value, if they are the forecasts of several fits.
	fitDates  []timeseries.Date
	fitDaysID int64 // of a chunk that was read; 0 if it has none
}

func (v *vector) getLength() int { return len(v.float32Values) + len(v.float64Values) }

// getWidth returns the number of bytes of each value.
func (v *vector) getWidth() int {
	if v.float64Values != nil {
		return 8
	}
	return 4
}

// appendBytes appends the values from index start up to end, in little-endian
// order. It is about three times as fast as binary.Append.
func (v *vector) appendBytes(buffer []byte, start, end int) []byte {
	buffer = slices.Grow(buffer, (end-start)*v.getWidth())
	if v.float64Values != nil {
		for _, value := range v.float64Values[start:end] {
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(value))
		}
		return buffer
	}
	for _, value := range v.float32Values[start:end] {
		buffer = binary.LittleEndian.AppendUint32(buffer, math.Float32bits(value))
	}
	return buffer
}

// decodeBytes is the inverse of appendBytes.
func (v *vector) decodeBytes(data []byte, width int) {
	if width == 8 {
		v.float64Values = make([]float64, len(data)/8)
		for i := range v.float64Values {
			v.float64Values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		}
		return
	}
	v.float32Values = make([]float32, len(data)/4)
	for i := range v.float32Values {
		v.float32Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
}

const vectorColumns = `v.id, v.fit, v.kind, v.name, v.stride, v.start, v.width,
	iif(v.shared_data IS NULL, v.data, (SELECT data FROM shared_blob WHERE id = v.shared_data)), coalesce(v.fit_days, 0)`

var errMalformedArray = errors.New("a stored array is malformed, so the file was changed by another program; get a fresh copy")

// scanVector reads vectorColumns as one chunk, and any further columns into extraTargets.
func scanVector(rows *sql.Rows, extraTargets ...any) (chunk vector, err error) {
	var width int
	var data sql.RawBytes
	targets := []any{&chunk.id, &chunk.fit, &chunk.kind, &chunk.name, &chunk.stride, &chunk.startIndex, &width, &data, &chunk.fitDaysID}
	if err := rows.Scan(append(targets, extraTargets...)...); err != nil {
		return chunk, err
	}
	if chunk.startIndex < 0 || chunk.stride < 1 {
		return chunk, errMalformedArray
	}
	chunk.decodeBytes(data, width)
	return chunk, nil
}

// joinChunks returns the complete vectors, in the order in which they were written.
// The chunks are sorted here because SQLite would copy their blobs to sort them.
func joinChunks(chunks []vector) (vectors []vector) {
	slices.SortFunc(chunks, func(a, b vector) int { return cmp.Compare(a.id, b.id) })
	for _, chunk := range chunks {
		if len(vectors) > 0 {
			if last := &vectors[len(vectors)-1]; compareVectors(*last, chunk) == 0 {
				last.float32Values = append(last.float32Values, chunk.float32Values...)
				last.float64Values = append(last.float64Values, chunk.float64Values...)
				last.fitDates = append(last.fitDates, chunk.fitDates...)
				continue
			}
		}
		chunk.fitDates = slices.Clip(chunk.fitDates) // other runs share them
		vectors = append(vectors, chunk)
	}
	return vectors
}
