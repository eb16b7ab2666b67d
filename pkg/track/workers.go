package track

import (
	"sync"
	"sync/atomic"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// minShare is the fewest particles that repay waking another core.
const minShare = 128

// Scratch belongs to a running update and not to a target, so that many targets
// keep little memory and find the cache warm.
var (
	batches    = sync.Pool{New: func() any { return new(batch) }}
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
)

type workspace struct {
	window     window
	view       view
	batch      batch
	linearised []float32
	near       limits // of the poses that view covers
}

// score has cost fill in costs for maps, a batch at a time, on up to the given
// number of cores. A worker's panic is raised again in the caller.
func (w *workspace) score(workers int, maps []geom.Affine, costs []float64, cost func(b *batch, maps []geom.Affine, costs []float64)) {
	var shared struct {
		next    atomic.Int64
		group   sync.WaitGroup
		failure atomic.Pointer[any]
	}
	work := func(b *batch) {
		defer func() {
			if cause := recover(); cause != nil {
				shared.failure.Store(new(cause))
			}
		}()
		for {
			start := int(shared.next.Add(batchSize)) - batchSize
			if start >= len(maps) {
				return
			}
			end := min(start+batchSize, len(maps))
			cost(b, maps[start:end], costs[start:end])
		}
	}
	for range min(workers, len(maps)/minShare) - 1 {
		shared.group.Go(func() {
			b := batches.Get().(*batch)
			defer batches.Put(b)
			work(b)
		})
	}
	work(&w.batch)
	shared.group.Wait()
	if cause := shared.failure.Load(); cause != nil {
		panic(*cause)
	}
}
