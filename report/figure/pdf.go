package figure

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func (p *page) writePDF(w io.Writer) error {
	var ttf bytes.Buffer
	if _, err := p.Fonts.Lookup(newSansFont(1), 1).Face.WriteSourceTo(nil, &ttf); err != nil {
		return err
	}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: p.pageWidth.Points(), Ht: p.height.Points()}})
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddUTF8FontFromBytes(pdfFont, "", ttf.Bytes())
	doc.AddPage()
	doc.SetLineJoinStyle("round") // a mitre would draw a sharp peak beyond its value
	p.drawPage(&pdfCanvas{doc: doc, height: p.height})
	return doc.Output(w)
}

const pdfFont = "LiberationSans"

// pdfCanvas is a vg.Canvas on the library behind gonum's vgpdf, which itself sets
// only Windows-1252, needs a temporary directory, and cannot round corners.
type pdfCanvas struct {
	doc               *fpdf.Fpdf
	height, lineWidth vg.Length
}

// writeOperator writes an operator. PDF's coordinates are vg's own.
func (c *pdfCanvas) writeOperator(format string, operands ...any) {
	c.doc.RawWriteStr(fmt.Sprintf(format, operands...))
}

// convertPoint returns a point as fpdf's methods take it.
func (c *pdfCanvas) convertPoint(at vg.Point) (x, y float64) {
	return at.X.Points(), (c.height - at.Y).Points()
}

func (c *pdfCanvas) Push()                 { c.writeOperator("q") }
func (c *pdfCanvas) Pop()                  { c.writeOperator("Q") }
func (c *pdfCanvas) Translate(to vg.Point) { c.writeOperator("1 0 0 1 %.2f %.2f cm", to.X, to.Y) }
func (c *pdfCanvas) Scale(x, y float64)    { c.writeOperator("%f 0 0 %f 0 0 cm", x, y) }
func (c *pdfCanvas) Fill(path vg.Path)     { c.drawPath(path, "F") }

func (c *pdfCanvas) SetLineDash(dashes []vg.Length, offset vg.Length) {
	c.writeOperator("%.2f %.2f d", dashes, offset)
}

func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.lineWidth = w }

// Stroke draws nothing with a line width of 0, which to PDF is a hairline.
func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.lineWidth > 0 {
		c.writeOperator("%.2f w", c.lineWidth)
		c.drawPath(path, "D")
	}
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.writeOperator("%f %f %f %f 0 0 cm", cos, sin, -sin, cos)
}

func (c *pdfCanvas) SetColor(paint color.Color) {
	if paint == nil {
		paint = color.Black
	}
	straight, _ := color.NRGBAModel.Convert(paint).(color.NRGBA)
	rgb := fmt.Sprintf("%.3f %.3f %.3f", float64(straight.R)/255, float64(straight.G)/255, float64(straight.B)/255)
	c.writeOperator("%s rg %[1]s RG", rgb)
	c.doc.SetAlpha(float64(straight.A)/255, "Normal")
}

func (c *pdfCanvas) FillString(f font.Face, at vg.Point, text string) {
	c.doc.SetFont(pdfFont, "", f.Font.Size.Points())
	x, y := c.convertPoint(at)
	c.doc.Text(x, y, text)
}

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetErrorf("a figure cannot hold an image")
}

func (c *pdfCanvas) drawPath(path vg.Path, style string) {
	const degree = math.Pi / 180
	for _, part := range path {
		switch x, y := c.convertPoint(part.Pos); part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.ArcComp:
			c.doc.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start/degree, (part.Start+part.Angle)/degree)
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("a figure cannot hold a curved path")
		}
	}
	c.doc.DrawPath(style)
}
