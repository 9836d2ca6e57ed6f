package simd

import "math"

// portableKernels defines what every kernel computes. Each product that feeds a sum is
// wrapped in float32(), which forbids the compiler to fuse the two.
var portableKernels = newPortableKernels()

func newPortableKernels() kernelSet {
	set := kernelSet{
		activations:         [...]kernel{newUnaryKernel(activateTanh), newUnaryKernel(activateSigmoid), newUnaryKernel(activateReLU)},
		activationGradients: [...]kernel{newUnaryKernel(backpropTanh), newUnaryKernel(backpropSigmoid), newUnaryKernel(backpropReLU)},
		multiply:            newBinaryKernel(multiplyLanes),
		multiplyAdd:         newBinaryKernel(multiplyAddLanes),
		lossGradient:        kernel{function: computeLossGradient},
		flush:               kernel{function: flushToZero},
		gather:              kernel{function: gatherRows},
	}
	for operandKind := range 2 {
		for i := range wideColumnCount {
			set.wideProducts[operandKind][i].function = multiplyMatrices
		}
		for i := range tallColumnCount {
			set.tallProducts[operandKind][i].function = multiplyMatrices
		}
		set.optimizerSteps[operandKind][Adam].function = stepAdam
		set.optimizerSteps[operandKind][SGD].function = stepSGD
	}
	return set
}

// halfVec is as many lanes as fit in the registers of any 64-bit machine.
type halfVec [LaneCount / 2]float32

func multiplyMatrices(o *operation) {
	for r := range o.out.rowCount {
		for c := range o.out.columnCount {
			out := o.out.getCell(r, c)
			if !o.accumulates {
				*out = Vec{}
			}
			o.addTerms((*halfVec)(out[:]), r, c, 0)
			o.addTerms((*halfVec)(out[len(halfVec{}):]), r, c, len(halfVec{}))
		}
	}
}

// addTerms adds Σ a[r,k]·b[k,c] to sum, for the lanes from first on.
func (o *operation) addTerms(sum *halfVec, r, c, first int) {
	s0, s1, s2, s3, s4, s5, s6, s7 := sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7]
	as, bs := o.a.data, o.b.data
	i, j := o.a.getOffset(r, 0), o.b.getOffset(0, c)+first
	for range o.a.columnCount {
		b := (*halfVec)(bs[j : j+len(sum)])
		if o.a.isScalar {
			a := as[i]
			s0, s1, s2, s3 = s0+float32(a*b[0]), s1+float32(a*b[1]), s2+float32(a*b[2]), s3+float32(a*b[3])
			s4, s5, s6, s7 = s4+float32(a*b[4]), s5+float32(a*b[5]), s6+float32(a*b[6]), s7+float32(a*b[7])
		} else {
			a := (*halfVec)(as[i+first : i+first+len(sum)])
			s0, s1, s2, s3 = s0+float32(a[0]*b[0]), s1+float32(a[1]*b[1]), s2+float32(a[2]*b[2]), s3+float32(a[3]*b[3])
			s4, s5, s6, s7 = s4+float32(a[4]*b[4]), s5+float32(a[5]*b[5]), s6+float32(a[6]*b[6]), s7+float32(a[7]*b[7])
		}
		i, j = i+o.a.columnStride, j+o.b.rowStride
	}
	sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7] = s0, s1, s2, s3, s4, s5, s6, s7
}

// loadCell returns a cell as a Vec, spreading a scalar over buffer.
func (g *MatrixView) loadCell(r, c int, buffer *Vec) *Vec {
	if !g.isScalar {
		return g.getCell(r, c)
	}
	buffer.FillLanes(g.data[g.getOffset(r, c)])
	return buffer
}

// newUnaryKernel makes a kernel of a function of the cells of out and b.
func newUnaryKernel(f func(out, b *Vec)) kernel {
	return kernel{function: func(o *operation) {
		for r := range o.out.rowCount {
			for c := range o.out.columnCount {
				f(o.out.getCell(r, c), o.b.getCell(r, c))
			}
		}
	}}
}

// newBinaryKernel makes a kernel of a function of the cells of out, a and b.
func newBinaryKernel(f func(out, a, b *Vec)) kernel {
	return kernel{function: func(o *operation) {
		for r := range o.out.rowCount {
			for c := range o.out.columnCount {
				f(o.out.getCell(r, c), o.a.getCell(r, c), o.b.getCell(r, c))
			}
		}
	}}
}

func multiplyLanes(out, a, b *Vec) {
	for l := range out {
		out[l] = a[l] * b[l]
	}
}

func multiplyAddLanes(out, a, b *Vec) {
	for l := range out {
		out[l] += float32(a[l] * b[l])
	}
}

func computeLossGradient(o *operation) {
	for r := range o.out.rowCount {
		for c := range o.out.columnCount {
			out, target, squares := o.out.getCell(r, c), o.a.getCell(r, c), o.b.getCell(r, c)
			for l := range out {
				d := out[l] - target[l]
				squares[l] += float32(d * d)
				out[l] = d * o.scalarOperand
			}
		}
	}
}

func flushToZero(o *operation) {
	for r := range o.out.rowCount {
		row := o.out.GetRow(r)
		for i, x := range row {
			if math.Abs(float64(x)) < float64(o.scalarOperand) {
				row[i] = 0
			}
		}
	}
}

func gatherRows(o *operation) {
	for r := range o.rowIndices {
		for c := range o.out.columnCount {
			out, column, step := o.out.getCell(r, c), o.a.data[c:], o.a.rowStride
			for l, row := range &o.rowIndices[r] {
				out[l] = column[int(row)*step]
			}
		}
	}
}
