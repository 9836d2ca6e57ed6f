package qr

import (
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/scale"
)

// FactorStandardized decomposes x after standardising its columns with the returned
// scaler. A column that is constant to within rounding counts as dependent.
func FactorStandardized(x *mat.Dense) (QR, scale.Scaler) {
	f, s := NewQR(x.Dims()), scale.FitColumns(x)
	for j, column := range f.Q {
		if scale.IsConstant(mat.Col(column, j, x)) {
			clear(column)
			continue
		}
		for i, v := range column {
			column[i] = (v - s.Mean[j]) / s.SD[j]
		}
	}
	f.FactorizeMatrix()
	return f, s
}
