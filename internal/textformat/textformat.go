// Package textformat formats counts and lists for messages and notes.
package textformat

import (
	"fmt"
	"strings"
)

// FormatCount formats a count with its noun, as in "1 run" and "2 runs".
func FormatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// JoinNames joins names, as in "a, b and c".
func JoinNames(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// IndentLines indents the first few of some lines, to follow a message.
func IndentLines(lines []string) string {
	const maxLineCount = 20
	text := "\n  " + strings.Join(lines[:min(maxLineCount, len(lines))], "\n  ")
	if len(lines) > maxLineCount {
		text += fmt.Sprintf("\n  and %d more", len(lines)-maxLineCount)
	}
	return text
}

// QuoteForShell quotes text so that a POSIX shell reads it as one word.
func QuoteForShell(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
