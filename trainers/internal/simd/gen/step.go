package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// weightCell addresses one part of a weight and of its moments.
type weightCell struct {
	weight, firstMoment, secondMoment operand.Mem
	// part is the byte offset within the Vec.
	part int
}

// momentOffsets holds the number of bytes from the weights to their moments.
type momentOffsets struct{ first, second reg.Register }

func (g *generator) loadMomentOffsets() momentOffsets {
	loadOffset := func(field string) reg.Register {
		offset := g.loadInteger(g.getArgumentField(field))
		g.SUBQ(g.getArgumentField("out.data"), offset)
		return offset
	}
	return momentOffsets{first: loadOffset("firstMoments"), second: loadOffset("secondMoments")}
}

func (m momentOffsets) getCell(weights operand.Mem, part int) weightCell {
	weight := weights.Offset(part)
	return weightCell{weight: weight, firstMoment: weight.Idx(m.first, 1), secondMoment: weight.Idx(m.second, 1), part: part}
}

// loadLaneSetting loads each part of a Vec of the rule, by offset.
func (g *generator) loadLaneSetting(rule reg.Register, name string) map[int]value {
	parts := map[int]value{}
	for _, part := range g.listPartOffsets() {
		parts[part] = g.load(getFieldAddress(rule, "UpdateRule_"+name).Offset(part))
	}
	return parts
}

// optimizerLoader loads a rule's settings into registers, and returns what emits the update of one cell.
type optimizerLoader func(rule reg.Register) func(cell weightCell, gradient value)

// emitStepKernel emits a kernel that computes each weight's gradient, and passes it to an optimizer.
func (g *generator) emitStepKernel(name string, kind operandKind, loadOptimizer optimizerLoader) string {
	return g.emitKernel(name+string(kind), func() {
		rule := g.loadInteger(g.getArgumentField("rule"))
		updateCell := loadOptimizer(rule)
		decays := g.loadLaneSetting(rule, "WeightDecay")
		offsets := g.loadMomentOffsets()
		g.emitCellLoop(func(cells cellAddresses) {
			for _, part := range g.listPartOffsets() {
				cell := offsets.getCell(cells.out, part)
				gradient := g.multiply(g.loadCell(kind, cells.a, part), cells.b.Offset(part))
				updateCell(cell, g.add(gradient, g.multiply(decays[part], cell.weight)))
			}
		})
	})
}

func (g *generator) subtractFromWeight(cell weightCell, change value) {
	g.VMOVUPS(g.subtract(g.load(cell.weight), change), cell.weight)
}

func (g *generator) loadSGD(rule reg.Register) func(weightCell, value) {
	rates := g.loadLaneSetting(rule, "LearningRate")
	momenta := g.loadLaneSetting(rule, "Momentum")
	return func(cell weightCell, gradient value) {
		velocity := g.add(g.multiply(momenta[cell.part], cell.firstMoment), gradient)
		g.VMOVUPS(velocity, cell.firstMoment)
		g.subtractFromWeight(cell, g.multiply(rates[cell.part], velocity))
	}
}

func (g *generator) loadAdam(rule reg.Register) func(weightCell, value) {
	rates := g.loadLaneSetting(rule, "LearningRate")
	gain := g.broadcast(getFieldAddress(rule, "UpdateRule_gain"))
	for _, part := range g.listPartOffsets() {
		rates[part] = g.multiply(gain, rates[part])
	}
	floor := g.broadcast(getFieldAddress(rule, "UpdateRule_floor"))
	beta1 := g.broadcastElement("adamBetas", 0)
	beta2 := g.broadcastElement("adamBetas", 1)
	return func(cell weightCell, gradient value) {
		second := g.add(g.multiply(beta2, cell.secondMoment), g.multiply(gradient, gradient))
		root := g.newVectorRegister()
		g.VSQRTPS(second, root)
		g.VMOVUPS(second, cell.secondMoment)
		first := g.add(g.multiply(beta1, cell.firstMoment), gradient)
		g.VMOVUPS(first, cell.firstMoment)
		g.subtractFromWeight(cell, g.divide(g.multiply(rates[cell.part], first), g.add(root, floor)))
	}
}
