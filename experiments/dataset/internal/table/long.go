package table

import (
	"slices"
	"strings"
	"unicode"

	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
)

// In long form a row holds one observation, and key columns say of what series.

func isValueHeading(name string) bool {
	return matchesPhrase(name, "value", "obs value", "observation value", "wert", "valeur")
}

// isKeyHeading reports whether a heading marks its column as a key: it has a
// word such as "series" or "maturity", beside a column of values.
func isKeyHeading(name string, names []string) bool {
	isKey := matchesPhrase(name, keyWords...) || matchesPhrase(name, "series id", "series name", "series key", "series code") ||
		containsWord(name, maturityWords) && parseMaturityUnit(name) > 0 && !strings.ContainsAny(name, "0123456789")
	return isKey && slices.ContainsFunc(names, func(n string) bool { return isValueHeading(n) || matchesPhrase(n, "yield", "rate") })
}

// convertTenorColumns turns a column of numbers into a key if it is headed as a maturity, and
// its few values recur: its rows are then of different series, whatever the other columns are called.
func (b *body) convertTenorColumns(sorted []int32) {
	for _, c := range b.columns {
		hasOtherSeries := func() bool {
			return slices.ContainsFunc(b.columns, func(other *column) bool { return other != c && other.countNumbers() > 0 })
		}
		if c.countNumbers() == 0 || !isTenorHeading(c.original) || !hasOtherSeries() || !b.containsTenors(c, sorted) {
			continue
		}
		for _, row := range sorted {
			if value, kind := c.getCell(row); kind.IsNumber() {
				c.setCell(row, float64(c.internText(formatNumber(value))), number.Text)
			}
		}
		c.isKey = true
	}
}

// isTenorHeading reports whether a heading is a word for maturity, with at most a unit.
func isTenorHeading(name string) bool {
	fillerWords := []string{"in", "to", "time", "original", "day", "days", "week", "weeks", "month", "months", "year", "years", "yrs"}
	return containsWord(name, maturityWords) && !strings.ContainsFunc(name, unicode.IsDigit) &&
		!slices.ContainsFunc(splitWords(name), func(word string) bool {
			return !slices.Contains(maturityWords, word) && !slices.Contains(fillerWords, word)
		})
}

// containsTenors reports whether a column's numbers distinguish rows of one date, or else are a few positive integers that recur.
func (b *body) containsTenors(c *column, sorted []int32) bool {
	const maxTenorCount = 24
	distinctValues := map[float64]bool{}
	areIntegers := true
	distinguishedRowCount := 0
	for i, row := range sorted {
		value, kind := c.getCell(row)
		if !kind.IsNumber() {
			continue
		}
		distinctValues[value] = true
		areIntegers = areIntegers && kind == number.Integer && value > 0
		if i > 0 && b.days[row] == b.days[sorted[i-1]] {
			if previous, _ := c.getCell(sorted[i-1]); previous != value {
				distinguishedRowCount++
			}
		}
	}
	tenorCount := len(distinctValues)
	return distinguishedRowCount > len(sorted)/10 || areIntegers && tenorCount > 1 && tenorCount <= min(maxTenorCount, len(sorted)/3)
}

// grouping assigns each row to a series.
type grouping struct {
	keyColumns   []*column
	groupIndices []int32 // by row
	groupCount   int
}

// splitByColumn divides the groups further by the text in c.
func (g grouping) splitByColumn(c *column) grouping {
	out := grouping{keyColumns: append(slices.Clone(g.keyColumns), c), groupIndices: make([]int32, len(g.groupIndices))}
	ids := map[[2]int32]int32{}
	for row, group := range g.groupIndices {
		pair := [2]int32{group, int32(c.getTextCode(int32(row)))}
		id, ok := ids[pair]
		if !ok {
			id = int32(len(ids))
			ids[pair] = id
		}
		out.groupIndices[row] = id
	}
	out.groupCount = len(ids)
	return out
}

