package external

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
)

// Array is a vector, or a row-major matrix.
type Array struct {
	Shape  []int
	Values []float64
	// isBinary is set in a reply whose line is followed by the values.
	isBinary bool
}

// NewVector returns a one-dimensional array.
func NewVector(values []float64) Array { return Array{Shape: []int{len(values)}, Values: values} }

// NewMatrix returns a two-dimensional array, which may have no columns.
func NewMatrix(rowCount, columnCount int, values []float64) Array {
	return Array{Shape: []int{rowCount, columnCount}, Values: values}
}

func (a Array) getRowCount() int { return a.Shape[0] }

func (a Array) getRowLength() int {
	if len(a.Shape) == 1 {
		return 1
	}
	return a.Shape[1]
}

// sliceRows returns the rows from start up to, but not including, end.
func (a Array) sliceRows(start, end int) Array {
	shape := slices.Clone(a.Shape)
	shape[0] = end - start
	return Array{Shape: shape, Values: a.Values[start*a.getRowLength() : end*a.getRowLength()]}
}

// copyFrom reuses the receiver's memory.
func (a *Array) copyFrom(source Array) {
	a.Shape = source.Shape
	a.Values = append(a.Values[:0], source.Values...)
}

// isIdentical compares bits, so that NaN equals NaN.
func (a Array) isIdentical(b Array) bool {
	return slices.Equal(a.Shape, b.Shape) && slices.EqualFunc(a.Values, b.Values, func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y)
	})
}

// appendText appends a JSON list of numbers, or of rows. Each number has the
// fewest digits that identify it, and a missing value is null.
func (a Array) appendText(buffer []byte) []byte {
	buffer = append(buffer, '[')
	for row := range a.getRowCount() {
		if row > 0 {
			buffer = append(buffer, ',')
		}
		switch {
		case len(a.Shape) > 1:
			buffer = NewVector(a.sliceRows(row, row+1).Values).appendText(buffer)
		case math.IsNaN(a.Values[row]) || math.IsInf(a.Values[row], 0):
			buffer = append(buffer, "null"...)
		default:
			buffer = strconv.AppendFloat(buffer, a.Values[row], 'g', -1, 64)
		}
	}
	return append(buffer, ']')
}

// appendShape appends the JSON object that announces a binary array.
func (a Array) appendShape(buffer []byte) []byte {
	shape, _ := json.Marshal(a.Shape) // integers always marshal
	return fmt.Appendf(buffer, `{"shape":%s}`, shape)
}

// appendBinary appends the values as little-endian float64.
func (a Array) appendBinary(buffer []byte) []byte {
	buffer, _ = binary.Append(buffer, binary.LittleEndian, a.Values) // float64 has a fixed size
	return buffer
}

// readBinary reads the values that a reply has announced, if it has.
func (a *Array) readBinary(reader io.Reader) error {
	if a == nil || !a.isBinary {
		return nil
	}
	return binary.Read(reader, binary.LittleEndian, a.Values)
}

// UnmarshalJSON reads either encoding.
func (a *Array) UnmarshalJSON(text []byte) error {
	if text[0] == '{' {
		return a.decodeShape(text)
	}
	var decoded any
	if err := json.Unmarshal(text, &decoded); err != nil {
		return err
	}
	if decoded == nil {
		return nil
	}
	for list, isList := decoded.([]any); isList; list, isList = list[0].([]any) {
		a.Shape = append(a.Shape, len(list))
		if len(list) == 0 {
			break
		}
	}
	return a.appendDecoded(decoded, a.Shape)
}

// decodeShape leaves the values to readBinary.
func (a *Array) decodeShape(text []byte) error {
	var header struct {
		Shape []int `json:"shape"`
	}
	if err := json.Unmarshal(text, &header); err != nil {
		return err
	}
	valueCount := 1.0 // an integer product could overflow
	for _, length := range header.Shape {
		valueCount *= float64(length)
	}
	if header.Shape == nil || valueCount < 0 || 8*valueCount > maxLineBytes {
		return fmt.Errorf("an array must be a list, or an object with a shape of at most %d MB", maxLineBytes>>20)
	}
	*a = Array{Shape: header.Shape, Values: make([]float64, int(valueCount)), isBinary: true}
	return nil
}

// nonFiniteSpellings are how JSON libraries write what JSON has no number for.
var nonFiniteSpellings = []any{nil, "NA", "NaN", "Inf", "-Inf"}

func (a *Array) appendDecoded(decoded any, shape []int) error {
	list, isList := decoded.([]any)
	if isList != (len(shape) > 0) || isList && len(list) != shape[0] {
		return errors.New("the rows of an array differ in length")
	}
	for _, item := range list {
		if err := a.appendDecoded(item, shape[1:]); err != nil {
			return err
		}
	}
	switch number, isNumber := decoded.(float64); {
	case isList:
	case isNumber:
		a.Values = append(a.Values, number)
	case slices.Contains(nonFiniteSpellings, decoded):
		a.Values = append(a.Values, math.NaN())
	default:
		return fmt.Errorf("an array holds %.40q, which is not a number", fmt.Sprint(decoded))
	}
	return nil
}

// hasShape ignores axes of length 1, so a column serves as a vector, and a number as a vector of one.
func (a Array) hasShape(expected []int) bool {
	isUnit := func(length int) bool { return length == 1 }
	return slices.Equal(slices.DeleteFunc(slices.Clone(a.Shape), isUnit), slices.DeleteFunc(slices.Clone(expected), isUnit))
}
