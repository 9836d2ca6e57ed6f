package domain

import (
	"slices"
	"testing"
)

func TestEveryAcceptedTagIsFoundByItsName(t *testing.T) {
	refused := []string{"", " a", "a ", "a,b", "1..3", "[a]", `"a"`, "a'", "=a", "a\nb", "\x1b[0m", "\xff"}
	for _, name := range append([]string{"best", "table 3", "1.50", "007", "a=b", "a..b", "it's", "図1", "-x"}, refused...) {
		if IsValidTagName(name) == slices.Contains(refused, name) {
			t.Errorf("IsValidTagName(%q) = %v", name, IsValidTagName(name))
		}
		if !IsValidTagName(name) {
			continue
		}
		runs := newSampleRuns()
		runs[0].Tags, runs[1].Tags = nil, []Tag{{Name: name}}
		filter, _ := ParseFilter([]string{"tag=" + name})
		if actual, err := filter.SelectRuns(runs); err != nil || joinInitials(actual) != "b" {
			t.Errorf("tag=%s selects %q, %v", name, joinInitials(actual), err)
		}
	}
}
