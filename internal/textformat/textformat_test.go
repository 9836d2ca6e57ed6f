package textformat

import (
	"slices"
	"strings"
	"testing"
)

func TestTextFormatting(t *testing.T) {
	for _, tc := range [][2]string{
		{FormatCount(0, "run"), "0 runs"},
		{FormatCount(1, "run"), "1 run"},
		{JoinNames(nil), ""},
		{JoinNames([]string{"a"}), "a"},
		{JoinNames([]string{"a", "b", "c"}), "a, b and c"},
		{IndentLines([]string{"a", "b"}), "\n  a\n  b"},
		{IndentLines(slices.Repeat([]string{"a"}, 23)), strings.Repeat("\n  a", 20) + "\n  and 3 more"},
		{QuoteForShell("it's $HOME"), `'it'\''s $HOME'`},
	} {
		if actual, expected := tc[0], tc[1]; actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
