package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/tracker/internal/usererror"
)

const (
	// MaxBytes limits a config's size.
	MaxBytes = 1 << 20
	// maxDepth is that of the deepest setting, an item of data.NAME.panels.NAME.columns.
	// Anything deeper is read as an empty table, which no setting accepts.
	maxDepth = 6
)

// parseDocument returns a config's text and its tree.
func parseDocument(source Source) (string, *node, error) {
	if len(source.Bytes) > MaxBytes {
		return "", nil, usererror.Errorf(
			"%s is larger than a config may be (1 MB); name a TOML file, and pass data with --data",
			source.Path,
		)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), source.Bytes)
	if err != nil {
		return "", nil, usererror.Errorf("%s: %w", source.Path, err)
	}
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return "", nil, newSyntaxError(source.Path, string(text), err)
	}
	positions := findKeyPositions(text)
	root := newNode(document, nil, SourceLocation(source.Path), func(path []string) (SourceLocation, int) {
		position := positions.getPosition(path)
		key := path[len(path)-1]
		if len(path) == 2 && strings.EqualFold(path[0], "grid") && isIndex(key) {
			key = "[[grid]]"
		}
		return SourceLocation(fmt.Sprintf("%s:%d: %s", source.Path, position.lineNumber, key)), position.order
	})
	return string(text), root, nil
}

func isIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil
}

func newSyntaxError(path, text string, err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	decoding, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return usererror.Errorf("%s: not valid TOML: %s", path, cause)
	}
	row, _ := decoding.Position()
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(row, len(lines))-1])
	return usererror.Errorf(
		"%s:%d: not valid TOML: %s, in `%.80s`; write each key once, as KEY = VALUE, with words, dates and "+
			`ranges in straight quotes ("1..5"), a point in decimals and / in paths`,
		path,
		row,
		cause,
		line,
	)
}

// keyLocator returns where a key was written, and its order in the text, which is 0 for an unknown key.
type keyLocator func(path []string) (location SourceLocation, order int)

// newNode builds the tree of a decoded value. A key that locate does not know
// shares its parent's location.
func newNode(value any, path []string, location SourceLocation, locate keyLocator) *node {
	n := &node{SourceLocation: location}
	if len(path) > maxDepth {
		n.table = map[string]*node{}
		return n
	}
	newChild := func(key string, value any) *node {
		path := slices.Concat(path, []string{key})
		childLocation, order := locate(path)
		if order == 0 {
			childLocation = location
		}
		child := newNode(value, path, childLocation, locate)
		child.order = order
		return child
	}
	switch value := value.(type) {
	case map[string]any:
		n.table = map[string]*node{}
		for key, entry := range value {
			n.table[key] = newChild(key, entry)
		}
	case []any:
		n.items = []*node{}
		for i, item := range value {
			n.items = append(n.items, newChild(strconv.Itoa(i), item))
		}
	default:
		n.scalar = value
	}
	return n
}
