package simd

// Program is a sequence of primitives. Its methods append one each, and RunOperations
// performs them on whatever their operands then hold.
//
// Operands are grids of Vecs unless a method says otherwise. In the primitives
// that work cell by cell, the rows of the output must be adjacent Vecs, and an
// input with one row or one column is repeated to the output's size.
type Program struct {
	operations []operation
	// chainStarts holds the index of each operation that Go calls. An assembly kernel
	// jumps straight to the next one, which avoids a switch of ABI and of vector state.
	chainStarts []int
}

// operation is one call of a kernel. The assembly reads its fields by name.
type operation struct {
	function      func(*operation)
	nextAddress   uintptr // of the next operation's kernel, if this one is to jump there
	address       uintptr // of its own kernel
	out, a, b     MatrixView
	scalarOperand float32     // the scale of ComputeLossGradient, the threshold of FlushToZero
	accumulates   bool        // product adds to out
	rule          *UpdateRule // step
	firstMoments  []float32   // step's moments, laid out as out is
	secondMoments []float32
	rowIndices    []RowIndices // gather
}

// kernel computes an operation. address is its entry point if it is assembly, and otherwise 0.
type kernel struct {
	function func(*operation)
	address  uintptr
}

// kernelSet is one implementation of all the primitives. An index of 2 tells
// whether operand a holds Vecs (0) or scalars (1).
type kernelSet struct {
	wideProducts                     [2][wideColumnCount]kernel // by columns, less one
	tallProducts                     [2][tallColumnCount]kernel
	activations, activationGradients [Linear]kernel
	optimizerSteps                   [2][optimizerCount]kernel
	multiply, multiplyAdd            kernel
	lossGradient, flush, gather      kernel
}

// A product is cut into strips that are computed a tile at a time, with the
// tile's sums in registers. A tall tile has tallRowCount rows, a wide one has one.
const (
	tallRowCount    = 4
	tallColumnCount = 2
	wideColumnCount = 8
)

// activeKernels is the fastest implementation that this machine can run.
var activeKernels = listAvailableKernels()[0]

// RunOperations performs the primitives in order.
func (p *Program) RunOperations() {
	for _, index := range p.chainStarts {
		o := &p.operations[index]
		o.function(o)
	}
}

func (p *Program) appendOperation(k kernel, o operation) {
	o.function = k.function
	o.address = k.address
	if last := len(p.operations) - 1; last >= 0 && p.operations[last].address != 0 && k.address != 0 {
		p.operations[last].nextAddress = k.address
	} else {
		p.chainStarts = append(p.chainStarts, len(p.operations))
	}
	p.operations = append(p.operations, o)
}

// ClearOperations empties the program and keeps its memory.
func (p *Program) ClearOperations() {
	clear(p.operations)
	p.operations = p.operations[:0]
	p.chainStarts = p.chainStarts[:0]
}

// MultiplyMatrices sets out[r,c] = Σ a[r,k]·b[k,c], summed from +0 in order of k, so that
// terms of zero never change its bits. a may be scalar, and has a column or more.
func (p *Program) MultiplyMatrices(out, a, b MatrixView) { p.appendProduct(out, a, b, false) }

// AddMatrixProduct is like MultiplyMatrices, but the sums start from what out holds.
func (p *Program) AddMatrixProduct(out, a, b MatrixView) { p.appendProduct(out, a, b, true) }

func (p *Program) appendProduct(out, a, b MatrixView, add bool) {
	requireShape(out.isPacked() && !b.isScalar && a.columnCount > 0)
	requireShape(out.rowCount == a.rowCount && a.columnCount == b.rowCount && b.columnCount == out.columnCount)
	appendStrips := func(tiles []kernel, first, rows int) {
		for c := 0; rows > 0 && c < out.columnCount; c += len(tiles) {
			n := min(len(tiles), out.columnCount-c)
			p.appendOperation(tiles[n-1], operation{
				accumulates: add,
				out:         out.SliceRows(first, rows).SliceColumns(c, n), a: a.SliceRows(first, rows), b: b.SliceColumns(c, n),
			})
		}
	}
	rest := out.rowCount % tallRowCount
	appendStrips(activeKernels.tallProducts[a.getKernelIndex()][:], 0, out.rowCount-rest)
	appendStrips(activeKernels.wideProducts[a.getKernelIndex()][:], out.rowCount-rest, rest)
}

