package dataset

import (
	"cmp"
	"slices"
	"strings"
)

var publisherNames = map[string]string{
	"builtin:us-curve": "the Federal Reserve Board, through FRED",
	"builtin:us-macro": "the Federal Reserve Board and the Bureau of Labor Statistics, through FRED",
	"treasury":         "the US Department of the Treasury",
	"fred":             "FRED, of the Federal Reserve Bank of St. Louis",
	"mof":              "Japan's Ministry of Finance",
	"boe":              "the Bank of England",
	"ecb":              "the European Central Bank",
}

// DescribePublisher names the publisher of a built-in or downloaded source. It returns "" for a file.
func DescribePublisher(source string) string {
	scheme, _, hasScheme := strings.Cut(source, ":")
	if !hasScheme {
		return ""
	}
	return cmp.Or(publisherNames[source], publisherNames[scheme])
}

var macroSeriesDescriptions = map[string]string{
	"CPIAUCSL": "the US consumer price index",
	"GS1":      "the 1-year US Treasury yield",
	"INDPRO":   "the US industrial production index",
	"M2SL":     "the US M2 money stock",
	"TB1YR":    "the 1-year US Treasury bill rate",
}

// DescribeSeries returns a noun phrase for a series of builtin:us-macro, if that is among
// the comma-separated sources. It returns "" for any other series.
func DescribeSeries(sources, name string) string {
	if !slices.Contains(strings.Split(sources, ", "), "builtin:us-macro") {
		return ""
	}
	return macroSeriesDescriptions[name]
}
