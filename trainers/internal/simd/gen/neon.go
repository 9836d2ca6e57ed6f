package main

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86's general register n becomes Rn, and its vector register n becomes Vn.
// arm64 has more of both, and these hold what x86 does within one instruction.
const (
	addressRegister = "R16"
	integerRegister = "R17"
	operandVector   = 31 // a vector operand that x86 reads from memory
	allOnesVector   = 30
	// firstConstantVector is the highest register for a constant. Those are loaded once, on entry.
	firstConstantVector = 29
)

const neonEpilogue = `#include "textflag.h"
#include "go_asm.h"

#define CONTINUE_OR_RETURN \
	MOVD o+0(FP), R0 \
	MOVD operation_nextAddress(R0), R1 \
	CBZ  R1, done \
	ADD  $operation__size, R0 \
	MOVD R0, o+0(FP) \
	JMP  (R1) \
done: \
	RET
`

func printNEON(file *ir.File) (string, error) {
	text := fileHeader + neonEpilogue
	for _, section := range file.Sections {
		switch section := section.(type) {
		case *ir.Global:
			for _, datum := range section.Data {
				text += fmt.Sprintf("\nDATA %s+%d(SB)/%d, %s\n", section.Symbol, datum.Offset, datum.Value.Bytes(), datum.Value.Asm())
			}
			text += fmt.Sprintf("GLOBL %s(SB), RODATA|NOPTR, $%d\n", section.Symbol, section.Size)
		case *ir.Function:
			function, err := translateFunction(section)
			if err != nil {
				return "", fmt.Errorf("%s: %w", section.Name, err)
			}
			text += function
		}
	}
	return text, nil
}

// translator turns one function, whose registers are allocated, into arm64 assembly.
type translator struct {
	prologue, body  strings.Builder
	constantVectors map[string]int // by address
	highestVector   int
	hasAllOnes      bool
	err             error
}

func translateFunction(function *ir.Function) (string, error) {
	t := &translator{constantVectors: map[string]int{}}
	for _, node := range function.Nodes {
		switch node := node.(type) {
		case ir.Label:
			fmt.Fprintf(&t.body, "\n%s:\n", node)
		case *ir.Instruction:
			t.translateInstruction(node)
		}
	}
	if t.highestVector > firstConstantVector-len(t.constantVectors) {
		return "", fmt.Errorf("%d constants do not fit above V%d", len(t.constantVectors), t.highestVector)
	}
	return fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-8\n%s%s", function.Name, &t.prologue, &t.body), t.err
}

func (t *translator) emitLine(format string, args ...any) {
	fmt.Fprintf(&t.body, "\t"+format+"\n", args...)
}

func (t *translator) emitPrologueLine(format string, args ...any) {
	fmt.Fprintf(&t.prologue, "\t"+format+"\n", args...)
}

func (t *translator) emitWord(opcode neonOpcode, destination, first, second int) {
	line, err := opcode.formatWord(destination, first, second)
	t.err = cmp.Or(t.err, err)
	t.emitLine("%s", line)
}

func getPhysicalIndex(register operand.Op) int {
	return int(reg.ToPhysical(register.(reg.Register)).PhysicalIndex())
}

func formatRegister(register operand.Op) string {
	return fmt.Sprintf("R%d", getPhysicalIndex(register))
}

func (t *translator) getVector(register operand.Op) int {
	index := getPhysicalIndex(register)
	t.highestVector = max(t.highestVector, index)
	return index
}

func formatIndexedRegister(memory operand.Mem) string {
	return fmt.Sprintf("%s<<%d", formatRegister(memory.Index), bits.TrailingZeros8(memory.Scale))
}

// formatAddress returns a base-and-offset operand, after emitting the addition of any index.
func (t *translator) formatAddress(memory operand.Mem) string {
	if operand.IsPseudo(memory.Base) {
		return memory.Asm()
	}
	base := formatRegister(memory.Base)
	if memory.Index != nil {
		t.emitLine("ADD %s, %s, %s", formatIndexedRegister(memory), base, addressRegister)
		base = addressRegister
	}
	if memory.Symbol.Name != "" {
		return fmt.Sprintf("(%s+%d)(%s)", memory.Symbol.Name, memory.Disp, base)
	}
	return fmt.Sprintf("%d(%s)", memory.Disp, base)
}

