package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

const script, formula = "<script>alert(1)</script>", "=1+1 & 50%_x|y"

func generateDates(n, step int) []timeseries.Date {
	d := make([]timeseries.Date, n)
	for i := range d {
		d[i] = timeseries.NewDate(1900, 1, 1+i*step)
	}
	return d
}

// generateNoise returns n values between -1 and 1 that jump about.
func generateNoise(n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = math.Sin(float64(i) * float64(i))
	}
	return v
}

// newFigureOfAllKinds returns a figure with text wherever text can go.
func newFigureOfAllKinds(text string) Figure {
	two := []string{text, "b"}
	matrix := [][]float64{{1, -0.5}, {math.NaN(), 0}}
	return Figure{Title: text, Panels: []Panel{
		Chart{
			Title:  text,
			XLabel: text,
			YLabel: text,
			Series: []Series{{Name: text, X: NewCategoryPositions(two), Y: matrix[0], Style: Bars}},
		},
		Chart{
			Series: []Series{{X: NewDatePositions(generateDates(2, 30)), Y: matrix[0], Low: []float64{0, -1}, High: []float64{2, 0}}},
			Breaks: []Break{
				{generateDates(1, 1)[0], text},
			}, Means: []Mean{{generateDates(2, 9)[0], generateDates(2, 9)[1], 0}}, Levels: []Level{{text, 0}},
		},
		HeatMap{Title: text, XLabel: text, YLabel: text, Label: text, Rows: two, Columns: two, Values: matrix},
		Surface{Title: text, Label: text, Dates: generateDates(2, 30), Maturities: two, Values: [][]float64{{1, 2}, {3, 4}}},
	}}
}

func renderFigure(t *testing.T, f Figure, format Format) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := f.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// extractTexts returns the text in an SVG, which must be well formed and hold only
// shapes besides.
func extractTexts(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch e := token.(type) {
		case xml.CharData:
			texts = append(texts, string(e))
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "g", "path", "text"}, e.Name.Local) {
				t.Errorf("found a %s element", e.Name.Local)
			}
		}
	}
}

func TestSVGHoldsOnlyShapesAndText(t *testing.T) {
	for _, text := range []string{script, formula, "$x$", "10年", `]]>"'<svg`} {
		f := newFigureOfAllKinds(text)
		f.Title += "\x00\xff\uffff"
		svg := renderFigure(t, f, SVG)
		if !slices.Contains(extractTexts(t, svg), text) || !bytes.HasPrefix(svg, []byte("<svg")) ||
			bytes.Contains(svg, []byte(" id=")) ||
			bytes.Count(svg, []byte("font-family")) != 1 ||
			!bytes.Contains(svg, []byte("sans-serif")) {
			t.Errorf("%q in:\n%s", text, svg)
		}
	}
}

func TestSVGTextKeepsItsWidthInAnyFont(t *testing.T) {
	// By Arial's metrics a digit is 0.556 em, so ten at 11 points take 61.2.
	svg := string(renderFigure(t, newFigureOfAllKinds("0123456789"), SVG))
	if strings.Count(svg, "<text textLength=") != strings.Count(svg, "</text>") || !strings.Contains(svg, `textLength="61.2"`) {
		t.Error(svg)
	}
}

func TestPDFHoldsItsTextAndFont(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("pdftotext is not installed")
	}
	t.Setenv("TMPDIR", "/absent")
	pdf := renderFigure(t, newFigureOfAllKinds(formula+` $x$ (é\β) ×±² −1 年`), PDF)
	cmd := exec.Command("pdftotext", "-enc", "UTF-8", "-", "-")
	cmd.Stdin = bytes.NewReader(pdf)
	text, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(text, []byte(formula+` $x$ (é\β) ×±² −1 [U+5E74]`)) || !bytes.Contains(pdf, []byte("/FontFile2")) {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestBandInPDFIsTranslucentAndHasNoOutline(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		t.Skip("pdftoppm is not installed")
	}
	nan := math.NaN()
	band := Series{X: NewNumberPositions([]float64{1, 2}), Y: []float64{nan, nan}, Low: []float64{0, 1}, High: []float64{3, 4}}
	cmd := exec.Command("pdftoppm", "-png", "-")
	cmd.Stdin = bytes.NewReader(renderFigure(t, Figure{Panels: []Panel{Chart{Series: []Series{band}}}}, PDF))
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	size, minStep := img.Bounds().Size(), uint32(math.MaxUint32)
	for y := range size.Y * 85 / 100 { // down to the axis
		r, _, _, _ := img.At(size.X/2, y).RGBA()
		minStep = min(minStep, r>>8)
	}
	if minStep < 170 || minStep > 208 { // a fifth of a hue without red leaves 204 on white, and less on the grid
		t.Errorf("the least red is %d", minStep)
	}
}

