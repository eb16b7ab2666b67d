package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

// What a long stream may not exceed.
const (
	maxHeapGrowth     = 1 << 20 // bytes, after the first stage
	maxOrthonormality = 1e-3    // the largest entry of |QᵀQ − I|, in float32
)

// soak runs one long stream. Server and client share this process, so that the
// live heap of both can be read after a collection.
func soak(ctx context.Context, w io.Writer, s settings) error {
	const stages = 5
	f, err := newFootage(synth.Demo(320, 240, footageFrames), "i420")
	if err != nil {
		return err
	}
	local, err := server.New(server.DefaultConfig())
	if err != nil {
		return err
	}
	defer local.Close()
	c, err := client.Dial("localhost:0", client.Options{Dialer: local.DialLocal})
	if err != nil {
		return err
	}
	defer c.Close()
	stream, err := c.Track(ctx, client.TrackOptions{})
	if err != nil {
		return err
	}
	defer stream.Close()

	fmt.Fprintln(w, "One long stream\nframes\ton target\tlive heap\tbasis vectors\tlargest entry of |QᵀQ − I|")
	var sent, held int
	var firstHeap uint64
	for stage := 1; stage <= stages; stage++ {
		for ; sent < s.soakFrames*stage/stages; sent++ {
			if err := f.send(stream, sent, track.DefaultConfig()); err != nil {
				return err
			}
			result, err := stream.Recv()
			if err != nil {
				return err
			}
			if f.held(result) {
				held++
			}
		}
		basis, err := currentBasis(stream)
		if err != nil {
			return err
		}
		vectors, worst, heap := len(basis), orthonormalityError(basis), liveHeap()
		fmt.Fprintf(w, "%d\t%d\t%.2f MiB\t%d\t%.1e\n", sent, held, float64(heap)/(1<<20), vectors, worst)
		if stage == 1 {
			firstHeap = heap
		}
		if heap > firstHeap+maxHeapGrowth || vectors == 0 || !(worst <= maxOrthonormality) {
			return fmt.Errorf("after %d frames the heap has grown, or the basis is empty or not orthonormal", sent)
		}
	}
	runtime.KeepAlive(f)
	return nil
}

func currentBasis(stream *client.Stream) (basis [][]float32, err error) {
	snapshot, err := stream.Snapshot()
	if err != nil {
		return nil, err
	}
	err = wire.DecodeSnapshot(snapshot, func(stored wire.StoredTarget) error {
		tracker, err := track.Restore(stored.Tracker, 1)
		if err == nil {
			basis = tracker.Basis()
		}
		return err
	})
	return basis, err
}

func orthonormalityError(basis [][]float32) (worst float64) {
	for i, u := range basis {
		for j, v := range basis[:i+1] {
			var dot float64
			for k := range u {
				dot += float64(u[k]) * float64(v[k])
			}
			if i == j {
				dot--
			}
			worst = max(worst, math.Abs(dot))
		}
	}
	return worst
}

// liveHeap collects twice, which empties every sync.Pool.
func liveHeap() uint64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
