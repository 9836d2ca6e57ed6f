package neuralnet

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/trainers/internal/simd"
)

// PartitionIntoBlocks partitions the indices of specs into blocks of at most 16 that train
// together. Callers that share work among goroutines assign whole blocks.
//
// The runs of a block have the same depth, inputs, outputs, activation, optimizer, batch
// size, lookback and holdout. They may differ in all else, but the block costs as much as
// its widest layers trained for its most epochs. So the specs are sorted, and split into
// the blocks of least estimated cost. The partition never changes a result.
func PartitionIntoBlocks(specs []Spec) [][]int {
	order := make([]int, len(specs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &specs[i], &specs[j]
		if c := compareKinds(a, b); c != 0 {
			return c
		}
		return cmp.Or(b.Epochs-a.Epochs, slices.Compare(b.Widths, a.Widths), i-j)
	})
	var blocks [][]int
	for len(order) > 0 {
		n := 1
		for n < len(order) && compareKinds(&specs[order[0]], &specs[order[n]]) == 0 {
			n++
		}
		blocks = appendCheapestPartition(blocks, specs, order[:n])
		order = order[n:]
	}
	return blocks
}

// EstimateCost estimates the processor cycles that one of those blocks spends on each row
// of its data, over all its epochs.
func EstimateCost(block []Spec) int {
	widths := slices.Clone(block[0].Widths)
	epochs := 0
	for _, s := range block {
		expandWidths(widths, s.Widths)
		epochs = max(epochs, s.Epochs)
	}
	_, rowCost := chooseLayout(&block[0], widths, len(block))
	return rowCost * epochs
}

// IsFasterSeparately reports whether coreCount cores, taking a block's runs one by one,
// would finish clearly sooner than one core that trains them together.
func IsFasterSeparately(block []Spec, coreCount int) bool {
	if coreCount == 1 {
		return false
	}
	coreCosts := make([]int, min(coreCount, len(block)))
	for i := range block {
		coreCosts[slices.Index(coreCosts, slices.Min(coreCosts))] += EstimateCost(block[i : i+1])
	}
	return slices.Max(coreCosts) < EstimateCost(block)*9/10
}

// compareKinds is zero for specs that can share a block.
func compareKinds(a, b *Spec) int {
	if a.Activation != b.Activation {
		return cmp.Compare(a.Activation, b.Activation)
	}
	if a.Optimizer != b.Optimizer {
		return cmp.Compare(a.Optimizer, b.Optimizer)
	}
	return cmp.Or(cmp.Compare(a.BatchSize, b.BatchSize), a.Lookback-b.Lookback, len(a.Widths)-len(b.Widths),
		min(a.EarlyStopping.MaxStaleEpochs, 1)-min(b.EarlyStopping.MaxStaleEpochs, 1),
		cmp.Compare(a.EarlyStopping.HoldoutShare, b.EarlyStopping.HoldoutShare),
		a.EarlyStopping.GapRows-b.EarlyStopping.GapRows,
		a.Widths[0]-b.Widths[0], a.Widths[len(a.Widths)-1]-b.Widths[len(b.Widths)-1])
}

// appendCheapestPartition appends the cheapest partition of order into ranges, which it finds by
// dynamic programming. order holds specs of one kind, with the most epochs first.
func appendCheapestPartition(blocks [][]int, specs []Spec, order []int) [][]int {
	type plan struct{ cost, size int } // of the rest of order, and of its first block
	plans := make([]plan, len(order)+1)
	var widths []int
	for i := len(order) - 1; i >= 0; i-- {
		first := &specs[order[i]]
		rowCost := 0
		widths = append(widths[:0], first.Widths...)
		plans[i].cost = math.MaxInt
		for n := 1; n <= min(simd.LaneCount, len(order)-i); n++ {
			if expandWidths(widths, specs[order[i+n-1]].Widths) || n <= 2 {
				_, rowCost = chooseLayout(first, widths, n)
			}
			if cost := rowCost*max(first.Epochs, 1) + plans[i+n].cost; cost <= plans[i].cost {
				plans[i] = plan{cost: cost, size: n}
			}
		}
	}
	for i := 0; i < len(order); i += plans[i].size {
		blocks = append(blocks, slices.Clip(order[i:i+plans[i].size]))
	}
	return blocks
}

// expandWidths raises widths to other's, and reports whether any changed.
func expandWidths(widths, other []int) (isChanged bool) {
	for i, w := range other {
		if w > widths[i] {
			widths[i] = w
			isChanged = true
		}
	}
	return isChanged
}

// chooseLayout returns the layout for a block of runs like s, and its cost.
func chooseLayout(s *Spec, widths []int, runCount int) (layout, int) {
	cost := runPerLane.estimateCost(s, widths)
	if runCount == 1 {
		if single := unitPerLane.estimateCost(s, widths); single < cost {
			return unitPerLane, single
		}
	}
	return runPerLane, cost
}

// estimateCost estimates the processor cycles that a block spends on one row. The
// coefficients are fitted to timings with AVX-512, of nets from 4-2-1 to
// 30-128-64-30, and are mostly within a fifth of them.
func (l layout) estimateCost(s *Spec, widths []int) int {
	if s.Lookback > 0 {
		dense := Spec{Optimizer: s.Optimizer, BatchSize: s.BatchSize}
		return l.estimateLSTMCost(s, widths[0], widths[1]) + l.estimateCost(&dense, widths[1:])
	}
	cellCount := l.countCells(widths)
	rowCost := 150 + 4*cellCount
	updateCost := 4 * cellCount
	if l == unitPerLane {
		rowCost = 80 + 5*cellCount/2
		updateCost = 9 * cellCount
	}
	if s.Optimizer == Adam {
		updateCost += 4 * cellCount
	}
	return rowCost + (updateCost+50*len(widths))/max(s.BatchSize, 1)
}

// estimateLSTMCost is estimateCost for an LSTM without the dense layers after it.
// The coefficients are fitted to timings with AVX2, of 5 to 64 units.
func (l layout) estimateLSTMCost(s *Spec, inputCount, unitCount int) int {
	const cachedCellCount = 2048 // above this, the weights and their gradient exceed the L2 cache
	// Above this, a tile of 16 runs would take too much memory, and delay cancellation.
	const maxLaneCellSteps = 1 << 22
	columnCount := l.countColumns(unitCount)
	cellCount := (inputCount + unitCount + 2) * gateCount * columnCount
	backwardCellCount := unitCount * gateCount * columnCount
	if l == unitPerLane {
		backwardCellCount = l.padWidth(unitCount) * gateCount * columnCount
	}
	products := (2*cellCount + backwardCellCount) * 3 / 2
	if cellCount > cachedCellCount {
		products += products / 2
	}
	if l == runPerLane && s.Lookback*cellCount > maxLaneCellSteps {
		products *= simd.LaneCount
	}
	batchSize := max(s.BatchSize, 1)
	stepCost := products + 200*columnCount + 600/min(batchSize, lstmTileRows)
	return s.Lookback*stepCost + 24*cellCount/batchSize
}
