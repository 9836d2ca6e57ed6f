package html

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"

	"example.com/tracker/internal/domain"
)

// jsonScalar is a float64, a string or nil.
type jsonScalar any

func convertValue(value domain.Value) jsonScalar {
	if value.IsNumeric {
		return value.Number
	}
	return value.Text
}

// encodeData returns the attribute from which the page's script reads a value: its JSON,
// compressed with gzip, in base64. Users' text in it can therefore never be parsed as markup.
func encodeData[T any](value T) (template.HTMLAttr, error) {
	var compressed bytes.Buffer
	const level = 4 // within a tenth of the best size, at a third of the default's time
	writer, err := gzip.NewWriterLevel(&compressed, level)
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(writer).Encode(value), writer.Close())
	return template.HTMLAttr(`data-json="` + base64.StdEncoding.EncodeToString(compressed.Bytes()) + `"`), err
}
