package model

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// InputSelection is a value of the param inputs: all, none, or names joined by +.
type InputSelection string

// The selections that name no input. The empty value acts as NoInputs.
const (
	AllInputs InputSelection = "all"
	NoInputs  InputSelection = "none"
)

// IncludesInput reports whether the selection holds the named input.
func (s InputSelection) IncludesInput(name string) bool {
	return s == AllInputs || slices.Contains(strings.Split(string(s), "+"), name)
}

// ParseParam implements ParamParser. It sorts the names, and writes every input as all.
func (InputSelection) ParseParam(value domain.Value, data *domain.Dataset) (domain.Value, error) {
	var declaredNames, selectedNames []string
	for _, input := range data.Settings.Inputs {
		declaredNames = append(declaredNames, input.Name)
	}
	for _, panel := range data.Settings.Panels {
		declaredNames = append(declaredNames, panel.Name)
	}
	switch InputSelection(strings.ToLower(value.Text)) {
	case AllInputs:
		selectedNames = declaredNames
	case NoInputs:
	default:
		for name := range strings.SplitSeq(value.Text, "+") {
			name = strings.TrimSpace(name)
			if !slices.Contains(declaredNames, name) {
				validNames := slices.Concat(declaredNames, []string{string(AllInputs), string(NoInputs)})
				return value, fmt.Errorf("no input is called %q; %s", name, usererror.SuggestName(name, validNames))
			}
			selectedNames = append(selectedNames, name)
		}
	}
	selectedNames = slices.Compact(slices.Sorted(slices.Values(selectedNames)))
	switch len(selectedNames) {
	case 0:
		return domain.NewStringValue(string(NoInputs)), nil
	case len(declaredNames):
		return domain.NewStringValue(string(AllInputs)), nil
	}
	return domain.NewStringValue(strings.Join(selectedNames, "+")), nil
}
