package scaffold

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The words in the names of a quote's columns, as in Open, High, Low, Close, Adj Close and Volume.
var (
	closeWords = []string{"close", "closing", "last", "price", "settle", "settlement", "schluss", "schlusskurs", "zuletzt",
		"clôture", "cloture", "dernier", "cierre", "último", "chiusura", "ultimo", "fechamento", "終値"}
	intradayWords = []string{"open", "opening", "high", "low", "eröffnung", "erster", "hoch", "tief", "ouverture", "ouv",
		"haut", "bas", "apertura", "abertura", "máximo", "mínimo", "massimo", "minimo", "始値", "高値", "安値"}
	derivedWords = []string{"volume", "vol", "adj", "adjusted", "change", "volumen"}
)

// listQuoteColumns returns the columns of a file of quotes, with the closing values first, or nil for other data.
// A day's close nearly equals the next open, so none of them may be an input for another.
func listQuoteColumns(names []string) []string {
	if initials := findQuoteInitials(names); initials != nil {
		return initials
	}
	var closeNames, adjustedCloseNames, intradayNames, derivedNames []string
	for _, name := range names {
		words := splitWords(name)
		isClose := containsAny(words, closeWords)
		isDerived := containsAny(words, derivedWords)
		switch {
		case containsAny(words, intradayWords):
			intradayNames = append(intradayNames, name)
		case isClose && isDerived:
			adjustedCloseNames = append(adjustedCloseNames, name)
		case isClose:
			closeNames = append(closeNames, name)
		case isDerived:
			derivedNames = append(derivedNames, name)
		}
	}
	if intradayNames == nil || closeNames == nil && adjustedCloseNames == nil {
		return nil
	}
	return slices.Concat(closeNames, adjustedCloseNames, intradayNames, derivedNames)
}

// findQuoteInitials returns the columns named c, o, h and l, or nil unless there are all four.
func findQuoteInitials(names []string) (initials []string) {
	for _, initial := range []string{"c", "o", "h", "l"} {
		index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, initial) })
		if index < 0 {
			return nil
		}
		initials = append(initials, names[index])
	}
	return initials
}

var camelCaseBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// splitWords returns the lower-case words of a name such as PX_OPEN or OpenPrice.
func splitWords(name string) []string {
	spaced := camelCaseBoundary.ReplaceAllString(name, "$1 $2")
	return strings.FieldsFunc(strings.ToLower(spaced), func(r rune) bool { return !unicode.IsLetter(r) })
}

func containsAny(words, vocabulary []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(vocabulary, word) })
}
