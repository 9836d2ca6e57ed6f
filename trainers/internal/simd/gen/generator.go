package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// generator emits kernels for one width of register. A Vec takes one AVX-512
// register, two AVX2 registers or four NEON registers, which are called its parts.
type generator struct {
	*build.Context
	instructionSet

	argument    reg.Register // the current kernel's argument
	kernelNames []string
	labelCount  int
	constants   map[float32]operand.Mem
}

// value is a vector register, or memory where an instruction allows it.
type value = operand.Op

// operandKind tells what the cells of operand a are.
type operandKind string

const (
	vecOperand    operandKind = "Vecs"
	scalarOperand operandKind = "Scalars"
)

// emitKernel emits a function of one *operation, and returns the Go source of its entry in the table.
func (g *generator) emitKernel(name string, body func()) string {
	name += strings.ToUpper(g.name)
	g.Function(name)
	g.Attributes(attr.NOSPLIT)
	g.SignatureExpr("func(o *struct{})")
	g.argument = g.Load(g.Param("o"), g.GP64())
	g.labelCount = 0
	body()
	g.RET()
	g.kernelNames = append(g.kernelNames, name)
	return fmt.Sprintf("kernel{function: %s, address: %sAddresses[%d]}", name, g.name, len(g.kernelNames)-1)
}

// listPartOffsets returns the byte offset of each part of a Vec.
func (g *generator) listPartOffsets() []int {
	var offsets []int
	for at := 0; at < vecBytes; at += g.registerBytes {
		offsets = append(offsets, at)
	}
	return offsets
}

// getFieldAddress addresses a struct's field by its name in go_asm.h.
func getFieldAddress(base reg.Register, name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: base}
}

// getArgumentField addresses a field of the op, or with "a.rowCount" a field of one of its grids.
func (g *generator) getArgumentField(path string) operand.Mem {
	return getFieldAddress(g.argument, "operation_"+strings.Replace(path, ".", "+MatrixView_", 1))
}

// loadInteger loads an integer or a pointer.
func (g *generator) loadInteger(from operand.Op) reg.GPVirtual {
	r := g.GP64()
	g.MOVQ(from, r)
	return r
}

// loadStride loads a grid's step, in bytes.
func (g *generator) loadStride(path string) reg.GPVirtual {
	r := g.loadInteger(g.getArgumentField(path))
	g.SHLQ(operand.U8(2), r)
	return r
}

func (g *generator) newLabel(name string) operand.LabelRef {
	g.labelCount++
	return operand.LabelRef(fmt.Sprint(name, g.labelCount))
}

// emitLoop emits a loop that takes by from a field's value until nothing is left.
// The value must be a positive multiple of by.
func (g *generator) emitLoop(count string, by int, body func()) {
	left := g.loadInteger(g.getArgumentField(count))
	top := g.newLabel("loop")
	g.Label(string(top))
	body()
	g.SUBQ(operand.U8(by), left)
	g.JNZ(top)
}

func (g *generator) newVectorRegister() reg.VecVirtual {
	switch g.registerBytes {
	case vecBytes:
		return g.ZMM()
	case vecBytes / 2:
		return g.YMM()
	}
	return g.XMM()
}

func (g *generator) load(from operand.Mem) value {
	r := g.newVectorRegister()
	g.VMOVUPS(from, r)
	return r
}

func (g *generator) broadcast(from operand.Mem) value {
	r := g.newVectorRegister()
	g.VBROADCASTSS(from, r)
	return r
}

// loadCell loads a part of a cell of operand a.
func (g *generator) loadCell(kind operandKind, cell operand.Mem, part int) value {
	if kind == scalarOperand {
		return g.broadcast(cell)
	}
	return g.load(cell.Offset(part))
}

// broadcastElement spreads one float of an array of package simd over a register.
func (g *generator) broadcastElement(array string, i int) value {
	return g.broadcast(operand.NewDataAddr(operand.Symbol{Name: "·" + array}, i*floatBytes))
}

func (g *generator) broadcastConstant(x float32) value {
	if _, ok := g.constants[x]; !ok {
		bits := math.Float32bits(x)
		g.constants[x] = g.ConstData(fmt.Sprintf("float%08x", bits), operand.U32(bits))
	}
	return g.broadcast(g.constants[x])
}

func (g *generator) newZeroRegister() value {
	r := g.newVectorRegister()
	g.VXORPS(r, r, r)
	return r
}

// emitBinary returns x∘y in a new register. Only y may be memory.
func (g *generator) emitBinary(instruction func(...operand.Op), x, y value) value {
	r := g.newVectorRegister()
	instruction(y, x, r)
	return r
}

func (g *generator) add(x, y value) value      { return g.emitBinary(g.VADDPS, x, y) }
func (g *generator) subtract(x, y value) value { return g.emitBinary(g.VSUBPS, x, y) }
func (g *generator) multiply(x, y value) value { return g.emitBinary(g.VMULPS, x, y) }
func (g *generator) divide(x, y value) value   { return g.emitBinary(g.VDIVPS, x, y) }

// clampValue keeps a NaN, because VMAXPS and VMINPS then return their second source.
func (g *generator) clampValue(x, low, high value) value {
	return g.emitBinary(g.VMINPS, high, g.emitBinary(g.VMAXPS, low, x))
}

// Comparisons for keep. Both hold for NaN.
const (
	notLess        = operand.U8(0x15)
	notLessOrEqual = operand.U8(0x16)
)

// maskByComparison returns v in the lanes where x compares so with y, and +0 in the rest.
func (g *generator) maskByComparison(v, x value, comparison operand.U8, y value) value {
	r := g.newVectorRegister()
	if g.registerBytes == vecBytes {
		mask := g.K()
		g.VCMPPS(comparison, y, x, mask)
		g.VMOVAPS_Z(v, mask, r)
		return r
	}
	g.VCMPPS(comparison, y, x, r)
	return g.emitBinary(g.VANDPS, r, v)
}
