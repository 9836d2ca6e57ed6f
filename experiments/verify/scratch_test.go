package verify

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"example.com/tracker/store"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The fixture's least squares was fitted from scratch, and differs from a refit from running sums in its sixth digit.
func TestFormat1RunOnNearlyCollinearInputsVerifies(t *testing.T) {
	compressed, err := os.ReadFile("testdata/collinear.db.gz")
	requireNoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	requireNoError(t, err)
	content, err := io.ReadAll(reader)
	requireNoError(t, err)
	path := filepath.Join(t.TempDir(), "collinear.db")
	requireNoError(t, os.WriteFile(path, content, 0o600))
	db, err := store.OpenDB(path)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	versions, err := db.ListExperiments()
	requireNoError(t, err)

	startProgress := func(int) (func(int, float64), func()) { return func(int, float64) {}, func() {} }
	summaries, err := Verifier{DB: db, GoroutineCount: 1, StartProgress: startProgress}.VerifyExperiments(t.Context(), versions)
	requireNoError(t, err)
	if summary := summaries[0]; summary.PassedCount != 3 || summary.Mismatches != nil {
		t.Errorf("%d of 3 runs passed, with the mismatches %q", summary.PassedCount, summary.Mismatches)
	}
}
