package table

import (
	"slices"
	"strings"
	"unicode"
)

// The words by which a heading reveals its column or its row. They only decide
// what the shape of the data leaves open.
var (
	dateWords = []string{"date", "dates", "sasdate", "datetime", "timestamp", "time", "period", "day", "week", "month",
		"quarter", "year", "yyyymm", "yyyymmdd", "datum", "zeitraum", "jahr", "fecha", "période", "日付", "基準日", "年月"}
	codeWords     = []string{"id", "code", "mnemonic", "ticker"}
	maturityWords = []string{"maturity", "maturities", "tenor", "term", "laufzeit"}
	keyWords      = slices.Concat(maturityWords, []string{"key", "series", "variable", "name", "indicator", "ticker", "symbol"})
	regionWords   = []string{"country", "country name", "country code", "location", "geo", "ref area"}
	counterWords  = []string{"", "x", "index", "obs", "row", "no", "nr"}
	summaryWords  = []string{
		"average",
		"avg",
		"mean",
		"median",
		"total",
		"sum",
		"min",
		"max",
		"high",
		"low",
		"change",
		"year",
		"ytd",
		"base",
	}
	statisticWords = []string{"average", "avg", "mean", "median", "min", "minimum", "max", "maximum", "high", "low", "last", "latest"}
	flagWords      = []string{"flag", "flags", "status", "conf", "note", "notes", "comment", "comments", "footnote", "remark", "remarks"}
	metadataWords  = []string{"unit", "units", "einheit", "format", "frequency", "source"}
	transformWords = []string{"transform", "transformation", "tcode", "tcodes"}
	unitWords      = []string{"percent", "pct", "per", "cent", "annum", "p", "a", "in", "bp", "bps", "basis", "points", "index"}
)

// The words and the whole phrases by which a cell marks a day without trading.
var (
	holidayWords = []string{"holiday", "holidays", "closed", "closure", "weekend", "christmas", "easter", "thanksgiving", "juneteenth",
		"feiertag", "geschlossen", "férié", "ferie", "fermé", "festivo", "feriado", "cerrado", "fechado", "chiuso", "feestdag", "gesloten",
		"helgdag", "helligdag", "stängt", "休日", "祝日", "休場", "休業", "休業日", "休市", "휴장", "휴일"}
	holidayPhrases = []string{"hol", "no trading", "no trade", "no trades", "no session", "no market", "no fixing", "non trading day",
		"non business day", "not a business day", "good friday", "boxing day", "new year", "new year s day", "new years day",
		"labor day", "labour day", "memorial day", "independence day", "columbus day", "veterans day", "presidents day", "kein handel"}
)

var (
	// annotationWords mark a row of text between dated rows as something other than a title.
	annotationWords = slices.Concat(flagWords, metadataWords, []string{"sources", "page", "continued", "updated", "downloaded",
		"exported", "copyright", "revised", "provisional", "year", "quarter", "week", "q"})
	// windowWords show that a length in a heading is the window of a statistic, not a maturity.
	windowWords = []string{"return", "returns", "ret", "change", "chg", "diff", "growth", "inflation", "infl", "cpi", "pce", "ppi", "gdp",
		"vol", "volatility", "ma", "sma", "ema", "moving", "rolling", "lag", "lead", "ahead", "momentum", "mom", "yoy", "spread",
		"expectation", "expectations", "expected", "forecast", "over", "under"}
)

// The headings of a date that is spread over columns.
var (
	yearWords    = []string{"year", "yr", "jahr", "année", "año"}
	quarterWords = []string{"quarter", "qtr", "quartal", "trimestre"}
	monthWords   = slices.Concat(quarterWords, []string{"month", "mon", "mo", "period", "monat", "mois", "mes"})
	dayWords     = []string{"day", "tag", "jour", "día"}
)

// splitWords returns the runs of letters in a heading, in lower case.
func splitWords(heading string) []string {
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
}

// containsWord reports whether a heading has one of the words.
func containsWord(heading string, vocabulary []string) bool {
	return slices.ContainsFunc(splitWords(heading), func(w string) bool { return slices.Contains(vocabulary, w) })
}

// matchesPhrase reports whether a heading is one of the phrases, whatever its case and
// punctuation. Digits count: "3 Month" is not "month".
func matchesPhrase(heading string, phrases ...string) bool {
	return slices.Contains(phrases, strings.Join(splitWords(heading), " ")) && !strings.ContainsFunc(heading, unicode.IsDigit)
}

// isUnit reports whether a cell only gives a unit: "%", "per cent", "(EUR)".
func isUnit(cell string) bool {
	if strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") {
		return true
	}
	w := splitWords(cell)
	if len(w) == 0 || len(w) == 1 && len(w[0]) == 1 {
		return strings.Trim(cell, "[]") == "%"
	}
	return !strings.ContainsFunc(cell, unicode.IsDigit) &&
		!slices.ContainsFunc(w, func(w string) bool { return !slices.Contains(unitWords, w) })
}

// parseMaturityUnit returns the unit that a label such as "years:" gives to bare
// maturities, in months, or 0. The singular alone heads a column of dates.
func parseMaturityUnit(label string) float64 {
	ofMaturity := containsWord(label, maturityWords)
	switch {
	case containsWord(label, []string{"months"}) || ofMaturity && containsWord(label, []string{"month", "m"}):
		return 1
	case containsWord(label, []string{"years", "yrs"}) || ofMaturity && containsWord(label, []string{"year", "y"}):
		return 12
	}
	return 0
}
