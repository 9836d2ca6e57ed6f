package dataset

import (
	"embed"
	"strings"

	"example.com/tracker/experiments/dataset/internal/table"
)

//go:embed builtin/*.csv
var builtinFiles embed.FS

func isBuiltin(source string) bool { return strings.HasPrefix(source, builtinScheme+":") }

func readBuiltin(source string) (*table.Table, error) {
	f, err := builtinFiles.Open(strings.Replace(source, ":", "/", 1) + ".csv")
	if err != nil {
		return nil, newUnknownSourceError(source)
	}
	return parseTable(source, f, publishedFileOptions)
}
