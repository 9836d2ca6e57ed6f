package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/internal/textformat"
)

// missingCodes are the user's own markers of a missing value.
type missingCodes struct {
	numbers []float64
	texts   []string
}

func parseMissingCodes(codes []string) (parsed missingCodes) {
	for _, code := range codes {
		code = strings.TrimSpace(code)
		if value, kind := number.ParseCell(code); kind.IsNumber() {
			parsed.numbers = append(parsed.numbers, value)
		} else {
			parsed.texts = append(parsed.texts, code)
		}
	}
	return parsed
}

// matchesCell compares numbers by value, and text in any letter case.
func (m missingCodes) matchesCell(cell string) bool {
	if value, kind := number.ParseCell(cell); kind.IsNumber() {
		return slices.Contains(m.numbers, value)
	}
	return slices.ContainsFunc(m.texts, func(text string) bool { return strings.EqualFold(text, cell) })
}

// isHoliday reports whether a cell says that the market was closed.
func isHoliday(cell string) bool {
	if strings.ContainsFunc(cell, unicode.IsDigit) {
		return false
	}
	return containsWord(cell, holidayWords) || matchesPhrase(cell, holidayPhrases...)
}

// ninesMagnitudes lists, in ascending order, the numbers from 9.99 up whose digits are all nines.
var ninesMagnitudes = []float64{
	9.99, 9.999, 9.9999, 99, 99.9, 99.99, 99.999, 99.9999, 999, 999.9, 999.99, 999.999, 999.9999,
	9999, 9999.9, 9999.99, 9999.999, 9999.9999, 99999, 99999.9, 99999.99, 99999.999, 99999.9999,
	999999, 999999.9, 999999.99, 999999.999, 1e7 - 1, 1e8 - 1, 1e9 - 1, 1e10 - 1, 1e11 - 1, 1e12 - 1,
}

// otherSentinels are the codes that surveys and 16-bit formats use.
var otherSentinels = []float64{-777, -888, -997, -998, -7777, -8888, -9997, -9998, -32767, -32768, -77777, -88888}

// minFillValue is the magnitude from which a number is a format's fill value, as 1e30 and 9.96921e36 are.
const minFillValue = 1e30

// mayBeSentinel is a cheap test that is true of every cell for whose value isSentinelCandidate is.
func mayBeSentinel(cell string, value float64) bool {
	return value < -9 || value >= 99 && (cell[0] < '1' || cell[0] > '8' || value >= minFillValue)
}

// isSentinelCandidate reports whether a value is a customary code for a missing one, such as -999.
func isSentinelCandidate(value float64) bool {
	if -9 < value && value < 99 {
		return false
	}
	return isAllNines(value) || math.Abs(value) >= minFillValue || value < 0 && slices.Contains(otherSentinels, value)
}

// isAllNines allows for a code that was stored as a float32, which turns -99.99 into -99.989998.
func isAllNines(value float64) bool {
	_, found := slices.BinarySearch(ninesMagnitudes, math.Round(1e4*math.Abs(value))/1e4)
	return found
}

// valueRange describes the values of a series that are not sentinel candidates.
type valueRange struct {
	minimum, maximum float64
	valueCount       int
}

// excludesSentinel reports whether a candidate lies too far outside the range to be an observation.
// A code such as -99.99 or -999 is unlikely to occur by chance, so it needs less distance than -99, -888 or 999.
func (r valueRange) excludesSentinel(candidate float64) bool {
	const minCount = 3
	if r.valueCount == 0 {
		return candidate <= -99 && isAllNines(candidate)
	}
	if candidate < -99 && isAllNines(candidate) {
		return r.minimum > 0.75*candidate
	}
	distance := candidate - r.maximum
	if candidate < 0 {
		distance = r.minimum - candidate
	}
	return r.valueCount >= minCount && distance > 3*(r.maximum-r.minimum) && distance > math.Abs(candidate)/2
}

// clearSentinels makes the sentinels among a series' cells missing, and returns a note for each code.
func (b *body) clearSentinels(h heading, c *column, seriesRows []int32) (notes []string) {
	if !c.hasSentinelCandidate || b.options.Missing != nil && len(b.options.Missing) == 0 {
		return nil
	}
	others := valueRange{minimum: math.Inf(1), maximum: math.Inf(-1)}
	candidateRows := map[float64][]int32{}
	for _, row := range seriesRows {
		value, kind := c.getCell(row)
		if !kind.IsNumber() {
			continue
		}
		// A code may have the wrong decimal mark, as -999.99 has in a file with decimal commas.
		if resolvedValue, err := b.readCell(c, row); err == nil {
			value = resolvedValue
		}
		if isSentinelCandidate(value) {
			candidateRows[value] = append(candidateRows[value], row)
		} else {
			others = valueRange{minimum: min(others.minimum, value), maximum: max(others.maximum, value), valueCount: others.valueCount + 1}
		}
	}
	for _, code := range slices.Sorted(maps.Keys(candidateRows)) {
		if !others.excludesSentinel(code) {
			continue
		}
		codeRows := candidateRows[code]
		for _, row := range codeRows {
			c.setCell(row, math.NaN(), number.Missing)
		}
		notes = append(notes, fmt.Sprintf(
			"%s:%d: column %s: read %.12g as a code for a missing value in %s; an empty list of missing codes keeps it",
			b.reader.Location, b.lineNumbers[slices.Min(codeRows)], h.getLabel(c.index), code,
			textformat.FormatCount(len(codeRows), "row")))
	}
	return notes
}
