package store

import (
	"encoding/json"

	"example.com/tracker/internal/domain"
)

// encodeJSONArray writes a list for json_each, which hands SQLite many values at once.
func encodeJSONArray[From any, To int32 | string](values []From, convert func(From) To) string {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = convert(x)
	}
	text, _ := json.Marshal(converted) // these types always marshal
	return string(text)
}

func encodeRunIDs(runs []*domain.ExperimentRun) string {
	return encodeJSONArray(runs, func(run *domain.ExperimentRun) string { return run.ID.String() })
}

func encodeStrings(names []string) string {
	return encodeJSONArray(names, func(name string) string { return name })
}
