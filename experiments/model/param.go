package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// SeedParam names the param that is stored as a run's seed.
const SeedParam = "seed"

// Param is a key of a grid block.
type Param struct {
	Name    string
	Default string
	Help    string
	// GetDataDefault, if set, returns the default for a data set, where that differs from Default.
	GetDataDefault func(*domain.Dataset) string
	// Parse checks a value, and returns the canonical spelling that is hashed.
	Parse Parser
	// Condition, if set, reports whether the param affects a run, given the params
	// before it. A param that does not is dropped, and multiplies nothing.
	Condition Condition
	// WhenOnData, if set, is a further condition that also depends on the data set.
	WhenOnData func(getText func(name string) string, data *domain.Dataset) bool
	// IsImplicit is set if the default is neither stored nor hashed, so that adding
	// the param to a released model changes no run id.
	IsImplicit bool
	// LiteralDefault is set if the param's values are literals: see NewLiteral.
	LiteralDefault *domain.Value
}

// Condition is a predicate over the text of a run's params.
type Condition func(getText func(name string) string) bool

// Parser checks a value for use on a data set.
type Parser func(value domain.Value, data *domain.Dataset) (domain.Value, error)

// ParamParser is implemented by the type of a param that has its own syntax.
type ParamParser interface {
	ParseParam(value domain.Value, data *domain.Dataset) (domain.Value, error)
}

// DataDefaulter is implemented by the type of a param whose default depends on the data set.
type DataDefaulter interface {
	// GetDataDefault returns "" where the default tag applies.
	GetDataDefault(data *domain.Dataset) string
}

// DataConditioner is implemented by the type of a param that affects a run only on some data sets.
type DataConditioner interface {
	AffectsRun(getText func(name string) string, data *domain.Dataset) bool
}

// NewIntParser accepts the integers from low to high.
func NewIntParser(low, high float64) Parser {
	return NewNumberParser(fmt.Sprintf("an integer from %.0f to %.0f", low, high), func(x float64) bool {
		return x == math.Trunc(x) && low <= x && x <= high
	})
}

// NewNumberParser accepts the numbers that isValid does. description says which those are.
func NewNumberParser(description string, isValid func(float64) bool) Parser {
	return func(value domain.Value, _ *domain.Dataset) (domain.Value, error) {
		if !value.IsNumeric || !isValid(value.Number) {
			return value, fmt.Errorf("%q is not valid; use %s", value.Text, description)
		}
		return value, nil
	}
}

// NewChoiceParser accepts the given words, in any letter case.
func NewChoiceParser(choices ...string) Parser {
	return func(value domain.Value, _ *domain.Dataset) (domain.Value, error) {
		choice := strings.ToLower(value.Text)
		if !slices.Contains(choices, choice) {
			return value, fmt.Errorf("%q is not known; %s", value.Text, usererror.SuggestName(choice, choices))
		}
		return domain.NewStringValue(choice), nil
	}
}
