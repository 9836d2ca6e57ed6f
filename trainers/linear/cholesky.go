package linear

// choleskyFactor is the factorization L·D·L' of a symmetric matrix, built one row at a time.
type choleskyFactor struct {
	dimension     int
	lowerTriangle []float64 // the rows of L, packed; each diagonal entry holds the reciprocal of D's
	unscaledLower []float64 // the row of L·D that is being factored
}

// resetFactor empties the factorization, and reserves memory for maxSize rows.
func (f *choleskyFactor) resetFactor(maxSize int) {
	f.dimension = 0
	f.lowerTriangle = resizeSlice(f.lowerTriangle, maxSize*(maxSize+1)/2)
	f.unscaledLower = resizeSlice(f.unscaledLower, maxSize)
}

func (f *choleskyFactor) getRow(i int) []float64 { return f.lowerTriangle[i*(i+1)/2:][:i+1] }

// getNextRow returns the slice in which to write the matrix's next row, up to its diagonal.
func (f *choleskyFactor) getNextRow() []float64 { return f.getRow(f.dimension) }

// factorNextRow extends the factorization by the row that was written to getNextRow, and returns its entry of D.
func (f *choleskyFactor) factorNextRow() (pivot float64) {
	row := f.getNextRow()
	pivot = row[f.dimension]
	offset := 0
	for j, value := range row[:f.dimension] {
		earlier := f.lowerTriangle[offset:][:j+1]
		for m, unscaled := range f.unscaledLower[:j] {
			value -= float64(unscaled * earlier[m])
		}
		f.unscaledLower[j] = value
		row[j] = value * earlier[j]
		pivot -= float64(value * row[j])
		offset += j + 1
	}
	row[f.dimension] = 1 / pivot
	f.dimension++
	return pivot
}

// solveInPlace replaces the start of the right-hand side b by the solution.
func (f *choleskyFactor) solveInPlace(b []float64) {
	b = b[:f.dimension]
	offset := 0
	for i, value := range b {
		row := f.lowerTriangle[offset:][:i]
		for j, solved := range b[:i] {
			value -= float64(row[j] * solved)
		}
		b[i] = value
		offset += i + 1
	}
	for i, diagonal := 0, 0; i < len(b); i, diagonal = i+1, diagonal+i+2 {
		b[i] *= f.lowerTriangle[diagonal]
	}
	for i := len(b) - 1; i > 0; i-- {
		offset -= i + 1
		row := f.lowerTriangle[offset:][:i]
		solved := b[i]
		for j := range row {
			b[j] -= float64(row[j] * solved)
		}
	}
}
