package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile is the shape of the part of a product that is held in registers.
type tile struct {
	kind                  operandKind
	rowCount, columnCount int
}

// emitProductKernels emits the kernels for tiles of up to cols columns, and lists them.
func (g *generator) emitProductKernels(kind operandKind, rows, cols int) string {
	var names []string
	for n := 1; n <= cols; n++ {
		names = append(names, g.emitProductKernel(tile{kind, rows, n}))
	}
	return formatList(names...)
}

// emitProductKernel emits a kernel that works down a strip one tile wide.
func (g *generator) emitProductKernel(t tile) string {
	return g.emitKernel(fmt.Sprintf("product%dx%d%s", t.rowCount, t.columnCount, t.kind), func() {
		aRows := g.loadStrideMultiples("a.rowStride", t.rowCount)
		bCols := g.loadStrideMultiples("b.columnStride", t.columnCount)
		out := g.loadInteger(g.getArgumentField("out.data"))
		a := g.loadInteger(g.getArgumentField("a.data"))
		g.emitLoop("out.rowCount", t.rowCount, func() {
			for _, part := range g.listPartOffsets() {
				sums := g.initializeSums(t, out, part)
				g.addTerms(t, sums, g.loadInteger(a), aRows, bCols, part)
				g.visitSums(t, out, part, func(i int, cell operand.Mem) { g.VMOVUPS(sums[i], cell) })
			}
			g.skipRows("out", out, t.rowCount)
			g.skipRows("a", a, t.rowCount)
		})
	})
}

// initializeSums returns a register for each cell of a tile, row by row.
func (g *generator) initializeSums(t tile, out reg.Register, part int) []value {
	sums := make([]value, t.rowCount*t.columnCount)
	for i := range sums {
		sums[i] = g.newZeroRegister()
	}
	ready := g.newLabel("ready")
	g.CMPB(g.getArgumentField("accumulates"), operand.U8(0))
	g.JE(ready)
	g.visitSums(t, out, part, func(i int, cell operand.Mem) { g.VMOVUPS(cell, sums[i]) })
	g.Label(string(ready))
	return sums
}

func (g *generator) addTerms(t tile, sums []value, a reg.Register, aRows, bCols strideMultiples, part int) {
	b := g.loadInteger(g.getArgumentField("b.data"))
	aStep := g.loadStride("a.columnStride")
	bStep := g.loadStride("b.rowStride")
	g.emitLoop("a.columnCount", 1, func() {
		right := make([]value, t.columnCount)
		for c := range right {
			cell := bCols.getAddress(b, c).Offset(part)
			if right[c] = cell; t.rowCount > 1 {
				right[c] = g.load(cell)
			}
		}
		for r := range t.rowCount {
			left := g.loadCell(t.kind, aRows.getAddress(a, r), part)
			for c, sum := range sums[r*t.columnCount:][:t.columnCount] {
				g.VADDPS(g.multiply(left, right[c]), sum, sum)
			}
		}
		g.ADDQ(aStep, a)
		g.ADDQ(bStep, b)
	})
}

// visitSums visits the address of each cell of the tile that starts at out.
func (g *generator) visitSums(t tile, out reg.Register, part int, visit func(i int, cell operand.Mem)) {
	rows := g.loadStrideMultiples("out.rowStride", t.rowCount)
	for i := range t.rowCount * t.columnCount {
		visit(i, rows.getAddress(out, i/t.columnCount).Offset(i%t.columnCount*vecBytes+part))
	}
}

func (g *generator) skipRows(grid string, at reg.Register, rows int) {
	bytes := g.GP64()
	g.IMUL3Q(operand.U8(rows*floatBytes), g.getArgumentField(grid+".rowStride"), bytes)
	g.ADDQ(bytes, at)
}

// strideMultiples holds the odd multiples of a stride. An address can scale those by
// 2 or 4, and so reach any of the first eight.
type strideMultiples map[int]reg.Register

func (g *generator) loadStrideMultiples(step string, n int) strideMultiples {
	m := strideMultiples{}
	for odd := 1; odd < n; odd += 2 {
		m[odd] = g.GP64()
		g.IMUL3Q(operand.U8(odd*floatBytes), g.getArgumentField(step), m[odd])
	}
	return m
}

// getAddress addresses base + i·stride.
func (m strideMultiples) getAddress(base reg.Register, i int) operand.Mem {
	if i == 0 {
		return operand.Mem{Base: base}
	}
	scale := i & -i
	return operand.Mem{Base: base, Index: m[i/scale], Scale: uint8(scale)}
}
