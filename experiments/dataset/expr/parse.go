package expr

import (
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/usererror"
)

// ParseExpression reads a formula of at most 4,000 bytes that nests at most 32 deep and
// whose lags add up to at most 5,000 rows. Its errors are input errors. They
// give the position in text, and leave it to the caller to say where text is.
func ParseExpression(text string) (*Expr, error) {
	if err := checkLength(text); err != nil {
		return nil, err
	}
	p := parser{scanner: scanner{text: text}}
	e, err := p.parseBinary(sumPrecedence)
	if err != nil {
		return nil, err
	}
	if p.peekRemaining() != "" {
		return nil, p.newUnexpectedError("one of + - * /", "remove it, or quote the whole name if it is part of one")
	}
	if err := checkLength(e.String()); err != nil {
		return nil, err
	}
	return e, nil
}

type parser struct {
	scanner
	depth int
}

// parseBinary reads terms joined by operators of one precedence, grouped from the left.
func (p *parser) parseBinary(precedence int) (*Expr, error) {
	if precedence == operandPrecedence {
		return p.parseOperand()
	}
	left, err := p.parseBinary(precedence + 1)
	for err == nil && p.peekRemaining() != "" {
		sign := operator(p.peekRemaining()[:1])
		if sign.getPrecedence() != precedence {
			break
		}
		p.offset++
		var right *Expr
		right, err = p.parseBinary(precedence + 1)
		left = &Expr{operator: sign, operands: []*Expr{left, right}}
	}
	return left, err
}

func (p *parser) parseOperand() (*Expr, error) {
	rest := p.peekRemaining()
	start := p.offset
	if p.depth > maxDepth {
		return nil, p.newErrorAt(start, "the expression nests deeper than the limit of %d; simplify it", maxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()

	name := rest[:measureName(rest)]
	digits := numberPattern.FindString(rest)
	switch {
	case name != "":
		p.offset += len(name)
		if p.acceptToken("(") {
			return p.parseCall(name, start)
		}
		return &Expr{operator: opColumn, name: name}, nil
	case digits != "":
		return p.scanNumber(digits)
	case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "'"):
		return p.scanQuotedName()
	case p.acceptToken("-"):
		arg, err := p.parseOperand()
		return &Expr{operator: opNegate, operands: []*Expr{arg}}, err
	case p.acceptToken("("):
		inner, err := p.parseBinary(sumPrecedence)
		if err == nil && !p.acceptToken(")") {
			err = p.newUnexpectedError(`")"`, "close the parenthesis, or add an operator")
		}
		return inner, err
	}
	return nil, p.newUnexpectedError("a column, a number or a function", `write something like diff("10Y" - "2Y")`)
}

var functionNames = []string{string(opLog), string(opDiff), string(opLogDiff), string(opLag), string(opYoY)}

// parseCall reads what follows a function's opening parenthesis.
func (p *parser) parseCall(name string, start int) (*Expr, error) {
	lower := strings.ToLower(name)
	if !slices.Contains(functionNames, lower) {
		return nil, p.newErrorAt(start, "there is no function %q; %s", name, usererror.SuggestName(name, functionNames))
	}
	arg, err := p.parseBinary(sumPrecedence)
	if err != nil {
		return nil, err
	}
	e := &Expr{operator: operator(lower), operands: []*Expr{arg}}
	usage := lower + "(x)"
	switch e.operator {
	case opLag:
		usage = "lag(x, n)"
		if !p.acceptToken(",") {
			return nil, p.newUnexpectedError("a comma and a number of rows", "write "+usage)
		}
		e.lagRows, err = p.parseRowCount(0)
	case opDiff, opLogDiff:
		usage += " or " + lower + "(x, n)"
		e.lagRows = 1
		if p.acceptToken(",") {
			e.lagRows, err = p.parseRowCount(1)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case !p.acceptToken(")"):
		return nil, p.newUnexpectedError(`")"`, "write "+usage)
	case e.getLookback() > maxLookback:
		return nil, p.newErrorAt(start, "%s looks back further than the limit of %d rows; shorten it", name, maxLookback)
	}
	return e, nil
}

// parseRowCount reads the n of a lag or a difference.
func (p *parser) parseRowCount(minimum int) (int, error) {
	p.peekRemaining()
	start := p.offset
	n, err := p.parseBinary(sumPrecedence)
	switch {
	case err != nil:
		return 0, err
	case n.operator == opNegate:
		return 0, p.newErrorAt(start, "a negative number of rows would read the future; give an integer, %d or more", minimum)
	case n.operator != opNumber || n.number != math.Floor(n.number) || n.number < float64(minimum):
		return 0, p.newErrorAt(start, "%s cannot be the number of rows; give an integer, %d or more", n, minimum)
	}
	return int(min(n.number, maxLookback+1)), nil
}
