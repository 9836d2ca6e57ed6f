package browse

import (
	"io"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// View is one of the public views of schema.sql, computed in Go, which decodes
// arrays far faster than SQL can.
type View struct {
	Name      string
	Columns   []string
	writeRows func(*exporter) error
}

// ListViews returns the public views.
func ListViews() []View {
	newView := func(name, columns string, writeRows func(*exporter) error) View {
		return View{Name: name, Columns: strings.Fields(columns), writeRows: writeRows}
	}
	return []View{
		newView("runs", "run experiment task dataset model seed params status target", (*exporter).writeRuns),
		newView("metrics", "run split metric value", (*exporter).writeMetrics),
		newView("losses", "run fit net epoch loss holdout_loss", (*exporter).writeLosses),
		newView("features", "run date factor value", (*exporter).writeFeatures),
		newView("inputs", "run date name value", (*exporter).writeInputs),
		newView("forecasts", "run split fit origin date actual forecast segment", (*exporter).writeForecasts),
		newView("segments", "run fit segment first last k p", (*exporter).writeSegments),
		newView("observations", "experiment dataset date series value", (*exporter).writeObservations),
	}
}

// ParseView returns the view of the given name.
func ParseView(name string) (View, error) {
	var names []string
	for _, v := range ListViews() {
		if v.Name == name {
			return v, nil
		}
		names = append(names, v.Name)
	}
	return View{}, usererror.Errorf("there is no view %q; %s", name, usererror.SuggestName(name, names))
}

// ExportRows writes the view's rows for the runs of an experiment that pass a
// filter, and returns notes on what it left out. It holds a few runs in memory
// at a time, and no lock on the file while it writes.
func (v View) ExportRows(
	output io.Writer,
	format table.Format,
	db *store.DB,
	experiment domain.Experiment,
	filter domain.Filter,
) (notes []string, err error) {
	stored, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return nil, err
	}
	x := &exporter{db: db, experiment: experiment, isFiltered: len(filter) > 0, output: newPagedWriter(output, format, v.Columns)}
	if x.runs, err = filter.SelectRuns(stored.Runs); err != nil {
		return nil, err
	}
	notes = describeOmittedRuns(stored)
	if x.isFiltered && len(x.runs) == 0 {
		notes = append(notes, "No run meets the conditions.")
	}
	if err := v.writeRows(x); err != nil {
		return nil, err
	}
	if x.err != nil {
		return nil, x.err
	}
	return notes, x.output.closePage()
}

type exporter struct {
	db         *store.DB
	experiment domain.Experiment
	runs       []*domain.ExperimentRun
	isFiltered bool
	output     *pagedWriter
	err        error // the first error of output
	cells      []table.Cell

	data  *domain.Dataset // the one last loaded
	dates []table.Cell    // its dates
}

func (x *exporter) writeRow(cells ...table.Cell) {
	if x.err == nil {
		x.cells = append(x.cells[:0], cells...) // the copy keeps cells off the heap
		x.err = x.output.writeRow(x.cells)
	}
}

// loadDataset makes a data set current. Runs come in order of data set, so one is enough.
func (x *exporter) loadDataset(key string) (err error) {
	if x.data != nil && x.data.Key == key {
		return nil
	}
	if x.data, err = x.db.ReadDataset(key); err != nil {
		return err
	}
	x.dates = x.dates[:0]
	for _, date := range x.data.Table.Dates {
		x.dates = append(x.dates, newDateCell(date))
	}
	return nil
}

// getDateCell avoids formatting a date of the loaded data set again.
func (x *exporter) getDateCell(date timeseries.Date) table.Cell {
	if row, isFound := slices.BinarySearch(x.data.Table.Dates, date); isFound {
		return x.dates[row]
	}
	return newDateCell(date)
}

// listDistinctRuns lists a run once even if two data sets differ only in name.
func (x *exporter) listDistinctRuns() []*domain.ExperimentRun {
	return sliceutil.DeduplicateBy(x.runs, func(run *domain.ExperimentRun) domain.RunID { return run.ID })
}

// visitResults calls write with each run's id and arrays, its data set loaded.
func (x *exporter) visitResults(write func(id table.Cell, result *domain.Result) error, kinds ...store.ArrayKind) error {
	return x.db.VisitResults(x.listDistinctRuns(), func(run *domain.ExperimentRun, result *domain.Result) error {
		if err := x.loadDataset(run.DatasetKey); err != nil {
			return err
		}
		if err := write(table.NewTextCell(run.ID.String()), result); err != nil {
			return err
		}
		return x.err
	}, kinds...)
}
