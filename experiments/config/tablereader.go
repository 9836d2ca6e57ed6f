package config

import "example.com/tracker/internal/timeseries"

// tableReader reads the keys of a table, and keeps the first error.
type tableReader struct {
	table *node
	err   error
}

// newTableReader returns a reader whose first error is any key that is not in validKeys.
func newTableReader(table *node, validKeys []string) *tableReader {
	return &tableReader{table: table, err: table.checkKeys(validKeys)}
}

// readKey returns the zero value if the key is absent or an earlier key had an error.
func readKey[T any](r *tableReader, key string, parse func(*node) (T, error)) (value T) {
	if entry := r.table.getEntry(key); entry != nil && r.err == nil {
		value, r.err = parse(entry)
	}
	return value
}

func newChoiceReader(words ...string) func(*node) (string, error) {
	return func(n *node) (string, error) { return n.readChoice(words...) }
}

func readPeriod(n *node) (*timeseries.Range, error) {
	text, err := n.readText()
	if err != nil {
		return nil, err
	}
	period, err := timeseries.ParsePeriod(text)
	if err != nil {
		return nil, n.Errorf("%w", err)
	}
	return &period, nil
}

func readBool(n *node) (*bool, error) {
	word, err := n.readChoice("true", "false")
	return new(word == "true"), err
}
