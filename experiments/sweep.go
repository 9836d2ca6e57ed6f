package experiments

import (
	"cmp"
	"slices"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// sweep is one model of one grid block, on one data set: the values of each param.
type sweep struct {
	location config.SourceLocation
	model    model.Descriptor
	data     *domain.Dataset
	axes     [][]*domain.Param // in the order of model.Params
}

func newSweep(block config.GridBlock, descriptor model.Descriptor, data *domain.Dataset) (sweep, error) {
	result := sweep{location: block.SourceLocation, model: descriptor, data: data, axes: make([][]*domain.Param, len(descriptor.Params))}
	for i, param := range descriptor.Params {
		axis, isGiven := block.Axes[param.Name]
		if !isGiven {
			defaultText := param.Default
			if param.GetDataDefault != nil {
				defaultText = cmp.Or(param.GetDataDefault(data), defaultText)
			}
			axis = config.Axis{SourceLocation: block.SourceLocation, Values: []domain.Value{domain.ParseValue(defaultText)}}
		}
		if param.LiteralDefault != nil {
			axis.Values = []domain.Value{*param.LiteralDefault}
			if isGiven {
				axis.Values = axis.Literals
			}
		}
		isSeen := map[domain.Value]bool{}
		for _, value := range axis.Values {
			value, err := param.Parse(value, data)
			if err != nil {
				return result, axis.Errorf("%w", err)
			}
			if !isSeen[value] {
				isSeen[value] = true
				result.axes[i] = append(result.axes[i], &domain.Param{Name: param.Name, Value: value})
			}
		}
	}
	return result, nil
}

// visitCombinations calls visit with each combination of the params that affect a
// run, and its seeds, until visit returns false. chosen is reused between calls.
func (s sweep) visitCombinations(visit func(chosen, seeds []*domain.Param) bool) {
	var chosen []*domain.Param
	getText := func(name string) string {
		if index := slices.IndexFunc(chosen, func(param *domain.Param) bool { return param.Name == name }); index >= 0 {
			return chosen[index].Text
		}
		return ""
	}
	var visitFrom func(axisIndex int, seeds []*domain.Param) bool
	visitFrom = func(axisIndex int, seeds []*domain.Param) bool {
		if axisIndex == len(s.axes) {
			return visit(chosen, seeds)
		}
		switch param := s.model.Params[axisIndex]; {
		case param.Condition != nil && !param.Condition(getText), param.WhenOnData != nil && !param.WhenOnData(getText, s.data):
			return visitFrom(axisIndex+1, seeds)
		case param.Name == model.SeedParam:
			return visitFrom(axisIndex+1, s.axes[axisIndex])
		}
		for _, value := range s.axes[axisIndex] {
			chosen = append(chosen, value)
			shouldContinue := visitFrom(axisIndex+1, seeds)
			chosen = chosen[:len(chosen)-1]
			if !shouldContinue {
				return false
			}
		}
		return true
	}
	visitFrom(0, []*domain.Param{{Value: domain.NewNumberValue(domain.NoSeed)}})
}

// newParams returns a combination as it is stored and hashed: without the implicit
// params that have their defaults. It reports whether all of them do.
func (s sweep) newParams(chosen []*domain.Param) (params domain.Params, hasOnlyImplicitDefaults bool) {
	stored := slices.Clone(chosen)
	hasOnlyImplicitDefaults = true
	for _, param := range s.model.Params {
		if !param.IsImplicit {
			continue
		}
		index := slices.IndexFunc(stored, func(candidate *domain.Param) bool { return candidate.Name == param.Name })
		switch {
		case index < 0:
		case stored[index].Value == domain.ParseValue(param.Default):
			stored = slices.Delete(stored, index, index+1)
		default:
			hasOnlyImplicitDefaults = false
		}
	}
	return domain.NewParams(stored), hasOnlyImplicitDefaults
}
