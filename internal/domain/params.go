package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is a param's value: a number or a string. Equal values compare equal.
type Value struct {
	Text      string // canonical spelling, of numbers too
	Number    float64
	IsNumeric bool
}

// NewStringValue returns a value that is text.
func NewStringValue(text string) Value { return Value{Text: text} }

// NewNumberValue returns a value that is a finite number.
func NewNumberValue(x float64) Value {
	if x == 0 {
		x = 0 // not -0
	}
	format := byte('g')
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		format = 'f'
	}
	return Value{Text: strconv.FormatFloat(x, format, -1, 64), Number: x, IsNumeric: true}
}

// ParseValue reads text as a finite number if it is one, and otherwise as a string.
func ParseValue(text string) Value {
	if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) {
		return NewNumberValue(x)
	}
	return NewStringValue(text)
}

// Compare orders numbers by size, before strings in alphabetical order.
func (v Value) Compare(w Value) int {
	switch {
	case v.IsNumeric && w.IsNumeric:
		return cmp.Compare(v.Number, w.Number)
	case v.IsNumeric:
		return -1
	case w.IsNumeric:
		return 1
	}
	return strings.Compare(v.Text, w.Text)
}

// Param is one setting of a run.
type Param struct {
	Name string
	Value
}

// Params are the settings that affect a run, other than its seed. Make them
// with NewParams; runs that differ only in seed may share one.
type Params struct {
	entries []*Param // pointers, since a large grid repeats few values
	json    string
}

// NewParams orders list by name, and keeps it.
func NewParams(list []*Param) Params {
	slices.SortFunc(list, func(a, b *Param) int { return strings.Compare(a.Name, b.Name) })
	text := []byte{'{'}
	for i, p := range list {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(appendJSONString(text, p.Name), ':')
		if p.IsNumeric {
			text = append(text, p.Text...)
		} else {
			text = appendJSONString(text, p.Text)
		}
	}
	return Params{list, string(append(text, '}'))}
}

func appendJSONString(to []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	return append(to, quoted...)
}

// ParseParams reads the text that GetJSON gives.
func ParseParams(text string) (Params, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		return Params{}, err
	}
	list := make([]*Param, 0, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value, err := parseJSONValue(fields[name])
		if err != nil {
			return Params{}, err
		}
		list = append(list, &Param{Name: name, Value: value})
	}
	return Params{entries: list, json: text}, nil
}

// parseJSONValue reads a valid JSON number or string. A number keeps its
// spelling, since 1.0 is not 1 to a user's program.
func parseJSONValue(raw json.RawMessage) (value Value, err error) {
	if raw[0] == '"' && !bytes.ContainsRune(raw, '\\') {
		return NewStringValue(string(raw[1 : len(raw)-1])), nil
	}
	if number, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return Value{Text: string(raw), Number: number, IsNumeric: true}, nil
	}
	err = json.Unmarshal(raw, &value.Text)
	return value, err
}

// WithImplicit returns the params with one more, which has its default. GetJSON does not include it.
func (p Params) WithImplicit(param *Param) Params {
	index, _ := slices.BinarySearchFunc(
		p.entries,
		param.Name,
		func(existing *Param, name string) int { return strings.Compare(existing.Name, name) },
	)
	return Params{entries: slices.Insert(slices.Clone(p.entries), index, param), json: p.json}
}

// GetList returns the params in order of name. The caller must not change it.
func (p Params) GetList() []*Param { return p.entries }

// GetJSON returns the canonical text that is stored and hashed.
func (p Params) GetJSON() string { return p.json }

// GetValue returns a param's value, and false if it does not affect the run.
func (p Params) GetValue(name string) (Value, bool) {
	for _, param := range p.entries {
		if param.Name == name {
			return param.Value, true
		}
	}
	return Value{}, false
}

// GetText returns a param's spelling, or "" if it is absent.
func (p Params) GetText(name string) string {
	v, _ := p.GetValue(name)
	return v.Text
}

// GetFloat returns a numeric param, or 0 if it is absent or a string.
func (p Params) GetFloat(name string) float64 {
	v, _ := p.GetValue(name)
	return v.Number
}

// GetInt is GetFloat for an integer.
func (p Params) GetInt(name string) int { return int(p.GetFloat(name)) }
