package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
)

// Chart is a panel of lines and bars.
type Chart struct {
	Title          string
	XLabel, YLabel string
	LogX, LogY     bool // an axis that reaches zero stays linear, so that no point is lost
	Series         []Series
	Levels         []Level
	Breaks         []Break // over dates only
	Means          []Mean  // over dates only
}

// Level is a horizontal reference line. One with a name is drawn as a Benchmark
// and listed in the legend; one without is a plain rule, as for zero.
type Level struct {
	Name string  `json:"name"`
	Y    float64 `json:"y"`
}

// Break is a vertical line, labelled above the chart.
type Break struct {
	Date  timeseries.Date `json:"date"`
	Label string          `json:"label"`
}

// Mean is the mean of the segment from First to Last, drawn as a level line.
type Mean struct {
	First, Last timeseries.Date
	Y           float64
}

func (c Chart) validateData() error {
	if len(c.Breaks)+len(c.Means) > 0 && len(c.Series) > 0 && c.Series[0].X.kind != dateKind {
		return errors.New("breaks and means need dates as positions")
	}
	for _, s := range c.Series {
		switch n := s.X.countPositions(); {
		case len(s.Y) != n, len(s.Low) != len(s.High), s.Low != nil && len(s.Low) != n:
			return fmt.Errorf("series %q: its positions, values and band differ in length", s.Name)
		case s.X.kind != c.Series[0].X.kind:
			return fmt.Errorf("series %q: its kind of position is not the chart's", s.Name)
		case s.Style == Bars && s.X.kind != categoryKind:
			return fmt.Errorf("series %q: bars need names as positions", s.Name)
		}
	}
	return nil
}

var meanSeries = Series{Name: "Segment mean"}

func (l Level) toSeries() Series { return Series{Name: l.Name, Style: Benchmark} }

func (c Chart) buildTile(p *page, _, height vg.Length) *tile {
	c.Levels = slices.DeleteFunc(slices.Clone(c.Levels), func(l Level) bool { return !isDrawable(l.Y) })
	c.Means = slices.DeleteFunc(slices.Clone(c.Means), func(m Mean) bool { return !isDrawable(m.Y) })
	for _, s := range c.Series {
		p.resolveLegendEntry(s)
	}
	for _, l := range c.Levels {
		if l.Name != "" {
			p.resolveLegendEntry(l.toSeries())
		}
	}
	if len(c.Means) > 0 {
		p.resolveLegendEntry(meanSeries)
	}
	var x axis
	t := p.newTile(c.Title, height, customPlotter{func(dc draw.Canvas, on *plot.Plot) { c.drawData(p, x, dc, on) }, margin})
	p.setYAxis(t, c.buildYAxis(), c.YLabel)
	t.finishLayout = func(length vg.Length) {
		x = c.buildXAxis(p, length)
		p.setXAxis(t, x, length)
		t.X.Label.Text = p.wrapText(c.XLabel, length, labelSize, 4)
		t.Add(c.layOutBreakLabels(p, t, length)...)
	}
	return t
}

func isBars(s Series) bool      { return s.Style == Bars }
func hasWhiskers(s Series) bool { return s.HasWhiskers && slices.ContainsFunc(s.Low, isDrawable) }

func countSeries(all []Series, test func(Series) bool) (n int) {
	for _, s := range all {
		if test(s) {
			n++
		}
	}
	return n
}

func (c Chart) buildYAxis() axis {
	var values [][]float64
	for _, s := range c.Series {
		values = append(values, s.Y, s.Low, s.High)
	}
	for _, l := range c.Levels {
		values = append(values, []float64{l.Y})
	}
	for _, m := range c.Means {
		values = append(values, []float64{m.Y})
	}
	low, high := findRange(values...)
	a := newNumberAxis(low, high, 0.05, c.LogY)
	if countSeries(c.Series, isBars) > 0 && !a.isLogarithmic { // bars stand on zero
		a = newNumberAxis(min(low, 0), max(high, 0), 0.05, false)
		if low >= 0 {
			a.low, a.ticks = 0, computeLinearTicks(0, a.high)
		}
	}
	return a
}

func (c Chart) buildXAxis(p *page, length vg.Length) axis {
	var values []float64
	var categories []string
	for _, each := range c.Series {
		values = append(values, each.X.values...)
		categories = append(categories, each.X.names...)
	}
	switch {
	case len(categories) > 0:
		return newCategoryAxis(sliceutil.Deduplicate(categories), countSeries(c.Series, isBars) > 0)
	case len(c.Breaks)+len(c.Means) == 0 && (len(values) == 0 || c.Series[0].X.kind != dateKind):
		return p.buildParamAxis(values, length, c.LogX)
	}
	for _, b := range c.Breaks {
		values = append(values, float64(b.Date))
	}
	for _, m := range c.Means {
		values = append(values, float64(m.First), float64(m.Last))
	}
	first, last := findRange(values)
	a := newDateAxis(first, last, length)
	pad := (last - first) / 100
	a.low, a.high = a.low-pad, a.high+pad
	return a
}

