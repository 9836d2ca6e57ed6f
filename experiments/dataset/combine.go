package dataset

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/tracker/experiments/dataset/internal/jump"
	"example.com/tracker/experiments/dataset/internal/table"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// column is a series with its origin.
type column struct {
	table.Series
	source    string
	frequency timeseries.Frequency // of its table
	isAverage bool                 // its values are means over their periods
	isPercent bool                 // its values are known to be in percent
}

// averagedCodePattern matches the codes that FRED and H.15 give to monthly and slower
// averages of daily rates.
var averagedCodePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:TB\d+(?:MS|YR|WK)|GS\d+M?|FEDFUNDS|EX(?:[A-Z]{2}US|US[A-Z]{2})x?|RIF\w+\.[MA])$`)
})

func newColumns(source string, t *table.Table) []*column {
	columns := make([]*column, len(t.Series))
	for i, s := range t.Series {
		hasAveragedCode := averagedCodePattern().MatchString(s.Original)
		isMaturity := timeseries.IsMaturity(s.BaseName)
		isRate := isMaturity || hasAveragedCode && !strings.HasPrefix(s.Original, "EX") // EX marks an exchange rate
		columns[i] = &column{
			Series:    s,
			source:    source,
			frequency: t.Frequency,
			isAverage: t.Frequency.GetMonthsPerPeriod() > 0 && hasAveragedCode || isBuiltin(source) && isMaturity,
			isPercent: s.HasPercentSigns || !IsPath(source) && isRate,
		}
	}
	return columns
}

// mergeColumns merges the columns of one name where they agree, gives unique names to
// those that do not, and sorts all in the order of ListNames. It adds to the notes.
func mergeColumns(columns []*column, notes []string, allowJumps bool) ([]*column, []string) {
	mode := mergeContinuous
	if allowJumps {
		mode = mergeWithJumps
	}
	var mergedColumns []*column
	byName := map[string][]*column{}
	for _, c := range columns {
		sameNameColumns := byName[c.Name]
		if slices.ContainsFunc(sameNameColumns, func(earlier *column) bool {
			return earlier.frequency == c.frequency && earlier.CurveStem == c.CurveStem && earlier.mergeFrom(c, mode)
		}) {
			continue
		}
		mergedColumns = append(mergedColumns, c)
		byName[c.Name] = append(sameNameColumns, c)
	}
	choices := make([][]string, len(mergedColumns))
	for i, c := range mergedColumns {
		stem := c.source
		if IsPath(stem) {
			stem = strings.TrimSuffix(filepath.Base(stem), filepath.Ext(stem))
		} else {
			_, stem, _ = strings.Cut(stem, ":")
		}
		choices[i] = []string{c.Name, stem + ":" + c.Name, c.source + ":" + c.Name}
	}
	var renamed []string
	for i, name := range table.ChooseUniqueNames(choices) {
		if name != mergedColumns[i].Name {
			renamed = append(renamed, name)
			mergedColumns[i].Name = name
		}
	}
	if len(renamed) > 0 {
		notes = append(notes, fmt.Sprintf("%d series share their name with a different one in another source, so they are named like %s",
			len(renamed), renamed[0]))
	}
	slices.SortStableFunc(mergedColumns, func(a, b *column) int { return timeseries.CompareByMaturity(a.Name, b.Name) })
	return mergedColumns, notes
}

// mergeMode says what mergeFrom requires of two columns.
type mergeMode int

const (
	mergeContinuous mergeMode = iota // equal values on shared dates or, if there are none, no jump between them
	mergeWithJumps                   // equal values on shared dates
	mergeRevision                    // nothing: the later column's values replace the earlier one's
)

// mergeFrom adds the dates and values of other to c. If mode forbids their differences on shared dates, it
// reports false and changes nothing. A bad cell in either, or a forbidden jump, becomes the merged series' error.
func (c *column) mergeFrom(other *column, mode mergeMode) bool {
	ownValues, err := c.ReadValues()
	otherValues, otherErr := other.ReadValues()
	if err := cmp.Or(err, otherErr); err != nil {
		c.ReadValues = func() ([]float64, error) { return nil, err }
		return true
	}
	dates := slices.Concat(c.Dates, other.Dates)
	period := c.frequency.GetPeriodIndex
	slices.SortStableFunc(dates, func(a, b timeseries.Date) int { return period(a) - period(b) })
	dates = slices.CompactFunc(dates, func(a, b timeseries.Date) bool { return period(a) == period(b) })
	values := alignValues(ownValues, c.Dates, dates, c.frequency)
	otherValues = alignValues(otherValues, other.Dates, dates, c.frequency)
	hasOverlap := false
	for i, v := range otherValues {
		if math.IsNaN(v) {
			continue
		}
		if v != values[i] && !math.IsNaN(values[i]) && mode != mergeRevision {
			return false
		}
		hasOverlap = hasOverlap || !math.IsNaN(values[i])
		values[i] = v
	}
	c.Dates = dates
	if !hasOverlap && mode == mergeContinuous {
		err = c.checkJoin(other, values, otherValues)
	}
	c.ReadValues = func() ([]float64, error) { return slices.Clone(values), err }
	c.Notes = slices.Concat(c.Notes, other.Notes)
	c.isPercent = c.isPercent && other.isPercent
	c.Aliases = slices.Concat(c.Aliases, other.Aliases, []string{other.Original})
	c.isAverage = c.isAverage || other.isAverage
	return true
}

// checkJoin rejects merged values that jump between c's own and otherValues. Both lists are on c's dates.
func (c *column) checkJoin(other *column, mergedValues, otherValues []float64) error {
	found, ok := jump.FindFirstJump(c.Dates, mergedValues, func(index int) int {
		if isValue(otherValues[index]) {
			return 1
		}
		return 0
	})
	if !ok {
		return nil
	}
	return usererror.Errorf("%s, %s: column %s seems to be a different series in each, since it goes from %v on %s to %v on %s, "+
		"and within the files changes by at most %.3g; rename the column in one file or, if it is one series, set %s",
		c.source, other.source, c.Name, mergedValues[found.FromIndex], c.Dates[found.FromIndex],
		mergedValues[found.ToIndex], c.Dates[found.ToIndex], found.MaxInnerChange, jump.AllowOption)
}

// alignValues moves values from their dates to the rows of the same period in to,
// which has them all, and fills the other rows with NaN.
func alignValues(values []float64, from, to []timeseries.Date, f timeseries.Frequency) []float64 {
	if len(from) == len(to) {
		return values
	}
	out := make([]float64, len(to))
	next := 0
	for i, d := range to {
		out[i] = math.NaN()
		if next < len(from) && f.GetPeriodIndex(from[next]) == f.GetPeriodIndex(d) {
			out[i] = values[next]
			next++
		}
	}
	return out
}
