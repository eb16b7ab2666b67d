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

// Put takes back a slice from Get. It ignores nil.
func (p *Pool[T]) Put(s *[]T) {
	if s != nil {
		index, _ := class(cap(*s))
		p.classes[index].Put(s)
	}
}
