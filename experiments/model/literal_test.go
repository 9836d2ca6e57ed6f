package model

import (
	"math"
	"testing"

	"example.com/tracker/internal/domain"
)

func TestLiteralKeepsItsTypeThroughStorage(t *testing.T) {
	for expectedJSON, decoded := range map[string]any{
		`1`:                int64(1),
		`1.0`:              1.0,
		`1e-07`:            1e-7,
		`9007199254740993`: int64(9007199254740993),
		`1e999`:            math.Inf(1),
		`true`:             true,
		`"true"`:           "true",
		`"3"`:              "3",
		`"none"`:           "none",
		`null`:             "None",
		`[8,2.0,null]`:     []any{int64(8), 2.0, "None"},
		`{"a":"b c"}`:      map[string]any{"a": "b c"},
	} {
		literal, err := NewLiteral(decoded)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := domain.ParseParams(domain.NewParams([]*domain.Param{{Name: "x", Value: literal}}).GetJSON())
		restored, _ := stored.GetValue("x")
		if actual := string(EncodeLiteral(restored)); err != nil || actual != expectedJSON {
			t.Errorf("%#v is sent as %s, with error %v; expected %s", decoded, actual, err, expectedJSON)
		}
	}
}
