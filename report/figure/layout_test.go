package figure

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"example.com/tracker/internal/timeseries"
)

// recordingCanvas is a canvas that notes where paths and text fall on the page.
type recordingCanvas struct {
	recorder.Canvas
	*page
	currentColor color.Color
	origin       vg.Point
	isRotated    bool
	points       []vg.Point
	strokes      [][]vg.Point // in the first hue
	labels       []label
}

type label struct {
	text string
	vg.Rectangle
}

func (d *recordingCanvas) SetColor(c color.Color) { d.currentColor = c }
func (d *recordingCanvas) Translate(to vg.Point)  { d.origin = to }
func (d *recordingCanvas) Rotate(float64)         { d.isRotated = true }
func (d *recordingCanvas) Pop()                   { d.origin, d.isRotated = vg.Point{}, false }

func (d *recordingCanvas) Fill(path vg.Path) {
	for _, part := range path {
		d.points = append(d.points, part.Pos)
	}
}

func (d *recordingCanvas) Stroke(path vg.Path) {
	if d.Fill(path); d.currentColor == seriesColors[0] {
		d.strokes = append(d.strokes, d.points[len(d.points)-len(path):])
	}
}

func (d *recordingCanvas) FillString(f font.Face, at vg.Point, text string) {
	size := vg.Point{X: d.measureWidth(text, f.Font.Size), Y: 0.7 * f.Font.Size} // of capitals
	if d.isRotated {
		at = d.origin.Add(vg.Point{X: -at.Y - size.Y, Y: at.X})
		size = vg.Point{X: size.Y, Y: size.X}
	}
	d.labels = append(d.labels, label{text, vg.Rectangle{Min: at, Max: at.Add(size)}})
}

func recordFigure(f Figure, format Format) *recordingCanvas {
	d := &recordingCanvas{page: f.layOutPage(format)}
	d.drawPage(d)
	return d
}

func recordPanels(panels ...Panel) *recordingCanvas { return recordFigure(Figure{Panels: panels}, SVG) }

// findText returns the middle of a label.
func (d *recordingCanvas) findText(t *testing.T, text string) vg.Point {
	t.Helper()
	i := slices.IndexFunc(d.labels, func(l label) bool { return l.text == text })
	if i < 0 {
		t.Fatalf("no label %q", text)
	}
	return d.labels[i].Min.Add(d.labels[i].Max).Scale(0.5)
}

func isNear(a, b vg.Length) bool { return math.Abs((a - b).Points()) < 0.1 }

func TestPointsLieAtTheirTicks(t *testing.T) {
	y := []float64{100, 1, 0.01}
	for _, tc := range []struct {
		x     Positions
		ticks []string
	}{
		{NewNumberPositions([]float64{8, 3, 4}), []string{"8", "3", "4"}},
		{NewCategoryPositions([]string{"10Y", "3M", "2Y"}), []string{"10Y", "3M", "2Y"}},
		{NewDatePositions([]timeseries.Date{timeseries.NewDate(2010, 1, 1), timeseries.NewDate(2000, 1, 1), timeseries.NewDate(2005, 1, 1)}), []string{"2010", "2000", "2005"}},
	} {
		s := recordPanels(Chart{LogY: true, Series: []Series{{X: tc.x, Y: y}}})
		line := s.strokes[0]
		for k, i := range []int{1, 2, 0} {
			expected := vg.Point{X: s.findText(t, tc.ticks[i]).X, Y: s.findText(t, formatShortest(y[i])).Y}
			if !isNear(line[k].X, expected.X) || !isNear(line[k].Y, expected.Y) {
				t.Errorf("%s is at %v; expected %v", tc.ticks[i], line[k], expected)
			}
		}
	}
}

func TestDecimationKeepsPeaks(t *testing.T) {
	y := generateNoise(100_000)
	y[31_415], y[31_416] = 10, -10
	s := recordPanels(Chart{Series: []Series{{X: NewDatePositions(generateDates(len(y), 1)), Y: y}}})
	line := s.strokes[0]
	for _, peak := range []string{"10", "−10"} {
		height := s.findText(t, peak).Y
		if !slices.ContainsFunc(line, func(p vg.Point) bool { return isNear(p.Y, height) }) {
			t.Errorf("the line does not reach %s", peak)
		}
	}
	band := recordPanels(
		Chart{Series: []Series{{X: NewDatePositions(generateDates(len(y), 1)), Y: make([]float64, len(y)), Low: y, High: y}}},
	)
	for _, peak := range []string{"10", "−10"} {
		at := slices.IndexFunc(
			band.points,
			func(p vg.Point) bool { return isNear(p.Y, band.findText(t, peak).Y) && p.X > 100 && p.X < 300 },
		)
		if at < 0 {
			t.Errorf("the band does not reach %s", peak)
		}
	}
	surface := Surface{Dates: generateDates(len(y), 1), Maturities: []string{"2Y", "1Y"}, Values: [][]float64{y, generateNoise(len(y))}}
	m := surface.buildMesh(
		newDateAxis(float64(surface.Dates[0]), float64(surface.Dates[len(y)-1]), 300),
		newCategoryAxis(surface.Maturities, false),
		axis{high: 1},
	)
	if low, high := findRange(m.heights[1]); low != -10 || high != 10 {
		t.Errorf("the surface spans %v to %v at 2Y", low, high)
	}
}

