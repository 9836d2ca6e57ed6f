package figure

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Surface is a panel that shows a curve through time, in perspective, with the
// shortest maturity in front.
type Surface struct {
	Title      string
	Label      string            // of the height and color, such as "Yield (%)"
	Dates      []timeseries.Date // ascending
	Maturities []string          // spaced as by NewCategoryPositions
	Values     [][]float64       // by maturity, then by date
}

func (f Surface) validateData() error {
	switch {
	case len(f.Dates) < 2 || len(f.Maturities) < 2:
		return usererror.Errorf("a surface needs at least two dates and two maturities, not %d and %d", len(f.Dates), len(f.Maturities))
	case !isMatrix(f.Values, len(f.Maturities), len(f.Dates)) || !slices.IsSorted(f.Dates):
		return errors.New("the surface's values do not match its maturities and ascending dates")
	}
	return nil
}

// projection projects a unit cube (time, depth, height) onto the page.
type projection struct {
	origin vg.Point
	scale  vg.Length
}

// projectPoint looks from the front right and above. The eye is beyond the cube on all
// three axes, so drawing back to front and left to right hides what it should.
func (v projection) projectPoint(time, depth, height float64) vg.Point {
	const turn, tilt, distance = 0.45, 0.42, 7
	x := (time - 0.5) * 2
	y := (depth - 0.5) * 1.1
	z := (height - 0.5) * 0.85
	x, y = x*math.Cos(turn)+y*math.Sin(turn), y*math.Cos(turn)-x*math.Sin(turn)
	y, z = y*math.Cos(tilt)-z*math.Sin(tilt), z*math.Cos(tilt)+y*math.Sin(tilt)
	return v.origin.Add(vg.Point{X: vg.Length(x), Y: vg.Length(z)}.Scale(v.scale * vg.Length(distance/(distance+y))))
}

// fitProjection returns the view whose cube fills c's width, below its top.
func fitProjection(c draw.Canvas) projection {
	unit := projection{scale: 1}
	west := unit.projectPoint(0, 0, 1).X
	east := unit.projectPoint(1, 1, 1).X
	north := unit.projectPoint(0, 1, 1).Y
	scale := c.Size().X / (east - west)
	return projection{vg.Point{X: c.Min.X - west*scale, Y: c.Max.Y - north*scale}, scale}
}

func (f Surface) buildTile(p *page, width, _ vg.Length) *tile {
	const maturityLabelWidth = 32
	low, high := findRange(f.Values...)
	height := newNumberAxis(low, high, 0.02, false)
	bar := colorBar{p.textRenderer, getViridisScale(), height, f.Label}
	barWidth, narrow := bar.measureBarWidth(), width < narrowWidth
	if narrow { // the height says as much as the color
		barWidth = 0
	}
	cube := func(c draw.Canvas) draw.Canvas {
		return draw.Crop(c, max(40, p.measureMaxLabelWidth(height.ticks)+20), -maturityLabelWidth-barWidth, 0, 0)
	}
	front := fitProjection(cube(draw.NewCanvas(nil, width, 0))).projectPoint(1, 0, 0)
	t := p.newTile(f.Title, 2.5*tickSize-front.Y, customPlotter{drawData: func(c draw.Canvas, _ *plot.Plot) {
		v, days := fitProjection(cube(c)), NewDatePositions(f.Dates).values
		time := newDateAxis(days[0], days[len(days)-1], 0.7*cube(c).Size().X)
		depth := newCategoryAxis(f.Maturities, false)
		depth.low, depth.high = depth.ticks[0].Value, max(depth.ticks[len(depth.ticks)-1].Value, depth.ticks[0].Value+1e-9)
		p.drawCube(c, v, time, depth, height)
		f.buildMesh(time, depth, height).drawMesh(draw.Canvas{Canvas: overlappingCanvas{c}}, v)
		top, bottom := v.projectPoint(0, 0, 1).Y, v.projectPoint(0, 0, 0).Y
		p.drawRotatedLabel(
			c,
			vg.Point{X: c.Min.X + labelSize/2, Y: (top + bottom) / 2},
			p.truncateText(f.Label, 1.3*(top-bottom), labelSize),
		)
		if !narrow {
			c.Min = vg.Point{X: c.Max.X - barWidth, Y: v.projectPoint(1, 0.7, 0).Y}
			c.Max.Y = v.projectPoint(1, 1, 1).Y
			bar.drawBar(c)
		}
	}})
	t.HideAxes()
	return t
}

