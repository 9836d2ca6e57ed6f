package model

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/tracker/internal/domain"
)

// A literal is the value of a param that a user's program receives, with its type
// preserved: to scikit-learn, max_features = 1 is one column and 1.0 is all of them.
// Its text is JSON, except that a string is unquoted where that is unambiguous.

// nullLiteral stands for null, which TOML lacks.
const nullLiteral = "None"

// NewLiteral converts a decoded TOML value.
func NewLiteral(decoded any) (domain.Value, error) {
	text, isString := decoded.(string)
	if isString && !json.Valid([]byte(text)) {
		return domain.NewStringValue(text), nil
	}
	encoded, err := json.Marshal(preserveTypes(decoded))
	if err != nil {
		return domain.Value{}, fmt.Errorf("%v cannot be written as JSON; use a number, string, boolean, list or table", decoded)
	}
	value := domain.ParseValue(string(encoded))
	value.Text = string(encoded)
	return value, nil
}

// preserveTypes prepares a value for json.Marshal, which would write the float 1.0 as an integer.
func preserveTypes(decoded any) any {
	switch value := decoded.(type) {
	case string:
		if value == nullLiteral {
			return nil
		}
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if math.IsInf(value, 0) {
			text = strings.NewReplacer("+", "", "Inf", "1e999").Replace(text) // overflows when it is read
		} else if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = preserveTypes(item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, entry := range value {
			entries[key] = preserveTypes(entry)
		}
		return entries
	}
	return decoded
}

// EncodeLiteral returns a literal as JSON.
func EncodeLiteral(literal domain.Value) json.RawMessage {
	if json.Valid([]byte(literal.Text)) {
		return json.RawMessage(literal.Text)
	}
	encoded, _ := json.Marshal(preserveTypes(literal.Text)) // a string always marshals
	return encoded
}

// NewLiteralParam returns a param of a user's program, which accepts any literal.
func NewLiteralParam(name string, defaultValue domain.Value) Param {
	return Param{
		Name:           name,
		Default:        defaultValue.Text,
		LiteralDefault: &defaultValue,
		Parse:          func(value domain.Value, _ *domain.Dataset) (domain.Value, error) { return value, nil },
	}
}
