package table

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/internal/usererror"
)

// Format is a way of writing tables.
type Format string

// The formats, by the names that users give them.
const (
	Plain    Format = "table"
	CSV      Format = "csv"
	JSON     Format = "json"
	Markdown Format = "markdown"
	LaTeX    Format = "latex"
	XLSX     Format = "xlsx"
)

// ParseFormat returns the format of the given name.
func ParseFormat(name string) (Format, error) {
	names := []string{string(Plain), string(CSV), string(JSON), string(Markdown), string(LaTeX), string(XLSX)}
	if !slices.Contains(names, name) {
		return "", usererror.Errorf("unknown format %q; %s", name, usererror.SuggestName(name, names))
	}
	return Format(name), nil
}

// FormatsByExtension gives the format that each file extension implies.
var FormatsByExtension = map[string]Format{
	".csv":  CSV,
	".json": JSON,
	".md":   Markdown,
	".tex":  LaTeX,
	".txt":  Plain,
	".xlsx": XLSX,
}

// InferFormat returns the format that a path's extension implies, and false if it implies none.
func InferFormat(path string) (Format, bool) {
	format, isKnown := FormatsByExtension[strings.ToLower(filepath.Ext(path))]
	return format, isKnown
}

// IsMachineReadable reports whether f holds values in full precision, for a program or a spreadsheet to read.
func (f Format) IsMachineReadable() bool { return f == CSV || f == JSON || f == XLSX }
