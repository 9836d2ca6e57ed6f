package model

import (
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/neuralnet"
)

// ConvertToFloat32 returns x in a net's precision.
func ConvertToFloat32(x *mat.Dense) neuralnet.Matrix {
	rowCount, columnCount := x.Dims()
	converted := neuralnet.Matrix{RowCount: rowCount, ColumnCount: columnCount, Data: make([]float32, 0, rowCount*columnCount)}
	for i := range rowCount {
		for _, value := range x.RawRowView(i) {
			converted.Data = append(converted.Data, float32(value))
		}
	}
	return converted
}

// CopyToFloat64 writes a net's outputs to destination.
func CopyToFloat64(destination []float64, x neuralnet.Matrix) {
	for i, value := range x.Data {
		destination[i] = float64(value)
	}
}
