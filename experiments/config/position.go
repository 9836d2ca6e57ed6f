package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyPosition is where a key first occurs in a TOML text. Both fields count from 1.
type keyPosition struct {
	lineNumber int
	order      int
}

// keyPositions indexes the keys of a TOML text by path.
type keyPositions struct {
	newlineOffsets []int
	byPath         map[string]keyPosition
}

func joinPath(path []string) string { return strings.Join(path, "\x00") }

// getPosition returns the zero position for a path that the text lacks.
func (p keyPositions) getPosition(path []string) keyPosition { return p.byPath[joinPath(path)] }

// findKeyPositions indexes valid TOML. The items of an array of tables have their index as key.
func findKeyPositions(text []byte) keyPositions {
	positions := keyPositions{byPath: map[string]keyPosition{}}
	for offset, b := range text {
		if b == '\n' {
			positions.newlineOffsets = append(positions.newlineOffsets, offset)
		}
	}
	itemCounts := map[string]int{}
	var tablePath []string
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			positions.recordKeys(tablePath, expression)
			continue
		}
		var line int
		tablePath, line = positions.recordKeys(nil, expression)
		if expression.Kind == unstable.ArrayTable {
			name := joinPath(tablePath)
			tablePath = append(tablePath, strconv.Itoa(itemCounts[name]))
			itemCounts[name]++
			positions.recordPath(tablePath, line)
		}
	}
	return positions
}

// recordKeys records each part of an expression's dotted key, and the keys of its
// value if that is an inline table. It returns the key's full path and its line.
func (p keyPositions) recordKeys(parentPath []string, expression *unstable.Node) (path []string, line int) {
	path = slices.Clone(parentPath)
	for key := expression.Key(); key.Next() && len(path) < maxDepth; {
		lineIndex, _ := slices.BinarySearch(p.newlineOffsets, int(key.Node().Raw.Offset))
		line = lineIndex + 1
		path = append(path, string(key.Node().Data))
		p.recordPath(path, line)
	}
	if expression.Kind == unstable.KeyValue && expression.Value().Kind == unstable.InlineTable && len(path) < maxDepth {
		for entry := expression.Value().Children(); entry.Next(); {
			p.recordKeys(path, entry.Node())
		}
	}
	return path, line
}

func (p keyPositions) recordPath(path []string, line int) {
	if p.getPosition(path).order == 0 {
		p.byPath[joinPath(path)] = keyPosition{lineNumber: line, order: len(p.byPath) + 1}
	}
}
