// Package dates reads a column of dates. A cell alone may not say whether its
// day or its month comes first, so cells are parsed to tokens, and ResolveDates
// turns a whole column of tokens into days.
package dates

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"example.com/tracker/internal/timeseries"
)

// precision is the length of time that a token names.
type precision uint8

const (
	dayPrecision precision = iota
	monthPrecision
	quarterPrecision
	yearPrecision
)

// Token is a cell that has the shape of a date. It may still be no real day.
type Token struct {
	fields           [3]int16 // year, month and day; as written if unordered
	precision        precision
	isUnordered      bool // 01/02/2024 or 01/02/24
	hasShortYear     bool // the century is not written
	isNumeric        bool
	isSerial         bool // a count of days
	hasPeriodNumber  bool // 2020:1 or 2020-01: nothing says that the 1 is a month
	hasShortFraction bool // 2020.1: the month is one digit after a point
}

// IsNumeric reports whether the cell is also a number, as 2020 and 43831 are.
func (s Token) IsNumeric() bool { return s.isNumeric }

// GetMonthCount returns the length of the period that s names: 0 for a day.
func (s Token) GetMonthCount() int {
	return [...]int{dayPrecision: 0, monthPrecision: 1, quarterPrecision: 3, yearPrecision: 12}[s.precision]
}

func newToken(y, m, d int, length precision) Token {
	return Token{fields: [3]int16{int16(y), int16(m), int16(d)}, precision: length}
}

func newDayToken(date timeseries.Date) Token {
	year, month, day := date.ToTime().Date()
	token := newToken(year, int(month), day, dayPrecision)
	token.isNumeric = true
	return token
}

// hasPlausibleYear reports whether a number with this year is more likely a date than a value.
func (s Token) hasPlausibleYear() bool { return s.fields[0] >= 1600 && s.fields[0] < 2300 }

// ParseToken reads a trimmed cell in any usual spelling. A time of day and its zone
// are ignored: the day is the one written.
func ParseToken(cell string) (Token, bool) {
	const minLength, maxLength = 4, 64
	if len(cell) < minLength || len(cell) > maxLength {
		return Token{}, false
	}
	if s, ok := parseISO(cell); ok {
		return s, true
	}
	if s, ok, numeric := parseNumeric(cell); numeric {
		s.isNumeric = true
		return s, ok
	}
	return parseWords(cell)
}

// parseDigits reads a short run of digits, and returns -1 for anything else.
func parseDigits(text string) int {
	if text == "" || len(text) > 8 {
		return -1
	}
	n := 0
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return -1
		}
		n = 10*n + int(text[i]-'0')
	}
	return n
}

func parseISO(cell string) (Token, bool) {
	if len(cell) != len(time.DateOnly) || cell[4] != '-' || cell[7] != '-' {
		return Token{}, false
	}
	y := parseDigits(cell[:4])
	m := parseDigits(cell[5:7])
	d := parseDigits(cell[8:])
	return newToken(y, m, d, dayPrecision), min(y, m, d) >= 0
}

func countLeadingDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

// parseNumeric reads 2020, 202001, 2020.01 (or 2020,01), 20200131 and spreadsheet serials.
// numeric reports whether the cell is a number, be it a date or not.
func parseNumeric(cell string) (s Token, ok, numeric bool) {
	unsigned := strings.TrimPrefix(cell, "-")
	markIndex := countLeadingDigits(unsigned)
	integerPart, fraction := unsigned[:markIndex], ""
	if markIndex < len(unsigned) {
		fraction = unsigned[markIndex+1:]
		if mark := unsigned[markIndex]; mark != '.' && mark != ',' || countLeadingDigits(fraction) < len(fraction) {
			return s, false, false
		}
	}
	n := parseDigits(integerPart)
	exact := fraction == "" || fraction == "0"
	switch {
	case len(unsigned) < len(cell):
		return s, false, true
	case len(integerPart) == 5 && n >= 10000:
		s = newDayToken(timeseries.NewDate(1899, time.December, 30+n))
		s.isSerial = true
		return s, true, true
	case len(integerPart) == 8 && exact:
		return newToken(n/10000, n/100%100, n%100, dayPrecision), n >= 1e7, true
	case len(integerPart) == 6 && exact:
		s = newToken(n/100, n%100, 1, monthPrecision)
	case len(integerPart) == 4 && len(fraction) == 2:
		s = newToken(n, parseDigits(fraction), 1, monthPrecision)
	case len(integerPart) == 4 && fraction == "1":
		s = newToken(n, 1, 1, monthPrecision)
		s.hasShortFraction = true
	case len(integerPart) == 4 && exact:
		s = newToken(n, 1, 1, yearPrecision)
	}
	s.hasPeriodNumber = s.precision == monthPrecision
	return s, s.hasPlausibleYear(), true
}

// stripTime cuts a cell before its time of day.
func stripTime(cell string) string {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return cell
	}
	if index := strings.LastIndexAny(cell[:colon], " T"); index > 0 && colon-index <= 3 && parseDigits(cell[index+1:colon]) >= 0 {
		return cell[:index]
	}
	return cell
}

// lexemes are the parts of a date. Each has a letter in shape: Y is four
// digits, n one or two, b a month's name, e an era, q and m those letters.
type lexemes struct {
	shape            [4]byte
	values           [4]int
	lexemeCount      int
	lastNumberLength int // the length of the last number
}

