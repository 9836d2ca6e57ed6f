package table

import (
	"math"
	"strings"
	"unicode"

	"example.com/tracker/experiments/dataset/internal/maturity"
	"example.com/tracker/experiments/dataset/internal/number"
	"example.com/tracker/experiments/dataset/internal/rows"
)

// blockRows is the length of a block. Columns grow block by block so that a
// long file is never copied.
const blockRows = 1 << 7

// block holds a run of a column's cells. The value of a cell of text is its
// position in the column's texts.
type block struct {
	values [blockRows]float64
	kinds  [blockRows]number.CellKind
}

// column is the cells of one column in the dated rows, in file order.
type column struct {
	heading
	index int
	isKey bool // its heading says that it names series, so even numbers are text

	blocks               []*block
	lastBlock            *block
	counts               [number.AmbiguousComma + 1]int
	maxMagnitude         float64 // of the numbers that are not ambiguous
	texts                []string
	textCode             map[string]int
	percentRows          []int32 // ascending: the numbers that have a percent sign
	hasSentinelCandidate bool
}

func (c *column) appendCell(row int, cell string) {
	v, kind := number.ParseCell(cell)
	if kind == number.Text || c.isKey && cell != "" {
		v, kind = float64(c.internText(cell)), number.Text
	} else if kind.IsNumber() {
		isCandidate := mayBeSentinel(cell, v) && isSentinelCandidate(v)
		c.hasSentinelCandidate = c.hasSentinelCandidate || isCandidate
		if kind < number.AmbiguousPoint && math.Abs(v) > c.maxMagnitude && (v > 0 || !isCandidate) {
			c.maxMagnitude = math.Abs(v)
		}
		if endsInDigit := cell[len(cell)-1]-'0' <= 9; !endsInDigit && strings.ContainsAny(cell, "%％") {
			c.percentRows = append(c.percentRows, int32(row))
		}
	}
	c.counts[kind]++
	index := uint(row) % blockRows
	if index == 0 {
		c.lastBlock = new(block)
		c.blocks = append(c.blocks, c.lastBlock)
	}
	c.lastBlock.values[index], c.lastBlock.kinds[index] = v, kind
}

const otherText = "…"

// internText numbers the column's distinct texts. Past the most series that a table
// may have, the rest share one number.
func (c *column) internText(cell string) int {
	if len(c.texts) > rows.MaxColumns {
		cell = otherText
	}
	code, ok := c.textCode[cell]
	if !ok {
		if code = len(c.texts); code == 0 {
			c.textCode = map[string]int{}
		}
		c.texts = append(c.texts, strings.Clone(cell))
		c.textCode[c.texts[code]] = code
	}
	return code
}

func (c *column) getCell(row int32) (float64, number.CellKind) {
	b, i := c.blocks[uint32(row)/blockRows], uint32(row)%blockRows
	return b.values[i], b.kinds[i]
}

func (c *column) setCell(row int32, value float64, kind number.CellKind) {
	b, i := c.blocks[row/blockRows], row%blockRows
	c.counts[b.kinds[i]]--
	c.counts[kind]++
	b.values[i], b.kinds[i] = value, kind
}

// getTextCode returns the number of a cell's text, or -1 if it has none.
func (c *column) getTextCode(row int32) int {
	if v, kind := c.getCell(row); kind == number.Text {
		return int(v)
	}
	return -1
}

func (c *column) countNumbers() (n int) {
	for _, count := range c.counts[number.Integer:] {
		n += count
	}
	return n
}

// isText reports whether the column is no series. One number makes a column a
// series, and so do a maturity for a heading and text that resembles a number:
// its text is then an error. Only flags and notes may hold stray numbers.
func (c *column) isText() bool {
	switch {
	case c.maturity != "":
		return false
	case containsWord(c.original, flagWords):
		return c.countNumbers() <= c.counts[number.Text]
	}
	if c.countNumbers() > 0 || len(c.texts) == 0 {
		return false
	}
	return c.isKey || !resemblesNumber(c.texts[0]) && c.texts[0] != rows.UncalculatedFormula
}

// resemblesNumber reports whether text is a decimal with a few stray
// characters, such as "$1.25" or "4.33 bp".
func resemblesNumber(text string) bool {
	const maxExtraCharacters = 5
	core := strings.TrimFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	_, kind := number.ParseCell(core)
	return kind > number.Integer && len(text)-len(core) <= maxExtraCharacters && maturity.ParseSpelling(text) == ""
}
