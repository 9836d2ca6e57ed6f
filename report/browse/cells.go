package browse

import (
	"fmt"
	"math"
	"strconv"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/detmath"
)

func newDateCell(date timeseries.Date) table.Cell { return table.NewTextCell(date.String()) }

// NewPValueCell displays four significant digits, however small p is.
func NewPValueCell(p float64) table.Cell {
	switch {
	case math.IsNaN(p):
		return table.NewNullCell()
	case p < 1e-300: // at or near underflow
		return table.NewFloatCell(p).WithDisplayText("<1e-300")
	}
	return table.NewFloatCell(p).WithDisplayText(fmt.Sprintf("%.4g", p))
}

// newRoundedCell displays six significant digits.
func newRoundedCell(value float64) table.Cell {
	if math.IsNaN(value) {
		return table.NewNullCell()
	}
	return table.NewFloatCell(value).WithDisplayText(strconv.FormatFloat(value, 'g', 6, 64))
}

// newTruncatedCell displays at most maxLength characters, from the start and the end of text.
func newTruncatedCell(text string, maxLength int) table.Cell {
	const ellipsis = "..."
	runes := []rune(text)
	if len(runes) <= maxLength {
		return table.NewTextCell(text)
	}
	prefixLength := (maxLength - len(ellipsis)) * 2 / 3
	suffixLength := maxLength - len(ellipsis) - prefixLength
	return table.NewTextCell(text).WithDisplayText(string(runes[:prefixLength]) + ellipsis + string(runes[len(runes)-suffixLength:]))
}

// newArrayCell is a value of an array as SQL decodes it: null unless finite, and never -0.
func newArrayCell(value float64) table.Cell {
	switch {
	case !detmath.IsFinite(value):
		return table.NewNullCell()
	case value == 0:
		return table.NewFloatCell(0)
	}
	return table.NewFloatCell(value)
}
