package figure

import (
	"math"
	"slices"

	"example.com/tracker/internal/timeseries"
)

// Series is one line, or one set of bars, of a Chart.
type Series struct {
	Name        string // for the legend, which leaves out a series without one
	X           Positions
	Y           []float64
	Low, High   []float64 // an optional band, or whiskers on bars
	Style       Style
	HasWhiskers bool // draw the band as a whisker at each point, a little aside from other series'
	HasMarkers  bool // mark each point, unless they are too close together
	// IsHighlighted draws a heavier line, for the best model.
	IsHighlighted bool
	// ParentName names an earlier series, whose color this one takes with a dotted line.
	ParentName string
}

// Style is how a Series is drawn.
type Style uint8

// The styles.
const (
	Line      Style = iota // in a color of its own
	Dashed                 // likewise, but dashed
	Actual                 // heavy and black, for what was observed
	Benchmark              // grey and dashed, for a benchmark
	Bars                   // side by side, over categories only
)

// Positions are the coordinates of a series' values along the horizontal axis, in
// any order. All series of a Chart must have the same kind.
type Positions struct {
	kind   positionKind
	values []float64
	names  []string
}

type positionKind uint8

const (
	numberKind positionKind = iota
	dateKind
	categoryKind
)

// NewNumberPositions returns positions on a numeric axis.
func NewNumberPositions(x []float64) Positions { return Positions{kind: numberKind, values: x} }

// NewDatePositions returns positions on a time axis. A line breaks where dates are absent
// for over a month and over five times their usual step.
func NewDatePositions(days []timeseries.Date) Positions {
	p := Positions{kind: dateKind, values: make([]float64, len(days))}
	for i, d := range days {
		p.values[i] = float64(d)
	}
	return p
}

// NewCategoryPositions returns positions among categories, which are evenly spaced in order of
// appearance. If all are maturities (3M, 10Y) they go in order of length, and
// under lines are spaced by its square root.
func NewCategoryPositions(categories []string) Positions {
	return Positions{kind: categoryKind, names: categories}
}

func (p Positions) countPositions() int { return len(p.values) + len(p.names) }

// projectOnto returns the positions as values of an axis.
func (p Positions) projectOnto(a axis) []float64 {
	if p.kind != categoryKind {
		return p.values
	}
	positions := make(map[string]float64, len(a.ticks))
	for _, t := range a.ticks {
		positions[t.Label] = t.Value
	}
	values := make([]float64, len(p.names))
	for i, name := range p.names {
		values[i] = positions[name]
	}
	return values
}

// computeMaxDateStep returns the most days between sorted dates that a line may bridge.
func computeMaxDateStep(days []float64) float64 {
	if len(days) < 2 {
		return math.Inf(1)
	}
	steps := make([]float64, len(days)-1)
	for i := range steps {
		steps[i] = days[i+1] - days[i]
	}
	slices.Sort(steps)
	return max(31, 5*steps[len(steps)/2])
}
