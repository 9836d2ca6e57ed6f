package factorstats

import (
	"maps"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// maxCorrelationCount bounds the time and memory of one call.
const maxCorrelationCount = 250_000

// The options that select the two sides.
const (
	sideA usererror.Option = "a"
	sideB usererror.Option = "b"
)

var errTooManyCorrelations = usererror.Errorf("that is over %d correlations; narrow %s, %s or %s, as with seed=1..4",
	maxCorrelationCount, sideA, sideB, usererror.Option("where"))

// RunPair is two runs whose features are correlated.
type RunPair struct{ A, B *domain.ExperimentRun }

// Pairing is the runs to be correlated, and how they were paired.
type Pairing struct {
	Pairs []RunPair // those with the same B are adjacent
	// MatchedKeys are the keys on which the runs of each pair agree.
	MatchedKeys []string
	// UnpairedRunCount runs were selected and have no partner. FailedRunCount were selected and have no results.
	UnpairedRunCount, FailedRunCount int
}

// PairRuns pairs the runs of A with those of B. One side alone is paired with itself.
// With neither, the first few bottlenecks are paired with the last of them.
func PairRuns(study *analysis.Study, o Options) (*Pairing, error) {
	runs, err := o.SelectRuns(study)
	if err != nil {
		return nil, err
	}
	if !o.HasSides() {
		return &Pairing{Pairs: listDefaultPairs(study, runs)}, nil
	}
	pairing := &Pairing{}
	a, err := pairing.selectSide(study, runs, sideA, o.A)
	if err != nil {
		return nil, err
	}
	b, err := pairing.selectSide(study, runs, sideB, o.B)
	if err != nil {
		return nil, err
	}
	if a == nil || b == nil {
		for _, run := range slices.Concat(a, b) {
			pairing.Pairs = append(pairing.Pairs, RunPair{A: run, B: run})
		}
		return pairing, nil
	}
	pairing.MatchedKeys = listKeysToMatch(a, b)
	if pairing.Pairs, err = joinRuns(a, b, pairing.MatchedKeys); err != nil {
		return nil, err
	}
	pairedCountA := len(sliceutil.DeduplicateBy(pairing.Pairs, func(pair RunPair) *domain.ExperimentRun { return pair.A }))
	pairing.UnpairedRunCount = len(a) + len(b) - pairedCountA - len(groupPairsByB(pairing.Pairs))
	return pairing, nil
}

// selectSide returns the finished runs that a filter accepts, or nil if it is empty, and counts the failed ones.
func (p *Pairing) selectSide(
	study *analysis.Study, runs []*domain.ExperimentRun, side usererror.Option, filter domain.Filter,
) ([]*domain.ExperimentRun, error) {
	if len(filter) == 0 {
		return nil, nil
	}
	runs, err := filter.SelectRuns(runs)
	if err != nil {
		return nil, usererror.Errorf("%s: %w", side, err)
	}
	done := SelectDoneRuns(runs)
	if len(done) == 0 {
		return nil, usererror.Errorf("%s selects no finished run of %s; `tracker compare` shows what there is",
			side, study.GetReference())
	}
	p.FailedRunCount += len(runs) - len(done)
	return done, nil
}

// listDefaultPairs pairs the first few bottlenecks with the last of them, for one seed
// of each data set's typical sweep. If some data sets have autoencoders, it takes only those.
func listDefaultPairs(study *analysis.Study, runs []*domain.ExperimentRun) (pairs []RunPair) {
	const maxBottleneckCount = 5
	if autoencoders := sliceutil.Filter(runs, HasSeededFeatures); slices.ContainsFunc(autoencoders, analysis.IsDone) {
		runs = autoencoders
	}
	keys := append([]string{"model", "seed"}, ListOtherParams(study)...)
	for _, group := range study.GroupRuns(runs) {
		if !slices.ContainsFunc(group.Runs, analysis.IsDone) {
			continue
		}
		typical := selectTypicalConfiguration(study, group.Runs).DoneRuns[0]
		description := analysis.DescribeRun(typical, keys)
		sweep := sliceutil.Filter(group.Runs, func(run *domain.ExperimentRun) bool {
			return analysis.IsDone(run) && run.Seed == typical.Seed && analysis.DescribeRun(run, keys) == description
		})
		slices.SortFunc(sweep, func(a, b *domain.ExperimentRun) int { return GetBottleneck(a) - GetBottleneck(b) })
		sweep = sweep[:min(len(sweep), maxBottleneckCount)]
		for _, run := range sweep {
			pairs = append(pairs, RunPair{A: run, B: sweep[len(sweep)-1]})
		}
	}
	return pairs
}

// listKeysToMatch returns the keys on which paired runs must agree. One is the seed,
// if the sides have any in common. The others are those that both sides leave
// open: each has several values, and one has all of the other's.
func listKeysToMatch(a, b []*domain.ExperimentRun) []string {
	return sliceutil.Filter(domain.ListKeys(a), func(key string) bool {
		common, valuesB := collectValues(a, key), collectValues(b, key)
		smallerCount := min(len(common), len(valuesB))
		maps.DeleteFunc(common, func(value string, _ bool) bool { return !valuesB[value] })
		switch key {
		case "run", "label":
			return false
		case "seed":
			return len(common) > 0
		}
		return smallerCount > 1 && len(common) == smallerCount
	})
}

func collectValues(runs []*domain.ExperimentRun, key string) map[string]bool {
	values := map[string]bool{}
	for _, run := range runs {
		if value, ok := run.GetValue(key); ok {
			values[value.Text] = true
		}
	}
	return values
}

// joinRuns pairs the runs that agree on every one of the keys that both have.
func joinRuns(a, b []*domain.ExperimentRun, keys []string) (pairs []RunPair, err error) {
	// Values are interned as integers, since a large sweep needs a hundred million comparisons. 0 is absent.
	valueIDs := map[string]int{"": 0}
	encodeRun := func(run *domain.ExperimentRun) []int {
		ids := make([]int, len(keys))
		for i, key := range keys {
			if value, ok := run.GetValue(key); ok {
				if valueIDs[value.Text] == 0 {
					valueIDs[value.Text] = len(valueIDs)
				}
				ids[i] = valueIDs[value.Text]
			}
		}
		return ids
	}
	encodedA := make([][]int, len(a))
	for i, run := range a {
		encodedA[i] = encodeRun(run)
	}
	for _, runB := range b {
		encodedB := encodeRun(runB)
		for i, runA := range a {
			if slices.EqualFunc(encodedA[i], encodedB, func(x, y int) bool { return x == y || x == 0 || y == 0 }) {
				pairs = append(pairs, RunPair{A: runA, B: runB})
			}
		}
		if len(pairs) > maxCorrelationCount {
			return nil, errTooManyCorrelations
		}
	}
	if pairs == nil {
		return nil, usererror.Errorf("no run of %s agrees with one of %s on %s; give each side one value of these",
			sideA, sideB, textformat.JoinNames(keys))
	}
	return pairs, nil
}

func groupPairsByB(pairs []RunPair) [][]RunPair {
	return sliceutil.GroupBy(pairs, func(pair RunPair) *domain.ExperimentRun { return pair.B })
}

// LimitPairs returns at most limit pairs. If there are more, it first keeps only
// the lowest seed of each side's configurations.
func LimitPairs(pairs []RunPair, limit int) []RunPair {
	if len(pairs) <= limit {
		return pairs
	}
	type configuration struct{ dataset, model, params string }
	getConfiguration := func(run *domain.ExperimentRun) configuration {
		return configuration{dataset: run.DatasetName, model: run.Model, params: run.Params.GetJSON()}
	}
	lowestSeeds := sliceutil.DeduplicateBy(pairs, func(pair RunPair) [2]configuration {
		return [2]configuration{getConfiguration(pair.A), getConfiguration(pair.B)}
	})
	return lowestSeeds[:min(limit, len(lowestSeeds))]
}
