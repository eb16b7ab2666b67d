// Package pool recycles slices of any length.
package pool

import (
	"math/bits"
	"sync"
)

// Pool keeps slices by size class, four classes to a doubling, so at most a
// fifth of a slice is waste. The zero value is ready for concurrent use.
type Pool[T any] struct {
	classes [4 * bits.UintSize]sync.Pool
}

// class returns the index and capacity of the smallest class that holds n.
func class(n int) (index, capacity int) {
	n = max(n, 64) - 1
	shift := bits.Len(uint(n)) - 3
	return 4*shift + n>>shift&3, (n>>shift + 1) << shift
}

// Get returns a slice of length n with arbitrary contents.
func (p *Pool[T]) Get(n int) *[]T {
	index, capacity := class(n)
	if s, ok := p.classes[index].Get().(*[]T); ok {
		*s = (*s)[:n]
		return s
	}
	s := make([]T, n, capacity)
	return &s
}

// Put takes back a slice from Get. It ignores nil, and a capacity that is no class's.
func (p *Pool[T]) Put(s *[]T) {
	if s == nil {
		return
	}
	if index, capacity := class(cap(*s)); capacity == cap(*s) {
		p.classes[index].Put(s)
	}
}

// Resized returns s with length n and arbitrary contents, reusing its array if it
// can. It uses make, which unlike append leaves fresh pages untouched until they are needed.
func Resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
