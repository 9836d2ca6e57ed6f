package scaffold

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// quoteTOML returns a TOML string, in double quotes if it needs no escapes.
func quoteTOML(text string) string {
	if quoted := `"` + text + `"`; strconv.Quote(text) == quoted {
		return quoted
	}
	line, _ := toml.Marshal(struct{ V string }{text}) // a string always marshals
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "V = "), "\n")
}

// formatTOMLKey quotes a key unless it is a word in ASCII.
func formatTOMLKey(name string) string {
	if regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) {
		return name
	}
	return quoteTOML(name)
}

func formatTOMLList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteTOML(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// formatTOMLValueOrList writes a list of one as a plain string.
func formatTOMLValueOrList(texts []string) string {
	if len(texts) == 1 {
		return quoteTOML(texts[0])
	}
	return formatTOMLList(texts)
}
