package timeseries

import (
	"cmp"
	"regexp"
	"strconv"
)

var maturityPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?)([WMY])$`)

// ParseMaturity returns the length of a maturity named like 4W, 1.5M or 10Y, and false
// for any other name.
func ParseMaturity(name string) (float64, bool) {
	m := maturityPattern.FindStringSubmatch(name)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	switch m[2] {
	case "W":
		n = n * 7 / 365
	case "M":
		n /= 12
	}
	return n, n > 0
}

// IsMaturity reports whether ParseMaturity accepts the name.
func IsMaturity(name string) bool {
	_, ok := ParseMaturity(name)
	return ok
}

// ParseMaturities returns the length in years of each name, or nil unless all of
// them are maturities.
func ParseMaturities(names []string) []float64 {
	years := make([]float64, len(names))
	for i, name := range names {
		var ok bool
		if years[i], ok = ParseMaturity(name); !ok {
			return nil
		}
	}
	return years
}

// CompareByMaturity orders maturities by length, ahead of all other names, which tie.
func CompareByMaturity(a, b string) int {
	x, isMaturityA := ParseMaturity(a)
	y, isMaturityB := ParseMaturity(b)
	switch {
	case isMaturityA && isMaturityB:
		return cmp.Compare(x, y)
	case isMaturityA:
		return -1
	case isMaturityB:
		return 1
	}
	return 0
}