// buildParamAxis has its ticks at the values themselves if they are few and fit.
func (p *page) buildParamAxis(values []float64, length vg.Length, log bool) axis {
	const maxTickCount, maxLabelWidth = 10, 40
	low, high := findRange(values)
	a := newNumberAxis(low, high, 0.03, log)
	values = slices.DeleteFunc(values, func(v float64) bool { return !isDrawable(v) })
	slices.Sort(values)
	if values = slices.Compact(values); len(values) > 0 && len(values) <= maxTickCount {
		own := a
		own.ticks = nil
		for _, v := range values {
			own.ticks = append(own.ticks, plot.Tick{Value: v, Label: formatShortest(v)})
		}
		if len(own.selectNonOverlappingTicks(length, p.measurePaddedWidth)) == len(values) &&
			p.measureMaxLabelWidth(own.ticks) < maxLabelWidth {
			return own
		}
	}
	return a
}

// layOutBreakLabels puts each break's label in the lowest of a few rows above the data
// where it fits. A label that fits in none is left out.
func (c Chart) layOutBreakLabels(p *page, t *tile, length vg.Length) (labels []plot.Plotter) {
	const maxRowCount, rowHeight = 4, 1.2 * tickSize
	style := p.newStyle(tickSize, text.XCenter, text.YBottom)
	style.Handler = zeroWidthRenderer{p.textRenderer}
	var occupied []vg.Length // how far each row is filled
	for _, b := range slices.SortedFunc(slices.Values(c.Breaks), func(a, b Break) int { return cmp.Compare(a.Date, b.Date) }) {
		label := p.truncateText(b.Label, min(maxTickLabelWidth, length-gutter), tickSize)
		half := p.measurePaddedWidth(label) / 2
		x := min(max(vg.Length(t.X.Norm(float64(b.Date)))*length, half), length-half)
		row := slices.IndexFunc(occupied, func(filled vg.Length) bool { return filled <= x-half })
		if row < 0 && len(occupied) < maxRowCount {
			row, occupied = len(occupied), append(occupied, 0)
		}
		if row >= 0 && label != "" {
			occupied[row] = x + half
			labels = append(labels, &plotter.Labels{
				XYs:    plotter.XYs{{X: interpolateLinearly(t.X.Min, t.X.Max, (x / length).Points()), Y: t.Y.Max}},
				Labels: []string{label}, TextStyle: []text.Style{style},
				Offset: vg.Point{Y: 3 + vg.Length(row)*rowHeight},
			})
			t.Title.Padding = 3
		}
	}
	return labels
}

// drawData puts bands and bars behind reference lines, and those behind the lines.
func (c Chart) drawData(p *page, x axis, dc draw.Canvas, on *plot.Plot) {
	rule := func(lineStyle draw.LineStyle, x0, y0, x1, y1 float64) {
		(&plotter.Line{XYs: plotter.XYs{{X: x0, Y: y0}, {X: x1, Y: y1}}, LineStyle: lineStyle}).Plot(dc, on)
	}
	(&plotter.Grid{Horizontal: gridLineStyle}).Plot(draw.Crop(dc, axisLineStyle.Width/2, 0, 0, 0), on)
	rule(axisLineStyle, x.low, on.Y.Min, x.high, on.Y.Min) // the grid hides it where bars stand on it
	var lines []seriesRenderer
	for i, s := range c.Series {
		t := newSeriesRenderer(s, p.resolveLegendEntry(s), x, dc, on)
		if isBars(s) {
			t.drawBars(countSeries(c.Series[:i], isBars), countSeries(c.Series, isBars))
			continue
		}
		if hasWhiskers(s) {
			t.offsetHorizontally(countSeries(c.Series[:i], hasWhiskers), countSeries(c.Series, hasWhiskers))
		}
		t.drawBand()
		lines = append(lines, t)
	}
	for _, l := range c.Levels {
		lineStyle := draw.LineStyle{Color: grey, Width: 0.5}
		if l.Name != "" {
			lineStyle = p.resolveLegendEntry(l.toSeries()).lineStyle
		}
		rule(lineStyle, x.low, l.Y, x.high, l.Y)
	}
	for _, b := range c.Breaks {
		rule(draw.LineStyle{Color: grey, Width: 0.7, Dashes: dottedPattern}, float64(b.Date), on.Y.Max, float64(b.Date), on.Y.Min)
	}
	for _, t := range lines {
		t.drawLine()
	}
	for _, m := range c.Means {
		rule(p.resolveLegendEntry(meanSeries).lineStyle, float64(m.First), m.Y, float64(m.Last), m.Y)
	}
}
