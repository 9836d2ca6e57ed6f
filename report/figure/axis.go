package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// axis is the range and ticks for a plot.Axis, a color bar or an edge of a surface.
type axis struct {
	low, high      float64
	isLogarithmic  bool
	ticks          []plot.Tick
	allowsRotation bool // the ticks' labels are rotated if they do not fit
}

func (a axis) getNormalizer() plot.Normalizer {
	if a.isLogarithmic {
		return plot.LogScale{}
	}
	return plot.LinearScale{}
}

func (a axis) normalizeValue(v float64) float64 { return a.getNormalizer().Normalize(a.low, a.high, v) }

func (a axis) applyTo(p *plot.Axis) {
	p.Min = a.low
	p.Max = a.high
	p.Scale = a.getNormalizer()
	p.Tick.Marker = plot.ConstantTicks(a.ticks)
}

func (a axis) listMajorTicks() []plot.Tick {
	return slices.DeleteFunc(slices.Clone(a.ticks), plot.Tick.IsMinor)
}

// Sizes outside these would overflow or vanish in an axis's arithmetic.
const minMagnitude, maxMagnitude = 1e-290, 1e305

func isDrawable(v float64) bool { return math.Abs(v) <= maxMagnitude }

// findRange returns the least and greatest drawable value, or 0 and 1 without any.
func findRange(lists ...[]float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, v := range values {
			if isDrawable(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low > high {
		return 0, 1
	}
	return low, high
}

// newNumberAxis covers low to high and a fraction more at each end. It is linear,
// whatever log says, unless all of it is positive. A constant gets a range
// around it.
func newNumberAxis(low, high, padding float64, log bool) axis {
	if size := max(-low, high); size < minMagnitude {
		low, high = -1, 1
	} else if high-low < 1e-9*size {
		low, high = low-size/10, high+size/10
	}
	if log && low > minMagnitude {
		pad := min(math.Pow(high, padding)/math.Pow(low, padding), 10)
		return axis{low: low / pad, high: high * pad, isLogarithmic: true, ticks: computeLogTicks(low/pad, high*pad)}
	}
	pad := (high - low) * padding
	return axis{low: low - pad, high: high + pad, ticks: computeLinearTicks(low-pad, high+pad)}
}

// Space around an axis, in points.
const (
	tickLength        = 3
	maxTickLabelWidth = 120 // on a tick
)

func (l textRenderer) measureMaxLabelWidth(ticks []plot.Tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, min(l.measureWidth(t.Label, tickSize), maxTickLabelWidth))
	}
	return width
}

// priorityMaturities are the maturities that a reader looks for first.
var priorityMaturities = []string{"10Y", "1Y", "5Y", "2Y"}

// selectNonOverlappingTicks returns ticks whose labels clear each other, on an axis of the given
// length where each takes availableWidth(label). priorityMaturities are placed first.
func (a axis) selectNonOverlappingTicks(length vg.Length, availableWidth func(string) vg.Length) (kept []plot.Tick) {
	var priorityTicks []plot.Tick
	for _, name := range priorityMaturities {
		if i := slices.IndexFunc(a.ticks, func(t plot.Tick) bool { return t.Label == name }); i >= 0 {
			priorityTicks = append(priorityTicks, a.ticks[i])
		}
	}
	var occupied [][2]vg.Length
	for _, t := range append(priorityTicks, a.listMajorTicks()...) {
		at := vg.Length(a.normalizeValue(t.Value)) * length
		half := availableWidth(t.Label) / 2
		if !slices.ContainsFunc(occupied, func(span [2]vg.Length) bool { return at-half < span[1] && span[0] < at+half }) {
			kept = append(kept, t)
			occupied = append(occupied, [2]vg.Length{at - half, at + half})
		}
	}
	return kept
}

func measureLineHeight(string) vg.Length { return tickSize + 0.5 }

func (l textRenderer) measurePaddedWidth(label string) vg.Length {
	return l.measureWidth(label, tickSize) + 3
}

// setXAxis gives a tile its horizontal axis, with the labels that fit its length.
func (p *page) setXAxis(t *tile, a axis, length vg.Length) {
	ticks := a.selectNonOverlappingTicks(length, p.measurePaddedWidth)
	upwards := a.allowsRotation &&
		(len(ticks) < len(a.listMajorTicks()) || p.measureMaxLabelWidth(ticks) > length/vg.Length(len(a.ticks)))
	availableWidth := length
	if upwards {
		lowered := p.textRenderer
		lowered.offset.Y = -3.5
		t.X.Tick.Label = lowered.newStyle(tickSize, text.XRight, capHeightAlignment)
		t.X.Tick.Label.Rotation, t.X.Label.Padding = math.Pi/2, 5
		ticks = a.selectNonOverlappingTicks(length, measureLineHeight)
		availableWidth = maxTickLabelWidth
	}
	for i, tick := range ticks {
		ticks[i].Label = p.truncateText(tick.Label, availableWidth, tickSize)
	}
	a.ticks = slices.DeleteFunc(ticks, func(tick plot.Tick) bool {
		return !upwards && p.measureWidth(tick.Label, tickSize)/2 > vg.Length(1-a.normalizeValue(tick.Value))*length+2*margin-1
	})
	a.applyTo(&t.X)
}

// setYAxis gives a tile its vertical axis. A blank label still takes space, into
// which the first label of the horizontal axis may reach.
func (p *page) setYAxis(t *tile, a axis, label string) {
	a.applyTo(&t.Y)
	t.Y.Label.Text = cmp.Or(p.wrapText(label, t.height, labelSize, 2), " ")
}
