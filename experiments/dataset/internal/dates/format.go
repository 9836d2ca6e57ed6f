package dates

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// FormatOption is the setting that supplies a Format.
const FormatOption usererror.Option = "date_format"

// dayCountPrefix starts the format of dates that are counts of days, as in days-since:1970-01-01.
const dayCountPrefix = "days-since:"

// Format is the user's specification of how dates are written. The zero value specifies nothing.
type Format struct {
	text         string
	pattern      *regexp.Regexp
	epoch        *timeseries.Date // day 0, if dates are counts of days
	serialOffset timeseries.Date  // added to spreadsheet serials
}

// NewFormat reads a format in the manner of strftime (%d/%m/%Y) or of a
// spreadsheet (DD/MM/YYYY); %q is a quarter. It also reads days-since:YYYY-MM-DD.
// An empty one leaves dates to Parse.
func NewFormat(text string) (Format, error) {
	if text == "" {
		return Format{}, nil
	}
	if epochText, ok := strings.CutPrefix(strings.ToLower(text), dayCountPrefix); ok {
		epoch := new(timeseries.Date)
		if err := epoch.UnmarshalText([]byte(strings.TrimSpace(epochText))); err != nil {
			return Format{}, usererror.Errorf("%s %q is not understood; write it like %s1970-01-01", FormatOption, text, dayCountPrefix)
		}
		return Format{text: text, epoch: epoch}, nil
	}
	directives := text
	if !strings.Contains(text, "%") {
		directives = strings.NewReplacer("YYYY", "%Y", "YY", "%y", "MMMM", "%b", "MMM", "%b", "MON", "%b",
			"MM", "%m", "M", "%m", "DD", "%d", "D", "%d").Replace(strings.Replace(strings.ToUpper(text), "HH", "%H", 1))
	}
	directives, _, _ = strings.Cut(directives, "%H")
	const d, m, b = `(?P<d>\d\d?)`, `(?P<m>\d\d?)`, `(?P<b>\pL+)`
	expr := strings.NewReplacer("%Y", `(?P<Y>\d{4})`, "%y", `(?P<y>\d\d)`, "%m", m, "%-m", m, "%b", b, "%B", b,
		"%d", d, "%-d", d, "%e", d, "%q", `0?(?P<q>[1-4])`).Replace(regexp.QuoteMeta(strings.TrimRight(directives, " T")))
	pattern, err := regexp.Compile(`(?i)^` + expr + `$`)
	count := func(names string) (n int) {
		for _, name := range names {
			n += strings.Count(expr, "<"+string(name)+">")
		}
		return n
	}
	if err != nil || strings.Contains(expr, "%") || count("Yy") != 1 || count("mbq") > 1 || count("d") > count("mb") {
		return Format{}, usererror.Errorf("%s %q is not understood; write it like %%d/%%m/%%Y, DD/MM/YYYY or %s1970-01-01",
			FormatOption, text, dayCountPrefix)
	}
	return Format{text: text, pattern: pattern}, nil
}

// String returns the format as the user wrote it.
func (f Format) String() string { return f.text }

// CountsDays reports whether any integer may be a date.
func (f Format) CountsDays() bool { return f.epoch != nil }

// WithEpoch1904 returns the format for a workbook whose serials count from 1904.
func (f Format) WithEpoch1904() Format {
	f.serialOffset = timeseries.NewDate(1904, time.January, 1) - timeseries.NewDate(1899, time.December, 30)
	return f
}

// ParseToken reads a trimmed cell. One that does not fit the format is still a date
// if it can be read in one way only, so that a format given for one file does
// not shut out the ISO dates of another.
func (f Format) ParseToken(cell string) (Token, bool) {
	cell = trimRoundingDigits(cell)
	if f.text == "" && f.serialOffset == 0 {
		return ParseToken(cell)
	}
	if token, ok := f.parseDayCount(cell); ok {
		return token, true
	}
	if token, ok := f.parsePattern(cell); ok {
		return token, true
	}
	token, ok := ParseToken(cell)
	if token.isSerial && f.serialOffset != 0 {
		year, month, day := token.getFields(yearFirst)
		token.fields = newDayToken(timeseries.NewDate(year, time.Month(month), day) + f.serialOffset).fields
	}
	return token, ok && (f.pattern == nil || !token.isUnordered)
}

// trimRoundingDigits turns 1871.0999999999999, as a workbook stores it, back into 1871.1.
func trimRoundingDigits(cell string) string {
	const minLength = len("1871.09999999999")
	if len(cell) < minLength || cell[4] != '.' {
		return cell
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return cell
	}
	return strconv.FormatFloat(value, 'g', 12, 64)
}

func (f Format) parseDayCount(cell string) (Token, bool) {
	const maxDayCount = 1_000_000
	if f.epoch == nil {
		return Token{}, false
	}
	// A count of five or more digits may have a fraction for the time of day; a smaller decimal is a value.
	count, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(math.Abs(count) < maxDayCount) || count != math.Floor(count) && count < 10_000 {
		return Token{}, false
	}
	token := newDayToken(*f.epoch + timeseries.Date(math.Floor(count)))
	return token, token.hasPlausibleYear()
}

func (f Format) parsePattern(cell string) (Token, bool) {
	if f.pattern == nil {
		return Token{}, false
	}
	match := f.pattern.FindStringSubmatch(stripTime(cell))
	if match == nil {
		return Token{}, false
	}
	s := newToken(0, 1, 1, yearPrecision)
	for i, name := range f.pattern.SubexpNames() {
		n := int16(parseDigits(match[i]))
		switch name {
		case "Y", "y":
			s.fields[0], s.hasShortYear = n, name == "y"
		case "m":
			s.fields[1], s.precision = n, min(s.precision, monthPrecision)
			s.hasShortFraction = len(cell) == len("2020.1") && cell[4] == '.'
		case "b":
			s.fields[1], s.precision = int16(parseMonthName(strings.ToLower(match[i]))), min(s.precision, monthPrecision)
		case "q":
			s.fields[1], s.precision = 3*n-2, quarterPrecision
		case "d":
			s.fields[2], s.precision = n, dayPrecision
		}
	}
	return s, true
}