// countObservations counts the distinct pairs of date and group.
func (b *body) countObservations(g grouping, sorted []int32) (n int) {
	lastSeen, date := make([]int, g.groupCount), 0
	for i, row := range sorted {
		if i == 0 || b.days[row] != b.days[sorted[i-1]] {
			date++
		}
		if lastSeen[g.groupIndices[row]] != date {
			lastSeen[g.groupIndices[row]] = date
			n++
		}
	}
	return n
}

// groupRows finds the key columns; there are none in wide form. The first that
// is headed as a key is one, and so is a further key or country that divides
// its rows. So is any text that tells many rows of one date apart: where it
// parts only a few, those are repeats, to be reported.
func (b *body) groupRows(sorted []int32) grouping {
	if !slices.ContainsFunc(b.columns, func(c *column) bool { return len(c.texts) > 0 }) {
		return grouping{}
	}
	g := grouping{groupIndices: make([]int32, len(sorted)), groupCount: 1}
	if index := slices.IndexFunc(b.columns, func(c *column) bool { return c.isKey && len(c.texts) > 0 }); index >= 0 {
		g = g.splitByColumn(b.columns[index])
	}
	observationCount := b.countObservations(g, sorted)
	for _, c := range b.columns {
		// One series can change its currency, so that names a series only in long form.
		named := c.isKey || matchesPhrase(c.original, regionWords...) ||
			matchesPhrase(c.original, "currency") && slices.ContainsFunc(b.header.names.Cells, isValueHeading)
		if observationCount == len(sorted) && !named || !c.isText() || len(c.texts) < 2 || containsWord(c.original, flagWords) {
			continue
		}
		refinedGrouping := g.splitByColumn(c)
		if n := b.countObservations(
			refinedGrouping,
			sorted,
		); n-observationCount > max(1, observationCount/10) ||
			named && refinedGrouping.groupCount > g.groupCount {
			g, observationCount = refinedGrouping, n
		}
	}
	return g
}

// pivotGroups returns a series for each group and column of values.
func (b *body) pivotGroups(g grouping, sorted []int32) ([]Series, error) {
	values := slices.DeleteFunc(slices.Clone(b.columns), func(c *column) bool { return c.isText() || c.countNumbers() == 0 })
	if index := slices.IndexFunc(b.columns, func(c *column) bool { return isValueHeading(c.original) }); index >= 0 {
		values = b.columns[index : index+1]
	}
	if err := rows.CheckSize(b.reader.Location, 1, g.groupCount*max(1, len(values))); err != nil {
		return nil, err
	}
	members := make([][]int32, g.groupCount)
	for _, row := range sorted {
		members[g.groupIndices[row]] = append(members[g.groupIndices[row]], row)
	}
	keys := slices.DeleteFunc(slices.Clone(g.keyColumns), func(c *column) bool { return len(c.texts) < 2 && len(g.keyColumns) > 1 })
	unit, assumedUnit := b.inferMaturityUnit(keys[0].original, keys[0].texts)
	if !containsWord(keys[0].original, maturityWords) {
		unit = 0
	} else if assumedUnit != "" {
		b.addLineNotef(b.header.names.LineNumber, "read the numbers in column %s as maturities in %s", keys[0].original, assumedUnit)
	}
	var out []Series
	for _, group := range members {
		name, err := b.formatKey(keys, group[0])
		if err != nil {
			return nil, err
		}
		days := b.listDistinctDates(group)
		for _, c := range values {
			h := heading{original: name, maturity: parseMaturityName(name, unit)}
			if len(values) > 1 {
				h = heading{original: name + " " + c.getLabel(c.index)}
			}
			out = append(out, b.newSeries(h, c, group, days))
		}
	}
	return out, nil
}

func (b *body) formatKey(keys []*column, row int32) (string, error) {
	parts := make([]string, len(keys))
	for i, c := range keys {
		code := c.getTextCode(row)
		if code < 0 {
			return "", b.cellErrorf(c, row, "the name of the series is missing; fill it in")
		}
		parts[i] = c.texts[code]
	}
	return strings.Join(parts, " "), nil
}
