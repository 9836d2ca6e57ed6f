package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes on the page, in points.
const (
	pageWidth   = 468
	narrowWidth = 270
	margin      = 6
	gutter      = 12
)

// page is a figure laid out for one format. Until it is drawn, its top is at
// zero, since its height is not known.
type page struct {
	textRenderer
	title                        string
	tiles                        []*tile
	entries                      []legendEntry
	legend                       []plot.Legend // a column each
	pageWidth, legendTop, height vg.Length
}

// tile is a panel as a plot.
type tile struct {
	*plot.Plot
	title            string
	height, maxWidth vg.Length              // of the data
	finishLayout     func(length vg.Length) // adds what depends on the data's width
	bounds           vg.Rectangle
}

// customPlotter is a plot.Plotter that leaves the axes' ranges alone, and reserves
// space to the right of the data.
type customPlotter struct {
	drawData    func(draw.Canvas, *plot.Plot)
	rightMargin vg.Length
}

func (p customPlotter) Plot(c draw.Canvas, on *plot.Plot) { p.drawData(c, on) }

// GlyphBoxes also reserves the most that a tick's label can stand above the data,
// so that a plot's margins do not depend on its size.
func (p customPlotter) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 1, Rectangle: vg.Rectangle{Max: vg.Point{X: p.rightMargin, Y: 0.6 * tickSize}}}}
}

// newTile returns a plot in the common style, without ticks or labels.
func (p *page) newTile(title string, height vg.Length, data customPlotter) *tile {
	t := &tile{Plot: plot.New(), title: title, height: height, maxWidth: p.pageWidth, finishLayout: func(vg.Length) {}}
	t.BackgroundColor = nil
	t.Title.TextStyle = p.newStyle(labelSize, text.XCenter, text.YTop)
	for _, a := range []*plot.Axis{&t.X, &t.Y} {
		axis{high: 1}.applyTo(a)
		a.Padding = 0
		a.Tick.Length = tickLength
		a.Label.Padding = 3
		a.Label.TextStyle = p.newStyle(labelSize, text.XCenter, text.YBottom)
		a.Label.TextStyle.Handler = zeroWidthRenderer{p.textRenderer}
	}
	t.X.Tick.Label = p.newStyle(tickSize, text.XCenter, text.YTop)
	t.X.Tick.Label.Handler = zeroWidthRenderer{p.textRenderer}
	t.Y.Tick.Label = p.newStyle(tickSize, text.XRight, text.YCenter)
	t.Y.Padding = t.Y.Tick.Label.Width(" ") - t.Y.Width/2 // the gap that unpadded hides
	t.Add(data)
	return t
}

func (t *tile) getDataBounds() vg.Rectangle {
	return t.DataCanvas(draw.Canvas{Rectangle: t.bounds}).Rectangle
}

func (f Figure) layOutPage(format Format) *page {
	p := &page{
		textRenderer: textRenderer{Plain: text.Plain{Fonts: font.DefaultCache}, format: format},
		title:        f.Title,
		pageWidth:    pageWidth,
	}
	if f.IsNarrow {
		p.pageWidth = narrowWidth
	}
	columns := f.countColumns()
	width := (p.pageWidth - 2*margin - gutter*vg.Length(columns-1)) / vg.Length(columns)
	height := vg.Length(125)
	if len(f.Panels) == columns {
		height = max(height, width/2)
	}
	for _, panel := range f.Panels {
		p.tiles = append(p.tiles, panel.buildTile(p, width, height))
	}
	p.alignTiles(columns)
	for _, t := range p.tiles {
		data := t.getDataBounds()
		t.finishLayout(data.Size().X)
		t.Title.Text = p.wrapText(t.title, data.Size().X, labelSize, 4)
		overData := p.textRenderer // rather than over the data and its axis
		overData.offset.X = (data.Min.X + data.Max.X - t.bounds.Min.X - t.bounds.Max.X) / 2
		t.Title.TextStyle.Handler = overData
	}
	p.alignTiles(columns)
	top := vg.Length(-margin)
	if heading, style := p.layOutHeading(); heading != "" {
		top -= style.Height(heading) + gutter/2
	}
	for row := range slices.Chunk(p.tiles, columns) {
		top = positionRow(row, top) - gutter
	}
	p.legendTop = top + gutter/3
	p.height = vg.Length(math.Ceil((p.arrangeLegend() + margin - p.legendTop).Points()))
	return p
}

func (p *page) layOutHeading() (string, text.Style) {
	return p.wrapText(p.title, p.pageWidth-2*margin, titleSize, 4), p.newStyle(titleSize, text.XCenter, text.YTop)
}

// alignTiles lines up the tiles' data in rows and columns, with height to spare.
func (p *page) alignTiles(columns int) {
	const provisionalHeight = 1000
	var plots [][]*plot.Plot
	for i, t := range p.tiles {
		if i%columns == 0 {
			plots = append(plots, make([]*plot.Plot, columns))
		}
		plots[i/columns][i%columns] = t.Plot
	}
	grid := draw.Tiles{Rows: len(plots), Cols: columns, PadX: gutter}
	positions := plot.Align(
		plots,
		grid,
		draw.Crop(draw.Canvas{}, margin, p.pageWidth-margin, 0, provisionalHeight*vg.Length(len(plots))),
	)
	for i, t := range p.tiles {
		t.bounds = positions[i/columns][i%columns].Rectangle
	}
}

// positionRow shrinks a row of aligned tiles to its height, aligns it with top, and
// returns its bottom.
func positionRow(row []*tile, top vg.Length) (bottom vg.Length) {
	var height, highest vg.Length
	for _, t := range row {
		height, highest = max(height, t.height), max(highest, t.bounds.Max.Y)
	}
	for _, t := range row {
		size := t.getDataBounds().Size()
		narrower := max(size.X-t.maxWidth, 0) / 2
		t.bounds.Min = t.bounds.Min.Add(vg.Point{X: narrower, Y: top - highest + size.Y - height})
		t.bounds.Max = t.bounds.Max.Add(vg.Point{X: -narrower, Y: top - highest})
		bottom = min(bottom, t.bounds.Min.Y)
	}
	return bottom
}

func (p *page) drawPage(on vg.Canvas) {
	c := draw.NewCanvas(on, p.pageWidth, p.height)
	c.SetColor(color.White)
	c.Fill(c.Path())
	heading, style := p.layOutHeading()
	c.FillText(style, vg.Point{X: p.pageWidth / 2, Y: p.height - margin + 2}, heading)
	for _, t := range p.tiles {
		t.Draw(draw.Canvas{Canvas: on, Rectangle: t.bounds.Add(vg.Point{Y: p.height})})
	}
	for _, column := range p.legend {
		column.Draw(draw.Crop(c, 0, 0, 0, p.legendTop))
	}
}