// drawCube draws the floor and two far walls with their ticks.
func (l textRenderer) drawCube(c draw.Canvas, v projection, time, depth, height axis) {
	line := func(lineStyle draw.LineStyle, points ...vg.Point) { c.StrokeLines(lineStyle, points) }
	wall := draw.LineStyle{Color: silver, Width: 0.4}
	line(
		wall,
		v.projectPoint(0, 0, 1),
		v.projectPoint(0, 1, 1),
		v.projectPoint(1, 1, 1),
		v.projectPoint(1, 1, 0),
		v.projectPoint(0, 1, 0),
		v.projectPoint(0, 0, 0),
	)
	line(wall, v.projectPoint(0, 1, 0), v.projectPoint(0, 1, 1))
	for _, t := range height.selectNonOverlappingTicks(0.85*(v.projectPoint(0, 0, 1).Y-v.projectPoint(0, 0, 0).Y), measureLineHeight) {
		z := height.normalizeValue(t.Value)
		line(gridLineStyle, v.projectPoint(0, 0, z), v.projectPoint(0, 1, z), v.projectPoint(1, 1, z))
		l.drawTick(c, v.projectPoint(0, 0, z), vg.Point{X: -1}, text.XRight, t.Label)
	}
	for _, t := range time.ticks {
		x, lowered := time.normalizeValue(t.Value), l
		lowered.offset.Y = -tickSize/2 - l.measureWidth(t.Label, tickSize)/8 // the axis falls towards the label's right end
		line(gridLineStyle, v.projectPoint(x, 0, 0), v.projectPoint(x, 1, 0), v.projectPoint(x, 1, 1))
		lowered.drawTick(c, v.projectPoint(x, 0, 0), vg.Point{Y: -1}, text.XCenter, t.Label)
	}
	front, back := v.projectPoint(1, 0, 0), v.projectPoint(1, 1, 0)
	for _, t := range depth.selectNonOverlappingTicks(0.85*(back.Y-front.Y), measureLineHeight) { // the far end is foreshortened
		y := depth.normalizeValue(t.Value)
		line(gridLineStyle, v.projectPoint(1, y, 0), v.projectPoint(0, y, 0))
		l.drawTick(c, v.projectPoint(1, y, 0), vg.Point{X: 1.4, Y: -0.4}, text.XLeft, l.truncateText(t.Label, 28, tickSize))
	}
	line(axisLineStyle, v.projectPoint(0, 0, 1), v.projectPoint(0, 0, 0), front, back)
	c.FillText(l.newStyle(labelSize, text.XLeft, capHeightAlignment), front.Add(vg.Point{X: 22, Y: -14}), "Maturity")
	c.FillText(l.newStyle(labelSize, text.XCenter, capHeightAlignment), v.projectPoint(0.5, 0, 0).Add(vg.Point{X: -8, Y: -34}), "Date")
}

// drawMesh paints the facets between neighbouring maturities and dates, cutting
// deep ones into strips so that their color follows their height.
func (m mesh) drawMesh(c draw.Canvas, v projection) {
	const maxStripDepth = 0.1
	for j := len(m.depths) - 2; j >= 0; j-- {
		strips := math.Ceil((m.depths[j+1] - m.depths[j]) / maxStripDepth)
		for k := strips; k > 0; k-- {
			m.drawStrip(c, v, m.interpolateSection(j, (k-1)/strips), m.interpolateSection(j, k/strips))
		}
		m.drawSectionLine(c, v, section{m.depths[j+1], m.heights[j+1]})
	}
	m.drawSectionLine(c, v, section{m.depths[0], m.heights[0]})
}

func (m mesh) drawStrip(c draw.Canvas, v projection, near, far section) {
	for i := range len(m.times) - 1 {
		if mean := (near.heights[i] + near.heights[i+1] + far.heights[i] + far.heights[i+1]) / 4; isDrawable(mean) {
			facet := []vg.Point{
				near.projectPoint(v, m.times, i),
				near.projectPoint(v, m.times, i+1),
				far.projectPoint(v, m.times, i+1),
				far.projectPoint(v, m.times, i),
			}
			c.FillPolygon(getViridisScale()[int(mean*colorStepCount)], facet)
		}
	}
}

// drawSectionLine traces one maturity through time, which gives the surface its relief.
func (m mesh) drawSectionLine(c draw.Canvas, v projection, ridge section) {
	var line []vg.Point
	for i := range len(m.times) + 1 {
		if i < len(m.times) && isDrawable(ridge.heights[i]) {
			line = append(line, ridge.projectPoint(v, m.times, i))
			continue
		}
		if len(line) > 1 {
			c.StrokeLines(draw.LineStyle{Color: applyOpacity(black, 0.45), Width: 0.3}, line)
		}
		line = nil
	}
}
