package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// SourceLocation is where a setting was written, such as "study.toml:12: epochs".
type SourceLocation string

// Errorf returns an input error about the setting.
func (p SourceLocation) Errorf(format string, args ...any) error {
	return usererror.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// node is a TOML value with its location: a table, a list or a scalar.
type node struct {
	SourceLocation
	table        map[string]*node
	items        []*node
	scalar       any
	isOverridden bool
	order        int  // of its key among all keys of the text
	isOrdered    bool // whether the order of a table's keys has a meaning
}

// getEntry returns a table's entry, or nil. Any node, even nil, may be asked.
func (n *node) getEntry(key string) *node {
	if n == nil {
		return nil
	}
	return n.table[key]
}

// getEntryLocation returns the location of a table's entry or, failing that, of the table.
func (n *node) getEntryLocation(key string) SourceLocation {
	if entry := n.getEntry(key); entry != nil {
		return entry.SourceLocation
	}
	return n.SourceLocation
}

func (n *node) listKeys() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.table))
}

// listKeysInOrder returns a table's keys in the order in which they were written.
func (n *node) listKeysInOrder() []string {
	keys := n.listKeys()
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(n.table[a].order, n.table[b].order) })
	return keys
}

// listItems returns a list's items; any other value is a list of one.
func (n *node) listItems() []*node {
	switch {
	case n == nil:
		return nil
	case n.items != nil:
		return n.items
	}
	return []*node{n}
}

// lowercaseKeys puts a table's keys in lower case.
func (n *node) lowercaseKeys() error {
	if n.table == nil {
		return n.Errorf("expected a table of KEY = VALUE lines here")
	}
	for _, key := range n.listKeys() {
		if lower := strings.ToLower(key); lower != key {
			if n.table[lower] != nil {
				return n.table[key].Errorf("%s is given twice, in different letter cases; keep one", lower)
			}
			n.table[lower] = n.table[key]
			delete(n.table, key)
		}
	}
	return nil
}

// checkKeys folds a table's keys, and refuses any that is not valid.
func (n *node) checkKeys(valid []string) error {
	if err := n.lowercaseKeys(); err != nil {
		return err
	}
	for _, key := range n.listKeys() {
		if !slices.Contains(valid, key) {
			return n.table[key].Errorf("unknown key; %s", usererror.SuggestName(key, valid))
		}
	}
	return nil
}

// readText returns a scalar as it was typed, whether it was quoted or not.
func (n *node) readText() (string, error) {
	switch v := n.scalar.(type) {
	case nil:
		return "", n.Errorf("expected one value here, not a list or table")
	case string:
		return strings.TrimSpace(v), nil
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64), nil
	}
	return fmt.Sprint(n.scalar), nil
}

func (n *node) newEmptyListError() error {
	return n.Errorf("the list is empty; give a value, or remove the key")
}

// readTextList returns the text of each item.
func (n *node) readTextList() ([]string, error) {
	if n != nil && len(n.listItems()) == 0 {
		return nil, n.newEmptyListError()
	}
	var texts []string
	for _, item := range n.listItems() {
		text, err := item.readText()
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// parseValue reads a scalar with a parser that needs no data.
func (n *node) parseValue(parser model.Parser) (domain.Value, error) {
	text, err := n.readText()
	if err != nil {
		return domain.Value{}, err
	}
	value, err := parser(domain.ParseValue(text), nil)
	if err != nil {
		return value, n.Errorf("%w", err)
	}
	return value, nil
}

func (n *node) readChoice(words ...string) (string, error) {
	value, err := n.parseValue(model.NewChoiceParser(words...))
	return value.Text, err
}

func (n *node) marshalTOML() (string, error) {
	text, err := toml.Marshal(n.toPlainValue())
	return string(text), err
}

func (n *node) toPlainValue() any {
	switch {
	case n.isOrdered:
		return n.toOrderedValue()
	case n.table != nil:
		table := map[string]any{}
		for key, entry := range n.table {
			table[key] = entry.toPlainValue()
		}
		return table
	case n.items != nil:
		list := []any{}
		for _, item := range n.items {
			list = append(list, item.toPlainValue())
		}
		return list
	}
	return n.scalar
}

// toOrderedValue returns a table as a struct, since the encoder sorts the keys of a map.
func (n *node) toOrderedValue() any {
	keys := n.listKeysInOrder()
	fields := make([]reflect.StructField, len(keys))
	for i, key := range keys {
		tag := reflect.StructTag("toml:" + strconv.Quote(key))
		fields[i] = reflect.StructField{Name: "Field" + strconv.Itoa(i), Type: reflect.TypeFor[any](), Tag: tag}
	}
	value := reflect.New(reflect.StructOf(fields)).Elem()
	for i, key := range keys {
		value.Field(i).Set(reflect.ValueOf(n.table[key].toPlainValue()))
	}
	return value.Interface()
}
