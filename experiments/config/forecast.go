package config

import (
	"slices"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// Target is a series to forecast.
type Target struct {
	Name       string
	Expression string // empty if Name is a column of the source
}

var forecastDataKeys = []string{"target", "targets", "benchmark", "inputs", "panels", "delays", "curve", "averaged"}

// readForecastKeys reads the keys of a [data.NAME] table that only a forecast study has.
func (d *Data) readForecastKeys(r *tableReader, directory string) error {
	listedNames := readKey(r, "target", (*node).readTextList)
	d.Targets = mergeTargets(listedNames, readKey(r, "targets", readComputedTargets))
	benchmark := readKey(r, "benchmark", newChoiceReader("random_walk", "mean"))
	if benchmark == "mean" {
		d.Benchmark = domain.RoleHistoricalMean
	}
	d.Inputs = readKey(r, "inputs", readInputs)
	d.Panels = readKey(r, "panels", func(n *node) ([]Panel, error) { return readPanels(n, d.Inputs, directory) })
	d.Delays = readKey(r, "delays", readDelays)
	d.Curve = readKey(r, "curve", (*node).readTextList)
	d.IsAveraged = readKey(r, "averaged", readBool)
	switch {
	case r.err != nil:
		return r.err
	case len(d.Targets) == 0 || slices.Contains(listedNames, ""):
		return d.table.Errorf(`target is missing; add target = "COLUMN", the series to forecast`)
	case benchmark == "" && d.table.getEntry("targets") != nil:
		return d.GetLocation("targets").
			Errorf(`computed targets need a benchmark; above this table add benchmark = "mean" ` +
				`for returns or changes, or benchmark = "random_walk" for levels such as a spread`)
	}
	return nil
}

// mergeTargets returns the targets that the key target lists, each of which is a
// computed target or else a column, followed by the other computed targets.
func mergeTargets(listedNames []string, computed []Target) []Target {
	var targets []Target
	for _, name := range listedNames {
		target := Target{Name: name}
		if index := slices.IndexFunc(computed, func(other Target) bool { return other.Name == name }); index >= 0 {
			target = computed[index]
		}
		targets = append(targets, target)
	}
	for _, target := range computed {
		if !slices.Contains(listedNames, target.Name) {
			targets = append(targets, target)
		}
	}
	return targets
}

var getTargetNamePattern = compileOnFirstUse(`^[\pL\d_]([\pL\d_ ./%()-]*[\pL\d_%)])?$`)

func readComputedTargets(n *node) ([]Target, error) {
	if n.table == nil {
		return nil, n.Errorf(
			`targets must be a table; under [data.NAME.targets] write lines such as slope = '"10Y" - "2Y"', ` +
				`or list plain columns as target = ["2Y", "10Y"]`,
		)
	}
	n.isOrdered = true
	var targets []Target
	for _, name := range n.listKeysInOrder() {
		entry := n.getEntry(name)
		if !getTargetNamePattern().MatchString(name) {
			return nil, entry.Errorf("%q cannot name a target; use letters, digits and _, as in rx5", name)
		}
		expression, err := entry.readText()
		if err != nil {
			return nil, err
		}
		if expression == "" {
			return nil, entry.Errorf(`the expression is empty; write one such as '"10Y" - "2Y"'`)
		}
		targets = append(targets, Target{Name: name, Expression: expression})
	}
	return targets, nil
}

// checkInputName refuses the name of an input or a panel that the param inputs could not select.
func checkInputName(name string, location SourceLocation) error {
	if lower := strings.ToLower(name); lower == "all" || lower == "none" || name == "" || strings.ContainsAny(name, "+,") {
		return location.Errorf(`an input's name cannot be "all" or "none", or hold + or a comma; rename it`)
	}
	return nil
}

func readInputs(n *node) (inputs []domain.Input, err error) {
	if n.table == nil {
		return nil, n.Errorf(
			`inputs must be a table; under [data.NAME.inputs] write lines such as CPI = "logdiff(CPIAUCSL)"`,
		)
	}
	for _, name := range n.listKeys() {
		entry := n.getEntry(name)
		if err := checkInputName(name, entry.SourceLocation); err != nil {
			return nil, err
		}
		expression, err := entry.readText()
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, domain.Input{Name: name, Expression: expression})
	}
	return inputs, nil
}

func readDelays(n *node) (delays []domain.Delay, err error) {
	if n.table == nil {
		return nil, n.Errorf("delays must name each series, as in delays = { CPIAUCSL = 1 }")
	}
	for _, name := range n.listKeys() {
		rowCount, err := readDelay(n.getEntry(name))
		if err != nil {
			return nil, err
		}
		delays = append(delays, domain.Delay{Series: name, Rows: rowCount})
	}
	return delays, nil
}

func readDelay(n *node) (int, error) {
	rowCount, err := n.parseValue(model.NewIntParser(0, 1e6))
	return int(rowCount.Number), err
}
