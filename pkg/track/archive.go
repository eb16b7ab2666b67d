package track

import (
	"encoding/binary"
	"errors"
	"math"
)

// maxStored bounds every stored number, so that no product of a few overflows.
const maxStored = 1e12

var errStoredRange = errors.New("a value is out of range")

// archive writes or reads fields, little-endian, so that one list of them serves
// both ways. After an error it does nothing.
type archive struct {
	data    []byte
	reading bool
	err     error
}

// fixed moves pointers to, or slices of, values of fixed size.
func (a *archive) fixed(fields ...any) {
	for _, field := range fields {
		if a.err != nil {
			return
		}
		if a.reading {
			var n int
			n, a.err = binary.Decode(a.data, binary.LittleEndian, field)
			a.data = a.data[n:]
		} else {
			a.data, a.err = binary.Append(a.data, binary.LittleEndian, field)
		}
	}
}

func (a *archive) require(ok bool) {
	if a.err == nil && a.reading && !ok {
		a.err = errStoredRange
	}
}

// count moves an integer in 0..limit. It reads as 0 after an error.
func (a *archive) count(n *int, limit int) {
	stored := int64(*n)
	a.fixed(&stored)
	a.require(stored >= 0 && stored <= int64(limit))
	if a.err != nil {
		stored = 0
	}
	*n = int(stored)
}

// length moves the length of a slice of whole rows, and sizes the slice to it.
// It allocates no more than the data could fill.
func length[T any](a *archive, s *[]T, rowLength, maxRows int) {
	rows := len(*s) / rowLength
	if a.reading {
		maxRows = min(maxRows, len(a.data)/rowLength)
	}
	a.count(&rows, maxRows)
	if a.reading {
		*s = make([]T, rows*rowLength)
	}
}

func (a *archive) numbers(fields ...*float64) {
	for _, field := range fields {
		a.fixed(field)
		a.require(math.Abs(*field) <= maxStored)
	}
}

func (a *archive) floats(values []float64) { bounded(a, values) }

func (a *archive) planes(planes ...[]float32) {
	for _, values := range planes {
		bounded(a, values)
	}
}

func bounded[T float32 | float64](a *archive, values []T) {
	a.fixed(values)
	for i := 0; a.reading && i < len(values); i++ {
		a.require(values[i] >= -maxStored && values[i] <= maxStored)
	}
}
