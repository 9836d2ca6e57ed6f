package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legendEntry is how the series of one name look, in the panels and in the legend.
type legendEntry struct {
	name                string
	style               Style
	lineStyle           draw.LineStyle
	glyph               draw.GlyphStyle
	barColor, bandColor color.Color
	lineColor           color.NRGBA
	hasMarkers, hasBand bool
	hasParent           bool
}

var (
	longDashPattern       = []vg.Length{4, 2}
	dottedPattern         = []vg.Length{1, 1.6}
	dashPatterns          = [][]vg.Length{nil, longDashPattern, dottedPattern, {5, 1.6, 1, 1.6}, {9, 2, 3, 2}}
	benchmarkDashPatterns = [][]vg.Length{longDashPattern, dashPatterns[3], dottedPattern}
	glyphs                = []draw.GlyphDrawer{
		draw.CircleGlyph{},
		draw.BoxGlyph{},
		draw.PyramidGlyph{},
		draw.CrossGlyph{},
		draw.SquareGlyph{},
	}
)

// resolveLegendEntry returns the entry of a series, which is new unless its name and style
// have appeared before. Once the colors run out, they repeat with other dashes,
// and in more translucent bars.
func (p *page) resolveLegendEntry(s Series) legendEntry {
	var coloredCount, sameStyleCount int
	for _, e := range p.entries {
		switch {
		case e.name == s.Name && e.style == s.Style:
			return e
		case e.hasParent:
		case e.style != Actual && e.style != Benchmark:
			coloredCount++
		case e.style == s.Style:
			sameStyleCount++
		}
	}
	cycle := coloredCount / len(seriesColors)
	lineColor := seriesColors[coloredCount%len(seriesColors)]
	shape := glyphs[coloredCount%len(glyphs)]
	lineStyle := draw.LineStyle{Width: 1, Dashes: dashPatterns[cycle%len(dashPatterns)]}
	parentIndex := slices.IndexFunc(p.entries, func(e legendEntry) bool { return s.ParentName != "" && e.name == s.ParentName })
	switch {
	case parentIndex >= 0:
		lineColor = p.entries[parentIndex].lineColor
		lineStyle.Dashes = dottedPattern
	case s.Style == Dashed:
		lineStyle.Dashes = dashPatterns[1+cycle%(len(dashPatterns)-1)]
	case s.Style == Actual:
		lineColor = black
		shape = glyphs[0]
		lineStyle = draw.LineStyle{Width: 1.4, Dashes: dashPatterns[sameStyleCount%len(dashPatterns)]}
	case s.Style == Benchmark:
		lineColor = grey
		lineStyle = draw.LineStyle{Width: 0.9, Dashes: benchmarkDashPatterns[sameStyleCount%len(benchmarkDashPatterns)]}
	}
	lineStyle.Color = lineColor
	e := legendEntry{
		name:       s.Name,
		style:      s.Style,
		hasMarkers: s.HasMarkers,
		hasBand:    s.Low != nil && !s.HasWhiskers,
		hasParent:  parentIndex >= 0,
		lineStyle:  lineStyle,
		glyph:      draw.GlyphStyle{Color: lineColor, Radius: 2.1, Shape: shape},
		lineColor:  lineColor,
		barColor:   applyOpacity(lineColor, 1/float64(1+cycle)),
		bandColor:  applyOpacity(lineColor, 0.2),
	}
	p.entries = append(p.entries, e)
	return e
}

func (e legendEntry) listThumbnails() (layers []plot.Thumbnailer) {
	if e.style == Bars {
		return append(layers, &plotter.BarChart{Color: e.barColor})
	}
	if e.hasBand {
		layers = append(layers, &plotter.Polygon{Color: e.bandColor})
	}
	layers = append(layers, &plotter.Line{LineStyle: e.lineStyle})
	if e.hasMarkers {
		layers = append(layers, &plotter.Scatter{GlyphStyle: e.glyph})
	}
	return layers
}

// arrangeLegend distributes the named entries into as many columns as fit across the
// page, and returns their height.
func (p *page) arrangeLegend() (height vg.Length) {
	const thumbnail = 20
	availableWidth := p.pageWidth - 2*margin
	entries := slices.DeleteFunc(slices.Clone(p.entries), func(e legendEntry) bool { return e.name == "" })
	for i, e := range entries {
		entries[i].name = p.truncateText(e.name, availableWidth-thumbnail-gutter, tickSize)
	}
	spaced := p.textRenderer
	spaced.offset.X = 2
	blank := plot.Legend{
		TextStyle:      spaced.newStyle(tickSize, text.XLeft, text.YBottom),
		Top:            true,
		Left:           true,
		Padding:        4.5,
		ThumbnailWidth: thumbnail,
	}
	for n := min(len(entries), int(availableWidth/(thumbnail+gutter))); n > 0; n-- {
		p.legend = slices.Repeat([]plot.Legend{blank}, n)
		for i, e := range entries {
			p.legend[i%n].Add(e.name, e.listThumbnails()...)
		}
		var end vg.Length
		for i := range p.legend {
			p.legend[i].XOffs = end
			end += p.legend[i].Rectangle(draw.Canvas{}).Size().X + spaced.offset.X + gutter
		}
		if unusedWidth := availableWidth - (end - gutter); unusedWidth >= 0 || n == 1 {
			for i := range p.legend {
				p.legend[i].XOffs += margin + unusedWidth/2
			}
			return p.legend[0].Rectangle(draw.Canvas{}).Size().Y + blank.Padding
		}
	}
	return -gutter / 3
}
