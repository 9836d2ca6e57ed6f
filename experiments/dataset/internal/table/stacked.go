package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset/internal/dates"
	"example.com/tracker/experiments/dataset/internal/jump"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// These checks reject two tables that are stacked under one header, but accept one table
// that was pasted together from several periods.

const stackedRemedy = "give each table a file of its own, or add a column that names the series"

// isNewTitle reports whether a row could be the title of another table: it is one cell of
// text that is no note, names no period, and does not repeat a row of the header.
func (b *body) isNewTitle(row rows.Row) bool {
	if countNonEmpty(row.Cells) != 1 {
		return false
	}
	text := slices.Max(row.Cells)
	words := splitWords(text)
	isComment := strings.ContainsAny(text[:1], "#*(")
	if len(words) == 0 || isComment || containsWord(text, annotationWords) || isHoliday(text) {
		return false
	}
	_, isMonth := dates.ParseToken(words[0] + " 2000")
	return !isMonth && !slices.ContainsFunc(b.headerRows, func(above rows.Row) bool {
		return slices.Equal(splitWords(slices.Max(above.Cells)), words)
	})
}

// hasSectionTitle reports whether title starts another table even though no header follows it:
// it is short, and either follows an empty line or matches a title between the header and the first table.
func (b *body) hasSectionTitle() bool {
	const maxWordCount = 5
	if len(b.lineNumbers) == 0 || len(splitWords(slices.Max(b.title.Cells))) > maxWordCount {
		return false
	}
	followsEmptyLine := b.title.LineNumber > int(b.lineNumbers[len(b.lineNumbers)-1])+1
	return followsEmptyLine || len(b.headerRows) > 0 && countNonEmpty(b.headerRows[len(b.headerRows)-1].Cells) == 1
}

func (b *body) newStackedTableError() error {
	return b.newLineErrorf(b.title.LineNumber, "another table starts here, with the title %s; %s. If this line is a note, remove it",
		quoteCell(slices.Max(b.title.Cells)), stackedRemedy)
}

// findSections sets sectionStarts. A section starts after a line without a date, and where the
// dates restart against the file's order. A file with very many is not divided: it is shuffled or double-spaced.
func (b *body) findSections() {
	const minRowsPerSection, maxUncheckedCount = 20, 3
	direction := 0
	for row := 1; row < len(b.days); row++ {
		direction += cmp.Compare(b.days[row], b.days[row-1])
	}
	for row := 1; row < len(b.days); row++ {
		if b.lineNumbers[row] > b.lineNumbers[row-1]+1 || direction*cmp.Compare(b.days[row], b.days[row-1]) < 0 {
			b.sectionStarts = append(b.sectionStarts, int32(row))
		}
	}
	if len(b.sectionStarts) > max(maxUncheckedCount, len(b.days)/minRowsPerSection) {
		b.sectionStarts = nil
	}
}

// checkSections rejects a series that jumps between sections. values[i] is dated days[i], and came from sourceRows[i].
func (b *body) checkSections(c *column, days []timeseries.Date, values []float64, sourceRows []int32) error {
	if len(b.sectionStarts) == 0 || b.options.AllowJumps {
		return nil
	}
	found, ok := jump.FindFirstJump(days, values, func(index int) int {
		section, _ := slices.BinarySearch(b.sectionStarts, sourceRows[index]+1)
		return section
	})
	if !ok {
		return nil
	}
	return b.cellErrorf(c, sourceRows[found.ToIndex], "%w", newJumpError(days, values, found))
}

func newJumpError(days []timeseries.Date, values []float64, found jump.Jump) error {
	return usererror.Errorf("another table seems to start here, since the value goes from %v on %s to %v on %s, "+
		"and elsewhere changes by at most %.3g; %s. If the jump is real, set %s",
		values[found.FromIndex], days[found.FromIndex], values[found.ToIndex], days[found.ToIndex],
		found.MaxInnerChange, stackedRemedy, jump.AllowOption)
}

// checkLevelShift rejects a table in which every variable series jumps on one date, as when nothing separates two
// stacked tables. A single series only gets a note, since a devaluation looks the same, unless it is a yield.
func (b *body) checkLevelShift(allSeries []Series) error {
	const minYieldShift = 1 // percentage point; a pegged yield can make smaller jumps
	if b.options.AllowJumps {
		return nil
	}
	var shiftError error
	var shiftDate timeseries.Date
	isConclusive := false
	for _, series := range allSeries {
		values, err := series.ReadValues()
		if err != nil || !jump.IsVariable(values) { // an error is reported if the series is used
			continue
		}
		found, ok := jump.FindLevelShift(series.Dates, values)
		if !ok || shiftError != nil && series.Dates[found.ToIndex] != shiftDate {
			return nil
		}
		shiftSize := math.Abs(values[found.ToIndex] - values[found.FromIndex])
		isConclusive = shiftError != nil || timeseries.IsMaturity(series.BaseName) && shiftSize >= minYieldShift
		if shiftError == nil {
			shiftDate = series.Dates[found.ToIndex]
			line := int(b.lineNumbers[slices.Index(b.days, shiftDate)])
			shiftError = b.newLineErrorf(line, "column %s: %w", series.Original, newJumpError(series.Dates, values, found))
		}
	}
	if shiftError != nil && !isConclusive {
		b.notes = append(b.notes, shiftError.Error())
		return nil
	}
	return shiftError
}
