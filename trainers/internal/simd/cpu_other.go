//go:build (!amd64 && !arm64) || purego

package simd

// listAvailableKernels lists the implementations that this machine can run, fastest first.
func listAvailableKernels() []*kernelSet { return []*kernelSet{&portableKernels} }
