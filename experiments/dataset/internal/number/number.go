// Package number reads the cells of a table as people and spreadsheets write them.
package number

import (
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/width"
)

// CellKind is what a cell holds and, for a number, what it reveals of its file's
// decimal mark.
type CellKind uint8

// The kinds of cell. Those from Integer on are numbers.
const (
	Missing        CellKind = iota
	Text                    // neither a number nor a missing marker
	Integer                 // 1234
	DecimalPoint            // 1.25, 0.125 or 1,234.5
	DecimalComma            // 1,25, 0,125 or 1.234,5
	AmbiguousPoint          // 1.234: the point may separate thousands
	AmbiguousComma          // 1,234: so may the comma
)

// IsNumber reports whether the cell holds a number.
func (f CellKind) IsNumber() bool { return f >= Integer }

// IsNumber reports whether a trimmed cell holds a number.
func IsNumber(cell string) bool {
	_, kind := ParseCell(cell)
	return kind.IsNumber()
}

// ParseCell reads a trimmed cell. The value is NaN unless the cell is a finite
// number. For AmbiguousPoint and AmbiguousComma it takes the mark as the decimal one.
// A percent sign is a unit: 4.33% is 4.33.
func ParseCell(cell string) (float64, CellKind) {
	if cell == "" {
		return math.NaN(), Missing
	}
	if len(cell) > maxExactDigits {
		return parseGeneral(cell)
	}
	// Most cells are short decimals such as -4.33, which one pass without calls reads.
	start, sign := 0, 1.0
	if cell[0] == '-' {
		start, sign = 1, -1
	}
	mantissa, pointIndex := appendDigits(0, cell, start)
	if pointIndex == start || pointIndex < len(cell) && cell[pointIndex] != '.' {
		return parseGeneral(cell)
	}
	if pointIndex == len(cell) {
		return sign * float64(int64(mantissa)), Integer
	}
	mantissa, end := appendDigits(mantissa, cell, pointIndex+1)
	if end < len(cell) {
		return parseGeneral(cell)
	}
	decimalCount := end - pointIndex - 1
	value := sign * float64(int64(mantissa)) / float64(int64(powersOfTen[decimalCount]))
	return value, classifyDecimalMark('.', couldBeGrouped(cell[start:pointIndex], decimalCount))
}

// parseGeneral is Parse for any cell that is not empty.
func parseGeneral(cell string) (float64, CellKind) {
	if v, kind := parsePlain(cell); kind != Text {
		return v, kind
	}
	if isMissing(cell) {
		return math.NaN(), Missing
	}
	return parseFormatted(cell)
}

func isMissing(cell string) bool {
	if len(cell) > len("#N/A N/A") {
		return false
	}
	if cell == "NaN" { // as pandas writes it, without the allocation below
		return true
	}
	switch strings.ToUpper(cell) {
	case ".", "..", "...", "…", "-", "--", "–", "—", "−", "－", ":",
		"ND", "NA", "N/A", "N.A.", "#N/A", "#N/A N/A", "NAN", "NULL":
		return true
	}
	return false
}

const (
	maxMantissaDigits = 19 // the decimal digits that a uint64 always holds
	maxExactDigits    = 15 // those that a float64 always holds
)

