//go:build !purego

package simd

// listAvailableKernels lists the implementations that this machine can run, fastest first.
// Every arm64 processor that Go supports has NEON.
func listAvailableKernels() []*kernelSet { return []*kernelSet{&neonKernels, &portableKernels} }
