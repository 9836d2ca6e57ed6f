package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tracker/internal/domain"
)

func TestRoundTrip(t *testing.T) {
	data := newSampleDataset(1, 2, math.NaN(), 4, 5)
	expected := newSampleResult(0xfedcba9876543210>>1, data)
	expected.ID |= 1 << 63
	expected.Fits[0].Nets[0].Weights = slices.Repeat([]float32{1, 2, 3}, maxChunkLength)
	db := openForTest(t, OpenDB, writeSampleFile(t, "a b?c#d%41é.db", sampleStudy{name: "study", config: "text", data: data, results: []domain.Result{expected}, missing: []domain.RunID{7}}))

	e, err := db.FindExperiment("")
	requireNoError(t, err)
	members, err := db.ReadExperimentRuns(e)
	requireNoError(t, err)
	if e.Name != "study" || e.GetCurrentConfig().Text != "text" || e.GetCurrentConfig().Metric != domain.MAE || len(members.Runs) != 1 || members.MissingCount != 1 {
		t.Fatalf("read %+v with %+v", e, members)
	}
	actual, err := db.ReadResult(members.Runs[0])
	requireNoError(t, err)
	gotParams, _ := json.Marshal(actual.Params.GetList())
	wantParams, _ := json.Marshal(expected.Params.GetList())
	actual.Params = expected.Params // they hold pointers
	if fmt.Sprint(*actual) != fmt.Sprint(expected) || !slices.Equal(gotParams, wantParams) {
		t.Errorf("read %.2000s with params %s", fmt.Sprint(*actual), gotParams)
	}
	stored, err := db.ReadDataset(data.Key)
	requireNoError(t, err)
	if fmt.Sprint(stored) != fmt.Sprint(data) {
		t.Errorf("read %v, expected %v", stored, data)
	}
	requireNoError(t, db.checkIntegrityAndHashes())
}

func TestSaveReplacesOnlyAFailedRun(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	changed := newSampleResult(1, data)
	changed.Scores[domain.Test][domain.RMSE] = 9
	path := writeSampleFile(t, "a.db",
		sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data), newFailedResult(2, data), newSampleResult(3, data)}},
		sampleStudy{name: "s", data: data, results: []domain.Result{changed, newSampleResult(2, data), newFailedResult(3, data)}})
	assertRows(t, path, `SELECT seed, status, test_rmse, (SELECT count(*) FROM vector WHERE result = r.id) FROM result r ORDER BY 1`,
		"1 done 0.5 6", "2 done 0.5 6", "3 done 0.5 6")
}

func TestViews(t *testing.T) {
	data := newSampleDataset(1, 2, math.NaN(), 4, 5)
	path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(10, data)}})
	assertRows(t, path, `SELECT * FROM runs`, `000000000000000a s forecast us hybrid 10 {"classifier":"mda","horizon":1} done 1Y`)
	assertRows(t, path, `SELECT split, metric, value FROM metrics`,
		"test rmse 0.5", "test mae 0.4", "test mape <nil>", "test mse 0.25", "test hit_rate 50")
	assertRows(t, path, `SELECT fit, net, epoch, loss FROM losses`,
		"1970-01-02 segment1 1 3", "1970-01-02 segment1 2 2", "1970-01-02 segment1 3 1")
	assertRows(t, path, `SELECT date, factor, value FROM features WHERE value IN (1, 4, 9)`, "1970-01-01 1 1", "1970-01-02 2 4", "1970-01-05 1 9")
	assertRows(t, path, `SELECT date, name, value FROM inputs WHERE value > 1`, "1970-01-02 x 2", "1970-01-04 x 4")
	assertRows(t, path, `SELECT split, fit, origin, date, actual, forecast, segment FROM forecasts`,
		"test 1970-01-02 1970-01-02 1970-01-03 <nil> 1.5 2", "test 1970-01-03 1970-01-04 1970-01-05 5 2.5 1")
	assertRows(t, path, `SELECT segment, first, last, k, p FROM segments`, "1 1970-01-01 1970-01-01 7 1e-40", "2 1970-01-02 1970-01-02 <nil> <nil>")
	assertRows(t, path, `SELECT * FROM observations WHERE value > 1 AND value < 5`, "s us 1970-01-02 1Y 2", "s us 1970-01-04 1Y 4")
}

// The expected values are Go's own reading of the same bits.
func TestViewsDecodeEveryNumberExactly(t *testing.T) {
	narrow := []float32{0, 1, -1, math.SmallestNonzeroFloat32, -0x1p-127, 0x1p-126, math.MaxFloat32, float32(math.NaN()), float32(math.Inf(-1))}
	wide := []float64{0, 1, -1, math.SmallestNonzeroFloat64, -0x1p-1023, 0x1p-1022, -math.MaxFloat64, math.NaN(), math.Inf(1)}
	random := rand.New(rand.NewPCG(1, 2))
	for len(wide) < maxChunkLength+100 {
		narrow = append(narrow, math.Float32frombits(random.Uint32()))
		wide = append(wide, math.Float64frombits(random.Uint64()))
	}
	data := newSampleDataset(wide...)
	result := newSampleResult(1, data)
	result.Fits[0].Nets[0].Losses = narrow
	db := openForTest(t, OpenDB, writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{result}}))

	widened := make([]float64, len(narrow))
	for i, x := range narrow {
		widened[i] = float64(x)
	}
	for query, expected := range map[string][]float64{
		`SELECT epoch - 1, loss FROM losses`:                      widened,
		`SELECT unixepoch(date) / 86400, value FROM observations`: wide,
	} {
		actual := map[int]sql.NullFloat64{}
		requireNoError(t, db.visitRows(func(rows *sql.Rows) error {
			var i int
			var x sql.NullFloat64
			err := rows.Scan(&i, &x)
			actual[i] = x
			return err
		}, query))
		for i, x := range expected {
			if finite := !math.IsNaN(x - x); actual[i].Valid != finite || finite && actual[i].Float64 != x {
				t.Fatalf("%s: value %d is %v, expected %v", query, i, actual[i], x)
			}
		}
	}
}

func TestFullDiskLosesNoCommittedRun(t *testing.T) {
	data := newSampleDataset(1, 2, 3, 4, 5)
	path := writeSampleFile(t, "a.db", sampleStudy{name: "s", data: data, results: []domain.Result{newSampleResult(1, data)}, missing: []domain.RunID{2, 3}})
	assertFilesUnchanged(t, path)
	db := openForTest(t, OpenForWriting, path)
	_, err := db.sql.Exec(`PRAGMA max_page_count = 1`) // SQLite raises it to the present size
	requireNoError(t, err)
	large := newSampleResult(2, data)
	large.Fits[0].Nets[0].Weights = make([]float32, 100_000)
	requireErrorContains(t, db.SaveResults([]domain.Result{large, newSampleResult(3, data)}), path, "the disk is full")
}
