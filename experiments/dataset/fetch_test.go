package dataset

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tracker/internal/usererror"
)

// startPublisherServer points every publisher at a loopback server, with an empty cache.
func startPublisherServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for _, name := range []string{"TREASURY", "FRED", "MOF", "BOE", "ECB"} {
		t.Setenv("TRACKER_"+name+"_URL", server.URL)
	}
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	return server
}

func buildZipArchive(t *testing.T, members map[string]string) string {
	t.Helper()
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for name, content := range members {
		member, err := w.Create(name)
		requireNoError(t, err)
		_, err = io.WriteString(member, content)
		requireNoError(t, err)
	}
	requireNoError(t, w.Close())
	return data.String()
}

func TestPublishers(t *testing.T) {
	sheets := []string{"2. fwd curve", "3. spot, short end", "4. nominal spot curve"}
	files := map[string]string{
		"jgbcme_all.csv":      "Interest Rate,,(Unit : %)\nDate,2Y,10Y\n2024/1/12,4.14,3.96\n2024/1/16,-0.5,9\n",
		"jgbcme.csv":          "Interest Rate,,(Unit : %)\nDate,2Y,10Y\n2024/1/16,-,4.07\n,,\n\"\x81\xa6A note.\",,\n",
		"glcnominalddata.zip": buildZipArchive(t, map[string]string{"GLC Nominal old.xlsx": buildWorkbook(t, nil, cleanRows[:2], sheets...)}),
		"latest-yield-curve-data.zip": buildZipArchive(t, map[string]string{
			"GLC Nominal now.xlsx": buildWorkbook(t, nil, [][]any{cleanRows[0], cleanRows[2]}, sheets...), "GLC Real now.xlsx": "not read",
		}),
	}
	startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		switch year := query.Get("field_tdr_date_value"); {
		case year == "1990":
			fmt.Fprint(w, "Date,\"10 Yr\",\"2 Yr\"\n01/16/2024,4.07,-0.5\n01/12/2024,3.96,\n")
		case year != "":
			fmt.Fprint(w, "Date,\"2 Yr\"\n01/12/2024,4.14\n")
		case query.Has("startPeriod"):
			fmt.Fprint(w, resavedFiles["long with attributes"])
		default:
			fmt.Fprint(w, files[path.Base(r.URL.Path)])
		}
	})
	for _, source := range []string{"treasury:par", "mof:jgb", "boe:spot", "boe:forward", "ecb:spot"} {
		t.Run(source, func(t *testing.T) {
			actual, err := selectAll(OpenSource(t.Context(), []string{source}, Options{FileOptions: FileOptions{Encoding: "utf-16le"}}))
			assertTable(t, actual, err, cleanTable)
		})
	}
}

func TestCacheAndRetries(t *testing.T) {
	var requests atomic.Int32
	t.Setenv("TRACKER_FRED_USER_AGENT", "my lab")
	server := startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		if n := requests.Add(1); n == 1 || r.UserAgent() != "my lab" {
			w.WriteHeader(http.StatusGatewayTimeout)
		} else {
			fmt.Fprintf(w, "observation_date,%s\n2024-01-12,%d\n2024-01-15,\n", r.URL.Query().Get("id"), n)
		}
	})
	var reportedNames []string
	o := Options{Progress: func(name string, _ int64, body io.Reader) io.ReadCloser {
		reportedNames = append(reportedNames, name)
		return io.NopCloser(body)
	}}
	expect := func(refresh bool, value string) {
		t.Helper()
		o.Refresh = refresh
		actual, err := selectAll(OpenSource(t.Context(), []string{"fred:DGS10"}, o))
		assertTable(t, actual, err, "10Y | 2024-01-12 "+value+" | 2024-01-15 NaN")
	}
	expect(false, "2")
	expect(false, "2")
	expect(true, "3")
	server.Close()
	_, err := OpenSource(t.Context(), []string{"fred:DGS10"}, o)
	if err == nil || usererror.Is(err) || !strings.Contains(err.Error(), server.URL+"/graph/fredgraph.csv?id=DGS10") || !strings.Contains(err.Error(), "file's path") {
		t.Errorf("offline: actual %v", err)
	}
	expect(false, "3")
	if actual := strings.Join(reportedNames, " "); actual != "fred:DGS10 fred:DGS10" {
		t.Errorf("progress saw %q", actual)
	}
}

