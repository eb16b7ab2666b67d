package matfile

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode/utf16"
)

var little = binary.LittleEndian

// Doubles returns a numeric array of values, which are in column-major order.
func Doubles(values []float64, dims ...int) Array {
	array := Array{Dims: dims, class: classDouble, storage: miDouble, order: little}
	for _, value := range values {
		array.data = little.AppendUint64(array.data, math.Float64bits(value))
	}
	return array
}

// Scalar returns a 1×1 numeric array.
func Scalar(value float64) Array { return Doubles([]float64{value}, 1, 1) }

// Text returns a row of characters.
func Text(text string) Array {
	array := Array{class: classChar, storage: miUint16, order: little}
	for _, unit := range utf16.Encode([]rune(text)) {
		array.data = little.AppendUint16(array.data, unit)
	}
	array.Dims = []int{1, array.Len()}
	return array
}

// Cell returns a row of cells.
func Cell(cells ...Array) Array {
	return Array{Dims: []int{1, len(cells)}, Cells: cells, class: classCell}
}

// Struct returns a 1×1 struct. Field names have at most 31 bytes.
func Struct(fields map[string]Array) Array {
	return Array{Dims: []int{1, 1}, Fields: fields, class: classStruct}
}

// Encode returns an uncompressed file that holds one variable, made by this
// package's constructors.
func Encode(name string, array Array) []byte {
	file := fmt.Appendf(nil, "%-116s\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01IM", "MATLAB 5.0 MAT-file, written by eigentrack")
	return appendArray(file, name, array)
}

func appendArray(dst []byte, name string, array Array) []byte {
	var dims []byte
	for _, size := range array.Dims {
		dims = little.AppendUint32(dims, uint32(size))
	}
	body := appendElement(nil, miUint32, little.AppendUint64(nil, uint64(array.class)))
	body = appendElement(body, miInt32, dims)
	body = appendElement(body, miInt8, []byte(name))
	switch array.class {
	case classCell:
		for _, cell := range array.Cells {
			body = appendArray(body, "", cell)
		}
	case classStruct:
		const width = 32
		names := slices.Sorted(maps.Keys(array.Fields))
		padded := make([]byte, width*len(names))
		for i, name := range names {
			copy(padded[i*width:], name)
		}
		// The format requires the short form of tag for the width.
		body = little.AppendUint32(little.AppendUint32(body, 4<<16|miInt32), width)
		body = appendElement(body, miInt8, padded)
		for _, name := range names {
			body = appendArray(body, "", array.Fields[name])
		}
	default:
		body = appendElement(body, array.storage, array.data)
	}
	return appendElement(dst, miMatrix, body)
}

func appendElement(dst []byte, kind uint32, body []byte) []byte {
	dst = little.AppendUint32(little.AppendUint32(dst, kind), uint32(len(body)))
	return append(append(dst, body...), make([]byte, -len(body)&7)...)
}
