package neuralnet

import (
	"slices"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/internal/simd"
)

// Inputs are the inputs of some samples: a [Matrix] for a dense net, or [Sequences] for an LSTM.
type Inputs interface {
	// GatherSamples returns the samples with the given indices.
	GatherSamples(indices []int) Inputs
	countSamples() int
	sliceSamples(start, end int) Inputs
	// getSequences has no spans for a Matrix.
	getSequences() Sequences
}

// Matrix is a row-major matrix. As [Inputs], it has a row for each sample.
type Matrix struct {
	RowCount, ColumnCount int
	Data                  []float32
}

func (m Matrix) getRow(row int) []float32 { return m.Data[row*m.ColumnCount:][:m.ColumnCount] }

func (m Matrix) getView() simd.MatrixView {
	return simd.NewScalarView(m.Data, m.RowCount, m.ColumnCount)
}

func (m Matrix) sliceRows(start, end int) Matrix {
	return Matrix{RowCount: end - start, ColumnCount: m.ColumnCount, Data: m.Data[start*m.ColumnCount : end*m.ColumnCount]}
}

// GatherRows returns a copy of the rows with the given indices.
func (m Matrix) GatherRows(indices []int) Matrix {
	gathered := Matrix{RowCount: len(indices), ColumnCount: m.ColumnCount, Data: make([]float32, 0, len(indices)*m.ColumnCount)}
	for _, row := range indices {
		gathered.Data = append(gathered.Data, m.getRow(row)...)
	}
	return gathered
}

// GatherSamples implements Inputs.
func (m Matrix) GatherSamples(indices []int) Inputs { return m.GatherRows(indices) }

func (m Matrix) countSamples() int { return m.RowCount }

func (m Matrix) sliceSamples(start, end int) Inputs { return m.sliceRows(start, end) }

func (m Matrix) getSequences() Sequences { return Sequences{steps: m} }

// Span is the history of one sample: the rows from Start up to, but not including, End.
// An LSTM reads the last Lookback of them, or all if there are fewer.
type Span struct{ Start, End int }

// Sequences are samples that each consist of consecutive rows of one matrix.
type Sequences struct {
	steps Matrix // its last row is zeros, and stands for every step before a span's start
	spans []Span
}

// NewSequences returns a sample for each span of the rows of steps. It panics if a span is empty or out of range.
func NewSequences(steps Matrix, spans []Span) Sequences {
	for _, span := range spans {
		if span.Start < 0 || span.Start >= span.End || span.End > steps.RowCount {
			panic("neuralnet: a span is empty or outside the rows of steps")
		}
	}
	data := slices.Concat(steps.Data[:steps.RowCount*steps.ColumnCount], make([]float32, steps.ColumnCount))
	return Sequences{steps: Matrix{RowCount: steps.RowCount + 1, ColumnCount: steps.ColumnCount, Data: data}, spans: spans}
}

// GatherSamples implements Inputs.
func (s Sequences) GatherSamples(indices []int) Inputs {
	return Sequences{steps: s.steps, spans: sliceutil.GatherByIndex(s.spans, indices)}
}

func (s Sequences) countSamples() int { return len(s.spans) }

func (s Sequences) sliceSamples(start, end int) Inputs {
	return Sequences{steps: s.steps, spans: s.spans[start:end]}
}

func (s Sequences) getSequences() Sequences { return s }

// findStep returns the row that lies lag steps before a sample's last one, and the
// input of the biases there: 1, or 0 with the row of zeros if the history is shorter.
func (s *Sequences) findStep(sample, lag int) (row int32, biasInput float32) {
	span := s.spans[sample]
	if row := span.End - 1 - lag; row >= span.Start {
		return int32(row), 1
	}
	return int32(s.steps.RowCount - 1), 0
}
