package analysis

import (
	"cmp"
	"slices"

	"example.com/tracker/report/significance"
)

// ModelConfidenceSet is the model confidence set of one group, at every level.
type ModelConfidenceSet struct {
	Comparison  *ModelComparison
	Sample      *Sample // the dates that all the candidates share
	Outcome     significance.Outcome
	BlockLength int // in dates
	Seed        uint64
	// Members are in descending order of P. The set with confidence 1-α holds those whose P is above α.
	Members []ConfidenceSetMember
}

// ConfidenceSetMember is a candidate and its p-value, which is NaN unless the Outcome is Tested.
type ConfidenceSetMember struct {
	*Candidate
	P float64
}

// ComputeConfidenceSets returns the model confidence set of each group. seed is the bootstrap's.
func (set StudySet) ComputeConfidenceSets(options TestOptions, seed uint64) ([]ModelConfidenceSet, error) {
	scopes, err := set.newTestScopes(options, false)
	if err != nil {
		return nil, err
	}
	var confidenceSets []ModelConfidenceSet
	for _, scope := range scopes {
		for _, comparison := range scope.listShown() {
			confidenceSet, err := comparison.filteredComparison.computeConfidenceSet(seed)
			if err != nil {
				return nil, err
			}
			confidenceSets = append(confidenceSets, confidenceSet)
		}
	}
	return confidenceSets, nil
}

func (c *ModelComparison) computeConfidenceSet(seed uint64) (ModelConfidenceSet, error) {
	if err := c.requirePair(); err != nil {
		return ModelConfidenceSet{}, err
	}
	var configurations []*RunAggregate
	for _, candidate := range c.Candidates {
		configurations = append(configurations, candidate.RunAggregate)
	}
	sample := c.Sample.selectCommonDates(configurations...)
	if err := sample.requireDates(); err != nil {
		return ModelConfidenceSet{}, err
	}
	losses := make([][]float64, len(c.Candidates))
	for i, candidate := range c.Candidates {
		var err error
		if losses[i], err = c.computeLosses(candidate, sample); err != nil {
			return ModelConfidenceSet{}, err
		}
	}
	result := significance.ComputeConfidenceSet(losses, c.GetGroup().Horizon, seed)
	confidenceSet := ModelConfidenceSet{
		Comparison:  c,
		Sample:      sample,
		Outcome:     result.Outcome,
		BlockLength: result.BlockLength,
		Seed:        seed,
	}
	for i, candidate := range c.Candidates {
		confidenceSet.Members = append(confidenceSet.Members, ConfidenceSetMember{Candidate: candidate, P: result.P[i]})
	}
	slices.SortStableFunc(confidenceSet.Members, func(a, b ConfidenceSetMember) int { return cmp.Compare(b.P, a.P) })
	return confidenceSet, nil
}
