package wire

import (
	"math/bits"
	"sync"
)

// Pool recycles message buffers. Unlike gRPC's own pool it does not clear them,
// which for a raw frame costs as much as the copy, so a user must fill what it gets.
var Pool = new(bufferPool)

// bufferPool has four sizes an octave, so a buffer is at most 25% too large.
type bufferPool struct{ classes [4 * bits.UintSize]sync.Pool }

const smallestBuffer = 256

func sizeClass(length int) (class, capacity int) {
	last := max(length, smallestBuffer) - 1
	shift := bits.Len(uint(last)) - 3
	quarters := last >> shift // 4 to 7
	return 4*shift + quarters - 4, (quarters + 1) << shift
}

// Get returns a buffer of the given length and arbitrary contents.
func (p *bufferPool) Get(length int) *[]byte {
	class, capacity := sizeClass(length)
	if buffer, ok := p.classes[class].Get().(*[]byte); ok {
		*buffer = (*buffer)[:length]
		return buffer
	}
	return new(make([]byte, length, capacity))
}

// Put takes back a buffer that Get returned.
func (p *bufferPool) Put(buffer *[]byte) {
	if class, capacity := sizeClass(cap(*buffer)); capacity == cap(*buffer) {
		p.classes[class].Put(buffer)
	}
}