var powersOfTen = [maxMantissaDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// divideByPowerOfTen returns mantissa / 10^exponent, correctly rounded.
func divideByPowerOfTen(mantissa uint64, exponent int) float64 {
	divisor := powersOfTen[exponent]
	if mantissa < 1<<53 && exponent < maxMantissaDigits { // both are exact as float64
		return float64(int64(mantissa)) / float64(int64(divisor))
	}
	mantissaShift := bits.LeadingZeros64(mantissa)
	divisorShift := bits.LeadingZeros64(divisor)
	mantissa <<= mantissaShift
	quotient, remainder := bits.Div64(mantissa>>1, mantissa<<63, divisor<<divisorShift)
	quotient |= min(remainder, 1) // a sticky bit, so that the conversion rounds as the exact quotient would
	return math.Ldexp(float64(quotient), divisorShift-mantissaShift-63)
}

// appendDigits reads the run of digits at cell[start:] into mantissa, and returns the index after it.
func appendDigits(mantissa uint64, cell string, start int) (_ uint64, end int) {
	for end = start; end < len(cell) && cell[end]-'0' <= 9; end++ {
		mantissa = 10*mantissa + uint64(cell[end]-'0')
	}
	return mantissa, end
}

// parsePlain reads a sign, digits with at most one mark, and an exponent.
func parsePlain(cell string) (float64, CellKind) {
	start := 0
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		start = 1
	}
	mantissa, end := appendDigits(0, cell, start)
	integerCount := end - start
	decimalCount := 0
	kind := Integer
	if markIndex := end; end < len(cell) && (cell[end] == '.' || cell[end] == ',') {
		mantissa, end = appendDigits(mantissa, cell, markIndex+1)
		decimalCount = end - markIndex - 1
		couldGroup := end == len(cell) && couldBeGrouped(cell[start:markIndex], decimalCount)
		kind = classifyDecimalMark(cell[markIndex], couldGroup)
	}
	digitCount := integerCount + decimalCount
	if digitCount == 0 || end < len(cell) && cell[end] != 'e' && cell[end] != 'E' {
		return math.NaN(), Text
	}
	if digitCount > maxMantissaDigits || end < len(cell) {
		value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		if err != nil {
			return math.NaN(), Text
		}
		return value, kind
	}
	value := divideByPowerOfTen(mantissa, decimalCount)
	if cell[0] == '-' {
		value = -value
	}
	return value, kind
}

// couldBeGrouped reports whether the mark after integerDigits could separate thousands, as in 1,234.
func couldBeGrouped(integerDigits string, decimalCount int) bool {
	return decimalCount == 3 && 0 < len(integerDigits) && len(integerDigits) <= 3 && integerDigits[0] != '0'
}

func classifyDecimalMark(mark byte, couldGroup bool) CellKind {
	switch {
	case mark == '.' && couldGroup:
		return AmbiguousPoint
	case mark == '.':
		return DecimalPoint
	case couldGroup:
		return AmbiguousComma
	}
	return DecimalComma
}

var (
	typographyReplacer   = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	groupedDigitsPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3})+(?:,\d+)?|(?:[ ']\d{3})+(?:[.,]\d+)?)$`)
	})
)

// normalizeNegative rewrites an accountant's negative, (0.25) or 0.25-. Without a
// decimal mark it could be a footnote or an open range, and stays as it is.
func normalizeNegative(cell string) string {
	switch {
	case !strings.ContainsAny(cell, ".,"):
	case cell[0] == '(' && cell[len(cell)-1] == ')':
		return "-" + strings.TrimSuffix(cell[1:len(cell)-1], "%")
	case cell[len(cell)-1] == '-':
		return "-" + cell[:len(cell)-1]
	}
	return cell
}

// parseFormatted reads a number with a percent sign, typographic characters,
// separated thousands or an accountant's minus.
func parseFormatted(cell string) (float64, CellKind) {
	const maxLength = 64
	if len(cell) > maxLength || isASCIILetter(cell[0]) {
		return math.NaN(), Text
	}
	if v, kind := parsePlain(strings.TrimSuffix(cell, "%")); kind != Text {
		return v, kind
	}
	cell = strings.TrimSpace(strings.TrimSuffix(typographyReplacer.Replace(width.Fold.String(cell)), "%"))
	cell = normalizeNegative(cell)
	if v, kind := parsePlain(cell); kind != Text || !groupedDigitsPattern().MatchString(cell) {
		return v, kind
	}
	index := strings.IndexAny(cell, ",. '")
	v, kind := parsePlain(strings.ReplaceAll(cell, cell[index:index+1], ""))
	switch {
	case cell[index] == ',' || kind == AmbiguousPoint:
		kind = DecimalPoint
	case cell[index] == '.' || kind == AmbiguousComma:
		kind = DecimalComma
	}
	return v, kind
}

func isASCIILetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
