package figure

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Font sizes, in points.
const (
	tickSize  = 8
	labelSize = 9
	titleSize = 11
)

// capHeightAlignment aligns a line of text by the middle of its capitals.
const capHeightAlignment text.YAlignment = -0.31

// textRenderer is a text.Handler that sets plain text in the characters that a
// format can show. Users' text goes through wrap or shorten first.
type textRenderer struct {
	text.Plain
	format Format
	offset vg.Point // added to every position
}

// zeroWidthRenderer hides the width of text from plot.Plot, which would otherwise shrink
// the data to make room for it, even for the label of a logarithmic axis.
type zeroWidthRenderer struct{ textRenderer }

func (u zeroWidthRenderer) Box(_ string, f font.Font) (width, height, depth vg.Length) {
	return u.Plain.Box("", f)
}

func newSansFont(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (l textRenderer) newStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: color.Black, Font: newSansFont(size), XAlign: x, YAlign: y, Handler: l}
}

func (l textRenderer) Box(line string, f font.Font) (width, height, depth vg.Length) {
	_, height, depth = l.Plain.Box("", f)
	return l.measureWidth(line, f.Size), height, depth
}

// Draw differs from Plain's in that it aligns by our widths and leaves the
// font's own space between lines.
func (l textRenderer) Draw(c vg.Canvas, txt string, s text.Style, at vg.Point) {
	c.SetColor(s.Color)
	at = at.Add(l.offset)
	if s.Rotation != 0 {
		c.Push()
		defer c.Pop()
		c.Translate(at)
		c.Rotate(s.Rotation)
		at = vg.Point{}
	}
	face, lines := l.Fonts.Lookup(s.Font, s.Font.Size), l.Lines(txt)
	at.Y += vg.Length(s.YAlign) * s.Height(txt)
	for i, line := range lines {
		offset := vg.Point{
			X: vg.Length(s.XAlign) * l.measureWidth(line, s.Font.Size),
			Y: vg.Length(len(lines)-1-i) * face.Extents().Height,
		}
		if line = l.escapeMissingGlyphs(line); strings.TrimSpace(line) != "" {
			c.FillString(face, at.Add(offset), line)
		}
	}
}

func (l textRenderer) hasGlyph(r rune) bool {
	if r < unicode.MaxASCII {
		return true
	}
	glyph, err := l.Fonts.Lookup(newSansFont(1), 1).Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// measureWidth measures a line. A character that the font lacks is taken to be square,
// as in Chinese and Japanese.
func (l textRenderer) measureWidth(line string, size vg.Length) vg.Length {
	face := l.Fonts.Lookup(newSansFont(size), size)
	return face.Width(strings.Map(func(r rune) rune {
		if l.hasGlyph(r) {
			return r
		}
		return '—'
	}, l.escapeMissingGlyphs(line)))
}

// collapseWhitespace spells users' text, with any run of white space as one space.
func (l textRenderer) collapseWhitespace(txt string) string {
	return l.escapeMissingGlyphs(strings.Join(strings.Fields(txt), " "))
}

// escapeMissingGlyphs returns text in characters that the format can show.
func (l textRenderer) escapeMissingGlyphs(txt string) string {
	var b strings.Builder
	for _, r := range txt {
		if unicode.IsPrint(r) && (l.format == SVG || l.hasGlyph(r)) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "[U+%04X]", r)
		}
	}
	return b.String()
}

// countFittingRunes returns how many of the runes fit in width, and at least one.
func (l textRenderer) countFittingRunes(runes []rune, width, size vg.Length) int {
	for i, r := range runes {
		if width -= l.measureWidth(string(r), size); width < 0 {
			return max(i, 1)
		}
	}
	return len(runes)
}

// wrapText breaks text into lines, between words where it can, and shortens the last.
func (l textRenderer) wrapText(txt string, width, size vg.Length, maxLineCount int) string {
	rest := []rune(l.collapseWhitespace(txt))
	n := l.countFittingRunes(rest, width, size)
	if n == len(rest) || maxLineCount == 1 {
		return l.truncateText(txt, width, size)
	}
	for space := n; space > 0; space-- {
		if rest[space] == ' ' {
			n = space
			break
		}
	}
	return string(rest[:n]) + "\n" + l.wrapText(string(rest[n:]), width, size, maxLineCount-1)
}

// truncateText fits text in width by cutting its middle, since similar names tend to
// differ at one end.
func (l textRenderer) truncateText(txt string, width, size vg.Length) string {
	runes := []rune(l.collapseWhitespace(txt))
	if l.countFittingRunes(runes, width, size) == len(runes) {
		return string(runes)
	}
	half := (width - size) / 2
	backwards := slices.Clone(runes)
	slices.Reverse(backwards)
	return string(
		runes[:l.countFittingRunes(runes, half, size)],
	) + "…" + string(
		runes[len(runes)-l.countFittingRunes(backwards, half, size):],
	)
}
