package pettitt

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"example.com/tracker/trainers/internal/testkit"
)

// newStepSeries returns runs of the given lengths, of 0s and 1s in turn.
func newStepSeries(lengths ...int) []float64 {
	var x []float64
	for i, n := range lengths {
		x = append(x, slices.Repeat([]float64{float64(i % 2)}, n)...)
	}
	return x
}

func listSegmentEnds(segments []Segment) []int {
	var out []int
	for _, s := range segments {
		out = append(out, s.End)
	}
	return out
}

func TestFindBreakOnKnownSeries(t *testing.T) {
	for name, tc := range map[string]struct {
		x           []float64
		index, k, p float64
	}{
		"one step":            {newStepSeries(10, 10), 10, 100, 0.001581},
		"the first maximum":   {newStepSeries(10, 10, 10), 10, 100, 0.232843},
		"constant":            {newStepSeries(20), 0, 0, 1},
		"both signs of zero":  {[]float64{0, math.Copysign(0, -1)}, 0, 0, 1},
		"empty":               {nil, 0, 0, 1},
		"p is capped":         {newStepSeries(1, 1), 1, 1, 1},
		"K² overflows an int": {newStepSeries(1e6, 1e6), 1e6, 1e12, 0},
	} {
		b := FindBreak(tc.x)
		testkit.AssertNear(t, name, []float64{float64(b.Index), b.K, b.P}, 5e-7, tc.index, tc.k, tc.p)
	}
}

func TestBillRateBreaks(t *testing.T) {
	// Expected values: pettitt.test of R's trend 1.1.6. Row 0 is 1961-01.
	train, _ := testkit.LoadBillStudy(t)
	countRowsThrough := func(year, month int) int { return 12*(year-1961) + month }
	four := SplitSeries(train.Rate, 4, 12, 0.05)
	for i, expected := range []Segment{
		{0, countRowsThrough(1965, 11), 4971, 5.644008e-21},
		{countRowsThrough(1965, 11), countRowsThrough(1973, 2), 28332, 2.779951e-42},
		{countRowsThrough(1973, 2), countRowsThrough(1978, 5), 6259, 1.029826e-09},
		{countRowsThrough(1978, 5), 368, math.NaN(), math.NaN()},
	} {
		actual := four[i]
		testkit.AssertNear(t, "segment", []float64{float64(actual.Start), float64(actual.End), actual.K, math.Log(actual.P)}, 5e-7,
			float64(expected.Start), float64(expected.End), expected.K, math.Log(expected.P))
	}
	expected := append(listSegmentEnds(four), countRowsThrough(1963, 6), countRowsThrough(1970, 11), countRowsThrough(1974, 12), countRowsThrough(1985, 4))
	slices.Sort(expected)
	if actual := listSegmentEnds(SplitSeries(train.Rate, 8, 12, 0.05)); !slices.Equal(actual, expected) {
		t.Errorf("eight segments end at %v, expected %v", actual, expected)
	}
}

func TestSplitStops(t *testing.T) {
	for name, tc := range map[string]struct {
		actual   []Segment
		expected []int
	}{
		"at constant pieces":     {SplitSeries(newStepSeries(10, 10), 9, 0, 1), []int{10, 20}},
		"at the count":           {SplitSeries(newStepSeries(10, 10), 1, 2, 0.05), []int{20}},
		"at a piece just enough": {SplitSeries(newStepSeries(10, 14), 2, 10, 0.05), []int{10, 24}},
		"at a short first piece": {SplitSeries(newStepSeries(10, 14), 2, 11, 0.05), []int{24}},
		"at a short last piece":  {SplitSeries(newStepSeries(14, 10), 2, 11, 0.05), []int{24}},
		"at alpha":               {SplitSeries(newStepSeries(10, 10), 2, 2, 0.001), []int{20}},
	} {
		if actual := listSegmentEnds(tc.actual); !slices.Equal(actual, tc.expected) {
			t.Errorf("%s: ends %v, expected %v", name, actual, tc.expected)
		}
	}
}

func TestStrongerOfTwoUnderflowingBreaksComesFirst(t *testing.T) {
	x := newStepSeries(3000, 7000)
	for _, v := range newStepSeries(5000, 5000) {
		x = append(x, v+2)
	}
	actual := SplitSeries(x, 3, 2, 0.05)
	if !slices.Equal(listSegmentEnds(actual), []int{10000, 15000, 20000}) || FindBreak(x[:10000]).P != 0 {
		t.Errorf("actual %v", actual)
	}
}

// findBreakByDefinition finds the break by summing signs over pairs.
func findBreakByDefinition(x []float64) (index, k int) {
	u := 0
	for i, a := range x {
		for _, b := range x {
			u += cmp.Compare(a, b)
		}
		if size := max(u, -u); size > k {
			index, k = i+1, size
		}
	}
	return index, k
}

// listEndsByDefinition splits until no piece can be split.
func listEndsByDefinition(x []float64, offset, minSegmentRows int) []int {
	breakIndex, _ := findBreakByDefinition(x)
	if min(breakIndex, len(x)-breakIndex) < minSegmentRows {
		return []int{offset + len(x)}
	}
	return append(listEndsByDefinition(x[:breakIndex], offset, minSegmentRows), listEndsByDefinition(x[breakIndex:], offset+breakIndex, minSegmentRows)...)
}

func TestAgreesWithTheDefinition(t *testing.T) {
	shapes := []func(float64) float64{
		func(u float64) float64 { return u },
		func(u float64) float64 { return math.Round(3 * u) },
		func(u float64) float64 { return 1 + u*1e-14 },
		func(u float64) float64 { return math.Ldexp(u, int(1e6*u)%1100) },
	}
	for seed := range 60 {
		x := testkit.MapValues(testkit.NewRandomSeries(uint64(seed), 2+13*seed), shapes[seed%len(shapes)])
		if index, k := findBreakByDefinition(x); FindBreak(x).Index != index || FindBreak(x).K != float64(k) {
			t.Fatalf("seed %d: actual %v, expected K = %d at %d", seed, FindBreak(x), k, index)
		}
		if actual, expected := listSegmentEnds(SplitSeries(x, len(x), 3, 1)), listEndsByDefinition(x, 0, 3); !slices.Equal(actual, expected) {
			t.Fatalf("seed %d: ends %v, expected %v", seed, actual, expected)
		}
	}
}

func TestComputeAutocorrelation(t *testing.T) {
	actual := []float64{ComputeAutocorrelation([]float64{1, 2, 3, 4, 5}), ComputeAutocorrelation(newStepSeries(1, 1, 1, 1)), ComputeAutocorrelation([]float64{0.1, 0.1, 0.1})}
	testkit.AssertNear(t, "autocorrelations", actual, 1e-15, 0.4, -0.75, math.NaN())
}

func BenchmarkSplitMillionRows(b *testing.B) {
	level := 0.0
	walk := testkit.MapValues(testkit.NewRandomSeries(1, 1e6), func(u float64) float64 { level += u; return level })
	for b.Loop() {
		SplitSeries(walk, 4, 12, 0.05)
	}
}
