package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// seriesRenderer is a series on a plot's canvas, which it draws with gonum's plotters.
type seriesRenderer struct {
	Series
	entry         legendEntry
	canvas        draw.Canvas
	plot          *plot.Plot
	transformX    xTransform
	xs            []float64
	sortedIndices []int // of the points from left to right
	maxStep       float64
}

func newSeriesRenderer(s Series, entry legendEntry, x axis, c draw.Canvas, on *plot.Plot) seriesRenderer {
	t := seriesRenderer{Series: s, entry: entry, canvas: c, plot: on, xs: s.X.projectOnto(x), maxStep: math.Inf(1)}
	t.transformX, _ = on.Transforms(&c)
	for i, x := range t.xs {
		if isDrawable(x) {
			t.sortedIndices = append(t.sortedIndices, i)
		}
	}
	slices.SortStableFunc(t.sortedIndices, func(i, j int) int { return cmp.Compare(t.xs[i], t.xs[j]) })
	if s.X.kind == dateKind {
		t.maxStep = computeMaxDateStep(slices.Sorted(slices.Values(t.xs)))
	}
	return t
}

func (t seriesRenderer) drawPlotter(p plot.Plotter) { p.Plot(t.canvas, t.plot) }

// splitAtGaps returns the unbroken runs of points at which a and b are both
// drawable. One ends at a long step or a missing point, unless that leaves too
// narrow a gap to see.
func (t seriesRenderer) splitAtGaps(a, b []float64) (runs [][]int) {
	if a == nil {
		return nil
	}
	var last float64
	missed := false
	for _, i := range t.sortedIndices {
		if !isDrawable(a[i]) || !isDrawable(b[i]) {
			missed = true
			continue
		}
		x := t.xs[i]
		if runs == nil || (missed || x-last > t.maxStep) && t.transformX(x)-t.transformX(last) > 2*minVisibleWidth {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], i)
		last = x
		missed = false
	}
	return runs
}

func (t seriesRenderer) gatherPoints(ys []float64, run []int) plotter.XYs {
	points := make(plotter.XYs, len(run))
	for k, i := range run {
		points[k] = plotter.XY{X: t.xs[i], Y: ys[i]}
	}
	return points
}

// offsetHorizontally moves the nth of count series with whiskers aside, so that all can be seen.
func (t *seriesRenderer) offsetHorizontally(seriesIndex, count int) {
	step := min(3, 9/vg.Length(count))
	t.canvas.Rectangle = t.canvas.Add(vg.Point{X: step * (vg.Length(seriesIndex) - vg.Length(count-1)/2)})
}

func (t seriesRenderer) drawBand() {
	for _, run := range t.splitAtGaps(t.Low, t.High) {
		if t.HasWhiskers || len(run) == 1 {
			for _, i := range run {
				t.drawWhisker(draw.LineStyle{Color: t.entry.lineStyle.Color, Width: 0.6}, t.xs[i], i)
			}
			continue
		}
		low := t.transformX.decimateLine(
			t.gatherPoints(t.Low, run),
			findMinPoint,
		)
		high := t.transformX.decimateLine(
			t.gatherPoints(t.High, run),
			findMaxPoint,
		)
		slices.Reverse(high)
		t.drawPlotter(&plotter.Polygon{XYs: []plotter.XYs{append(low, high...)}, Color: t.entry.bandColor})
	}
}

// drawWhisker draws the band of point i at x.
func (t seriesRenderer) drawWhisker(lineStyle draw.LineStyle, x float64, i int) {
	t.drawPlotter(&plotter.YErrorBars{
		XYs:     plotter.XYs{{X: x, Y: min(t.Low[i], t.High[i])}},
		YErrors: plotter.YErrors{{High: t.High[i] - t.Low[i]}}, LineStyle: lineStyle, CapWidth: 3,
	})
}

func (t seriesRenderer) drawLine() {
	lineStyle := t.entry.lineStyle
	spacing := t.canvas.Size().X / vg.Length(len(t.sortedIndices))
	if t.IsHighlighted {
		lineStyle.Width *= 1.8
	}
	if spacing < minVisibleWidth { // a thinner line keeps the detail of a daily series
		lineStyle.Width *= 0.65
	}
	for _, run := range t.splitAtGaps(t.Y, t.Y) {
		line := t.transformX.decimateLine(t.gatherPoints(t.Y, run), findMinPoint, findMaxPoint)
		t.drawPlotter(&plotter.Line{XYs: line, LineStyle: lineStyle})
		if len(line) == 1 || t.HasMarkers && spacing > 5 {
			t.drawPlotter(&plotter.Scatter{XYs: line, GlyphStyle: t.entry.glyph})
		}
	}
}

// drawBars draws the nth of count sets of bars.
func (t seriesRenderer) drawBars(seriesIndex, count int) {
	step := t.transformX(1) - t.transformX(0)
	width := min(0.75*step/vg.Length(count), 40)
	shift := (float64(seriesIndex) - float64(count-1)/2) * (width / step).Points()
	base := max(t.plot.Y.Min, 0) // above zero on a logarithmic axis
	for i, x := range t.xs {
		if isDrawable(t.Y[i]) {
			bar := &plotter.BarChart{Values: plotter.Values{t.Y[i] - base}, Width: width, Color: t.entry.barColor}
			bar.StackOn(&plotter.BarChart{Values: plotter.Values{base}, XMin: x + shift})
			t.drawPlotter(bar)
		}
		if t.Low != nil && isDrawable(t.Low[i]) && isDrawable(t.High[i]) {
			t.drawWhisker(axisLineStyle, x+shift, i)
		}
	}
}
