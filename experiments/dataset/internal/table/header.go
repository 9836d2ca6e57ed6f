package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/dataset/internal/maturity"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
)

// heading is what the header says of a column.
type heading struct {
	original      string   // as written; empty if there is none
	maturity      string   // tracker's name, if it is a maturity
	group         string   // from a row above or below that spans columns
	aliases       []string // from the other header rows
	transformCode string   // from a row labelled as FRED-MD labels its transform codes
}

// header is the rows that describe the columns.
type header struct {
	names       rows.Row // the one that names them; its Line is 0 if there is none
	headings    []heading
	assumedUnit string // what unlabelled bare maturities were read as: "years", "months" or nothing
}

// readHeader chooses the row of names from those above the body.
func (l *Layout) readHeader() header {
	var h header
	width := getMaxWidth(l.firstRows)
	var block []rows.Row
	h.names, block = l.chooseNameRow(l.dropSummaryTable(l.findHeaderRows(), width), width)
	h.headings = make([]heading, max(width, len(h.names.Cells)))
	names := l.getValueCells(h.names)
	unit, assumedUnit := l.inferMaturityUnit(h.names.GetCell(l.dateColumnIndex), names)
	h.assumedUnit = assumedUnit
	for c, name := range names {
		h.headings[c] = heading{original: strings.Join(strings.Fields(name), " "), maturity: parseMaturityName(name, unit)}
	}
	for _, row := range slices.Backward(block) {
		if row.LineNumber != h.names.LineNumber && countNonEmpty(row.Cells) > 1 {
			h.addAliases(l.getValueCells(row), countNonEmpty(names))
		}
		if row.LineNumber != h.names.LineNumber && matchesPhrase(row.GetCell(l.dateColumnIndex), transformWords...) {
			for c := range h.headings {
				h.headings[c].transformCode = row.GetCell(c)
			}
		}
	}
	return h
}

// dropSummaryTable returns the rows of block that are below a summary table, or all if it has none. A summary
// table has a row of statistics, and ends at an empty line, below which a row names every series.
func (l *Layout) dropSummaryTable(block []rows.Row, width int) []rows.Row {
	namesAllSeries := func(row rows.Row) bool { return l.scoreNameRow(row, width)[0] > 0 && l.coversAllSeries(row) }
	for start := len(block) - 1; start > 0; start-- {
		followsEmptyLine := block[start].LineNumber > block[start-1].LineNumber+1
		if followsEmptyLine && slices.ContainsFunc(block[1:start], l.isStatisticRow) &&
			slices.ContainsFunc(block[start:], namesAllSeries) {
			return block[start:]
		}
	}
	return block
}

// isStatisticRow reports whether a row above the body holds values, such as the series' means, and not maturities.
func (l *Layout) isStatisticRow(row rows.Row) bool {
	label := row.GetCell(l.dateColumnIndex)
	if label == "" || parseMaturityUnit(label) > 0 || containsWord(label, maturityWords) {
		return false
	}
	return slices.ContainsFunc(l.getValueCells(row), func(cell string) bool {
		value, kind := number.ParseCell(cell)
		return kind.IsNumber() && (value != math.Trunc(value) || containsWord(label, statisticWords))
	})
}

// chooseNameRow returns the row of names, and the rows of block that describe the same columns.
//
// The row with the best score is chosen, unless the row that heads the dates is below it, names
// every column of numbers, and contradicts it. The upper row is then the first line of wrapped
// headings or, if an empty line follows it, belongs to another table, such as a summary.
func (l *Layout) chooseNameRow(block []rows.Row, width int) (rows.Row, []rows.Row) {
	var bestRow rows.Row
	bestScore := []int{0}
	dateRowIndex := -1
	for i, row := range block {
		score := l.scoreNameRow(row, width)
		if score[0] > 0 && slices.Compare(score, bestScore) > 0 {
			bestRow, bestScore = row, score
		}
		if score[0] > 0 && containsWord(row.GetCell(l.dateColumnIndex), dateWords) && l.coversAllSeries(row) {
			dateRowIndex = i
		}
	}
	if dateRowIndex < 0 || block[dateRowIndex].LineNumber <= bestRow.LineNumber || !l.contradictsRow(block[dateRowIndex], bestRow) {
		return bestRow, block
	}
	start := dateRowIndex
	for start > 0 && block[start-1].LineNumber == block[start].LineNumber-1 && !l.hasNumber(block[start-1]) {
		start--
	}
	return block[dateRowIndex], block[start:]
}

