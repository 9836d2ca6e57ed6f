package config

import (
	"cmp"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
)

// ResolveSeries returns tracker's names for the series that were typed under key.
func (d Data) ResolveSeries(source *dataset.Source, typed []string, key string) ([]string, error) {
	var names []string
	for _, text := range typed {
		name, err := source.ResolveName(text)
		if err != nil {
			return nil, d.GetLocation(key).Errorf("%w", err)
		}
		if slices.Contains(names, name) {
			return nil, d.GetLocation(key).Errorf("%s is listed twice; remove one", name)
		}
		names = append(names, name)
	}
	return names, nil
}

// SortInStoredOrder returns the distinct names by maturity, then alphabetically, so
// that no result depends on the order of a file's columns.
func SortInStoredOrder(names []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(timeseries.CompareByMaturity(a, b), strings.Compare(a, b))
	}))
}

// NewEmptyRangeError is the error for from and to that miss all of t.
func (d Data) NewEmptyRangeError(t timeseries.Table) error {
	if len(t.Dates) == 0 {
		return d.GetLocation("source").Errorf("the series in use hold no values; choose others")
	}
	key := "from"
	if d.Range.Last < t.Dates[0] {
		key = "to"
	}
	return d.GetLocation(key).Errorf("the date range is empty: no rows lie between from and to; the data runs from %s to %s",
		t.Dates[0], t.Dates[len(t.Dates)-1])
}
