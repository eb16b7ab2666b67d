package track

import (
	"context"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/parallel"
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
	workers = min(workers, len(maps)/minShare)
	// For fails only when its context ends.
	_ = parallel.For(context.Background(), workers, (len(maps)+batchSize-1)/batchSize, func(i int) {
		b := &w.batch
		if workers > 1 {
			b = batches.Get().(*batch)
			defer batches.Put(b)
		}
		start, end := i*batchSize, min((i+1)*batchSize, len(maps))
		cost(b, maps[start:end], costs[start:end])
	})
}
