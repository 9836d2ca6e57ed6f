// Package maturity gives one name to the many spellings of a maturity.
package maturity

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// FormatMonths names a length in months: 6M, 1Y, 13M, 1.5Y. From a year on, whole
// and half years are written in years. A length within a twentieth of a whole
// month is that month, since files round a twelfth of a year.
func FormatMonths(n float64) string {
	if rounded := math.Round(n); rounded > 0 && math.Abs(n-rounded) < 0.05 {
		n = rounded
	}
	if n >= 12 && math.Mod(n, 6) == 0 {
		return formatLength(n/12) + "Y"
	}
	return formatLength(n) + "M"
}

func formatLength(n float64) string {
	return strconv.FormatFloat(math.Round(n*1e4)/1e4, 'f', -1, 64)
}

// The x and the dots are what R makes of a name such as "1 Mo".
var spellingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:x|(?:yield|rate)[ _.]?)?(\d{1,4}(?:[.,]\d+)?)[ _.-]*` +
		`(?:(w|wks?|weeks?)|(m|mos?|mths?|months?|monate?|mois|[ヶヵケか]月)|y|yrs?|years?|j|jahre?|ans?|年)` +
		`\.?(?:[ _](?:yield|rate))?(?: ?(?:%|[(\[](?:%|percent)[)\]]))?$`)
})

// ParseSpelling returns the name of a maturity written as a number and a unit, such
// as "1.5 Month", "10y" or "10年", and "" for anything else.
func ParseSpelling(text string) string {
	m := spellingPattern().FindStringSubmatch(strings.ToLower(width.Fold.String(strings.Join(strings.Fields(text), " "))))
	if m == nil {
		return ""
	}
	n, _ := strconv.ParseFloat(strings.Replace(m[1], ",", ".", 1), 64)
	switch {
	case n == 0:
		return ""
	case m[2] != "":
		return formatLength(n) + "W"
	case m[3] != "":
		return FormatMonths(n)
	}
	return FormatMonths(12 * n)
}

// codePatterns match the publishers' codes for points on a nominal government curve.
// A pattern's groups are whole years, then months.
var codePatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^DGS(?:(\d+)|(\d+)MO)$`),                     // FRED
		regexp.MustCompile(`(?:^|/)RIFLGFC(?:Y(\d+)|M(\d+))_N\.[A-Z]+$`), // Federal Reserve H.15
		regexp.MustCompile(`^SVENY(\d+)()$`),                             // Gürkaynak, Sack and Wright
		regexp.MustCompile(`(?:^|\.)SR_(?:(\d+)Y)?(?:(\d+)M)?\)?$`),      // ECB
		regexp.MustCompile(`^BBSIS\..*\.R(\d\d)XX()\.[A-Z._]*\.[A-Z]$`),  // Bundesbank
		regexp.MustCompile(`^BD\.CDN\.(\d+)YR()\.DQ\.YLD$`),              // Bank of Canada
		regexp.MustCompile(`^FCMYGBAG(\d+)()D?$`),                        // Reserve Bank of Australia
	}
})

// ParseHeading returns the name of a maturity that is spelled out or given by a
// publisher's code, and "" for anything else.
func ParseHeading(heading string) string {
	upper := strings.ToUpper(heading)
	for _, code := range codePatterns() {
		if m := code.FindStringSubmatch(upper); m != nil {
			years, _ := strconv.ParseUint(m[1], 10, 16)
			months, _ := strconv.ParseUint(m[2], 10, 16)
			if n := 12*years + months; n > 0 {
				return FormatMonths(float64(n))
			}
		}
	}
	return ParseSpelling(heading)
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[.,]\d+)?[ _-]?\pL+`) })

// numberPrefixPattern matches the text before a token that only ends a decimal or a range, as in ZC_0_25y and Bonds 1-3Y.
var numberPrefixPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\pL\d])\d{1,2}(?:[_–-]| [–-] |[ _]to[ _])$`)
})

// SplitHeading finds the only delimited maturity in a heading such as "CMT_10Y". It returns its
// name, and the heading with * in its position. Both are empty unless there is exactly one.
func SplitHeading(heading string) (name, stem string) {
	for _, bounds := range tokenPattern().FindAllStringIndex(heading, -1) {
		prefix, suffix := heading[:bounds[0]], heading[bounds[1]:]
		before, _ := utf8.DecodeLastRuneInString(prefix)
		after, _ := utf8.DecodeRuneInString(suffix)
		tokenName := ParseSpelling(heading[bounds[0]:bounds[1]])
		if tokenName == "" {
			continue
		}
		if name != "" || unicode.IsLetter(before) || unicode.IsDigit(after) || numberPrefixPattern().MatchString(prefix) {
			return "", ""
		}
		name, stem = tokenName, prefix+"*"+suffix
	}
	return name, stem
}
