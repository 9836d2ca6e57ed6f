package neuralnet

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func newRandomSpec(random *rand.Rand) Spec {
	s := newSpec(make([]int, 2+random.IntN(2))...)
	for i := range s.Widths {
		s.Widths[i] = []int{2, 3, 40}[random.IntN(3)]
	}
	s.Activation = activations[random.IntN(2)]
	s.Optimizer = []Optimizer{Adam, SGD}[random.IntN(2)]
	s.Epochs, s.BatchSize = random.IntN(10), 1+random.IntN(2)
	return s
}

func TestBlocksPartitionAnySpecs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for kinds := range 100 {
		var specs []Spec
		for range kinds {
			specs = append(specs, repeatWithSeeds(newRandomSpec(random), 1+random.IntN(20))...)
		}
		seen := make([]int, len(specs))
		for _, block := range PartitionIntoBlocks(specs) {
			first := specs[block[0]]
			for _, i := range block {
				seen[i]++
				s, last := specs[i], len(first.Widths)-1
				if len(block) > 16 || s.Activation != first.Activation || s.Optimizer != first.Optimizer || s.BatchSize != first.BatchSize ||
					len(s.Widths) != last+1 || s.Widths[0] != first.Widths[0] || s.Widths[last] != first.Widths[last] {
					t.Fatalf("a block of %d holds %+v and %+v", len(block), first, s)
				}
			}
		}
		if slices.ContainsFunc(seen, func(n int) bool { return n != 1 }) {
			t.Fatalf("times that each spec is in a block: %v", seen)
		}
	}
}

func TestBlocksFillLanesWhereThatIsCheaper(t *testing.T) {
	with := func(edit func(*Spec)) Spec {
		s := newSpec(8, 5, 3, 5, 8)
		edit(&s)
		return s
	}
	epochs := func(n int) Spec { return with(func(s *Spec) { s.Epochs = n }) }
	settings := with(func(s *Spec) { s.LearningRate, s.Momentum, s.WeightDecay, s.Noise, s.Schedule = 1, 1, 1, 1, Cosine })
	for name, c := range map[string]struct {
		specs []Spec
		sizes []int
	}{
		"large LSTMs":    {repeatWithSeeds(Spec{Widths: []int{8, 512, 1}, Lookback: 512, BatchSize: 64}, 16), slices.Repeat([]int{1}, 16)},
		"seeds":          {repeatWithSeeds(epochs(3), 40), []int{16, 16, 8}},
		"settings":       {append(repeatWithSeeds(epochs(3), 8), repeatWithSeeds(settings, 8)...), []int{16}},
		"bottlenecks":    {newAutoencoderSweep(8, []int{5}, 3, func(*Spec) {}), []int{15}},
		"epochs":         {append(repeatWithSeeds(epochs(10), 8), repeatWithSeeds(epochs(30), 8)...), []int{16}},
		"long with long": {slices.Repeat([]Spec{epochs(10), epochs(100)}, 12), []int{16, 8}},
		"one much wider": {append(repeatWithSeeds(newSpec(8, 2, 8), 15), newSpec(8, 500, 8)), []int{1, 15}},
		"few and wide":   {repeatWithSeeds(newSpec(80, 32, 16, 3, 16, 32, 80), 3), []int{1, 1, 1}},
	} {
		var sizes []int
		for _, block := range PartitionIntoBlocks(c.specs) {
			sizes = append(sizes, len(block))
		}
		if !slices.Equal(sizes, c.sizes) {
			t.Errorf("%s: sizes = %v, expected %v", name, sizes, c.sizes)
		}
	}
}

func TestSeparateTrainingNeedsEnoughCores(t *testing.T) {
	narrow := newSpec(8, 5, 3, 5, 8)
	wide := newSpec(30, 32, 16, 3, 16, 32, 30)
	for name, c := range map[string]struct {
		block    []Spec
		cores    int
		expected bool
	}{
		"one core":          {repeatWithSeeds(wide, 16), 1, false},
		"one run":           {repeatWithSeeds(wide, 1), 8, false},
		"wide":              {repeatWithSeeds(wide, 16), 2, true},
		"narrow":            {repeatWithSeeds(narrow, 16), 2, false},
		"narrow, each core": {repeatWithSeeds(narrow, 16), 16, true},
	} {
		if actual := IsFasterSeparately(c.block, c.cores); actual != c.expected {
			t.Errorf("%s: %v, expected %v", name, actual, c.expected)
		}
	}
}
