package figure

import (
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

func (p *page) writePNG(w io.Writer) error {
	c := vgimg.NewWith(vgimg.UseWH(p.pageWidth, p.height), vgimg.UseDPI(300))
	p.drawPage(c)
	_, err := vgimg.PngCanvas{Canvas: c}.WriteTo(w)
	return err
}

// writeSVG makes vgsvg's document fit to inline in a page. It drops the XML
// prolog, and names the font once, with the fallbacks of the same widths. Each text
// states its length, so that a reader who has none of them sees it in its place.
func (p *page) writeSVG(w io.Writer) error {
	const (
		root    = `<svg role="img" font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round"`
		ownFont = "\n\t" + `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`
	)
	c := &svgCanvas{Canvas: vgsvg.New(p.pageWidth, p.height), renderer: p.textRenderer}
	p.drawPage(c)
	var b strings.Builder
	if _, err := c.WriteTo(&b); err != nil {
		return err
	}
	_, svg, _ := strings.Cut(b.String(), "<svg")
	attributes, body, _ := strings.Cut(svg, ">")
	if p.title != "" {
		body = "<title>" + html.EscapeString(p.collapseWhitespace(p.title)) + "</title>" + body
	}
	parts := strings.SplitAfter(strings.ReplaceAll(body, ownFont, ` style="`), "<text ")
	for i, length := range c.textWidths {
		parts[i] += fmt.Sprintf(`textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, length)
	}
	_, err := fmt.Fprint(w, root, attributes, ">", strings.Join(parts, ""))
	return err
}

// svgCanvas measures text, and rounds paths to a tenth of a point for smaller files.
type svgCanvas struct {
	*vgsvg.Canvas
	renderer   textRenderer
	textWidths []vg.Length // of each text, in order
}

func (c *svgCanvas) FillString(f font.Face, at vg.Point, text string) {
	c.textWidths = append(c.textWidths, c.renderer.measureWidth(text, f.Font.Size))
	c.Canvas.FillString(f, at, text)
}

func (c *svgCanvas) Fill(path vg.Path)   { c.Canvas.Fill(roundPath(path)) }
func (c *svgCanvas) Stroke(path vg.Path) { c.Canvas.Stroke(roundPath(path)) }

func roundPath(path vg.Path) vg.Path {
	tenths := func(l vg.Length) vg.Length { return vg.Length(math.Round(10*l.Points()) / 10) }
	path = slices.Clone(path)
	for i, part := range path {
		path[i].Pos = vg.Point{X: tenths(part.Pos.X), Y: tenths(part.Pos.Y)}
	}
	return path
}

// overlappingCanvas fills polygons a little beyond their edges, since the page would
// show between the smoothed edges of neighbours.
type overlappingCanvas struct{ vg.Canvas }

func (c overlappingCanvas) Fill(polygon vg.Path) {
	const overlap = 0.25
	n := len(polygon) - 1 // the last part closes it
	grown := slices.Clone(polygon)
	for i, corner := range polygon[:n] {
		for _, j := range []int{(i + 1) % n, (i + n - 1) % n} {
			if side := corner.Pos.Sub(polygon[j].Pos); side != (vg.Point{}) {
				grown[i].Pos = grown[i].Pos.Add(side.Scale(vg.Length(overlap / math.Sqrt(side.Dot(side).Points()))))
			}
		}
	}
	c.Canvas.Fill(grown)
}
