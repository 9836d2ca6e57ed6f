package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/tracker/experiments/dataset/internal/download"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// fetchFromPublisher reads a publisher's source from the cache, or downloads and caches it.
// The cache holds a source completely or not at all.
func fetchFromPublisher(ctx context.Context, source string, o Options) (*table.Table, error) {
	p, err := findPublisher(source, time.Now().Year())
	if err != nil {
		return nil, err
	}
	scheme, _, _ := strings.Cut(strings.ToUpper(source), ":")
	p.origin = strings.TrimSuffix(cmp.Or(os.Getenv("TRACKER_"+scheme+"_URL"), p.origin), "/")
	p.userAgent = cmp.Or(os.Getenv("TRACKER_"+scheme+"_USER_AGENT"), p.userAgent)
	cache, err := newSourceCache(source, p.origin)
	if err != nil {
		return nil, err
	}
	if !o.Refresh {
		if t, err := cache.readTable(); t != nil || err != nil {
			return t, err
		}
	}
	f := fetcher{publisher: p, source: source, client: download.NewClient(p.userAgent), progress: o.Progress, cache: cache}
	data, err := f.fetchSource(ctx)
	if err != nil {
		return nil, err
	}
	cache.removePartialDownload()
	t, err := parseTable(source, bytes.NewReader(data), publishedFileOptions)
	if err != nil {
		return nil, err
	}
	if f.gapNote != "" {
		t.Notes = append(t.Notes, f.gapNote)
	} else if err := cache.writeTable(data); err != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("%s will be downloaded again, since it could not be cached: %v", source, err))
	}
	return t, nil
}

// fetcher downloads the files of a source and merges their series.
type fetcher struct {
	publisher
	source   string
	client   *download.Client
	progress func(name string, size int64, body io.Reader) io.ReadCloser
	cache    sourceCache

	columns []*column
	gapNote string // set if a file was left out because the files before it end too early
}

// fetchSource returns the whole source as one CSV file.
func (f *fetcher) fetchSource(ctx context.Context) ([]byte, error) {
	for i, file := range f.files {
		columns, err := f.fetchFile(ctx, file, i < len(f.files)-1)
		isNotFound := errors.Is(err, download.ErrNotFound)
		switch {
		case err == nil:
			f.addColumns(file, columns)
		case file.mayBeEmpty && (isNotFound || errors.Is(err, table.ErrNoData)):
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case isNotFound && len(f.files) == 1:
			return nil, usererror.Errorf("%s: nothing is published at %s; check the name of the series", f.source, f.origin+file.path)
		default:
			// The cause is not wrapped: an invalid response is no error in the user's input.
			return nil, fmt.Errorf("%s: cannot download %s: %s\nIf you are offline, save that address as a file where you can reach it, "+
				"and give the file's path in place of %[1]s", f.source, f.origin+file.path, err.Error())
		}
	}
	merged := Source{files: []sourceFile{{name: f.source}}, columns: f.columns, frequency: timeseries.Daily}
	selection, err := merged.SelectColumns(nil)
	return formatCSV(selection), err
}

// fetchFile returns the series in a file. With isResumable, it keeps a valid file until
// the whole source has been downloaded, and reuses one that a failed download kept.
func (f *fetcher) fetchFile(ctx context.Context, file remoteFile, isResumable bool) ([]*column, error) {
	name := strings.TrimSpace(f.source + " " + file.label)
	if data := f.cache.readPartialFile(file); data != nil {
		if columns, err := f.parseFile(name, data); err == nil {
			return columns, nil
		}
	}
	data, err := f.client.FetchBody(ctx, f.origin+file.path, func(size int64, body io.Reader) io.ReadCloser {
		if f.progress == nil {
			return io.NopCloser(body)
		}
		return f.progress(name, size, body)
	})
	if err != nil {
		return nil, err
	}
	columns, err := f.parseFile(name, data)
	if err == nil && isResumable {
		f.cache.writePartialFile(file, data)
	}
	return columns, err
}

// parseFile reads a table or, if the publisher zips workbooks, those of nominal curves.
func (f *fetcher) parseFile(location string, data []byte) ([]*column, error) {
	if f.sheet == "" {
		return f.parseColumns(location, bytes.NewReader(data))
	}
	archive, err := rows.OpenZip(location, data)
	if err != nil {
		return nil, err
	}
	var allColumns []*column
	for _, member := range archive.File {
		name := path.Base(member.Name)
		if lowercaseName := strings.ToLower(name); !strings.Contains(lowercaseName, "nominal") || path.Ext(lowercaseName) != ".xlsx" {
			continue
		}
		content, err := member.Open() // in memory, so it needs no closing
		if err != nil {
			return nil, err
		}
		columns, err := f.parseColumns(name, content)
		if err != nil {
			return nil, err
		}
		allColumns = append(allColumns, columns...)
	}
	if allColumns == nil {
		return nil, errors.New("the archive has no workbook of nominal curves")
	}
	return allColumns, nil
}

func (f *fetcher) parseColumns(location string, content io.Reader) ([]*column, error) {
	options := FileOptions{Sheet: f.sheet, DateFormat: f.dateFormat}.WithDefaults(publishedFileOptions)
	t, err := parseTable(location, content, options)
	if err != nil {
		return nil, err
	}
	columns := make([]*column, len(t.Series))
	for i, series := range t.Series {
		if _, err := series.ReadValues(); err != nil {
			return nil, err
		}
		columns[i] = &column{Series: series, frequency: timeseries.Daily} // so that dates stay as published
	}
	return columns, nil
}

// addColumns merges a file's series into those of the earlier files. It leaves out the current
// month if the history does not reach it, as happens for a day or two after a month ends.
func (f *fetcher) addColumns(file remoteFile, columns []*column) {
	const maxGapDays = 14 // longer than any closure of these markets
	if file.isCurrentMonth {
		historyEnd := findObservedRange(f.columns).Last
		monthStart := findObservedRange(columns).First
		if monthStart-historyEnd > maxGapDays && monthStart != timeseries.UnboundedRange.Last {
			f.gapNote = fmt.Sprintf("%s: the publisher's history ends on %s, but its current month starts on %s, so that month "+
				"is left out and nothing is cached; the history is usually updated within two working days", f.source, historyEnd, monthStart)
			return
		}
	}
	for _, c := range columns {
		if index := slices.IndexFunc(f.columns, func(earlier *column) bool { return earlier.Name == c.Name }); index >= 0 {
			f.columns[index].mergeFrom(c, mergeRevision)
		} else {
			f.columns = append(f.columns, c)
		}
	}
}

// findObservedRange returns the first and last dates on which a column has a value.
// If there is none, First is the last of all dates and Last is the first.
func findObservedRange(columns []*column) timeseries.Range {
	observed := timeseries.Range{First: timeseries.UnboundedRange.Last, Last: timeseries.UnboundedRange.First}
	for _, c := range columns {
		values, _ := c.ReadValues() // an invalid column has no values
		for i, value := range values {
			if isValue(value) {
				observed.First = min(observed.First, c.Dates[i])
				observed.Last = max(observed.Last, c.Dates[i])
			}
		}
	}
	return observed
}
