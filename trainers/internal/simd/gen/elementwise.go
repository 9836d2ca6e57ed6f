package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cellAddresses addresses the current cell of each operand.
type cellAddresses struct{ out, a, b operand.Mem }

// emitCellLoop emits the loops over the rows and columns of out.
func (g *generator) emitCellLoop(body func(cellAddresses)) {
	grids := []string{"out", "a", "b"}
	var rows, at [3]reg.GPVirtual
	for i, grid := range grids {
		rows[i] = g.loadInteger(g.getArgumentField(grid + ".data"))
	}
	steps := []operand.Op{operand.U8(vecBytes), g.loadStride("a.columnStride"), g.loadStride("b.columnStride")}
	g.emitLoop("out.rowCount", 1, func() {
		for i := range grids {
			at[i] = g.loadInteger(rows[i])
		}
		g.emitLoop("out.columnCount", 1, func() {
			body(cellAddresses{operand.Mem{Base: at[0]}, operand.Mem{Base: at[1]}, operand.Mem{Base: at[2]}})
			for i := range grids {
				g.ADDQ(steps[i], at[i])
			}
		})
		for i, grid := range grids {
			g.LEAQ(operand.Mem{Base: rows[i], Index: g.loadInteger(g.getArgumentField(grid + ".rowStride")), Scale: floatBytes}, rows[i])
		}
	})
}

// emitElementwiseKernel emits a kernel that replaces each part x of out by f(x, a, b).
func (g *generator) emitElementwiseKernel(name string, f func(x value, a, b operand.Mem) value) string {
	return g.emitKernel(name, func() {
		g.emitCellLoop(func(c cellAddresses) {
			g.emitInterleavedParts(func(part int) {
				out := c.out.Offset(part)
				g.VMOVUPS(f(g.load(out), c.a.Offset(part), c.b.Offset(part)), out)
			})
		})
	})
}

func (g *generator) computeTanh(x value) value {
	x = g.clampValue(x, g.broadcastElement("tanhBounds", 0), g.broadcastElement("tanhBounds", 1))
	s := g.multiply(x, x)
	ratio := g.divide(g.multiply(x, g.evaluateQuartic("tanhNumerator", s)), g.evaluateQuartic("tanhDenominator", s))
	return g.clampValue(ratio, g.broadcastConstant(-1), g.broadcastConstant(1))
}

func (g *generator) evaluateQuartic(coefficients string, s value) value {
	sum := g.broadcastElement(coefficients, 0)
	for i := 1; i <= 4; i++ {
		sum = g.add(g.multiply(sum, s), g.broadcastElement(coefficients, i))
	}
	return sum
}

func (g *generator) activateTanh(z value, _, _ operand.Mem) value { return g.computeTanh(z) }

func (g *generator) activateSigmoid(z value, _, present operand.Mem) value {
	half := g.broadcastConstant(0.5)
	return g.multiply(g.multiply(g.add(g.computeTanh(g.multiply(z, half)), g.broadcastConstant(1)), half), present)
}

func (g *generator) activateReLU(z value, _, _ operand.Mem) value {
	return g.maskByComparison(z, z, notLessOrEqual, g.newZeroRegister())
}

func (g *generator) backpropTanh(d value, _, y operand.Mem) value {
	return g.multiply(d, g.subtract(g.broadcastConstant(1), g.multiply(g.load(y), y)))
}

func (g *generator) backpropSigmoid(d value, _, y operand.Mem) value {
	return g.multiply(d, g.multiply(g.subtract(g.broadcastConstant(1), y), y))
}

func (g *generator) backpropReLU(d value, _, y operand.Mem) value {
	return g.maskByComparison(d, g.load(y), notLessOrEqual, g.newZeroRegister())
}

func (g *generator) computeLossGradient(out value, target, squares operand.Mem) value {
	d := g.subtract(out, target)
	g.VMOVUPS(g.add(g.multiply(d, d), squares), squares)
	return g.multiply(d, g.broadcast(g.getArgumentField("scalarOperand")))
}

func (g *generator) flushToZero(x value, _, _ operand.Mem) value {
	size := g.emitBinary(g.VMAXPS, g.subtract(g.newZeroRegister(), x), x)
	return g.maskByComparison(x, size, notLess, g.broadcast(g.getArgumentField("scalarOperand")))
}

func (g *generator) multiplyCells(_ value, a, b operand.Mem) value { return g.multiply(g.load(a), b) }

func (g *generator) multiplyAddCells(out value, a, b operand.Mem) value {
	return g.add(out, g.multiply(g.load(a), b))
}
