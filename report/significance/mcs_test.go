package significance

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tracker/trainers/metrics"
)

// generateSixModelLosses returns 200 squared errors of six ever more biased models. The shocks
// come from the MINSTD generator, which takes one line in any language.
func generateSixModelLosses() [][]float64 {
	state := int64(1)
	var losses [][]float64
	for _, bias := range []float64{0, 0.1, 0.15, 0.2, 0.25, 0.45} {
		shocks, loss := make([]float64, 202), make([]float64, 200)
		for t := range shocks {
			state = state * 48271 % math.MaxInt32
			shocks[t] = float64(state)/math.MaxInt32 - 0.5
		}
		for t := range loss {
			forecastError := bias + shocks[t] + shocks[t+1] + shocks[t+2]
			loss[t] = forecastError * forecastError
		}
		losses = append(losses, loss)
	}
	return losses
}

func addConstant(loss []float64, extra float64) []float64 {
	out := slices.Clone(loss)
	for t := range out {
		out[t] += extra
	}
	return out
}

func multiplyByConstant(loss []float64, factor float64) []float64 {
	product := slices.Clone(loss)
	for t := range product {
		product[t] *= factor
	}
	return product
}

func TestConfidenceSetMatchesNumPy(t *testing.T) {
	// Expected values: a direct NumPy implementation of the studentised bootstrap, which builds each
	// resampled series and searches every pair and scale at every step, with 200,000 samples.
	for _, tc := range []struct {
		horizon, block int
		p              []float64
	}{
		{1, 14, []float64{1, 0.9224, 0.556, 0.6034, 0.5151, 0.5151}},
		{3, 14, []float64{1, 0.9233, 0.5505, 0.6131, 0.498, 0.498}},
		{30, 30, []float64{1, 0.9209, 0.6588, 0.6959, 0.5412, 0.6165}},
	} {
		actual := ComputeConfidenceSet(generateSixModelLosses(), tc.horizon, 1)
		if actual.Outcome != Tested || actual.BlockLength != tc.block || !areAllClose(actual.P, tc.p, 0.015) {
			t.Errorf("horizon %d: actual %+v, expected %v", tc.horizon, actual, tc.p)
		}
	}
}

