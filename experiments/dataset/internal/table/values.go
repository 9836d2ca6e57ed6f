package table

import (
	"math"
	"strconv"
	"strings"

	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// inferDecimalMark returns the mark that most of the file's numbers show. Where none
// shows any, a semicolon between cells stands for a decimal comma, and a file
// without one may use a point. It is undecided, as Integer, where the other mark
// is seen, or where 1.034 beside 987 hints at thousands.
func (b *body) inferDecimalMark() number.CellKind {
	var counts [number.AmbiguousComma + 1]int
	var isBesideHundreds, hasYieldsWithPoints bool
	for _, c := range b.columns {
		if c.isText() {
			continue
		}
		for kind, n := range c.counts {
			counts[kind] += n
		}
		isBesideHundreds = isBesideHundreds || c.maxMagnitude >= 100 && c.counts[number.AmbiguousPoint]+c.counts[number.AmbiguousComma] > 0
		hasYieldsWithPoints = hasYieldsWithPoints || c.maturity != "" && c.counts[number.AmbiguousPoint] > 0
	}
	hasSemicolons := b.reader.Separator == ';'
	switch {
	case counts[number.DecimalComma] > counts[number.DecimalPoint]:
		return number.DecimalComma
	case counts[number.DecimalPoint] > 0:
		return number.DecimalPoint
	case isBesideHundreds && b.reader.Separator != ',' && b.reader.Separator != 0:
	case hasSemicolons && counts[number.AmbiguousPoint] == 0:
		return number.DecimalComma
	case (!hasSemicolons || hasYieldsWithPoints) && counts[number.AmbiguousComma] == 0:
		return number.DecimalPoint
	}
	return number.Integer
}

// readColumn returns a series' value on each of days, from its rows, which are sorted by date.
func (b *body) readColumn(c *column, seriesRows []int32, days []timeseries.Date) ([]float64, error) {
	values := make([]float64, len(seriesRows))
	plainKinds := b.getPlainKinds()
	for i, row := range seriesRows {
		value, kind := c.getCell(row)
		if !plainKinds[kind] {
			var err error
			if value, err = b.resolveCell(c, row); err != nil {
				return nil, err
			}
		}
		values[i] = value
	}
	if err := b.checkPercentScale(c, seriesRows); err != nil {
		return nil, err
	}
	if len(days) < len(seriesRows) {
		var err error
		if values, seriesRows, err = b.mergeRepeatedDates(c, values, seriesRows); err != nil {
			return nil, err
		}
	}
	return values, b.checkSections(c, days, values, seriesRows)
}

// mergeRepeatedDates returns one value for each date, and the row that it came from.
func (b *body) mergeRepeatedDates(c *column, values []float64, seriesRows []int32) (merged []float64, sourceRows []int32, _ error) {
	for i, row := range seriesRows {
		value := values[i]
		switch last := len(merged) - 1; {
		case i == 0 || b.days[row] != b.days[sourceRows[last]]:
			merged = append(merged, value)
			sourceRows = append(sourceRows, row)
		case math.IsNaN(merged[last]):
			merged[last], sourceRows[last] = value, row
		case value != merged[last] && !math.IsNaN(value):
			return nil, nil, b.cellErrorf(c, row, "the date %s repeats with another value (%v here, %v on line %d); "+
				"keep one of the rows or, if they are different series, head the columns date, series and value",
				b.days[row], value, merged[last], b.lineNumbers[sourceRows[last]])
		}
	}
	return merged, sourceRows, nil
}

// getPlainKinds reports, for each kind of cell, whether its parsed value stands under the file's decimal mark.
func (b *body) getPlainKinds() [number.AmbiguousComma + 1]bool {
	usesPoint, usesComma := b.decimalMarkKind == number.DecimalPoint, b.decimalMarkKind == number.DecimalComma
	return [...]bool{
		number.Missing: true, number.Integer: true,
		number.DecimalPoint: usesPoint, number.AmbiguousPoint: usesPoint,
		number.DecimalComma: usesComma, number.AmbiguousComma: usesComma,
	}
}

// readCell returns a cell's number, or NaN if it is missing.
func (b *body) readCell(c *column, row int32) (float64, error) {
	if v, kind := c.getCell(row); b.getPlainKinds()[kind] {
		return v, nil
	}
	return b.resolveCell(c, row)
}

// resolveCell reads a cell that is not plainly a number with the file's decimal mark.
func (b *body) resolveCell(c *column, row int32) (float64, error) {
	v, kind := c.getCell(row)
	switch kind {
	case number.Text:
		return math.NaN(), b.checkTextCell(c, row, c.texts[int(v)])
	case number.DecimalPoint:
		return 0, b.cellErrorf(c, row, "%v has a decimal point, but most of the file has decimal commas; write them all alike", v)
	case number.DecimalComma:
		return 0, b.cellErrorf(c, row, "%q has a decimal comma, but most of the file has decimal points; write them all alike",
			strings.Replace(formatNumber(v), ".", ",", 1))
	default:
		return b.resolveAmbiguousCell(c, row)
	}
}

// resolveAmbiguousCell reads a cell such as 1,234 whose mark is not the file's decimal mark. That mark
// separates thousands, unless it may be a typo among small numbers or a workbook's own decimal point.
func (b *body) resolveAmbiguousCell(c *column, row int32) (float64, error) {
	v, kind := c.getCell(row)
	isAmongSmallValues := c.maxMagnitude < 100 && (c.maxMagnitude > 0 || c.maturity != "")
	if b.decimalMarkKind != number.Integer && !isAmongSmallValues && (b.reader.Separator != 0 || kind == number.AmbiguousComma) {
		return math.Round(1000 * v), nil
	}
	text := strconv.FormatFloat(v, 'f', 3, 64)
	if kind == number.AmbiguousComma {
		text = strings.Replace(text, ".", ",", 1)
	}
	return 0, b.cellErrorf(
		c,
		row,
		"%q could be %v or %.0f, and the file does not settle it; save it with commas between cells, decimal points and no thousands separators",
		text,
		v,
		1000*v,
	)
}

// checkTextCell returns the error of text in a series, or nil if the text marks a holiday.
func (b *body) checkTextCell(c *column, row int32, text string) error {
	switch {
	case isHoliday(text):
		return nil
	case text == rows.UncalculatedFormula:
		return b.cellErrorf(c, row, "%w", errUncalculatedFormula)
	case isUndecodable(text):
		return b.cellErrorf(c, row, "%s is not a number; %w", quoteCell(text), errEncodingRemedy)
	}
	return b.cellErrorf(c, row, "%s is not a number; correct it, or mark it missing: empty the cell, or list the text in %s",
		quoteCell(text), usererror.Option("missing"))
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (b *body) cellErrorf(c *column, row int32, format string, args ...any) error {
	return b.newLineErrorf(int(b.lineNumbers[row]), "column %s: "+format, append([]any{c.getLabel(c.index)}, args...)...)
}
