package moments

import "example.com/tracker/trainers/detmath"

// Combination is the derived input Constant + Σ Weights[k]·x[FirstInput+k].
type Combination struct {
	FirstInput int
	Weights    []float64
	Constant   float64
}

// applyWeights returns the combination of a row's values, without Constant.
func (c Combination) applyWeights(row []float64) float64 {
	return detmath.ComputeDotProduct(c.Weights, row[c.FirstInput:][:len(c.Weights)])
}

// Projector derives the moments of linear combinations of the inputs, such as
// principal components, without reading any row. Its zero value is ready to use.
type Projector struct {
	result Moments
	row    []float64
}

// ProjectInputs returns the moments that source would have if its inputs were the
// given combinations. The result is valid until the next call.
func (p *Projector) ProjectInputs(source *Moments, inputs []Combination) *Moments {
	result := &p.result
	result.resetSums(Layout{InputCount: len(inputs), TargetCount: source.TargetCount, IsFactored: source.IsFactored})
	result.RowCount = source.RowCount
	result.WeightSum = source.WeightSum
	combineRow(result.reference, source.reference, inputs)
	combineRow(result.offset, source.offset, inputs)
	for i, input := range inputs {
		result.reference[i] += input.Constant
	}
	copy(result.SumsOfSquares[len(inputs):], source.SumsOfSquares[source.InputCount:])
	if size := max(source.CountColumns(), result.CountColumns()); len(p.row) < size {
		p.row = make([]float64, size)
	}
	if source.IsFactored {
		p.projectFactor(source, inputs)
	} else {
		p.projectCrossProducts(source, inputs)
	}
	return result
}

// combineRow sets result to the combinations of row's inputs, followed by row's targets.
func combineRow(result, row []float64, inputs []Combination) {
	for i, input := range inputs {
		result[i] = input.applyWeights(row)
	}
	targets := result[len(inputs):]
	copy(targets, row[len(row)-len(targets):])
}

func (p *Projector) projectFactor(source *Moments, inputs []Combination) {
	row := p.row[:p.result.CountColumns()]
	for i := range source.InputCount {
		combineRow(row, source.GetUpperRow(i), inputs)
		for j, value := range row[:len(inputs)] {
			p.result.SumsOfSquares[j] += float64(value * value)
		}
		p.result.rotateIntoFactor(row)
	}
}

func (p *Projector) projectCrossProducts(source *Moments, inputs []Combination) {
	products := p.row[:source.CountColumns()] // of one combination with each column of source
	for i, input := range inputs {
		clear(products)
		for k, weight := range input.Weights {
			column := input.FirstInput + k
			for j := range column {
				products[j] += float64(weight * source.GetCrossProduct(j, column))
			}
			detmath.AddScaled(products[column:], weight, source.GetUpperRow(column)[column:])
		}
		row := p.result.GetUpperRow(i)
		combineRow(row[i:], products, inputs[i:])
		row[i] = max(row[i], 0)
		p.result.SumsOfSquares[i] = row[i]
	}
}