func TestConfidenceSetDependsOnSeedNotOnOrderOrCopies(t *testing.T) {
	losses := generateSixModelLosses()
	expected := ComputeConfidenceSet(losses, 3, 1).P
	if other := ComputeConfidenceSet(losses, 3, 2).P; slices.Equal(other, expected) {
		t.Errorf("two seeds both gave %v", expected)
	}
	losses = append(losses, losses...)
	expected = append(expected, expected...)
	slices.Reverse(losses)
	slices.Reverse(expected)
	if actual := ComputeConfidenceSet(losses, 3, 1).P; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestConfidenceSetEdges(t *testing.T) {
	m, nan := generateSixModelLosses(), math.NaN()
	for name, tc := range map[string]struct {
		losses  [][]float64
		horizon int
		outcome Outcome
		p       []float64
	}{
		"no model":       {nil, 1, Tested, nil},
		"one model":      {[][]float64{{3}}, 12, Tested, []float64{1}},
		"identical":      {[][]float64{m[0], m[0], addConstant(m[0], 1e-16)}, 1, Tested, []float64{1, 1, 1}},
		"all perfect":    {[][]float64{{0, 0}, {0, 0}}, 1, Tested, []float64{1, 1}},
		"a clear winner": {[][]float64{addConstant(m[1], 1), m[0], addConstant(m[2], 1)}, 1, Tested, []float64{0, 1, 0}},
		"a constant gap": {[][]float64{addConstant(m[0], 0.001), m[0], addConstant(m[0], 0.001)}, 1, Tested, []float64{0, 1, 0}},
		"constant ratio": {[][]float64{multiplyByConstant(m[0], 9), m[0]}, 12, Tested, []float64{0, 1}},
		"one is perfect": {[][]float64{make([]float64, 200), addConstant(m[0], 1)}, 3, Tested, []float64{1, 0}},
		"negative":       {[][]float64{addConstant(m[0], -2), addConstant(m[1], -1)}, 3, Tested, []float64{1, 0}},
		"no dates":       {[][]float64{{}}, 1, TooFewDates, []float64{nan}},
		"one block":      {m[:2], 101, TooFewDates, []float64{nan, nan}},
		"undefined":      {[][]float64{m[0], addConstant(m[1], nan)}, 1, NotFinite, []float64{nan, nan}},
	} {
		if actual := ComputeConfidenceSet(
			tc.losses,
			tc.horizon,
			1,
		); actual.Outcome != tc.outcome ||
			!areAllClose(actual.P, tc.p, 0) {
			t.Errorf("%s: actual %+v, expected %q and %v", name, actual, tc.outcome, tc.p)
		}
	}
}

var trialCount = flag.Int("trials", 400, "simulated samples for each rate of the confidence set")

// simulateExclusionRate returns the share of samples in which the 90% set of five models lacks the first
// model, whose losses pass through degrade. If degrade is nil, it is the share in which the set lacks any model.
func simulateExclusionRate(horizon int, simulateLosses func(*rand.Rand) []float64, degrade func([]float64) []float64) float64 {
	const modelCount, resampleCount, alpha = 5, 199, 0.1
	random := rand.New(rand.NewPCG(1, 0))
	exclusionCount := 0
	for trial := range uint64(*trialCount) {
		losses := make([][]float64, modelCount)
		for i := range losses {
			losses[i] = simulateLosses(random)
		}
		examinedCount := modelCount
		if degrade != nil {
			losses[0] = degrade(losses[0])
			examinedCount = 1
		}
		if slices.Min(computeConfidenceSet(losses, horizon, trial, resampleCount).P[:examinedCount]) <= alpha {
			exclusionCount++
		}
	}
	return float64(exclusionCount) / float64(*trialCount)
}

// simulateMovingSums returns positive losses that are a constant plus the sum of horizon shocks.
func simulateMovingSums(random *rand.Rand, dateCount, horizon int) []float64 {
	losses := slices.Repeat([]float64{100}, dateCount)
	for start := 1 - horizon; start < dateCount; start++ {
		shock := random.NormFloat64()
		for date := max(start, 0); date < min(start+horizon, dateCount); date++ {
			losses[date] += shock
		}
	}
	return losses
}

func TestConfidenceSetKeepsEqualModelsAndRemovesWorseModel(t *testing.T) {
	const dateCount = 93
	for _, horizon := range []int{1, 6, 12} {
		simulateSquares := func(random *rand.Rand) []float64 {
			return simulateOverlappingLosses(random, dateCount, horizon, metrics.Squared)
		}
		simulateMagnitudes := func(random *rand.Rand) []float64 {
			return simulateOverlappingLosses(random, dateCount, horizon, metrics.Absolute)
		}
		simulateSums := func(random *rand.Rand) []float64 { return simulateMovingSums(random, dateCount, horizon) }
		addThreeMeans := func(losses []float64) []float64 { return addConstant(losses, 3*float64(horizon)) }
		tripleErrors := func(losses []float64) []float64 { return multiplyByConstant(losses, 9) }
		for _, tc := range []struct {
			description      string
			simulateLosses   func(*rand.Rand) []float64
			degrade          func([]float64) []float64
			minRate, maxRate float64
		}{
			{"equal squared errors", simulateSquares, nil, 0, 0.13},
			{"equal absolute errors", simulateMagnitudes, nil, 0, 0.13},
			{"equal moving sums", simulateSums, nil, 0, 0.13},
			{"squared errors that are 3h larger", simulateSquares, addThreeMeans, 0.95, 1},
			{"errors that are 3 times as large", simulateSquares, tripleErrors, 0.7, 1},
		} {
			rate := simulateExclusionRate(horizon, tc.simulateLosses, tc.degrade)
			t.Logf("horizon %d, %s: %.1f%%", horizon, tc.description, 100*rate)
			if rate < tc.minRate || rate > tc.maxRate {
				t.Errorf("horizon %d, %s: exclusion rate %v, expected %v to %v",
					horizon, tc.description, rate, tc.minRate, tc.maxRate)
			}
		}
	}
}

func BenchmarkConfidenceSet(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	losses := make([][]float64, 50)
	for i := range losses {
		losses[i] = simulateOverlappingLosses(random, 5000, 6, metrics.Squared)
	}
	for b.Loop() {
		ComputeConfidenceSet(losses, 6, 1)
	}
}