// coversAllSeries reports whether a row has a cell over every number in the first rows.
func (l *Layout) coversAllSeries(names rows.Row) bool {
	for _, row := range l.firstRows {
		for c, cell := range row.Cells {
			if c > l.dateColumnIndex && names.GetCell(c) == "" && number.IsNumber(cell) {
				return false
			}
		}
	}
	return true
}

// contradictsRow reports whether the upper row has one of dateRow's names over another
// column, or has more columns than dateRow although the names in that are all distinct.
func (l *Layout) contradictsRow(dateRow, upperRow rows.Row) bool {
	names := l.getValueCells(dateRow)
	isName := map[string]bool{}
	for _, name := range names {
		if name != "" {
			isName[strings.ToLower(name)] = true
		}
	}
	upperNames := l.getValueCells(upperRow)
	for c, name := range upperNames {
		if isName[strings.ToLower(name)] && !strings.EqualFold(name, dateRow.GetCell(c)) {
			return true
		}
	}
	return len(isName) == countNonEmpty(names) && countNonEmpty(upperNames) > len(isName)
}

// selectSpacedHeaderRows prepares the header of a file that is separated by spaces, in which
// every line of prose has cells. It keeps the rows that are as wide as the body or, failing
// that, the last one. It rejoins a maturity that has a space, such as "10 Yr".
func (l *Layout) selectSpacedHeaderRows() {
	if len(l.headerRows) == 0 {
		return
	}
	width := len(l.firstRows[0].Cells)
	var selectedRows []rows.Row
	var row rows.Row
	for _, row = range l.headerRows {
		row.Cells = slices.Clone(row.Cells)
		if row.Cells[0] == "#" && len(row.Cells) > 1 {
			row.Cells = row.Cells[1:]
		}
		for c := 0; c+1 < len(row.Cells); c++ {
			if joined := row.Cells[c] + " " + row.Cells[c+1]; number.IsNumber(row.Cells[c]) && maturity.ParseSpelling(joined) != "" {
				row.Cells = slices.Replace(row.Cells, c, c+2, joined)
			}
		}
		if len(row.Cells) == width-1 && l.dateColumnIndex == 0 && !containsWord(row.Cells[0], dateWords) &&
			row.LineNumber == l.firstRows[0].LineNumber-1 {
			row.Cells = slices.Insert(row.Cells, 0, "") // the dates have no heading
		}
		if len(row.Cells) == width {
			selectedRows = append(selectedRows, row)
		}
	}
	if selectedRows == nil {
		selectedRows = []rows.Row{row}
	}
	l.headerRows = selectedRows
}

// findHeaderRows returns the rows above the body, back to the title over a row
// that heads the dates. Whatever is above that title is about something else.
func (l *Layout) findHeaderRows() []rows.Row {
	const maxHeaderRows = 100
	hasDateHeading := false
	for i, row := range slices.Backward(l.headerRows) {
		if hasDateHeading && countNonEmpty(row.Cells) == 1 && row.Cells[0] != "" || i < len(l.headerRows)-maxHeaderRows {
			return l.headerRows[i+1:]
		}
		hasDateHeading = hasDateHeading || containsWord(row.GetCell(l.dateColumnIndex), dateWords)
	}
	return l.headerRows
}

