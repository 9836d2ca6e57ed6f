package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// MaxRuns limits a config's grid.
const MaxRuns = 1_000_000

// GridBlock is one [[grid]] table.
type GridBlock struct {
	SourceLocation
	Models []model.Descriptor
	Data   []string // the data sets that it runs on
	Axes   map[string]Axis
}

// Axis is the values that a block gives a param.
type Axis struct {
	SourceLocation
	Values []domain.Value
	// Literals are the same values for a user's program, if a model of the block is one.
	Literals []domain.Value
}

func readGrid(root *node, data []Data, models []model.Descriptor) ([]GridBlock, error) {
	var names []string
	for _, d := range data {
		names = append(names, d.Name)
	}
	var grid []GridBlock
	budget := 2 * MaxRuns // values on all axes, so that ranges cannot fill the memory
	for _, table := range root.getEntry("grid").listItems() {
		block, err := readBlock(table, names, models, &budget)
		if err != nil {
			return nil, err
		}
		grid = append(grid, block)
	}
	if grid == nil {
		return nil, root.Errorf(`there is no grid; add a [[grid]] block, with model = "%s"`, models[0].Name)
	}
	return grid, nil
}

// listParamNames returns the keys that any of the models takes.
func listParamNames(models []model.Descriptor) (names []string) {
	for _, m := range models {
		for _, p := range m.Params {
			names = append(names, p.Name)
		}
	}
	return sliceutil.Deduplicate(names)
}

func listModelNames(models []model.Descriptor) (names []string) {
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}

func readModels(table *node, models []model.Descriptor) (chosen []model.Descriptor, err error) {
	if err := table.checkKeys(append(listParamNames(models), "model", "data")); err != nil {
		return nil, err
	}
	names := listModelNames(models)
	for _, item := range table.getEntry("model").listItems() {
		name, err := item.readChoice(names...)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, models[slices.Index(names, name)])
	}
	if chosen == nil {
		return nil, table.Errorf("the block names no model; add model = with any of %s", strings.Join(names, ", "))
	}
	return chosen, nil
}

func readBlock(table *node, data []string, models []model.Descriptor, budget *int) (b GridBlock, err error) {
	b = GridBlock{SourceLocation: table.SourceLocation, Data: data, Axes: map[string]Axis{}}
	if b.Models, err = readModels(table, models); err != nil {
		return b, err
	}
	acceptedKeys := listParamNames(b.Models)
	for _, key := range table.listKeys() {
		entry := table.getEntry(key)
		switch {
		case key == "model":
		case key == "data":
			b.Data, err = readDataNames(entry, data)
		case slices.Contains(acceptedKeys, key):
			b.Axes[key], err = readAxis(entry, key, b.Models, budget)
		default:
			acceptingModels := slices.DeleteFunc(
				slices.Clone(models),
				func(m model.Descriptor) bool { return !m.AcceptsParam(key) },
			)
			err = entry.Errorf("no model of this block takes it; remove it, or move it to a block with %s",
				strings.Join(listModelNames(acceptingModels), " or "))
		}
		if err != nil {
			return b, err
		}
	}
	return b, nil
}

func readDataNames(n *node, valid []string) ([]string, error) {
	names, err := n.readTextList()
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return nil, n.Errorf("there is no data set %q; %s", name, usererror.SuggestName(name, valid))
		}
	}
	return names, err
}

var rangePattern = regexp.MustCompile(`^(\d{1,15})\s*\.\.\s*(\d{1,15})$`)

// readAxis reads a key's values in the forms that the block's models take.
func readAxis(n *node, key string, models []model.Descriptor, budget *int) (axis Axis, err error) {
	axis.SourceLocation = n.SourceLocation
	for _, descriptor := range models {
		switch param := descriptor.FindParam(key); {
		case param == nil:
		case param.LiteralDefault != nil && axis.Literals == nil:
			axis.Literals, err = readAxisValues(n, (*node).readLiteral, budget)
		case param.LiteralDefault == nil && axis.Values == nil:
			axis.Values, err = readAxisValues(n, (*node).readValue, budget)
		}
		if err != nil {
			return axis, err
		}
	}
	return axis, nil
}

func (n *node) readValue() (domain.Value, error) {
	text, err := n.readText()
	return domain.ParseValue(text), err
}

// readAxisValues expands ranges, and reads any other item with readItem.
func readAxisValues(n *node, readItem func(*node) (domain.Value, error), budget *int) ([]domain.Value, error) {
	if len(n.listItems()) == 0 {
		return nil, n.newEmptyListError()
	}
	var values []domain.Value
	for _, item := range n.listItems() {
		text, _ := item.readText() // a list or table is no range
		match := rangePattern.FindStringSubmatch(text)
		if match == nil {
			value, err := readItem(item)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
			continue
		}
		low, _ := strconv.Atoi(match[1])
		high, _ := strconv.Atoi(match[2])
		if low > high {
			return nil, n.Errorf("the range %q is empty; write the smaller number first", text)
		}
		if *budget -= high - low + 1; *budget < 0 || high-low >= MaxRuns {
			return nil, n.Errorf("the range %q takes the grid past its limit of %d runs; narrow it", text, MaxRuns)
		}
		for i := low; i <= high; i++ {
			values = append(values, domain.NewNumberValue(float64(i)))
		}
	}
	return values, nil
}
