package figure

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/tracker/internal/usererror"
)

// HeatMap is a panel of correlations, colored from blue at -1 to red at 1 and
// printed where the cells are large enough.
type HeatMap struct {
	Title          string
	XLabel, YLabel string
	Label          string // of the color bar
	Rows, Columns  []string
	Values         [][]float64 // by row, from the top, then by column
}

// maxHeatMapSize along a side still leaves each a few dots wide.
const maxHeatMapSize = 200

func (h HeatMap) validateData() error {
	switch rows, columns := len(h.Rows), len(h.Columns); {
	case rows == 0 || columns == 0:
		return usererror.Errorf("the heat map has nothing to draw; select more")
	case rows > maxHeatMapSize || columns > maxHeatMapSize:
		return usererror.Errorf("the heat map would be %d by %d, and %d is the most; select fewer", rows, columns, maxHeatMapSize)
	case !isMatrix(h.Values, rows, columns):
		return errors.New("the heat map's values do not match its rows and columns")
	}
	if low, high := findRange(h.Values...); max(-low, high) > 1.001 {
		return errors.New("the heat map's values are not all between -1 and 1")
	}
	return nil
}

func isMatrix(values [][]float64, rows, columns int) bool {
	return len(values) == rows && !slices.ContainsFunc(values, func(row []float64) bool { return len(row) != columns })
}

// newCellAxis has a tick at the middle of each cell, in the order given.
func newCellAxis(names []string) axis {
	a := axis{low: -0.5, high: float64(len(names)) - 0.5, allowsRotation: true}
	for i, name := range names {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: name})
	}
	return a
}

func (h HeatMap) buildTile(p *page, width, _ vg.Length) *tile {
	const maxCellSize, minHeight, maxHeight, labelWidth = 56, 90, 400, 22
	bar := colorBar{p.textRenderer, getDivergingScale(), newNumberAxis(-1, 1, 0, false), h.Label}
	upwards := make([]string, len(h.Rows))
	for i, name := range h.Rows {
		upwards[len(upwards)-1-i] = p.truncateText(name, min(width/4, maxTickLabelWidth), tickSize)
	}
	y := newCellAxis(upwards)
	rows := vg.Length(len(h.Rows))
	columns := vg.Length(len(h.Columns))
	cell := min((width-labelWidth-p.measureMaxLabelWidth(y.ticks)-bar.measureBarWidth())/columns, maxCellSize)
	height := max(minHeight, min(maxHeight, rows*max(cell, 14)))
	t := p.newTile(h.Title, height, customPlotter{func(c draw.Canvas, on *plot.Plot) {
		valueGrid(h.Values).newHeatMap(bar.palette).Plot(draw.Canvas{Canvas: overlappingCanvas{c}, Rectangle: c.Rectangle}, on)
		h.buildValueLabels(p, c.Size().X/columns, c.Size().Y/rows).Plot(c, on)
		bar.drawBar(draw.Crop(c, c.Size().X, bar.measureBarWidth(), 0, 0))
	}, bar.measureBarWidth()})
	t.maxWidth = maxCellSize * columns
	t.X.Width = 0
	t.Y.Width = 0
	y.ticks = y.selectNonOverlappingTicks(height, measureLineHeight)
	p.setYAxis(t, y, h.YLabel)
	t.finishLayout = func(length vg.Length) {
		p.setXAxis(t, newCellAxis(h.Columns), min(length, t.maxWidth))
		t.X.Label.Text = p.wrapText(h.XLabel, length, labelSize, 4)
	}
	return t
}

// buildValueLabels prints the values in cells of the given size, if they can be read.
func (h HeatMap) buildValueLabels(p *page, width, height vg.Length) *plotter.Labels {
	const minFontSize = 5
	labels := &plotter.Labels{}
	size := vg.Length(math.Floor(min(tickSize, height/1.2, (width-2)/p.measureWidth("−0.00", 1)).Points()))
	if size < minFontSize {
		return labels
	}
	for i, row := range h.Values {
		for j, v := range row {
			label := "n/a"
			style := p.newStyle(size, text.XCenter, capHeightAlignment)
			if isDrawable(v) {
				label = formatFixed(v, 2)
			}
			if isDrawable(v) && math.Abs(v) > 0.8 {
				style.Color = color.White
			}
			labels.XYs = append(labels.XYs, plotter.XY{X: float64(j), Y: float64(len(h.Values) - 1 - i)})
			labels.Labels, labels.TextStyle = append(labels.Labels, label), append(labels.TextStyle, style)
		}
	}
	return labels
}
