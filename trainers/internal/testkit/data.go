package testkit

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Directories of data, as seen from a package directly under trainers.
const (
	BuiltinDirectory  = "../../experiments/dataset/builtin/"
	ExternalDirectory = "../../../shared/data/"
)

// ReadColumns returns the named columns of a CSV file, for the rows that have them all,
// and the first cell of each such row. It skips the test if an External file is
// absent.
func ReadColumns(t *testing.T, path string, names ...string) (dates []string, x *mat.Dense) {
	t.Helper()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(path, ExternalDirectory) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	header := slices.IndexFunc(records, func(r []string) bool { return slices.Contains(r, names[0]) })
	if header < 0 {
		t.Fatalf("%s: no column %s: %v", path, names[0], err)
	}
	var values []float64
	for _, record := range records[header+1:] {
		var row []float64
		for _, name := range names {
			cell := record[slices.Index(records[header], name)]
			if v, err := strconv.ParseFloat(cell, 64); err == nil && cell != "NaN" {
				row = append(row, v)
			}
		}
		if len(row) == len(names) {
			dates, values = append(dates, record[0]), append(values, row...)
		}
	}
	return dates, mat.NewDense(len(dates), len(names), values)
}
