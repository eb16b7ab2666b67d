package match

import (
	"context"
	"sync"
	"sync/atomic"
)

// parallel calls do(0) … do(n−1) on up to the given number of goroutines, until
// ctx ends. A worker's panic is raised again in the caller.
func parallel(ctx context.Context, workers, n int, do func(i int)) error {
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
	for range min(workers, n) {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			work()
		})
	}
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}
