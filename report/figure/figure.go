// Package figure draws figures for a journal page with gonum/plot, as SVG, PDF
// or PNG.
//
// A [Figure] is a grid of panels, 6.5 inches wide and as tall as it needs to
// be, above one legend. There are three kinds of panel:
//
//   - A [Chart] draws each [Series] as a line, with an optional band, or as
//     bars, over dates, numbers or categories (see [Positions]). It can mark levels, breaks and
//     the means between breaks. A scree plot is bars and a line over names.
//   - A [HeatMap] colors and prints a matrix of correlations.
//   - A [Surface] shows a curve through time, in perspective.
//
// Callers pass all the data, and axis labels with their units. The package
// chooses ranges, ticks and colors, and decimates long series in a way that keeps
// their peaks. NaN and values beyond ±1e305 are gaps. The same figure always
// gives the same bytes.
//
// Text is never markup. SVG holds any character. PNG and PDF have the Latin,
// Greek and Cyrillic of Liberation Sans, and spell out the rest, 年 as [U+5E74].
package figure

import (
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"

	"example.com/tracker/internal/usererror"
)

// Format is a file format, named by its extension.
type Format string

// The formats.
const (
	SVG Format = "svg" // a bare svg element without ids or style sheets, so a page can inline many
	PDF Format = "pdf" // vector, with the font embedded
	PNG Format = "png" // 300 dots to the inch
)

// InferFormat returns the format that a file's extension names.
func InferFormat(path string) (Format, error) {
	f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if f != SVG && f != PDF && f != PNG {
		return "", usererror.Errorf("%s: unknown kind of figure file; end the name with .svg, .pdf or .png", path)
	}
	return f, nil
}

// Figure is one or more panels. Series of the same name look the same in all of
// them, and share an entry in the legend. Thirty names get different looks: six
// colors, each with five dashes.
type Figure struct {
	Title       string
	Panels      []Panel
	ColumnCount int  // panels side by side: up to 3 charts, 2 heat maps or 1 surface
	IsNarrow    bool // for a phone: 3.75 inches wide, with one panel in each row
}

// Panel is a Chart, a HeatMap or a Surface.
type Panel interface {
	// validateData reports data that cannot be drawn.
	validateData() error
	// buildTile makes a plot to fit a width, given the height suggested for a chart's data.
	buildTile(p *page, width, height vg.Length) *tile
	exportData() PanelData
	withTitlePrefix(prefix string) Panel
}

// These limits, far beyond what a reader can follow, bound the page and with it
// the memory that a PNG takes.
const (
	maxPanelCount       = 48
	maxLegendEntryCount = 120 // in the legend
)

// Write draws the figure.
func (f Figure) Write(w io.Writer, format Format) error {
	if err := f.validateData(); err != nil {
		return err
	}
	p := f.layOutPage(format)
	switch format {
	case PDF:
		return p.writePDF(w)
	case PNG:
		return p.writePNG(w)
	}
	return p.writeSVG(w)
}

func (f Figure) validateData() error {
	switch n := len(f.Panels); {
	case n == 0:
		return usererror.Errorf("the figure has nothing to draw; select more")
	case n > maxPanelCount:
		return usererror.Errorf("the figure would have %d panels, and %d is the most; select fewer", n, maxPanelCount)
	}
	named := map[string]bool{}
	for _, p := range f.Panels {
		if err := p.validateData(); err != nil {
			return err
		}
		chart, _ := p.(Chart)
		for _, s := range chart.Series {
			named[s.Name] = true
		}
	}
	if n := len(named); n > maxLegendEntryCount {
		return usererror.Errorf("the figure would have %d different lines, and %d is the most; select fewer", n, maxLegendEntryCount)
	}
	return nil
}

// countColumns returns how many panels go side by side: no more than fit.
func (f Figure) countColumns() int {
	if f.IsNarrow {
		return 1
	}
	n := min(f.ColumnCount, 3, len(f.Panels))
	for _, p := range f.Panels {
		switch p.(type) {
		case Surface:
			return 1
		case HeatMap:
			n = min(n, 2)
		}
	}
	return max(n, 1)
}
