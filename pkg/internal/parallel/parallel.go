// Package parallel spreads numbered jobs over cores.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// For calls do(0) … do(n−1) on up to the given number of goroutines, the caller's
// among them, until ctx ends. A worker's panic is raised again in the caller.
func For(ctx context.Context, workers, n int, do func(i int)) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		group   sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	if min(workers, n) <= 1 {
		work()
		return ctx.Err()
	}
	guarded := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		work()
	}
	for range min(workers, n) - 1 {
		group.Go(guarded)
	}
	guarded()
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}