func countNonEmpty(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// scoreNameRow ranks a row as the row of names: by how many columns it tells
// apart, then how many maturities it names, then its label in the date column.
// Of equal rows the lowest wins, but of unlabelled ones the highest, since
// what follows unlabelled names is their description.
func (l *Layout) scoreNameRow(row rows.Row, width int) []int {
	label := row.GetCell(l.dateColumnIndex)
	unit := parseMaturityUnit(label)
	rank, position := 1, row.LineNumber
	switch {
	case containsWord(label, metadataWords):
		return []int{0}
	case containsWord(label, dateWords):
		rank = 4
	case unit > 0 || containsWord(label, codeWords) || containsWord(label, maturityWords):
		rank = 3
	case label == "":
		rank, position = 2, -row.LineNumber
	}
	distinct, maturities := map[string]bool{}, 0
	for c, cell := range l.getValueCells(row) {
		_, kind := number.ParseCell(cell)
		isName := kind == number.Text && !l.isTextDate(cell) && (rank == 4 || !isUnit(cell)) || kind.IsNumber() && rank > 1
		if isName && (c < width || rank == 4) {
			distinct[cell] = true
			if parseMaturityName(cell, unit) != "" {
				maturities++
			}
		}
	}
	return []int{len(distinct), maturities, rank, position}
}

// parseMaturityName names a maturity; unit is the months in a bare number, or 0.
func parseMaturityName(cell string, unit float64) string {
	if n, kind := number.ParseCell(cell); kind.IsNumber() && n > 0 && n < 10_000 && unit > 0 {
		return maturity.FormatMonths(n * unit)
	}
	return maturity.ParseHeading(cell)
}

// inferMaturityUnit returns the months in the unit of maturities that are bare numbers, or 0.
// The label decides, then the user's option. Without them, numbers up to 50 are years unless they
// could be months, as 1, 3, 6, 12 could; and numbers that end in one such as 60 or 120 are months.
func (l *Layout) inferMaturityUnit(label string, cells []string) (unit float64, assumedUnit string) {
	const maxYears, maxConceivableYears, maxMonths, minMonthColumns = 50, 100, 600, 3
	if unit = cmp.Or(parseMaturityUnit(label), l.options.MonthsPerMaturityUnit); unit > 0 {
		return unit, ""
	}
	var numbers []float64
	for _, cell := range cells {
		if n, kind := number.ParseCell(cell); kind.IsNumber() {
			numbers = append(numbers, n)
		}
	}
	if numbers == nil || slices.Min(numbers) <= 0 || containsWord(label, maturityWords) && containsWord(label, []string{"days", "weeks"}) {
		return 0, ""
	}
	largest := slices.Max(numbers)
	areIntegers := !slices.ContainsFunc(numbers, func(n float64) bool { return n != math.Trunc(n) })
	areQuarters := areIntegers && !slices.ContainsFunc(numbers, func(n float64) bool { return n > 4 && math.Mod(n, 3) != 0 })
	// A curve in years that reaches 24 or 26 has a point at 10. Months (18, 24) and bills' weeks (13, 26) need none.
	resemblesShorterUnit := !slices.Contains(numbers, 10) && (slices.Contains(numbers, 24) || slices.Contains(numbers, 26))
	if !areQuarters && !resemblesShorterUnit && largest <= maxYears {
		return 12, "years"
	}
	// Counts of days, such as 30, 90, 180, 360, have none of these.
	customaryMonths := []float64{3, 6, 12, 24, 36}
	hasCustomaryMonth := slices.ContainsFunc(numbers, func(n float64) bool { return slices.Contains(customaryMonths, n) })
	isTooLongForYears := areQuarters && largest > maxYears || areIntegers && largest > maxConceivableYears && math.Mod(largest, 12) == 0
	if hasCustomaryMonth && isTooLongForYears && largest <= maxMonths && len(numbers) >= minMonthColumns {
		return 1, "months"
	}
	return 0, ""
}

// addAliases takes aliases and groups from a further header row.
func (h header) addAliases(cells []string, named int) {
	group, isFull := "", 2*countNonEmpty(cells) > named
	for c := range h.headings {
		cell, heading := rows.Row{Cells: cells}.GetCell(c), &h.headings[c]
		if cell != "" && isFull {
			heading.aliases = append(heading.aliases, cell)
		}
		if group = cmp.Or(cell, group); heading.group == "" && !isUnit(group) && !isUndecodable(group) {
			heading.group = group
		}
	}
}

// getLabel is the name of column c in messages.
func (h heading) getLabel(c int) string { return cmp.Or(h.original, "column"+strconv.Itoa(c+1)) }
