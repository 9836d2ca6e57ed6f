package scaffold

import (
	"strings"
	"testing"
)

func TestListQuoteColumns(t *testing.T) {
	for names, expected := range map[string]string{
		"Open,High,Adj Close,Close,Volume,CPI": "Close,Adj Close,Open,High,Volume",
		"PX_OPEN,PX_LAST":                      "PX_LAST,PX_OPEN",
		"OpenPrice,ClosePrice":                 "ClosePrice,OpenPrice",
		"Open,Adj Close":                       "Adj Close,Open",
		"Eröffnung,Hoch,Tief,Schlusskurs":      "Schlusskurs,Eröffnung,Hoch,Tief",
		"o,h,l,c":                              "c,o,h,l",
		"y,c,h,l":                              "",
		"Price,Volume":                         "",
	} {
		if actual := strings.Join(listQuoteColumns(strings.Split(names, ",")), ","); actual != expected {
			t.Errorf("%s: got %q; expected %q", names, actual, expected)
		}
	}
}
