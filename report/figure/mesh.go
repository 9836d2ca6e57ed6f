package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// mesh is a surface inside the unit cube. A missing height is NaN.
type mesh struct {
	times, depths []float64
	heights       [][]float64 // by depth, then by time
}

// section is a mesh's heights at one depth.
type section struct {
	depth   float64
	heights []float64
}

func (s section) projectPoint(v projection, times []float64, i int) vg.Point {
	return v.projectPoint(times[i], s.depth, s.heights[i])
}

// interpolateSection cuts the mesh a fraction of the way from depth j to the next.
func (m mesh) interpolateSection(j int, fraction float64) section {
	s := section{interpolateLinearly(m.depths[j], m.depths[j+1], fraction), make([]float64, len(m.times))}
	for i := range s.heights {
		s.heights[i] = interpolateLinearly(m.heights[j][i], m.heights[j+1][i], fraction)
	}
	return s
}

// buildMesh scales the surface to the axes and decimates it to a few thousand facets.
func (f Surface) buildMesh(time, depth, height axis) mesh {
	const maxTimeCount, maxDepthCount = 220, 16
	positions := NewCategoryPositions(f.Maturities).projectOnto(depth)
	sections := make([]section, len(positions))
	for j, values := range f.Values {
		sections[j] = section{depth.normalizeValue(positions[j]), normalizeValues(height, values)}
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.depth, b.depth) })
	days := NewDatePositions(f.Dates).values
	m := mesh{times: normalizeValues(time, days)}
	for _, s := range sections {
		m.depths, m.heights = append(m.depths, s.depth), append(m.heights, s.heights)
	}
	m = m.decimateTimes(maxTimeCount, 0.25, max(computeMaxDateStep(days)/(time.high-time.low), 1.0/maxTimeCount))
	return m.transposeAxes().decimateTimes(maxDepthCount, 0, math.Inf(1)).transposeAxes()
}

func normalizeValues(a axis, values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, v := range values {
		scaled[i] = math.NaN()
		if isDrawable(v) {
			scaled[i] = a.normalizeValue(v)
		}
	}
	return scaled
}

// transposeAxes swaps time and depth.
func (m mesh) transposeAxes() mesh {
	t := mesh{m.depths, m.times, make([][]float64, len(m.times))}
	for i := range t.heights {
		for _, row := range m.heights {
			t.heights[i] = append(t.heights[i], row[i])
		}
	}
	return t
}

// decimateTimes returns about most times, with a hole wherever a step is longer than
// longestStep. Each group of times becomes two, which hold the highest and the
// lowest value at each depth in the order that they came. They stand a fraction
// inset from the group's ends: a quarter suits noise, and none a smooth curve.
func (m mesh) decimateTimes(maxCount int, inset, longestStep float64) mesh {
	span := 2 / float64(maxCount)
	if len(m.times) <= maxCount {
		span = 0
	}
	t := mesh{depths: m.depths, heights: make([][]float64, len(m.depths))}
	add := func(time float64, height func(row []float64) float64) {
		t.times = append(t.times, time)
		for j, row := range m.heights {
			t.heights[j] = append(t.heights[j], height(row))
		}
	}
	for from, to := 0, 0; from < len(m.times); from = to {
		for to++; to < len(m.times) && m.times[to]-m.times[from] < span; {
			to++
		}
		if from > 0 && m.times[from]-m.times[from-1] > longestStep {
			add(m.times[from], func([]float64) float64 { return math.NaN() })
		}
		in := inset * (m.times[to-1] - m.times[from])
		first, second := m.times[from]+in, m.times[to-1]-in
		if from == 0 {
			first = m.times[0]
		}
		if to == len(m.times) {
			second = m.times[to-1]
		}
		add(first, func(row []float64) float64 { return findOrderedExtrema(row[from:to])[0] })
		if to > from+1 {
			add(second, func(row []float64) float64 { return findOrderedExtrema(row[from:to])[1] })
		}
	}
	return t
}

// findOrderedExtrema returns the least and greatest of values in their order, or NaN twice.
func findOrderedExtrema(values []float64) [2]float64 {
	low, high := findRange(values)
	i, j := slices.Index(values, low), slices.Index(values, high)
	if i < 0 {
		return [2]float64{math.NaN(), math.NaN()}
	}
	return [2]float64{values[min(i, j)], values[max(i, j)]}
}

func interpolateLinearly(a, b, fraction float64) float64 { return a + (b-a)*fraction }
