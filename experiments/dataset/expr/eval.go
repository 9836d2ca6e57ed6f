package expr

import (
	"fmt"
	"math"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/detmath"
)

// EvaluateTable returns the value of e on each row of t, with the same bits on every
// machine. A value depends only on its own and earlier rows, and is NaN where
// anything that it needs is missing. Lags count rows, so t must come from FillCalendarGaps.
//
// The log of a value that is not positive, a division by zero or an overflow is
// an input error if it invalidates a result that is dated in used and is not missing
// anyway. Elsewhere it gives NaN.
func (e *Expr) EvaluateTable(t timeseries.Table, used timeseries.Range) ([]float64, error) {
	for _, name := range e.ListColumns() {
		if len(t.Dates) > 0 && t.GetColumn(name) == nil {
			return nil, usererror.Errorf("there is no column %q; %s", name, usererror.SuggestName(name, t.Names))
		}
	}
	values := make([]float64, len(t.Dates))
	for i, c := range e.evaluateCells(t) {
		if c.failure != nil && used.Contains(t.Dates[i]) {
			return nil, c.failure.formatError(t)
		}
		values[i] = c.value
	}
	return values, nil
}

// cell is the value of a sub-expression on one row. NaN is missing, unless it
// comes with a failure, which later steps carry to every result that needs it.
type cell struct {
	value   float64
	failure *evalFailure
}

func newMissingCell() cell { return cell{value: math.NaN()} }

func (c cell) isMissing() bool { return c.failure == nil && math.IsNaN(c.value) }

// evaluateCells returns a new slice, which the caller overwrites with its own result.
func (e *Expr) evaluateCells(t timeseries.Table) []cell {
	if len(e.operands) == 0 {
		return e.evaluateLeaf(t)
	}
	x := e.operands[0].evaluateCells(t)
	switch e.operator {
	case opNegate:
		for i := range x {
			x[i].value = -x[i].value
		}
	case opLog:
		e.applyLog(x)
	case opLag:
		return shiftValues(x, e.lagRows, newMissingCell())
	case opLogDiff:
		e.applyLog(x)
		fallthrough
	case opDiff:
		e.applyBinary(x, shiftValues(x, e.lagRows, newMissingCell()))
	case opYoY:
		e.applyBinary(x, shiftByYear(x, t))
	default:
		e.applyBinary(x, e.operands[1].evaluateCells(t))
	}
	return x
}

func (e *Expr) evaluateLeaf(t timeseries.Table) []cell {
	x := make([]cell, len(t.Dates))
	if e.operator == opColumn {
		for i, v := range t.GetColumn(e.name) {
			x[i].value = v
		}
		return x
	}
	for i := range x {
		x[i].value = e.number
	}
	return x
}

func (e *Expr) applyLog(x []cell) {
	for i, c := range x {
		if c.value <= 0 {
			x[i] = e.newFailedCell(i, c.value, math.NaN())
		} else {
			x[i].value = detmath.ComputeLog(c.value)
		}
	}
}

// applyBinary overwrites x with the result of e's arithmetic on x and y.
func (e *Expr) applyBinary(x, y []cell) {
	apply := e.operator.getBinaryFunction()
	for i, a := range x {
		b := y[i]
		switch v := apply(a.value, b.value); {
		case detmath.IsFinite(v):
			x[i].value = v
		case a.isMissing() || b.isMissing():
			x[i] = newMissingCell()
		case a.failure != nil: // x[i] holds it already
		case b.failure != nil:
			x[i] = b
		default:
			x[i] = e.newFailedCell(i, a.value, b.value)
		}
	}
}

func (o operator) getBinaryFunction() func(a, b float64) float64 {
	switch o {
	case opAdd:
		return func(a, b float64) float64 { return a + b }
	case opMultiply:
		return func(a, b float64) float64 { return float64(a * b) }
	case opDivide:
		return func(a, b float64) float64 { return a / b }
	case opYoY:
		return func(now, then float64) float64 { return float64(100 * (now/then - 1)) }
	default: // opSubtract, opDiff and opLogDiff
		return func(a, b float64) float64 { return a - b }
	}
}

// evalFailure is a step that had no finite result for its operands a and b.
type evalFailure struct {
	step                      *Expr
	rowIndex                  int
	leftOperand, rightOperand float64
}

func (e *Expr) newFailedCell(row int, a, b float64) cell {
	return cell{math.NaN(), &evalFailure{e, row, a, b}}
}

func (f *evalFailure) formatError(t timeseries.Table) error {
	const orDates = "or set from and to so that this date is not needed"
	e, date := f.step, t.Frequency.FormatDate(t.Dates[f.rowIndex])
	x := e.operands[0]
	noLog := fmt.Sprintf("%s is %v at %s, and only a positive value has a logarithm", x, f.leftOperand, date)
	switch {
	case e.operator == opLogDiff:
		return usererror.Errorf("%s: %s; use diff instead of logdiff, %s", e, noLog, orDates)
	case e.operator == opLog:
		return usererror.Errorf("%s: %s; leave out log, %s", e, noLog, orDates)
	case e.operator == opDivide && f.rightOperand == 0:
		return usererror.Errorf("%s: the divisor %s is 0 at %s; use a difference instead of a ratio, %s", e, e.operands[1], date, orDates)
	case e.operator == opYoY && f.rightOperand == 0:
		return usererror.Errorf(
			"%s: %s is 0 a year before %s, so it has no percent change; use diff instead of yoy, %s",
			e,
			x,
			date,
			orDates,
		)
	}
	return usererror.Errorf(
		"%s: the result for %v and %v at %s is too large a number; rescale them",
		e,
		f.leftOperand,
		f.rightOperand,
		date,
	)
}