// getKernelIndex is the index of the kernels that take g as operand a.
func (g *MatrixView) getKernelIndex() int {
	if g.isScalar {
		return 1
	}
	return 0
}

// ApplyActivation replaces each cell z of out by f(z). present is 1 for a real unit
// and 0 for padding, whose z is zero and must stay so even under the sigmoid.
func (p *Program) ApplyActivation(f Activation, out, present MatrixView) {
	if f != Linear {
		p.appendElementwise(activeKernels.activations[f], operation{out: out, a: out, b: present})
	}
}

// BackpropActivation multiplies each cell of out by f'(z), given y = f(z).
func (p *Program) BackpropActivation(f Activation, out, y MatrixView) {
	if f != Linear {
		p.appendElementwise(activeKernels.activationGradients[f], operation{out: out, a: out, b: y})
	}
}

// MultiplyCells sets each cell of out to a·b.
func (p *Program) MultiplyCells(out, a, b MatrixView) {
	requireShape(!a.isScalar)
	p.appendElementwise(activeKernels.multiply, operation{out: out, a: a, b: b})
}

// MultiplyAddCells adds the rounded product a·b to each cell of out.
func (p *Program) MultiplyAddCells(out, a, b MatrixView) {
	requireShape(!a.isScalar)
	p.appendElementwise(activeKernels.multiplyAdd, operation{out: out, a: a, b: b})
}

// ComputeLossGradient replaces each cell of out by scale·(out - target). Row after row, it adds
// (out - target)² to the one row of squares.
func (p *Program) ComputeLossGradient(out, target, squares MatrixView, scale float32) {
	requireShape(!target.isScalar && squares.columnCount == out.columnCount)
	p.appendElementwise(activeKernels.lossGradient, operation{out: out, a: target, b: squares, scalarOperand: scale})
}

// FlushToZero sets the numbers of out that are nearer to zero than threshold to +0.
func (p *Program) FlushToZero(out MatrixView, threshold float32) {
	p.appendElementwise(activeKernels.flush, operation{out: out, a: out, b: out, scalarOperand: threshold})
}

// ApplyOptimizerStep moves each weight by the rule, for the gradient a·b. a may be scalar.
func (p *Program) ApplyOptimizerStep(rule *UpdateRule, s OptimizerState, a, b MatrixView) {
	for _, moment := range []*MatrixView{&s.FirstMoments, &s.SecondMoments} {
		requireShape(moment.isPacked() && moment.rowCount == s.Weights.rowCount &&
			moment.columnCount == s.Weights.columnCount && moment.rowStride == s.Weights.rowStride)
	}
	p.appendElementwise(activeKernels.optimizerSteps[a.getKernelIndex()][rule.Optimizer], operation{
		rule: rule,
		out:  s.Weights, firstMoments: s.FirstMoments.data, secondMoments: s.SecondMoments.data, a: a, b: b,
	})
}

func (p *Program) appendElementwise(k kernel, o operation) {
	requireShape(o.out.isPacked() && !o.b.isScalar)
	o.a, o.b = o.a.BroadcastTo(o.out.rowCount, o.out.columnCount), o.b.BroadcastTo(o.out.rowCount, o.out.columnCount)
	if o.out.rowCount > 0 && o.out.columnCount > 0 {
		p.appendOperation(k, o)
	}
}

// RowIndices names a row of a scalar grid for each lane.
type RowIndices [LaneCount]int32

// GatherColumnCount is the number of columns that the assembly transposes at a time.
// GatherRows is slower on fewer.
const GatherColumnCount = 4

// GatherRows sets lane l of out[r,c] to from[rowIndices[r][l], c]. from is scalar, with
// adjacent columns. rowIndices is read at each run, and the caller must keep it
// within the rows of from: that is not checked.
func (p *Program) GatherRows(out, from MatrixView, rowIndices []RowIndices) {
	requireShape(!out.isScalar && from.isScalar && from.columnStride == 1 && from.columnCount == out.columnCount)
	k := activeKernels.gather
	o := operation{out: out, a: from, rowIndices: rowIndices[:out.rowCount]}
	if out.columnCount < GatherColumnCount {
		k = portableKernels.gather
	}
	if out.rowCount > 0 && out.columnCount > 0 {
		p.appendOperation(k, o)
	}
}