func TestInvalidResponsesAreNotCached(t *testing.T) {
	startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("id") {
		case "PAGE":
			fmt.Fprint(w, "<html>\n"+cleanFile)
		case "CUT":
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, cleanFile)
		case "HUGE":
			w.Header().Set("Content-Length", "10000000000")
		case "TYPO":
			fmt.Fprint(w, cleanFile+"2024-01-17,1,x\n")
		case "DOWN":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.NotFound(w, r)
		}
	})
	for id, expected := range map[string]string{
		"PAGE": "web page", "CUT": "unexpected EOF", "HUGE": "over the limit", "TYPO": "not a number", "DOWN": "503", "NONE": "check the name",
	} {
		if _, err := OpenSource(t.Context(), []string{"fred:" + id}, Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v; expected %q", id, err, expected)
		}
	}
	dir, err := os.UserCacheDir()
	requireNoError(t, err)
	if left, _ := filepath.Glob(filepath.Join(dir, "tracker", "*")); len(left) > 0 {
		t.Errorf("cached %v", left)
	}
}

func TestCancelledDownload(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	startPublisherServer(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := OpenSource(ctx, []string{"fred:DGS10"}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v", err)
	}
}

func TestInterruptedDownloadIsResumed(t *testing.T) {
	var requestCount atomic.Int32
	startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch requestCount.Add(1) {
		case 2: // a truncated body, which is retried
			w.Header().Set("Content-Length", "1000")
		case 11:
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprintf(w, "Date,2 Yr\n01/16/%s,4\n", r.URL.Query().Get("field_tdr_date_value"))
	})
	if _, err := OpenSource(t.Context(), []string{"treasury:par"}, Options{}); err == nil || !strings.Contains(err.Error(), "403") {
		t.Fatalf("error = %v; expected the status 403", err)
	}
	actual, err := selectAll(OpenSource(t.Context(), []string{"treasury:par"}, Options{}))
	requireNoError(t, err)
	yearCount := time.Now().Year() - 1989
	if len(actual.Dates) != yearCount || int(requestCount.Load()) != yearCount+2 {
		t.Errorf("%d rows from %d requests; expected %d rows, and 2 repeated requests", len(actual.Dates), requestCount.Load(), yearCount)
	}
}

func TestLaggingHistoryIsNotCached(t *testing.T) {
	var isUpdated atomic.Bool
	startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case path.Base(r.URL.Path) == "jgbcme.csv":
			fmt.Fprint(w, "Date,2Y\n2024/3/1,3\n")
		case isUpdated.Load():
			fmt.Fprint(w, "Date,2Y\n2024/1/31,1\n2024/2/29,2\n")
		default:
			fmt.Fprint(w, "Date,2Y\n2024/1/31,1\n")
		}
	})
	for _, tc := range []struct{ expectedTable, expectedNote string }{
		{"2Y | 2024-01-31 1", "history ends on 2024-01-31, but its current month starts on 2024-03-01"},
		{"2Y | 2024-01-31 1 | 2024-02-29 2 | 2024-03-01 3", ""},
		{"2Y | 2024-01-31 1 | 2024-02-29 2 | 2024-03-01 3", "downloaded less than a day ago, whose last date is 2024-03-01"},
	} {
		actual, err := selectAll(OpenSource(t.Context(), []string{"mof:jgb"}, Options{}))
		assertTable(t, actual, err, tc.expectedTable)
		if notes := strings.Join(actual.Notes, "\n"); !strings.Contains(notes, tc.expectedNote) {
			t.Errorf("notes = %q; expected %q", notes, tc.expectedNote)
		}
		isUpdated.Store(true)
	}
}

func TestFREDGetsLibraryUserAgent(t *testing.T) {
	startPublisherServer(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.UserAgent(), "Go-http-client/") {
			t.Errorf("User-Agent = %q; expected the default of net/http", r.UserAgent())
		}
		fmt.Fprint(w, cleanFile)
	})
	_, err := OpenSource(t.Context(), []string{"fred:DGS10"}, Options{})
	requireNoError(t, err)
}
