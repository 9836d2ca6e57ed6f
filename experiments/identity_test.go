package experiments

import (
	"testing"

	"example.com/tracker/internal/domain"
)

// Files hold these ids, so a change to the digest would have every run computed again.
func TestTheIDOfARunNeverChanges(t *testing.T) {
	params := domain.NewParams([]*domain.Param{
		{Name: "learning_rate", Value: domain.ParseValue("1e-3")}, {Name: "activation", Value: domain.NewStringValue("tanh")},
	})
	// echo 'abc "ae" 2 {"activation":"tanh","learning_rate":0.001} 7' | sha256sum
	const expected = "f93795ee7adb7ebb"
	if actual := ComputeRunID(domain.RunSpec{DatasetKey: "abc", Model: "ae", AlgorithmVersion: 2, Params: params, Seed: 7}); actual.String() != expected {
		t.Errorf("the id is %s, expected %s", actual, expected)
	}
}
