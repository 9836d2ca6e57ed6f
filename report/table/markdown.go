package table

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// writeMarkdown writes a pipe table, as GitHub and pandoc read it.
func writeMarkdown(w io.Writer, t Table) error {
	if title := collapseWhitespace(t.Title); title != "" {
		fmt.Fprintf(w, "**%s**\n\n", escapeMarkdown(title))
	}
	if len(t.Columns) > 0 {
		g := t.buildGrid(escapeMarkdown)
		rule := make([]string, len(g.columnWidths))
		for j := range rule {
			g.columnWidths[j] = max(g.columnWidths[j], len(":--"))
			dashes := strings.Repeat("-", g.columnWidths[j]-1)
			rule[j] = ":" + dashes
			if g.isRightAligned[j] {
				rule[j] = dashes + ":"
			}
		}
		for _, row := range append([][]string{g.rows[0], rule}, g.rows[1:]...) {
			fmt.Fprintf(w, "| %s |\n", g.formatLine(row, " | "))
		}
	}
	for _, note := range t.Notes {
		fmt.Fprintf(w, "\n%s\n", blockMarker.ReplaceAllString(escapeMarkdown(collapseWhitespace(note)), `$1\$2$3`))
	}
	return nil
}

// blockMarker matches the start of a paragraph that would make it a list or a rule.
var blockMarker = regexp.MustCompile(`^(\d*)([-+.)])( |--|$)`)

// escapeMarkdown keeps s from being read as HTML, emphasis, a link, code,
// mathematics or the end of a cell. An underscore inside a word means nothing
// in Markdown, so names such as random_walk stay as they are.
func escapeMarkdown(s string) string {
	const special = "\\`*_[]|~$#^"
	if s = escapeControlCharacters(s); !strings.ContainsAny(s, special+"<>&") {
		return s
	}
	runes := []rune(s)
	inWord := func(i int) bool {
		return 0 <= i && i < len(runes) && unicode.In(runes[i], unicode.Letter, unicode.Digit)
	}
	var b strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '_' && inWord(i-1) && inWord(i+1), !strings.ContainsRune(special, r):
			b.WriteRune(r)
		default:
			b.WriteString(`\` + string(r))
		}
	}
	return b.String()
}
