package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"example.com/tracker/internal/domain"
)

func TestSnapshotLeavesNoTraceOfOtherExperiments(t *testing.T) {
	const secret = 1234.56789
	public := newSampleDataset(1, 2, 3, 4, 5)
	private := newSampleDataset(1, 2, 3, 4, secret)
	hidden := newSampleResult(0xabcdef, private)
	onPublicData := newSampleResult(0xabcdee, public)
	hidden.Build.Version = "secret build"
	path := writeSampleFile(t, "a.db",
		sampleStudy{name: "secret name", config: "secret config", data: private, results: []domain.Result{hidden}},
		sampleStudy{name: "paper", data: public, results: []domain.Result{newSampleResult(1, public)}},
		sampleStudy{name: "secret too", data: public, results: []domain.Result{newSampleResult(1, public), onPublicData}})
	runRawSQL(t, path, `INSERT INTO tag VALUES ('0000000000abcdef', 'x', 'secret note'), ('0000000000000001', 'kept', '')`)
	assertFilesUnchanged(t, path)

	out := filepath.Join(t.TempDir(), "a b?c#d%41é.db")
	requireNoError(t, openForTest(t, OpenDB, path).WriteSnapshot(t.Context(), out, []string{"paper"}, false))
	for _, trace := range []string{"secret", "abcde", private.Key, string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(secret)))} {
		if !bytes.Contains(readFileBytes(t, path), []byte(trace)) || bytes.Contains(readFileBytes(t, out), []byte(trace)) {
			t.Errorf("%q should be in the file, and not in its snapshot", trace)
		}
	}
	assertRows(t, out, `SELECT experiment, name, (SELECT count(*) FROM forecasts) FROM runs JOIN tag USING (run)`, "paper kept 2")
}

func TestRefusedSnapshotLeavesNoFile(t *testing.T) {
	path, _, damaged := writeOverlappingFiles(t)
	runRawSQL(t, damaged, `UPDATE calendar_chunk SET days = CAST(replace(days, '4', '5') AS BLOB)`)
	assertFilesUnchanged(t, path)
	db := openForTest(t, OpenDB, path)
	directory := t.TempDir()
	out := filepath.Join(directory, "out.db")
	requireErrorContains(t, db.WriteSnapshot(t.Context(), path, nil, false), path+" exists")
	requireErrorContains(t, db.WriteSnapshot(t.Context(), "", nil, false), "cannot name a tracker file")
	requireErrorContains(t, db.WriteSnapshot(t.Context(), path+"-journal", nil, false), "cannot name a tracker file")
	requireNoError(t, os.WriteFile(path+"2-journal", nil, 0o600))
	requireErrorContains(t, db.WriteSnapshot(t.Context(), path+"2", nil, false), "2-journal exists")
	requireErrorContains(t, db.WriteSnapshot(t.Context(), out, []string{"t"}, false), `no experiment "t"`)
	requireErrorContains(t, db.WriteSnapshot(t.Context(), out, []string{"s@1"}, false), "give the name alone")
	requireErrorContains(t, db.WriteSnapshot(t.Context(), filepath.Join(out, "out.db"), nil, false), "choose a directory that exists")
	requireErrorContains(t, openForTest(t, OpenDB, damaged).WriteSnapshot(t.Context(), out, nil, false), damaged, "does not match its hash")
	if left, _ := os.ReadDir(directory); len(left) != 0 {
		t.Errorf("left %v", left)
	}
}

func TestSnapshotDuringWritesHasCompleteRuns(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(0, data)}})
	reader := openForTest(t, OpenDB, path)
	writer := openForTest(t, OpenForWriting, path)
	for i := range 10 {
		saved := make(chan error)
		go func() { saved <- writer.SaveResults([]domain.Result{newSampleResult(domain.RunID(i+1), data)}) }()
		out := path + strconv.Itoa(i)
		err := reader.WriteSnapshot(t.Context(), out, nil, false)
		requireNoError(t, <-saved)
		requireNoError(t, err)
		assertRows(t, out, `SELECT count(*) > `+strconv.Itoa(i)+`, 6 * count(*) - (SELECT count(result) FROM vector) FROM result`, "1 0")
	}
}
