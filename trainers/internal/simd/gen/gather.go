package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const rowIndexBytes = 4

// emitGatherKernel emits a kernel that moves four columns at a time. The last four overlap
// those before them, so that nothing past the end of a row is read.
func (g *generator) emitGatherKernel() string {
	return g.emitKernel("gatherRows", func() {
		out := g.loadInteger(g.getArgumentField("out.data"))
		rowIndices := g.loadInteger(g.getArgumentField("rowIndices"))
		outCols := g.loadStrideMultiples("out.columnStride", gatherColumnCount)
		rowBytes := g.loadStride("a.rowStride")
		last := g.loadInteger(g.getArgumentField("out.columnCount"))
		g.SUBQ(operand.U8(gatherColumnCount), last)
		g.emitLoop("out.rowCount", 1, func() {
			col, top := g.GP64(), g.newLabel("columns")
			g.XORQ(col, col)
			g.Label(string(top))
			g.CMPQ(col, last)
			g.CMOVQGT(last, col)
			from := g.loadInteger(g.getArgumentField("a.data"))
			to := g.loadInteger(col)
			g.LEAQ(operand.Mem{Base: from, Index: col, Scale: floatBytes}, from)
			g.IMULQ(outCols[1], to)
			g.ADDQ(out, to)
			for _, part := range g.listPartOffsets() {
				pieces := g.loadPieces(from, rowBytes, operand.Mem{Base: rowIndices, Disp: part / floatBytes * rowIndexBytes})
				for c, column := range g.transpose(pieces) {
					g.VMOVUPS(column, outCols.getAddress(to, c).Offset(part))
				}
			}
			g.ADDQ(operand.U8(gatherColumnCount), col)
			g.CMPQ(col, g.getArgumentField("out.columnCount"))
			g.JLT(top)
			g.ADDQ(operand.U8(laneCount*rowIndexBytes), rowIndices)
			g.skipRows("out", out, 1)
		})
	})
}

// loadPieces reads four floats for each lane of a part. Those of lane 4q+i go to
// the qth 128 bits of register i.
func (g *generator) loadPieces(from, rowBytes reg.Register, rowIndices operand.Mem) (pieces [gatherColumnCount]reg.VecVirtual) {
	for lane := range g.registerBytes / floatBytes {
		row := g.GP64()
		g.MOVLQSX(rowIndices.Offset(lane*rowIndexBytes), row)
		g.IMULQ(rowBytes, row)
		piece := operand.Mem{Base: from, Index: row, Scale: 1}
		switch q, i := operand.U8(lane/gatherColumnCount), lane%gatherColumnCount; {
		case q == 0:
			pieces[i] = g.newVectorRegister()
			g.VMOVUPS(piece, pieces[i].AsX())
		case g.registerBytes == vecBytes:
			g.VINSERTF32X4(q, piece, pieces[i], pieces[i])
		default:
			g.VINSERTF128(q, piece, pieces[i], pieces[i])
		}
	}
	return pieces
}

// transpose transposes the 4×4 matrix in each 128 bits of four registers.
func (g *generator) transpose(r [gatherColumnCount]reg.VecVirtual) []value {
	var columns []value
	for _, interleave := range []func(...operand.Op){g.VUNPCKLPS, g.VUNPCKHPS} {
		upper := g.emitBinary(interleave, r[0], r[1])
		lower := g.emitBinary(interleave, r[2], r[3])
		columns = append(columns, g.emitBinary(g.VUNPCKLPD, upper, lower), g.emitBinary(g.VUNPCKHPD, upper, lower))
	}
	return columns
}
