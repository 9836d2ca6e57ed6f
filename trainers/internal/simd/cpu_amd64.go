//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// listAvailableKernels lists the implementations that this machine can run, fastest first.
func listAvailableKernels() []*kernelSet {
	var list []*kernelSet
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		list = append(list, &avx512Kernels)
	}
	if cpu.X86.HasAVX2 {
		list = append(list, &avx2Kernels)
	}
	return append(list, &portableKernels)
}
