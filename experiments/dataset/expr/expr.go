// Package expr reads and computes the formulas that turn a table's columns into
// a forecast's inputs, such as diff(TB1YR - yoy(CPIAUCSL)).
//
// A formula holds numbers, column names, parentheses, + - * / and these
// functions, in any letter case:
//
//	log(x)         the natural logarithm
//	lag(x, n)      x, n rows earlier
//	diff(x, n)     x - lag(x, n); n is 1 if left out
//	logdiff(x, n)  diff(log(x), n)
//	yoy(x)         100·(x / x a year earlier - 1)
//
// A name is quoted, as "10Y" or '10Y', unless it starts with a letter or an
// underscore and goes on with those, digits and dots. A quote inside a quoted
// name is doubled.
package expr

import (
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/usererror"
)

// The limits on a formula.
const (
	maxLength   = 4000 // bytes, both as written and in canonical form
	maxDepth    = 32   // parentheses, calls and minus signs inside one another
	maxLookback = 5000 // rows looked back, adding up nested lags
)

// operator says what a node is. Operators and functions are spelled as in a formula.
type operator string

const (
	opNumber   operator = "number"
	opColumn   operator = "column"
	opNegate   operator = "negate"
	opAdd      operator = "+"
	opSubtract operator = "-"
	opMultiply operator = "*"
	opDivide   operator = "/"
	opLog      operator = "log"
	opLag      operator = "lag"
	opDiff     operator = "diff"
	opLogDiff  operator = "logdiff"
	opYoY      operator = "yoy"
)

// How tightly operators bind, loosest first.
const (
	sumPrecedence = iota
	productPrecedence
	operandPrecedence
)

func (o operator) getPrecedence() int {
	switch o {
	case opAdd, opSubtract:
		return sumPrecedence
	case opMultiply, opDivide:
		return productPrecedence
	default:
		return operandPrecedence
	}
}

// Expr is a formula, or a part of one. It never changes once parsed.
type Expr struct {
	operator operator
	operands []*Expr
	number   float64 // of opNumber
	name     string  // of opColumn
	lagRows  int     // of opLag, opDiff and opLogDiff
}

// ListColumns returns the distinct names in e, in order of appearance.
func (e *Expr) ListColumns() []string { return e.appendColumns(nil) }

func (e *Expr) appendColumns(names []string) []string {
	if e.operator == opColumn && !slices.Contains(names, e.name) {
		return append(names, e.name)
	}
	for _, arg := range e.operands {
		names = arg.appendColumns(names)
	}
	return names
}

// RenameColumns returns e with each name replaced by what resolve makes of it, or the
// first error of resolve.
func (e *Expr) RenameColumns(resolve func(name string) (string, error)) (*Expr, error) {
	renamed, err := e.renameColumns(resolve)
	if err != nil {
		return nil, err
	}
	// Reading it back holds the new names to the limits, so String stays readable.
	return ParseExpression(renamed.String())
}

func (e *Expr) renameColumns(resolve func(name string) (string, error)) (*Expr, error) {
	out := *e
	var err error
	if e.operator == opColumn {
		out.name, err = resolve(e.name)
		return &out, err
	}
	out.operands = make([]*Expr, len(e.operands))
	for i, arg := range e.operands {
		if out.operands[i], err = arg.renameColumns(resolve); err != nil {
			return nil, err
		}
	}
	return &out, nil
}

// String returns the canonical form, which Parse reads back to the same tree.
// Spellings that differ only in spaces, quotes, the case of functions, redundant
// parentheses or a default n share it. Run ids hash it, so it must never change.
func (e *Expr) String() string {
	var b strings.Builder
	e.writeCanonical(&b, sumPrecedence)
	return b.String()
}

// writeCanonical puts e in parentheses if it binds less tightly than the precedence of its location.
func (e *Expr) writeCanonical(b *strings.Builder, location int) {
	own := e.operator.getPrecedence()
	switch {
	case own < location:
		b.WriteString("(")
		e.writeCanonical(b, own)
		b.WriteString(")")
	case own < operandPrecedence:
		e.operands[0].writeCanonical(b, own)
		b.WriteString(" " + string(e.operator) + " ")
		e.operands[1].writeCanonical(b, own+1) // a + (b + c) rounds differently from a + b + c
	case e.operator == opNegate:
		b.WriteString("-")
		e.operands[0].writeCanonical(b, operandPrecedence)
	case e.operator == opNumber:
		b.WriteString(strconv.FormatFloat(e.number, 'g', -1, 64))
	case e.operator == opColumn:
		b.WriteString(QuoteName(e.name))
	default:
		b.WriteString(string(e.operator) + "(")
		e.operands[0].writeCanonical(b, sumPrecedence)
		if e.operator == opLag || e.lagRows > 1 {
			b.WriteString(", " + strconv.Itoa(e.lagRows))
		}
		b.WriteString(")")
	}
}

// QuoteName writes a column's name for a formula, in quotes if it needs them.
func QuoteName(name string) string {
	if name != "" && measureName(name) == len(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// getLookback returns how many rows back the lags and differences of e look.
func (e *Expr) getLookback() int {
	maxArgumentLookback := 0
	for _, arg := range e.operands {
		maxArgumentLookback = max(maxArgumentLookback, arg.getLookback())
	}
	return e.lagRows + maxArgumentLookback
}

func checkLength(text string) error {
	if len(text) > maxLength {
		return usererror.Errorf("the expression takes %d bytes, over the limit of %d; compute part of it in the data file",
			len(text), maxLength)
	}
	return nil
}