func TestBarsReachTheirValues(t *testing.T) {
	for _, log := range []bool{false, true} {
		d := recordPanels(
			Chart{LogY: log, Series: []Series{{X: NewCategoryPositions([]string{"a", "b"}), Y: []float64{2, 10}, Style: Bars}}},
		)
		for name, value := range map[string]string{"a": "2", "b": "10"} {
			corner := vg.Point{X: d.findText(t, name).X + 20, Y: d.findText(t, value).Y} // a bar is at most 40 wide
			if !slices.ContainsFunc(d.points, func(p vg.Point) bool { return isNear(p.X, corner.X) && isNear(p.Y, corner.Y) }) {
				t.Errorf("log %v: bar %s does not end at %s", log, name, value)
			}
		}
	}
}

func TestCellsLieAtTheirNames(t *testing.T) {
	d := recordPanels(HeatMap{Rows: []string{"a", "b"}, Columns: []string{"x", "y"}, Values: [][]float64{{0.1, 0.2}, {-0.3, 0.4}}})
	at := d.findText(t, "−0.30")
	if !isNear(at.X, d.findText(t, "x").X) || !isNear(at.Y, d.findText(t, "b").Y) || at.Y > d.findText(t, "a").Y {
		t.Errorf("the cell is at %v", at)
	}
}

func TestGaps(t *testing.T) {
	missing := generateNoise(9)
	missing[4] = math.NaN()
	for name, line := range map[string]Series{
		"a missing value": {X: NewDatePositions(generateDates(9, 30)), Y: missing},
		"absent dates":    {X: NewDatePositions(slices.Delete(generateDates(400, 1), 100, 200)), Y: generateNoise(300)},
	} {
		if n := len(recordPanels(Chart{Series: []Series{line}}).strokes); n != 2 {
			t.Errorf("%s gives %d stretches", name, n)
		}
	}
}

func TestTicks(t *testing.T) {
	from := float64(timeseries.NewDate(2024, 1, 1))
	for expected, a := range map[string]axis{
		"1 Jan 2024,8 Jan 2024,15 Jan 2024,22 Jan 2024": newDateAxis(from, from+21, 250),
		"Jan 2024,Apr 2024,Jul 2024,Oct 2024":           newDateAxis(from, from+364, 200),
		"1800,1900,2000":                                newDateAxis(from-100_000, from, 120),
		"−0.2,−0.1,0.0,0.1,0.2,0.3":                     newNumberAxis(-0.2, 0.3, 0, false),
		"0,2e−7,4e−7,6e−7,8e−7":                         newNumberAxis(0, 9e-7, 0, false),
		"0.1,0.2,0.5,1,2":                               newNumberAxis(0.09, 3, 0, true),
		"1e−6,0.0001,0.01,1":                            newNumberAxis(5e-7, 2, 0, true),
		"0,2,4,6,8,10":                                  newNumberAxis(0, 10, 0, true),
	} {
		var actual []string
		for _, tick := range a.listMajorTicks() {
			actual = append(actual, tick.Label)
		}
		if strings.Join(actual, ",") != expected {
			t.Errorf("actual %v; expected %s", actual, expected)
		}
	}
}

func TestEachNameHasDistinctStyle(t *testing.T) {
	var c Chart
	for i := range 30 {
		c.Series = append(c.Series, Series{Name: strconv.Itoa(i)})
	}
	s, pens := recordPanels(c, c), map[string]bool{}
	for _, e := range s.entries {
		pens[fmt.Sprint(e.lineStyle)] = true
	}
	if len(s.entries) != 30 || len(pens) != 30 {
		t.Errorf("%d entries with %d looks", len(s.entries), len(pens))
	}
}

// edgeCaseGenerator makes panels of data and text that are hard to lay out.
type edgeCaseGenerator struct{ *rand.Rand }

func chooseOne[T any](a edgeCaseGenerator, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a edgeCaseGenerator) generateText() string {
	return chooseOne(a, "", "us", "Yield (%)", script, formula, "十年国債利回り", strings.Repeat("long words ", 30), strings.Repeat("W", 90))
}

