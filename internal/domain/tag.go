package domain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsValidTagName reports whether a filter reads tag=name as that one name.
func IsValidTagName(name string) bool {
	if name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return false
	}
	filter, err := ParseFilter([]string{"tag=" + name})
	return err == nil && filter[0].values[0].minimum.Text == name
}

// GetTagNames returns the names of the run's tags, in order.
func (m *ExperimentRun) GetTagNames() (names []string) {
	for _, tag := range m.Tags {
		names = append(names, tag.Name)
	}
	return names
}
