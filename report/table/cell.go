package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

type cellKind uint8

const (
	nullKind cellKind = iota
	textKind
	integerKind
	floatKind
	booleanKind
)

// Cell is one value of a table. The zero Cell is null.
type Cell struct {
	text           string
	displayText    string
	intValue       int // an integer, or 1 for true
	floatValue     float64
	kind           cellKind
	hasDisplayText bool
}

// NewTextCell returns a cell of text.
func NewTextCell(s string) Cell { return Cell{kind: textKind, text: s} }

// NewIntCell returns a cell that holds an integer.
func NewIntCell(n int) Cell { return Cell{kind: integerKind, intValue: n} }

// NewFloatCell returns a cell that holds x, or null if x is NaN.
func NewFloatCell(x float64) Cell {
	if math.IsNaN(x) {
		return NewNullCell()
	}
	return Cell{kind: floatKind, floatValue: x}
}

// NewBoolCell returns a cell that people see as yes or no.
func NewBoolCell(b bool) Cell {
	if b {
		return Cell{kind: booleanKind, intValue: 1}
	}
	return Cell{kind: booleanKind}
}

// NewNullCell returns a cell without a value, which people see as a dash.
func NewNullCell() Cell { return Cell{} }

// WithDisplayText returns a cell that people see as text, such as "0.12 ± 0.01". Its
// value still goes to CSV and JSON, and still decides its alignment.
func (c Cell) WithDisplayText(text string) Cell {
	c.displayText = text
	c.hasDisplayText = true
	return c
}

// GetNumber returns the value of a cell made by NewIntCell or NewFloatCell.
func (c Cell) GetNumber() (float64, bool) {
	if c.kind == integerKind {
		return float64(c.intValue), true
	}
	return c.floatValue, c.kind == floatKind
}

// String returns what people see of the cell on its own. Table.FormatRows also
// gives the floats of a column the same decimals.
func (c Cell) String() string { return c.formatWithStyle(chooseStyle([]float64{c.floatValue})) }

func (c Cell) formatWithStyle(style numberStyle) string {
	switch {
	case c.hasDisplayText:
		return c.displayText
	case c.kind == nullKind:
		return "-"
	case c.kind == integerKind:
		return strconv.Itoa(c.intValue)
	case c.kind == floatKind:
		return style.formatNumber(c.floatValue)
	case c.kind == booleanKind:
		return [...]string{"no", "yes"}[c.intValue]
	}
	return c.text
}

// appendValue appends a number or boolean in full, as CSV and JSON both spell it.
func (c Cell) appendValue(b []byte) []byte {
	switch c.kind {
	case integerKind:
		return strconv.AppendInt(b, int64(c.intValue), 10)
	case booleanKind:
		return strconv.AppendBool(b, c.intValue == 1)
	}
	return appendExact(b, c.floatValue)
}

// appendExact appends the shortest digits that read back as x.
func appendExact(b []byte, x float64) []byte {
	size := math.Abs(x)
	switch {
	case math.IsInf(x, 1):
		return append(b, "Inf"...)
	case size != 0 && size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, x, 'f', -1, 64)
}

// numberStyle is how the floats of one column are shown.
type numberStyle struct {
	decimalCount int     // or ExactDigits
	minMagnitude float64 // smaller values take an exponent
}

// Values outside these sizes have no say in a column's decimals.
const minFixedMagnitude, maxFixedMagnitude = 1e-5, 1e12

func (t Table) chooseColumnStyle(column int) numberStyle {
	if digits := t.Columns[column].Digits; digits != 0 {
		return numberStyle{decimalCount: digits}
	}
	var values []float64
	for _, row := range t.Rows {
		if c := row[column]; c.kind == floatKind && !c.hasDisplayText {
			values = append(values, c.floatValue)
		}
	}
	return chooseStyle(values)
}

// chooseStyle gives the largest value four significant digits and the median
// at least three, in up to six decimals. Integers get none. If no value is
// negative, as with errors, ratios matter, and the smallest gets at least two.
func chooseStyle(values []float64) numberStyle {
	var magnitudes []float64
	allIntegers := true
	for _, x := range values {
		if size := math.Abs(x); minFixedMagnitude <= size && size < maxFixedMagnitude {
			magnitudes = append(magnitudes, size)
			allIntegers = allIntegers && x == math.Trunc(x)
		}
	}
	if allIntegers {
		return numberStyle{minMagnitude: 1}
	}
	slices.Sort(magnitudes)
	exponent := func(i int) int { return int(math.Floor(math.Log10(magnitudes[i]))) }
	decimals := min(6, max(0, 3-exponent(len(magnitudes)-1), 2-exponent((len(magnitudes)-1)/2)))
	if slices.Min(values) >= 0 {
		return numberStyle{decimalCount: max(decimals, 1-exponent(0)), minMagnitude: minFixedMagnitude}
	}
	return numberStyle{decimalCount: decimals, minMagnitude: math.Pow10(-decimals)}
}

func (s numberStyle) formatNumber(x float64) string {
	size := math.Abs(x)
	switch {
	case s.decimalCount == ExactDigits || math.IsInf(x, 0):
		return string(appendExact(nil, x))
	case size != 0 && size < s.minMagnitude || size >= maxFixedMagnitude:
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	digits := strconv.FormatFloat(x, 'f', s.decimalCount, 64)
	if strings.Trim(digits, "-0.") == "" {
		return strings.TrimPrefix(digits, "-")
	}
	return digits
}
