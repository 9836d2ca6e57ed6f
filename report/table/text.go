package table

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

func isNonPrintableASCII(r rune) bool { return r < ' ' || r > '~' }

// measureTextWidth returns the number of terminal columns that s takes.
func measureTextWidth(s string) int {
	if !strings.ContainsFunc(s, isNonPrintableASCII) {
		return len(s)
	}
	return twwidth.Width(s)
}

// escapeControlCharacters spells out, like \n or \x1b, the characters that would move the
// cursor, command the terminal or reorder the line.
func escapeControlCharacters(s string) string {
	if !strings.ContainsFunc(s, isNonPrintableASCII) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// wrapParagraph returns a paragraph as whole lines of at most ScreenWidth columns. A
// longer word, such as a path, stays in one piece.
func wrapParagraph(paragraph string) string {
	var b strings.Builder
	used := 0
	for word := range strings.FieldsSeq(paragraph) {
		word = escapeControlCharacters(word)
		switch {
		case used == 0:
		case used+1+measureTextWidth(word) > ScreenWidth:
			b.WriteByte('\n')
			used = 0
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += measureTextWidth(word)
	}
	if used > 0 {
		b.WriteByte('\n')
	}
	return b.String()
}

// collapseWhitespace returns a title or note with single spaces between its words.
func collapseWhitespace(s string) string { return strings.Join(strings.Fields(s), " ") }
