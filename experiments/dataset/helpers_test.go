package dataset

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// openTexts writes each text to a file, a.csv, b.csv and so on, and opens them all.
func openTexts(t *testing.T, o Options, texts ...string) (*Source, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var sources []string
	for i, text := range texts {
		sources = append(sources, fmt.Sprintf("%c.csv", 'a'+i))
		if err := os.WriteFile(sources[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return OpenSource(t.Context(), sources, o)
}

func selectAll(s *Source, err error) (Selection, error) {
	if err != nil {
		return Selection{}, err
	}
	return s.SelectColumns(nil)
}

// formatSelection writes a table on one line: the names, then each row.
func formatSelection(s Selection) string {
	rows := []string{strings.Join(s.Names, ",")}
	for i, date := range s.Dates {
		row := date.String()
		for _, column := range s.Columns {
			row += fmt.Sprint(" ", column[i])
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " | ")
}

func assertTable(t *testing.T, actual Selection, err error, expected string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if formatSelection(actual) != expected {
		t.Errorf("actual   %s\nexpected %s", formatSelection(actual), expected)
	}
}

func assertInputError(t *testing.T, err error, expected string) {
	t.Helper()
	if !usererror.Is(err) || !strings.Contains(err.Error(), expected) {
		t.Errorf("actual error %v; expected an input error with %q", err, expected)
	}
}

// formatDailyRows returns ten rows for successive days, from firstDay days after 2024-01-01, whose values are within 0.02 of level.
func formatDailyRows(firstDay int, level float64) string {
	var text strings.Builder
	for day := firstDay; day < firstDay+10; day++ {
		fmt.Fprintf(&text, "%s,%.2f\n", timeseries.NewDate(2024, 1, 1+day), level+0.01*float64(day%3))
	}
	return text.String()
}
