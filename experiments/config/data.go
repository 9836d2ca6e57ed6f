package config

import (
	"cmp"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// Data is one [data.NAME] table.
type Data struct {
	Name string
	SourceSettings
	Range  timeseries.Range
	Splits Splits
	// NeedsReload is set if an override changes what is read, so stored data cannot serve.
	NeedsReload bool

	Unit domain.Unit // of the rates, if the author says

	Columns       []string // of a factor study; nil is all
	IsDifferenced bool     // whether a factor study analyses one-row changes
	KeepGaps      bool     // whether a factor study keeps the rows that lack some columns

	Targets    []Target       // in the config's order
	Benchmark  domain.Role    // domain.RoleHistoricalMean, or empty for the no-change forecast
	Inputs     []domain.Input // in order of name
	Panels     []Panel        // in order of name
	Delays     []domain.Delay
	Curve      []string
	IsAveraged *bool // whether the target is a period average, if the author says

	table *node
}

var commonDataKeys = slices.Concat(sourceKeys, []string{"frequency", "from", "to", "validation_from", "test_from", "unit"})

// ListDataKeys returns the keys of a task's [data.NAME] tables.
func ListDataKeys(task domain.Task) []string {
	if task == domain.ForecastTask {
		return slices.Concat(commonDataKeys, forecastDataKeys)
	}
	return slices.Concat(commonDataKeys, []string{"columns", "transform", "gaps"})
}

// GetLocation returns where a key, or a key within it, was written or, failing that,
// where it should be.
func (d Data) GetLocation(keys ...string) SourceLocation {
	n := d.table
	for _, key := range keys {
		n = cmp.Or(n.getEntry(key), n)
	}
	return n.SourceLocation
}

func readDatasets(root *node, task domain.Task, directory string) ([]Data, error) {
	tables := root.getEntry("data")
	var list []Data
	for _, name := range tables.listKeys() {
		table := tables.getEntry(name)
		if table.table == nil {
			return nil, table.Errorf("each data set needs a name; put its keys under a heading such as [data.us]")
		}
		d, err := readData(table, task, directory)
		if err != nil {
			return nil, err
		}
		d.Name = name
		list = append(list, d)
	}
	if err := resolveSourceReferences(list); err != nil {
		return nil, err
	}
	if list == nil {
		return nil, root.Errorf(`there is no data; add a table such as [data.us], with source = "builtin:us-curve"`)
	}
	return list, nil
}

func readData(table *node, task domain.Task, directory string) (Data, error) {
	r := newTableReader(table, ListDataKeys(task))
	d := Data{
		SourceSettings: readSourceSettings(r, directory),
		Range:          timeseries.UnboundedRange,
		Splits: Splits{
			Validation: readKey(r, "validation_from", readSplitBoundary),
			Test:       readKey(r, "test_from", readSplitBoundary),
		},
		Unit:          domain.Unit(readKey(r, "unit", newChoiceReader("percent", "bp", "decimal"))),
		Columns:       readKey(r, "columns", (*node).readTextList),
		IsDifferenced: readKey(r, "transform", newChoiceReader("level", "diff")) == "diff",
		KeepGaps:      readKey(r, "gaps", newChoiceReader("drop", "keep")) == "keep",
		table:         table,
	}
	if from := readKey(r, "from", readPeriod); from != nil {
		d.Range.First = from.First
	}
	if to := readKey(r, "to", readPeriod); to != nil {
		d.Range.Last = to.Last
	}
	if r.err != nil {
		return d, r.err
	}
	if d.Range.First > d.Range.Last {
		return d, d.GetLocation("from").Errorf("the date range is empty: from (%s) is after to (%s); swap or widen them",
			d.Range.First, d.Range.Last)
	}
	for key, entry := range table.table {
		d.NeedsReload = d.NeedsReload || entry.isOverridden && key != "validation_from" && key != "test_from"
	}
	if task == domain.ForecastTask {
		err := d.readForecastKeys(r, directory)
		return d, err
	}
	return d, nil
}
