package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

func (o Overrides) applyOverrides(root *node, models []model.Descriptor) error {
	if o.Data != "" {
		names := root.getEntry("data").listKeys()
		if len(names) != 1 {
			return usererror.Errorf(
				"--data needs a config with one data set, and %s has %d; use --set data.NAME.source=FILE",
				root.SourceLocation,
				len(names),
			)
		}
		source := &node{SourceLocation: "--data", scalar: o.Data, isOverridden: true}
		if err := setData(root, names[0], "source", source); err != nil {
			return err
		}
	}
	// The models come first, since they decide which blocks take the other keys.
	for _, modelPass := range []bool{true, false} {
		for _, text := range o.Assignments {
			key, value, ok := strings.Cut(text, "=")
			if key, value = strings.TrimSpace(key), strings.TrimSpace(value); !ok || value == "" {
				return usererror.Errorf("--set %s: write KEY=VALUE, such as seed=1..64", text)
			}
			if strings.EqualFold(key, "model") != modelPass {
				continue
			}
			if err := applyOverride(root, key, value, models); err != nil {
				return err
			}
		}
	}
	return nil
}

func applyOverride(root *node, key, text string, models []model.Descriptor) error {
	location := SourceLocation("--set " + key)
	lower := strings.ToLower(key)
	dataKeys := slices.Concat(ListDataKeys(domain.ForecastTask), ListDataKeys(domain.FactorTask))
	gridKeys := append(listParamNames(models), "model")
	switch {
	case lower == "name" || lower == "metric":
		root.table[lower] = &node{SourceLocation: location, scalar: strings.Trim(text, `"'`)}
		return nil
	case slices.Contains(gridKeys, lower):
		if decimalCommaPattern.MatchString(text) {
			return location.Errorf(
				"%q looks like one number with a comma in it; commas part a list, so write 0.001 or 1000",
				text,
			)
		}
		return setParam(root, lower, parseOverride(location, text, true), models)
	case strings.HasPrefix(lower, "data."):
		name, rest, _ := strings.Cut(key[len("data."):], ".")
		return setData(root, name, rest, parseOverride(location, text, isNameList(rest)))
	case slices.Contains(dataKeys, strings.Split(lower, ".")[0]):
		for _, name := range root.getEntry("data").listKeys() {
			if err := setData(root, name, key, parseOverride(location, text, isNameList(key))); err != nil {
				return err
			}
		}
		return nil
	}
	return location.Errorf(
		"unknown key; %s",
		usererror.SuggestName(key, slices.Concat(gridKeys, dataKeys, []string{"name", "metric"})),
	)
}

var decimalCommaPattern = regexp.MustCompile(`\d,0\d`)

// isNameList reports whether a data key, such as curve or panels.macro.columns, lists series.
func isNameList(key string) bool {
	key = strings.ToLower(key)
	isPanelColumns := strings.HasPrefix(key, "panels.") && strings.HasSuffix(key, ".columns")
	return isPanelColumns || key == "columns" || key == "curve" || key == "target"
}

// parseOverride reads a TOML value or, since shells remove quotes, bare words.
func parseOverride(location SourceLocation, text string, isList bool) *node {
	var document struct{ Value any }
	var positions keyPositions
	assignment := []byte("value = " + text)
	if toml.Unmarshal(assignment, &document) == nil {
		positions = findKeyPositions(assignment)
	} else {
		document.Value = text
		if isList && strings.ContainsAny(text, ",[") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			var items []any
			for item := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
				items = append(items, parseOverride(location, strings.Trim(item, " []"), false).toPlainValue())
			}
			document.Value = items
		}
	}
	n := newNode(document.Value, []string{"value"}, location, func(path []string) (SourceLocation, int) {
		return location, positions.getPosition(path).order
	})
	n.isOverridden = true
	return n
}

// setData sets a key, or an entry such as inputs.CPI or panels.macro.source, of one data set.
func setData(root *node, name, key string, value *node) error {
	table := root.getEntry("data").getEntry(name)
	if table == nil || key == "" {
		return value.Errorf(
			"write data.NAME.KEY, where NAME is one of: %s",
			strings.Join(root.getEntry("data").listKeys(), ", "),
		)
	}
	if err := table.lowercaseKeys(); err != nil {
		return err
	}
	key, entry, isNested := strings.Cut(key, ".")
	path := []string{strings.ToLower(key)}
	if panelName, panelKey, found := strings.Cut(entry, "."); found && path[0] == "panels" {
		if panel := table.getEntry("panels").getEntry(panelName); panel != nil {
			if err := panel.lowercaseKeys(); err != nil {
				return err
			}
		}
		path = append(path, panelName, strings.ToLower(panelKey))
	} else if isNested {
		path = append(path, entry)
	}
	setEntry(table, path, value)
	if path[0] == "target" {
		return removeUnlistedTargets(table, value)
	}
	return nil
}

// setEntry sets a nested entry of a table, and marks the tables on its path as overridden.
// The entry keeps the order of the one that it replaces, or else comes last.
func setEntry(table *node, path []string, value *node) {
	for _, key := range path[:len(path)-1] {
		if inner := table.getEntry(key); inner == nil || inner.table == nil {
			table.table[key] = &node{SourceLocation: value.SourceLocation, table: map[string]*node{}}
		}
		table = table.table[key]
		table.isOverridden = true
	}
	key := path[len(path)-1]
	if replaced := table.getEntry(key); replaced != nil {
		value.order = replaced.order
	} else {
		for _, sibling := range table.table {
			value.order = max(value.order, sibling.order+1)
		}
	}
	table.table[key] = value
}

// removeUnlistedTargets makes an override of target choose among the computed targets too.
func removeUnlistedTargets(table, target *node) error {
	names, err := target.readTextList()
	computed := table.getEntry("targets")
	if err != nil || computed == nil {
		return err
	}
	maps.DeleteFunc(computed.table, func(name string, _ *node) bool { return !slices.Contains(names, name) })
	if len(computed.table) == 0 {
		delete(table.table, "targets")
	}
	return nil
}

// setParam changes every block that takes the key. A block with new models
// loses the keys that only its old ones took.
func setParam(root *node, key string, value *node, models []model.Descriptor) error {
	used := false
	for _, block := range root.getEntry("grid").listItems() {
		if err := block.lowercaseKeys(); err != nil {
			return err
		}
		if key == "model" {
			block.table[key] = value
		}
		chosen, err := readModels(block, models)
		if err != nil {
			return err
		}
		acceptedKeys := append(listParamNames(chosen), "model", "data")
		if slices.Contains(acceptedKeys, key) {
			block.table[key] = value
			block.isOverridden = true
			used = true
		}
		for _, old := range block.listKeys() {
			if key == "model" && !slices.Contains(acceptedKeys, old) {
				delete(block.table, old)
			}
		}
	}
	if !used {
		return value.Errorf("no model in the config's grid takes it; `tracker models` lists what each model takes")
	}
	return nil
}
