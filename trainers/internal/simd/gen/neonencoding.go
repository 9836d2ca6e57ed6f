package main

import (
	"encoding/binary"
	"fmt"

	"golang.org/x/arch/arm64/arm64asm"
)

// neonOpcode is a vector instruction that Go's assembler lacks. bits is its encoding with all registers 0.
type neonOpcode struct {
	mnemonic string
	bits     uint32
	isUnary  bool
}

// The instructions, on four float32 lanes.
var (
	neonAdd            = neonOpcode{mnemonic: "FADD", bits: 0x4e20d400}
	neonSubtract       = neonOpcode{mnemonic: "FSUB", bits: 0x4ea0d400}
	neonMultiply       = neonOpcode{mnemonic: "FMUL", bits: 0x6e20dc00}
	neonDivide         = neonOpcode{mnemonic: "FDIV", bits: 0x6e20fc00}
	neonMaximum        = neonOpcode{mnemonic: "FMAX", bits: 0x4e20f400}
	neonMinimum        = neonOpcode{mnemonic: "FMIN", bits: 0x4ea0f400}
	neonGreater        = neonOpcode{mnemonic: "FCMGT", bits: 0x6ea0e400}
	neonGreaterOrEqual = neonOpcode{mnemonic: "FCMGE", bits: 0x6e20e400}
	neonSquareRoot     = neonOpcode{mnemonic: "FSQRT", bits: 0x6ea1f800, isUnary: true}
)

// formatWord returns the WORD directive of destination = first ∘ second, with the
// instruction in a comment. It is an error unless that is what the word decodes to.
func (o neonOpcode) formatWord(destination, first, second int) (string, error) {
	word := o.bits | uint32(first<<5|destination)
	expected := fmt.Sprintf("%s V%d.4S, V%d.4S", o.mnemonic, destination, first)
	if !o.isUnary {
		word |= uint32(second << 16)
		expected += fmt.Sprintf(", V%d.4S", second)
	}
	decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		return "", fmt.Errorf("%s: %w", expected, err)
	}
	if decoded.String() != expected {
		return "", fmt.Errorf("the encoding of %s decodes to %s", expected, decoded)
	}
	return fmt.Sprintf("WORD $%#08x // %s", word, expected), nil
}
