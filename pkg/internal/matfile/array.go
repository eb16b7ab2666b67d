// Package matfile reads and writes the part of MATLAB's level 5 MAT-file format
// that tracking data uses: real numeric, character, cell and struct arrays.
package matfile

import (
	"encoding/binary"
	"math"
)

// The types of a file's data elements.
const (
	miInt8       = 1
	miUint8      = 2
	miInt16      = 3
	miUint16     = 4
	miInt32      = 5
	miUint32     = 6
	miSingle     = 7
	miDouble     = 9
	miInt64      = 12
	miUint64     = 13
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
)

// The classes of arrays. Those from double to uint64 are numeric.
const (
	classCell   = 1
	classStruct = 2
	classChar   = 4
	classDouble = 6
	classUint64 = 15
)

const headerBytes = 128

// widths gives the bytes in one value of each element type.
var widths = map[uint32]int{
	miInt8: 1, miUint8: 1, miUTF8: 1, miInt16: 2, miUint16: 2, miInt32: 4, miUint32: 4, miSingle: 4, miDouble: 8, miInt64: 8, miUint64: 8,
}

// Array is one MATLAB value. Arrays of other classes than those of this package
// have dimensions but no contents.
type Array struct {
	// Dims has the fastest-varying dimension first.
	Dims []int
	// Cells holds a cell array's elements.
	Cells []Array
	// Fields holds the members of a 1×1 struct.
	Fields map[string]Array

	class   uint8
	storage uint32 // MATLAB may store a class in any type that holds its values
	data    []byte
	order   binary.ByteOrder
}

// Len returns the number of values that At can read.
func (a Array) Len() int {
	if len(a.data) == 0 {
		return 0
	}
	return len(a.data) / widths[a.storage]
}

// Bytes returns the values without copying, or nil unless they are stored as uint8.
func (a Array) Bytes() []byte {
	if a.storage != miUint8 {
		return nil
	}
	return a.data
}

// At returns value i, counted in column-major order.
func (a Array) At(i int) float64 {
	switch a.storage {
	case miInt8:
		return float64(int8(a.data[i]))
	case miInt16:
		return float64(int16(a.order.Uint16(a.data[2*i:])))
	case miUint16:
		return float64(a.order.Uint16(a.data[2*i:]))
	case miInt32:
		return float64(int32(a.order.Uint32(a.data[4*i:])))
	case miUint32:
		return float64(a.order.Uint32(a.data[4*i:]))
	case miSingle:
		return float64(math.Float32frombits(a.order.Uint32(a.data[4*i:])))
	case miDouble:
		return math.Float64frombits(a.order.Uint64(a.data[8*i:]))
	case miInt64:
		return float64(int64(a.order.Uint64(a.data[8*i:])))
	case miUint64:
		return float64(a.order.Uint64(a.data[8*i:]))
	default:
		return float64(a.data[i])
	}
}
