package main

import (
	"slices"

	"github.com/mmcloughlin/avo/ir"
)

// emitInterleavedParts emits the same computation for each part of a Vec. With two parts it
// alternates their instructions, and loads each constant once. A long chain of dependent
// instructions otherwise fills the processor's scheduler before it can see the next chain.
func (g *generator) emitInterleavedParts(emitPart func(part int)) {
	parts := g.listPartOffsets()
	if len(parts) != 2 { // one part has nothing to alternate with, and four need too many registers
		for _, part := range parts {
			emitPart(part)
		}
		return
	}
	file, _ := g.Result() // writeFiles reports any error
	functions := file.Functions()
	function := functions[len(functions)-1]
	start := len(function.Nodes)
	emitPart(parts[0])
	middle := len(function.Nodes)
	emitPart(parts[1])
	first := slices.Clone(function.Nodes[start:middle])
	second := slices.Clone(function.Nodes[middle:])
	function.Nodes = function.Nodes[:start]
	sharedConstants := map[value]value{}
	for i := range first {
		firstInstruction, secondInstruction := first[i].(*ir.Instruction), second[i].(*ir.Instruction)
		function.AddInstruction(firstInstruction)
		if firstInstruction.Opcode == "VBROADCASTSS" && firstInstruction.Operands[0] == secondInstruction.Operands[0] {
			sharedConstants[secondInstruction.Outputs[0]] = firstInstruction.Outputs[0]
			continue
		}
		replaceOperands(secondInstruction.Operands, sharedConstants)
		replaceOperands(secondInstruction.Inputs, sharedConstants)
		function.AddInstruction(secondInstruction)
	}
}

func replaceOperands(operands []value, replacements map[value]value) {
	for i, operand := range operands {
		if replacement, isReplaced := replacements[operand]; isReplaced {
			operands[i] = replacement
		}
	}
}