func TestPNGShowsTheBar(t *testing.T) {
	bar := Chart{Series: []Series{{X: NewCategoryPositions([]string{"a"}), Y: []float64{1}, Style: Bars}}}
	img, err := png.Decode(bytes.NewReader(renderFigure(t, Figure{Panels: []Panel{bar}}, PNG)))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	if r, g, b, _ := img.At(size.X*53/100, size.Y/2).RGBA(); size.X != 6.5*300 || r>>8 != 0 || g>>8 != 0x72 || b>>8 != 0xb2 {
		t.Errorf("size %v, color %x %x %x", size, r, g, b)
	}
}

func TestOutputIsDeterministic(t *testing.T) {
	for _, format := range []Format{SVG, PDF, PNG} {
		if f := newFigureOfAllKinds(script); !bytes.Equal(renderFigure(t, f, format), renderFigure(t, f, format)) {
			t.Errorf("%s differs", format)
		}
	}
	if bytes.Count(renderFigure(t, newFigureOfAllKinds(""), PDF), []byte("(D:19700101000000)")) != 2 {
		t.Error("the PDF tells when it was made")
	}
}

func TestLongSeriesMakeSmallFiles(t *testing.T) {
	const n = 100_000
	line := Chart{
		Series: []Series{
			{X: NewDatePositions(generateDates(n, 1)), Y: generateNoise(n), Low: generateNoise(n), High: generateNoise(n)},
		},
	}
	surface := Surface{Dates: generateDates(n/10, 1)}
	for i := range 80 {
		surface.Maturities = append(surface.Maturities, strconv.Itoa(6*i+6)+"M")
		surface.Values = append(surface.Values, generateNoise(n/10))
	}
	for maxCount, panel := range map[int]Panel{60_000: line, 450_000: surface} {
		if size := len(renderFigure(t, Figure{Panels: []Panel{panel}}, SVG)); size > maxCount {
			t.Errorf("%T takes %d bytes", panel, size)
		}
	}
}

func TestDegenerateSeries(t *testing.T) {
	nan := math.NaN()
	for _, y := range [][]float64{
		{}, {3}, {0, 0}, {7, 7}, {1, 1 + 1e-15}, {nan, nan}, {1e300, 1e300}, {-1e300, 1e300}, {1e-280, 1e305},
		{5e-324, 1e-320}, {math.MaxFloat64, math.Inf(-1)},
	} {
		f := Figure{ColumnCount: 3}
		for _, log := range []bool{false, true} {
			for _, s := range []Series{{X: NewNumberPositions(y)}, {X: NewDatePositions(generateDates(len(y), 1))}, {X: NewCategoryPositions([]string{"1Y", "12M"}[:len(y)]), Style: Bars}} {
				s.Y = y
				s.Low = y
				s.High = y
				f.Panels = append(f.Panels, Chart{LogX: log, LogY: log, Series: []Series{s}})
			}
		}
		if len(y) == 2 {
			f.Panels = append(
				f.Panels,
				Surface{Dates: generateDates(2, 0), Maturities: []string{"1Y", "12M"}, Values: [][]float64{y, y}},
			)
		}
		if svg := renderFigure(t, f, SVG); bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
			t.Errorf("%v gives:\n%s", y, svg)
		}
		renderFigure(t, f, PDF)
	}
}

func TestInvalidFiguresAreRejected(t *testing.T) {
	one := []float64{1}
	var many Chart
	for i := range maxLegendEntryCount + 1 {
		many.Series = append(many.Series, Series{Name: strconv.Itoa(i)})
	}
	for _, tc := range []struct {
		panels   []Panel
		expected string
		input    bool
	}{
		{nil, "nothing to draw", true},
		{slices.Repeat([]Panel{Chart{}}, 49), "49 panels", true},
		{[]Panel{many}, "121 different lines", true},
		{[]Panel{HeatMap{}}, "nothing to draw", true},
		{[]Panel{Surface{Dates: generateDates(5, 1), Maturities: []string{"1Y"}}}, "two maturities", true},
		{[]Panel{HeatMap{Rows: []string{"a"}, Columns: []string{"a"}}}, "do not match", false},
		{[]Panel{Chart{Series: []Series{{X: NewNumberPositions(one), Y: one}}, Breaks: []Break{{}}}}, "need dates", false},
		{[]Panel{Chart{Series: []Series{{Y: one}}}}, "differ in length", false},
		{[]Panel{Chart{Series: []Series{{X: NewNumberPositions(one), Y: one, Style: Bars}}}}, "bars need names", false},
		{[]Panel{Chart{Series: []Series{{X: NewNumberPositions(nil)}, {X: NewDatePositions(nil)}}}}, "kind of position", false},
	} {
		var b bytes.Buffer
		err := Figure{Panels: tc.panels}.Write(&b, SVG)
		if err == nil || !strings.Contains(err.Error(), tc.expected) || usererror.Is(err) != tc.input || b.Len() > 0 {
			t.Errorf("actual %v; expected %q", err, tc.expected)
		}
	}
}

func TestInferFormat(t *testing.T) {
	if f, err := InferFormat("out/a.b.PDF"); f != PDF || err != nil {
		t.Errorf("actual %q, %v", f, err)
	}
	if _, err := InferFormat("a.jpg"); !usererror.Is(err) {
		t.Errorf("actual %v", err)
	}
}