func (t *lexemes) addLexeme(kind byte, value int) bool {
	if t.lexemeCount == len(t.shape) {
		return false
	}
	t.shape[t.lexemeCount], t.values[t.lexemeCount] = kind, value
	t.lexemeCount++
	return true
}

func (t *lexemes) addNumber(text string) bool {
	t.lastNumberLength = len(text)
	n, _ := strconv.Atoi(text)
	if len(text) == 4 {
		return t.addLexeme('Y', n)
	}
	return len(text) <= 2 && t.addLexeme('n', n)
}

func (t *lexemes) addWord(word string) bool {
	word = strings.ToLower(word)
	if start := getEraOffset(word); start > 0 && t.lexemeCount == 0 {
		return t.addLexeme('e', start)
	}
	if m := parseMonthName(word); m > 0 {
		return t.addLexeme('b', m)
	}
	switch word {
	case "q", "m":
		return t.addLexeme(word[0], 0)
	case "年", "月", "日", "년", "월", "일", "st", "nd", "rd", "th":
		return true
	}
	return slices.ContainsFunc(weekdayNames, func(name string) bool { return isAbbreviation(word, name) })
}

var weekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// getEraOffset returns the year before the first of a Japanese era, or 0.
func getEraOffset(word string) int {
	switch word {
	case "m", "明治":
		return 1867
	case "t", "大正":
		return 1911
	case "s", "昭和":
		return 1925
	case "h", "平成":
		return 1988
	case "r", "令和":
		return 2018
	}
	return 0
}

// monthNames are English, German, French, Spanish, Italian, Portuguese, Dutch
// and Scandinavian. A name that starts another is not listed.
var monthNames = [12][]string{
	{"january", "januari", "janvier", "enero", "gennaio", "janeiro"},
	{"february", "februari", "février", "febrero", "febbraio", "fevereiro"},
	{"march", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt"},
	{"aprile", "avril", "abril"},
	{"mayo", "maio", "maggio", "mei", "maj"},
	{"june", "junio", "juin", "giugno", "junho"},
	{"july", "julio", "juillet", "luglio", "julho"},
	{"augustus", "augusti", "août", "agosto"},
	{"september", "septembre", "septiembre", "settembre", "setembro"},
	{"october", "oktober", "octobre", "octubre", "ottobre", "outubro"},
	{"november", "novembre", "noviembre", "novembro"},
	{"december", "dezember", "décembre", "diciembre", "dicembre", "dezembro", "desember"},
}

// parseMonthName returns the month that a lower-case word names, or 0.
func parseMonthName(word string) int {
	for i, names := range monthNames {
		for _, name := range names {
			if word != "jui" && isAbbreviation(word, name) {
				return i + 1
			}
		}
	}
	return 0
}

func isAbbreviation(word, name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) }

func splitLexemes(text string) (t lexemes, ok bool) {
	for text != "" {
		if strings.IndexByte("-/., :", text[0]) >= 0 {
			text = text[1:]
			continue
		}
		if digitCount := countLeadingDigits(text); digitCount > 0 {
			ok, text = t.addNumber(text[:digitCount]), text[digitCount:]
		} else {
			rest := strings.TrimLeftFunc(text, unicode.IsLetter)
			ok, text = t.addWord(text[:len(text)-len(rest)]), rest
		}
		if !ok {
			break
		}
	}
	return t, ok
}

func parseWords(cell string) (Token, bool) {
	if strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII }) {
		cell = strings.Join(strings.Fields(strings.Replace(width.Fold.String(cell), "元", "1", 1)), " ")
	}
	cell = stripTime(cell)
	t, ok := splitLexemes(cell)
	if !ok || cell[0] == '-' {
		return Token{}, false
	}
	// A comma or a point alone between two numbers is a decimal mark.
	if t.lexemeCount == 2 && strings.Trim(cell, "0123456789.,") == "" {
		return Token{}, false
	}
	return t.buildToken()
}

func (t lexemes) buildToken() (Token, bool) {
	var s Token
	v, shape := t.values, string(t.shape[:t.lexemeCount])
	switch shape {
	case "Ynn", "Ybn":
		return newToken(v[0], v[1], v[2], dayPrecision), true
	case "ennn":
		return newToken(v[0]+v[1], v[2], v[3], dayPrecision), true
	case "Yn", "Yb":
		s = newToken(v[0], v[1], 1, monthPrecision)
		s.hasPeriodNumber = shape == "Yn"
		return s, true
	case "Ymn":
		return newToken(v[0], v[2], 1, monthPrecision), true
	case "Yqn":
		return newToken(v[0], 3*v[2]-2, 1, quarterPrecision), true
	case "qnY":
		return newToken(v[2], 3*v[1]-2, 1, quarterPrecision), true
	case "nqY":
		return newToken(v[2], 3*v[0]-2, 1, quarterPrecision), true
	case "nnY", "nnn":
		s = newToken(v[0], v[1], v[2], dayPrecision)
		s.isUnordered = true
	case "nbY", "nbn":
		s = newToken(v[2], v[1], v[0], dayPrecision)
	case "bnY", "bnn":
		s = newToken(v[2], v[0], v[1], dayPrecision)
	case "nY", "bY", "bn":
		s = newToken(v[1], v[0], 1, monthPrecision)
	default:
		return s, false
	}
	s.hasShortYear = t.lastNumberLength == 2
	return s, t.lastNumberLength >= 2
}
