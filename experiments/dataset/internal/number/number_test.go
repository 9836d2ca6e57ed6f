package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestParse(t *testing.T) {
	for _, tc := range []struct {
		cell  string
		value float64
		kind  CellKind
	}{
		{"+12", 12, Integer}, {"0.125", 0.125, DecimalPoint}, {"1234,567", 1234.567, DecimalComma}, {"1,5E-2", 0.015, DecimalComma},
		{"1.234", 1.234, AmbiguousPoint}, {"-1,234", -1.234, AmbiguousComma}, {"1,234,567", 1234567, DecimalPoint},
		{"1.234,567", 1234.567, DecimalComma}, {"1\u00a0234,5", 1234.5, DecimalComma}, {"1'234.5", 1234.5, DecimalPoint},
		{"−４.３３％", -4.33, DecimalPoint}, {"(0.25%)", -0.25, DecimalPoint}, {"0,25-", -0.25, DecimalComma},
	} {
		if value, kind := ParseCell(tc.cell); value != tc.value || kind != tc.kind {
			t.Errorf("%q: actual %v, form %d; expected %v, form %d", tc.cell, value, kind, tc.value, tc.kind)
		}
	}
	for _, cell := range []string{"inf", "0x10", "1_000", "1e", "1.2.3", "1,23.4", "1 2", "--1", "(1)", "(-1.5)", "%", "4.3*", "#DIV/0!"} {
		if _, kind := ParseCell(cell); kind != Text {
			t.Errorf("%q: got form %d; expected text", cell, kind)
		}
	}
}

func TestFastPathMatchesGeneralParser(t *testing.T) {
	const alphabet = "00112399..--,e%"
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		cell := make([]byte, 1+random.IntN(8))
		for i := range cell {
			cell[i] = alphabet[random.IntN(len(alphabet))]
		}
		actual, actualKind := ParseCell(string(cell))
		expected, expectedKind := parseGeneral(string(cell))
		if math.Float64bits(actual) != math.Float64bits(expected) || actualKind != expectedKind {
			t.Fatalf("%s: actual %v, kind %d; expected %v, kind %d", cell, actual, actualKind, expected, expectedKind)
		}
	}
}

func TestParseAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		cell := strconv.FormatFloat(random.NormFloat64()*100, 'f', random.IntN(20), 64)
		if random.IntN(4) == 0 { // an integer at or near a rounding tie
			cell = strconv.FormatUint(1<<53+random.Uint64N(1<<random.IntN(63)), 10)
		}
		expected, _ := strconv.ParseFloat(cell, 64)
		if actual, _ := ParseCell(cell); actual != expected {
			t.Fatalf("%s: actual %v", cell, actual)
		}
	}
}