func (a edgeCaseGenerator) generateNames(n int) []string {
	names := make([]string, n)
	suffix := chooseOne(a, "Y", a.generateText())
	for i := range names {
		names[i] = strconv.Itoa(i+1) + suffix
	}
	return names
}

func (a edgeCaseGenerator) generateValues(n int) []float64 {
	values := generateNoise(n)
	level := chooseOne(a, 0, 3, -2e7, 1e-9)
	spread := chooseOne(a, 0, 1e-13, 1e-5, 1, 1e300)
	for i := range values {
		values[i] = chooseOne(a, level+spread*values[i], level-spread, level+spread, chooseOne(a, level, math.NaN(), math.Inf(1)))
	}
	return values
}

func (a edgeCaseGenerator) generateMatrix(rows, columns int) (m [][]float64) {
	for range rows {
		m = append(m, a.generateValues(columns))
	}
	return m
}

func (a edgeCaseGenerator) generatePanel() Panel {
	n := chooseOne(a, 2, 5, 40)
	m := chooseOne(a, 2, 9, 30)
	step := chooseOne(a, 1, 7, 30, 3650)
	switch a.IntN(6) {
	case 0:
		return HeatMap{
			a.generateText(),
			a.generateText(),
			a.generateText(),
			a.generateText(),
			a.generateNames(m),
			a.generateNames(n),
			slices.Repeat([][]float64{generateNoise(n)}, m),
		}
	case 1:
		return Surface{a.generateText(), a.generateText(), generateDates(n, step), a.generateNames(m), a.generateMatrix(m, n)}
	}
	n = chooseOne(a, 0, 1, n, n)
	c := Chart{Title: a.generateText(), XLabel: a.generateText(), YLabel: a.generateText(), LogX: a.IntN(2) == 0, LogY: a.IntN(2) == 0}
	x := chooseOne(
		a,
		NewNumberPositions(a.generateValues(n)),
		NewDatePositions(generateDates(n, step)),
		NewCategoryPositions(a.generateNames(n)),
	)
	style := Line
	if x.kind == categoryKind {
		style = chooseOne(a, Line, Bars)
	}
	for _, name := range a.generateNames(chooseOne(a, 1, 1, 8)) {
		c.Series = append(c.Series, Series{
			Name: name, X: x, Y: a.generateValues(n), Low: a.generateValues(n), High: a.generateValues(n),
			Style: style, HasWhiskers: a.IntN(2) == 0, HasMarkers: true,
		})
	}
	if x.kind == dateKind {
		for _, day := range generateDates(n, step) {
			c.Breaks = append(c.Breaks, Break{day, a.generateText()})
		}
	}
	return c
}

func (l label) overlapsLabel(m label) bool {
	return l.Min.X < m.Max.X && m.Min.X < l.Max.X && l.Min.Y < m.Max.Y && m.Min.Y < l.Max.Y
}

func TestNothingCollidesOrLeavesThePage(t *testing.T) {
	for seed := range uint64(300) {
		a := edgeCaseGenerator{rand.New(rand.NewPCG(seed, 0))}
		d := recordFigure(
			Figure{
				Title:       a.generateText(),
				ColumnCount: 1 + a.IntN(3),
				IsNarrow:    a.IntN(3) == 0,
				Panels:      []Panel{a.generatePanel(), a.generatePanel(), a.generatePanel()},
			},
			chooseOne(a, SVG, PDF),
		)
		off := func(p vg.Point) bool { return !(0 <= p.X && p.X <= d.pageWidth && 0 <= p.Y && p.Y <= d.height) }
		if slices.ContainsFunc(d.points, off) {
			t.Errorf("seed %d: a shape leaves the page", seed)
		}
		for i, l := range d.labels {
			if off(l.Min) || off(l.Max) {
				t.Errorf("seed %d: %q leaves the page", seed, l.text)
			}
			if j := slices.IndexFunc(d.labels[:i], l.overlapsLabel); j >= 0 {
				t.Errorf("seed %d: %q runs into %q", seed, l.text, d.labels[j].text)
			}
		}
	}
}

func TestWhiskersDoNotOverlap(t *testing.T) {
	s := Series{
		X:           NewNumberPositions([]float64{1, 2}),
		Y:           []float64{1, 2},
		Low:         []float64{0, 1},
		High:        []float64{2, 3},
		HasWhiskers: true,
	}
	other := s
	other.Name = "other"
	start := func(all ...Series) vg.Length {
		return recordFigure(Figure{Panels: []Panel{Chart{Series: all}}}, SVG).strokes[0][0].X
	}
	if alone, beside := start(s), start(s, other); alone-beside < 1 {
		t.Errorf("the first whisker is at %v alone, and at %v beside another", alone, beside)
	}
}
