package model

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/domain"
)

// ListParams returns the params that a struct declares, in order. A field is an
// integer, a float64 or a string, or a type derived from one, with these tags:
//
//	param:"name"       the config key; "seed" receives the run's seed
//	default:"value"
//	help:"text"
//	range:"[0,1)"      the valid numbers; a round bracket excludes its bound
//	choices:"a,b"      the valid words
//	when:"name=a,b"    it affects a run only if an earlier param has one of the values; != negates
//	implicit:"true"    see Param.IsImplicit
//
// A type that implements ParamParser needs neither range nor choices. A struct
// field contributes its own fields, and its when tag applies to all of them.
func ListParams[P any]() []Param {
	var params []Param
	for _, field := range listFields[P]() {
		params = append(params, field.Param)
	}
	return params
}

// paramField is a param and its position in a struct.
type paramField struct {
	Param
	index []int
}

func listFields[P any]() []paramField { return appendFields(nil, reflect.TypeFor[P](), nil, nil) }

func appendFields(fields []paramField, structType reflect.Type, parentIndex []int, parentCondition Condition) []paramField {
	for field := range structType.Fields() {
		index := slices.Concat(parentIndex, field.Index)
		condition := combineConditions(parentCondition, parseConditionTag(field.Tag.Get("when")))
		if field.Type.Kind() == reflect.Struct {
			fields = appendFields(fields, field.Type, index, condition)
			continue
		}
		param := Param{
			Name:       field.Tag.Get("param"),
			Default:    field.Tag.Get("default"),
			Help:       field.Tag.Get("help"),
			Parse:      newFieldParser(field),
			Condition:  condition,
			IsImplicit: field.Tag.Get("implicit") == "true",
		}
		if defaulter, isDefaulter := reflect.TypeAssert[DataDefaulter](reflect.Zero(field.Type)); isDefaulter {
			param.GetDataDefault = defaulter.GetDataDefault
		}
		if conditioner, isConditioner := reflect.TypeAssert[DataConditioner](reflect.Zero(field.Type)); isConditioner {
			param.WhenOnData = conditioner.AffectsRun
		}
		if param.Name == "" {
			panic(fmt.Sprintf("model: field %s of %s has no param tag", field.Name, structType))
		}
		fields = append(fields, paramField{Param: param, index: index})
	}
	return fields
}

func parseConditionTag(tag string) Condition {
	if tag == "" {
		return nil
	}
	name, valueList, _ := strings.Cut(tag, "=")
	name, isNegated := strings.CutSuffix(name, "!")
	values := strings.Split(valueList, ",")
	return func(getText func(string) string) bool { return slices.Contains(values, getText(name)) != isNegated }
}

func combineConditions(first, second Condition) Condition {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(getText func(string) string) bool { return first(getText) && second(getText) }
}

var rangeTagPattern = regexp.MustCompile(`^([\[(])([^,]+),([^,]+)([\])])$`)

func newFieldParser(field reflect.StructField) Parser {
	zero := reflect.Zero(field.Type)
	if parser, isParser := reflect.TypeAssert[ParamParser](zero); isParser {
		return parser.ParseParam
	}
	if choices := field.Tag.Get("choices"); choices != "" {
		return NewChoiceParser(strings.Split(choices, ",")...)
	}
	match := rangeTagPattern.FindStringSubmatch(field.Tag.Get("range"))
	if match == nil {
		panic(fmt.Sprintf("model: field %s needs a range tag, a choices tag or a ParseParam method", field.Name))
	}
	low, lowErr := strconv.ParseFloat(match[2], 64)
	high, highErr := strconv.ParseFloat(match[3], 64)
	if lowErr != nil || highErr != nil {
		panic(fmt.Sprintf("model: the range tag of field %s has a bound that is not a number", field.Name))
	}
	if zero.CanInt() {
		return NewIntParser(low, high)
	}
	includesLow := match[1] == "["
	includesHigh := match[4] == "]"
	lowText := "above " + match[2]
	if includesLow {
		lowText = "of at least " + match[2]
	}
	highText := "below " + match[3]
	if includesHigh {
		highText = "at most " + match[3]
	}
	return NewNumberParser(fmt.Sprintf("a number %s and %s", lowText, highText), func(x float64) bool {
		return low < x && x < high || includesLow && x == low || includesHigh && x == high
	})
}

// decodeFields returns a run's params as a struct. A param that does not affect the run is zero.
func decodeFields[P any](fields []paramField, run domain.RunSpec) (P, error) {
	var params P
	structValue := reflect.ValueOf(&params).Elem()
	for _, field := range fields {
		value, isPresent := run.Params.GetValue(field.Name)
		if field.Name == SeedParam {
			value = domain.Value{Number: float64(run.Seed), IsNumeric: true}
			isPresent = run.Seed != domain.NoSeed
		}
		if !isPresent {
			continue
		}
		switch target := structValue.FieldByIndex(field.index); {
		case target.CanInt():
			target.SetInt(int64(value.Number))
		case target.CanFloat():
			target.SetFloat(value.Number)
		case target.Kind() == reflect.String:
			target.SetString(value.Text)
		default:
			return params, fmt.Errorf("param %s has the unsupported type %s", field.Name, target.Type())
		}
	}
	return params, nil
}
