package figure

import (
	"image/color"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func newRGB(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func applyOpacity(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// colorStepCount is the number of steps in a color scale: odd, so that one is the middle.
const colorStepCount = 65

var (
	black, grey, silver = newRGB(0), newRGB(0x555555), newRGB(0xcccccc)

	axisLineStyle = draw.LineStyle{Color: black, Width: 0.5}
	gridLineStyle = draw.LineStyle{Color: newRGB(0xe4e4e4), Width: 0.4}

	// seriesColors are Okabe and Ito's, which the color-blind can tell apart, without
	// their yellow, which is too faint on white.
	seriesColors = []color.NRGBA{
		newRGB(0x0072b2),
		newRGB(0xd55e00),
		newRGB(0x009e73),
		newRGB(0xcc79a7),
		newRGB(0xe69f00),
		newRGB(0x56b4e9),
	}

	getViridisScale = sync.OnceValue(func() colorScale {
		return newLuminanceScale(colorStepCount, 0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xfde725)
	})
	getDivergingScale = sync.OnceValue(func() colorScale {
		blue := newLuminanceScale(colorStepCount/2+1, 0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7)
		red := newLuminanceScale(colorStepCount/2+1, 0xb2182b, 0xef8a62, 0xfddbc7, 0xf7f7f7)
		slices.Reverse(red)
		return append(blue, red[1:]...)
	})
)

// colorScale is a color scale, and a palette.Palette.
type colorScale []color.Color

func (r colorScale) Colors() []color.Color { return r }

// newLuminanceScale returns n colors, evenly spaced in lightness, through those given.
func newLuminanceScale(n int, through ...uint32) colorScale {
	var controls colorScale
	for _, hex := range through {
		controls = append(controls, newRGB(hex))
	}
	scale, err := moreland.NewLuminance(controls)
	if err != nil {
		panic(err) // each of our colors is lighter than the last
	}
	return scale.Palette(n).Colors()
}

// colorBar is the key to a color scale, drawn to the right of the data.
type colorBar struct {
	textRenderer
	palette colorScale
	axis    axis
	name    string
}

func (b colorBar) measureBarWidth() vg.Length { return b.measureMaxLabelWidth(b.axis.ticks) + 36 }

// drawBar puts the bar at the left of its area, which is c. The bar is a heat map
// of one column, because a plotter.ColorBar is an image, and no vector.
func (b colorBar) drawBar(c draw.Canvas) {
	c.Min.X, c.Max.X = c.Min.X+8, c.Min.X+16
	steps := make(valueGrid, colorStepCount)
	for i := range steps {
		steps[i] = []float64{1 - 2*float64(i)/(colorStepCount-1)}
	}
	key, column := plot.New(), steps.newHeatMap(b.palette)
	key.Add(column)
	column.Plot(draw.Canvas{Canvas: overlappingCanvas{c}, Rectangle: c.Rectangle}, key)
	for _, t := range b.axis.listMajorTicks() {
		b.drawTick(c, vg.Point{X: c.Max.X, Y: c.Y(b.axis.normalizeValue(t.Value))}, vg.Point{X: 1}, text.XLeft, t.Label)
	}
	middle := vg.Point{X: c.Max.X + b.measureMaxLabelWidth(b.axis.ticks) + 13, Y: c.Center().Y}
	b.drawRotatedLabel(c, middle, b.truncateText(b.name, c.Size().Y, labelSize))
}

// drawTick draws a tick and its label, for an axis that is not a plot's own.
func (l textRenderer) drawTick(c draw.Canvas, at, outwards vg.Point, align text.XAlignment, label string) {
	c.StrokeLines(axisLineStyle, []vg.Point{at, at.Add(outwards.Scale(tickLength))})
	c.FillText(l.newStyle(tickSize, align, capHeightAlignment), at.Add(outwards.Scale(tickLength+2)), label)
}

func (l textRenderer) drawRotatedLabel(c draw.Canvas, middle vg.Point, label string) {
	style := l.newStyle(labelSize, text.XCenter, capHeightAlignment)
	style.Rotation = math.Pi / 2
	c.FillText(style, middle, label)
}

// valueGrid is a plotter.GridXYZ of values from -1 to 1, by row from the top.
type valueGrid [][]float64

func (g valueGrid) Dims() (columns, rows int) { return len(g[0]), len(g) }
func (g valueGrid) X(column int) float64      { return float64(column) }
func (g valueGrid) Y(row int) float64         { return float64(row) }

func (g valueGrid) Z(column, row int) float64 {
	if v := g[len(g)-1-row][column]; isDrawable(v) {
		return min(max(v, -1), 1)
	}
	return math.NaN()
}

func (g valueGrid) newHeatMap(scale colorScale) *plotter.HeatMap {
	return &plotter.HeatMap{GridXYZ: g, Palette: scale, Min: -1, Max: 1, NaN: silver}
}
