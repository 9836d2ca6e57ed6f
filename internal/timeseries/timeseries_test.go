package timeseries

import (
	"slices"
	"testing"
	"time"

	"example.com/tracker/internal/sliceutil"
)

func TestNewDateMatchesTimeDate(t *testing.T) {
	for year := -1; year <= 2500; year++ {
		for month := range time.Month(14) {
			for _, day := range []int{0, 1, 29, 45000} {
				expected := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
				if actual := NewDate(year, month, day).ToTime(); !actual.Equal(expected) {
					t.Fatalf("NewDate(%d, %d, %d) = %v; expected %v", year, month, day, actual, expected)
				}
			}
		}
	}
}

func TestDescribeExtent(t *testing.T) {
	dates := []Date{NewDate(1999, time.May, 31), NewDate(2001, time.October, 1)}
	for f, expected := range map[Frequency]string{
		Daily:     "1999-05-31 to 2001-10-01 (2 trading days)",
		Weekly:    "1999-05-31 to 2001-10-01 (2 weeks)",
		Monthly:   "1999-05 to 2001-10 (2 months)",
		Quarterly: "1999Q2 to 2001Q4 (2 quarters)",
		Yearly:    "1999 to 2001 (2 years)",
	} {
		if actual := f.DescribeExtent(dates); actual != expected {
			t.Errorf("%s: actual %q, expected %q", f, actual, expected)
		}
	}
}

func TestDeduplicateByKeepsFirstItem(t *testing.T) {
	actual := sliceutil.DeduplicateBy([]string{"bb", "a", "cc", "d", "eee"}, func(s string) int { return len(s) })
	if expected := []string{"bb", "a", "eee"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