// readInteger returns a register or an immediate, after emitting the load of a memory operand.
func (t *translator) readInteger(source operand.Op) string {
	switch source := source.(type) {
	case operand.Mem:
		t.emitLine("MOVD %s, %s", t.formatAddress(source), integerRegister)
		return integerRegister
	case reg.Register:
		return formatRegister(source)
	}
	return source.Asm()
}

// readVector returns a register's number, after emitting the load of a memory operand.
func (t *translator) readVector(source operand.Op) int {
	if memory, isMemory := source.(operand.Mem); isMemory {
		t.emitLine("FMOVQ %s, F%d", t.formatAddress(memory), operandVector)
		return operandVector
	}
	return t.getVector(source)
}

func (t *translator) translateInstruction(instruction *ir.Instruction) {
	if strings.HasPrefix(instruction.Opcode, "V") {
		t.translateVectorInstruction(instruction.Opcode, instruction.Operands)
		return
	}
	t.translateIntegerInstruction(instruction.Opcode, instruction.Operands)
}

// Of the flags, the kernels read only those of SUBQ and the comparisons.
var (
	integerMnemonics = map[string]string{"ADDQ": "ADD", "SUBQ": "SUBS", "SHLQ": "LSL", "XORQ": "EOR", "IMULQ": "MUL"}
	branchMnemonics  = map[string]string{"JNZ": "BNE", "JE": "BEQ", "JLT": "BLT"}
	loadMnemonics    = map[string]string{"MOVQ": "MOVD", "MOVLQSX": "MOVW"}
)

func (t *translator) translateIntegerInstruction(opcode string, operands []operand.Op) {
	switch {
	case opcode == "RET":
		t.emitLine("CONTINUE_OR_RETURN")
	case branchMnemonics[opcode] != "":
		t.emitLine("%s %s", branchMnemonics[opcode], operands[0].Asm())
	case integerMnemonics[opcode] != "":
		t.emitLine("%s %s, %s", integerMnemonics[opcode], t.readInteger(operands[0]), formatRegister(operands[1]))
	case loadMnemonics[opcode] != "" && operand.IsMem(operands[0]):
		t.emitLine("%s %s, %s", loadMnemonics[opcode], t.formatAddress(operands[0].(operand.Mem)), formatRegister(operands[1]))
	case opcode == "MOVQ":
		t.emitLine("MOVD %s, %s", formatRegister(operands[0]), formatRegister(operands[1]))
	case opcode == "LEAQ":
		t.emitLine("MOVD $%s, %s", t.formatAddress(operands[0].(operand.Mem)), formatRegister(operands[1]))
	case opcode == "IMUL3Q":
		factor := t.readInteger(operands[1])
		t.emitLine("MOVD %s, %s", operands[0].Asm(), addressRegister)
		t.emitLine("MUL %s, %s, %s", addressRegister, factor, formatRegister(operands[2]))
	case opcode == "CMPQ":
		t.emitLine("CMP %s, %s", t.readInteger(operands[1]), formatRegister(operands[0]))
	case opcode == "CMPB":
		t.emitLine("MOVBU %s, %s", t.formatAddress(operands[0].(operand.Mem)), integerRegister)
		t.emitLine("CMP %s, %s", operands[1].Asm(), integerRegister)
	case opcode == "CMOVQGT":
		t.emitLine("CSEL GT, %s, %s, %[2]s", formatRegister(operands[0]), formatRegister(operands[1]))
	default:
		t.err = cmp.Or(t.err, fmt.Errorf("no translation of %s", opcode))
	}
}

