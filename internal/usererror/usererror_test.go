package usererror

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestSpellAsFlags(t *testing.T) {
	remedy := Errorf("set %s or %s", Option("date_format"), Option("frequency").WithValue("monthly"))
	err := fmt.Errorf("sheet.csv: %w", Errorf("%w in %s; %w", io.EOF, Option("sheet"), remedy))
	for expected, flagNames := range map[string][]string{
		`sheet.csv: EOF in sheet; set date_format or frequency = "monthly"`:   nil,
		`sheet.csv: EOF in sheet; set --date-format or frequency = "monthly"`: {"date-format", "db"},
		`sheet.csv: EOF in --sheet; set --date-format or --frequency monthly`: {"sheet", "date-format", "frequency"},
	} {
		actual := SpellAsFlags(err, flagNames)
		if actual.Error() != expected || !Is(actual) || !errors.Is(actual, io.EOF) {
			t.Errorf("flags %v: error = %q; expected the input error %q", flagNames, actual, expected)
		}
	}
}

func TestSuggestName(t *testing.T) {
	flagNames := []string{"--sheet", "--format"}
	for name, expected := range map[string]string{
		"--where":  "choose from --sheet, --format",
		"--shet":   `did you mean "--sheet"?`,
		"--fromat": `did you mean "--format"?`,
	} {
		if actual := SuggestName(name, flagNames); actual != expected {
			t.Errorf("SuggestName(%q) = %q; expected %q", name, actual, expected)
		}
	}
}
