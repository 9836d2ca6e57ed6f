package neuralnet

import (
	"math"
	"testing"

	"example.com/tracker/trainers/internal/testkit"
)

func TestShuffleIsUniform(t *testing.T) {
	const perOrder = 500
	random, counts := newGenerator(1, "test"), map[[5]int32]int{}
	for range 120 * perOrder {
		order := [5]int32{0, 1, 2, 3, 4}
		random.shuffleIndices(order[:])
		counts[order]++
	}
	chiSquare := 0.0
	for _, n := range counts {
		chiSquare += float64((n-perOrder)*(n-perOrder)) / perOrder
	}
	// scipy.stats.chi2.ppf(0.999, 119) is 172.4.
	if len(counts) != 120 || chiSquare > 172.4 {
		t.Errorf("%d orders with χ² = %v, expected 120 and about 119", len(counts), chiSquare)
	}
}

func TestNoiseHasNormalMoments(t *testing.T) {
	random, x := newGenerator(1, "test"), make([]float32, 200_000)
	random.addNoise(x, len(x), 1, 2)
	for power, expected := range map[float64]float64{1: 0, 2: 1, 3: 0, 4: 3} {
		actual := 0.0
		for _, v := range x {
			actual += math.Pow(float64(v)/2, power) / float64(len(x))
		}
		if !(math.Abs(actual-expected) < 0.01*power*power) {
			t.Errorf("moment %v = %v, expected %v", power, actual, expected)
		}
	}
}

func TestResampleRowsFollowsTheWeights(t *testing.T) {
	const epochCount = 2000
	expectedCounts := []float64{0, 0.25, 2.5, 0.75, 1.5}
	random := newGenerator(1, "test")
	order := make([]int32, len(expectedCounts))
	counts := make([]float64, len(order))
	for range epochCount {
		random.resampleRows(order, []float64{0, 1, 10, 3, 6})
		for _, row := range order {
			counts[row] += 1.0 / epochCount
		}
	}
	testkit.AssertNear(t, "draws per epoch", counts, 0.04, expectedCounts...)
}

func TestDropoutMaskKeepsTheMean(t *testing.T) {
	random := newGenerator(1, "test")
	mask := make([]float32, 100_000)
	random.drawDropoutMask(mask, len(mask), 1, 0.3)
	var droppedShare, mean float64
	for _, factor := range mask {
		mean += float64(factor) / float64(len(mask))
		if factor == 0 {
			droppedShare += 1 / float64(len(mask))
		}
	}
	testkit.AssertNear(t, "dropped share and mean", []float64{droppedShare, mean}, 0.005, 0.3, 1)
}
