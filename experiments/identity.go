package experiments

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"

	"example.com/tracker/internal/domain"
)

// ComputeRunID returns a digest of all that decides a run's numbers, and of
// nothing else. Imported forecasts pass their values as content.
func ComputeRunID(run domain.RunSpec, content ...byte) domain.RunID {
	const typicalLength = 512 // so that the text stays on the stack
	text := make([]byte, 0, typicalLength)
	text = append(text, run.DatasetKey...)
	text = strconv.AppendQuote(append(text, ' '), run.Model)
	text = strconv.AppendInt(append(text, ' '), int64(run.AlgorithmVersion), 10)
	text = append(append(text, ' '), run.Params.GetJSON()...)
	text = strconv.AppendInt(append(text, ' '), run.Seed, 10)
	text = append(text, '\n')
	if dependencies := run.Dependencies; dependencies != nil {
		text = append(text, fmt.Sprintf("%v %q %q\n", dependencies.Runs, dependencies.DatasetKeys, dependencies.ProgramKey)...)
	}
	digest := sha256.Sum256(append(text, content...))
	return domain.RunID(binary.BigEndian.Uint64(digest[:]))
}