var (
	// FMAX and FMIN always pass NaN on, and the kernels order x86's operands so that those do too.
	arithmeticOpcodes = map[string]neonOpcode{
		"VADDPS": neonAdd,
		"VSUBPS": neonSubtract,
		"VMULPS": neonMultiply,
		"VDIVPS": neonDivide,
		"VMAXPS": neonMaximum,
		"VMINPS": neonMinimum,
	}
	// negatedComparisons gives y ∘ x for a comparison of x with y that is its negation.
	negatedComparisons = map[operand.Op]neonOpcode{notLess: neonGreater, notLessOrEqual: neonGreaterOrEqual}
	// assemblerInstructions are those that Go's assembler knows, with their arrangements.
	assemblerInstructions = map[string]struct{ mnemonic, arrangement string }{
		"VXORPS":    {"VEOR", "B16"},
		"VANDPS":    {"VAND", "B16"},
		"VUNPCKLPS": {"VZIP1", "S4"},
		"VUNPCKHPS": {"VZIP2", "S4"},
		"VUNPCKLPD": {"VZIP1", "D2"},
		"VUNPCKHPD": {"VZIP2", "D2"},
	}
)

// translateVectorInstruction takes operands in Go's order, with the destination last.
func (t *translator) translateVectorInstruction(opcode string, operands []operand.Op) {
	last := operands[len(operands)-1]
	if memory, isStore := last.(operand.Mem); isStore && opcode == "VMOVUPS" {
		t.emitLine("FMOVQ F%d, %s", t.getVector(operands[0]), t.formatAddress(memory))
		return
	}
	destination := t.getVector(last)
	arithmetic, isArithmetic := arithmeticOpcodes[opcode]
	known, isKnown := assemblerInstructions[opcode]
	switch {
	case isArithmetic:
		t.emitWord(arithmetic, destination, t.getVector(operands[1]), t.readVector(operands[0]))
	case isKnown:
		t.emitLine("%s V%d.%[5]s, V%[3]d.%[5]s, V%[4]d.%[5]s",
			known.mnemonic, t.readVector(operands[0]), t.getVector(operands[1]), destination, known.arrangement)
	case opcode == "VMOVUPS":
		t.emitLine("FMOVQ %s, F%d", t.formatAddress(operands[0].(operand.Mem)), destination)
	case opcode == "VSQRTPS":
		t.emitWord(neonSquareRoot, destination, t.readVector(operands[0]), 0)
	case opcode == "VBROADCASTSS":
		t.translateBroadcast(operands[0].(operand.Mem), destination)
	case opcode == "VCMPPS":
		t.emitWord(negatedComparisons[operands[0]], destination, t.readVector(operands[1]), t.getVector(operands[2]))
		t.negateMask(destination)
	default:
		t.err = cmp.Or(t.err, fmt.Errorf("no translation of %s", opcode))
	}
}

func (t *translator) negateMask(vector int) {
	if !t.hasAllOnes {
		t.hasAllOnes = true
		t.emitPrologueLine("VMOVI $255, V%d.B16", allOnesVector)
	}
	t.emitLine("VEOR V%d.B16, V%d.B16, V%[2]d.B16", allOnesVector, vector)
}

func (t *translator) translateBroadcast(source operand.Mem, destination int) {
	if source.Base != reg.StaticBase {
		address := t.formatAddress(source)
		if base, hasNoOffset := strings.CutPrefix(address, "0"); hasNoOffset {
			t.emitLine("VLD1R %s, [V%d.S4]", base, destination)
			return
		}
		t.emitLine("MOVD $%s, %s", address, addressRegister)
		t.emitLine("VLD1R (%s), [V%d.S4]", addressRegister, destination)
		return
	}
	vector, isLoaded := t.constantVectors[source.Asm()]
	if !isLoaded {
		vector = firstConstantVector - len(t.constantVectors)
		t.constantVectors[source.Asm()] = vector
		t.emitPrologueLine("MOVD $%s, %s", source.Asm(), addressRegister)
		t.emitPrologueLine("VLD1R (%s), [V%d.S4]", addressRegister, vector)
	}
	t.emitLine("VMOV V%d.B16, V%d.B16", vector, destination)
}
