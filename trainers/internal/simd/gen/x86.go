package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/printer"
)

// x86Epilogue is a macro because avo has no indirect jump.
const x86Epilogue = `#include "go_asm.h"

#define CONTINUE_OR_RETURN \
	MOVQ  o+0(FP), AX \
	MOVQ  operation_nextAddress(AX), CX \
	TESTQ CX, CX \
	JZ    done \
	ADDQ  $operation__size, AX \
	MOVQ  AX, o+0(FP) \
	JMP   CX \
done: \
	VZEROUPPER \
	RET
`

func printX86(file *ir.File) (string, error) {
	for _, function := range file.Functions() {
		if function.FrameBytes() != 0 {
			return "", fmt.Errorf("%s has a stack frame, so it cannot jump to another kernel; use fewer registers", function.Name)
		}
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
	return strings.NewReplacer("#include \"go_asm.h\"\n", x86Epilogue, "\tRET\n", "\tCONTINUE_OR_RETURN\n").Replace(string(text)), err
}
