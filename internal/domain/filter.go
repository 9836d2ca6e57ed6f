package domain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/usererror"
)

// Filter is a list of --where conditions, all of which must hold.
type Filter []condition

type condition struct {
	key, operator string
	values        []valueRange
	listText      string // the values as typed, without spaces, which match a param whose value is that list
}

// valueRange is the values from low to high. A single value is both.
type valueRange struct{ minimum, maximum Value }

var conditionPattern = regexp.MustCompile(`^\s*(\w+)\s*(!=|<=|>=|==?|<|>)\s*(\S.*)$`)

// ParseFilter reads conditions such as bottleneck<4, activation=tanh,relu,
// seed=1..8, model!=pca and tag=best.
func ParseFilter(conditions []string) (Filter, error) {
	var filter Filter
	for _, text := range conditions {
		m := conditionPattern.FindStringSubmatch(text)
		if m == nil {
			return nil, usererror.Errorf(
				"%q is not a condition; write KEY=VALUE, or use !=, <, <=, > or >= (in quotes, for the shell)",
				text,
			)
		}
		c := condition{key: strings.ToLower(m[1]), operator: strings.Replace(m[2], "==", "=", 1)}
		c.listText = strings.ReplaceAll(m[3], " ", "")
		for item := range strings.SplitSeq(strings.Trim(m[3], "[] "), ",") {
			c.values = append(c.values, parseValueRange(strings.Trim(item, `"' `)))
		}
		if first := c.values[0]; c.isInequality() && (len(c.values) > 1 || !first.minimum.IsNumeric || first.minimum != first.maximum) {
			return nil, usererror.Errorf("in %q, %s needs one number", text, c.operator)
		}
		filter = append(filter, c)
	}
	return filter, nil
}

func parseValueRange(text string) valueRange {
	if low, high, ok := strings.Cut(text, ".."); ok {
		if s := (valueRange{ParseValue(low), ParseValue(high)}); s.minimum.IsNumeric && s.maximum.IsNumeric {
			return s
		}
	}
	v := ParseValue(text)
	v.Text = text // a name or id that looks like a number is matched as typed
	return valueRange{v, v}
}

func (c condition) isInequality() bool { return c.operator != "=" && c.operator != "!=" }

func (c condition) matchesValue(v Value) bool {
	if c.isInequality() {
		order := v.Compare(c.values[0].minimum)
		return v.IsNumeric && strings.Contains(c.operator, [...]string{"<", "=", ">"}[order+1])
	}
	isListed := slices.ContainsFunc(c.values, func(s valueRange) bool {
		switch {
		case c.key == "run":
			return s.minimum.Text != "" && strings.HasPrefix(v.Text, strings.ToLower(s.minimum.Text))
		case strings.HasPrefix(v.Text, "[") && v.Text == c.listText:
			return true
		case v.IsNumeric && s.minimum.IsNumeric:
			return s.minimum.Number <= v.Number && v.Number <= s.maximum.Number
		case c.key == "dataset" || c.key == "tag":
			return v.Text == s.minimum.Text
		case setSeparators[c.key] != "":
			return hasSameElements(v.Text, s.minimum.Text, setSeparators[c.key])
		}
		return strings.EqualFold(v.Text, s.minimum.Text)
	})
	return isListed == (c.operator == "=")
}

// setSeparators has the params whose values are sets of names. They are stored sorted, which a config need not be.
var setSeparators = map[string]string{"inputs": "+", "train_on": "+", "members": " "}

// hasSameElements reports whether two lists have the same names, in any order and letter case.
func hasSameElements(a, b, separator string) bool {
	sortElements := func(list string) []string {
		return slices.Sorted(strings.SplitSeq(strings.ToLower(list), separator))
	}
	return slices.Equal(sortElements(a), sortElements(b))
}

func (c condition) matchesRun(m *ExperimentRun, keepRunsWithoutKey bool) bool {
	if c.key == "tag" {
		isNegated := c.operator == "!="
		return isNegated != slices.ContainsFunc(m.Tags, func(t Tag) bool { return c.matchesValue(NewStringValue(t.Name)) != isNegated })
	}
	if v, ok := m.GetValue(c.key); ok {
		return c.matchesValue(v)
	}
	return keepRunsWithoutKey || c.operator == "!="
}

// RequestsStatus reports whether a condition asks for a status by name.
func (f Filter) RequestsStatus(status Status) bool {
	return slices.ContainsFunc(f, func(c condition) bool {
		return c.key == "status" && c.operator == "=" && c.matchesValue(NewStringValue(string(status)))
	})
}

// SelectRuns returns the runs that meet every condition. A run that lacks a param
// meets only != on it. A key that no run has is an input error.
func (f Filter) SelectRuns(runs []*ExperimentRun) ([]*ExperimentRun, error) {
	return f.filterRuns(runs, false)
}

// SelectComparableRuns is SelectRuns for tests between models, where a condition on a param must
// leave the models that lack it: segments=4 keeps random_walk. A value that no
// run has is then an input error, since it would quietly drop a model.
func (f Filter) SelectComparableRuns(runs []*ExperimentRun) ([]*ExperimentRun, error) {
	selected, err := f.filterRuns(runs, true)
	for _, c := range f {
		if err == nil && len(runs) > 0 && !slices.ContainsFunc(runs, func(m *ExperimentRun) bool { return c.matchesRun(m, false) }) {
			err = usererror.Errorf("no run has %s %s %s; `tracker compare` shows the values that were tried",
				c.key, c.operator, strconv.Quote(c.values[0].minimum.Text))
		}
	}
	return selected, err
}

func (f Filter) filterRuns(runs []*ExperimentRun, keepRunsWithoutKey bool) ([]*ExperimentRun, error) {
	if len(f) == 0 || len(runs) == 0 {
		return runs, nil
	}
	keys := append(ListKeys(runs), "tag")
	for _, c := range f {
		if !slices.Contains(keys, c.key) {
			return nil, usererror.Errorf("no run has the key %q; %s", c.key, usererror.SuggestName(c.key, keys))
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(m *ExperimentRun) bool {
		return slices.ContainsFunc(f, func(c condition) bool { return !c.matchesRun(m, keepRunsWithoutKey) })
	}), nil
}
