package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eigentrack/eigentrack/pkg/track"
)

const (
	frameInterval = time.Second / 30
	deadline      = 33 * time.Millisecond
	// startSpread is the time over which cameras come on. Each one's poses count
	// from the moment when all are on until the first goes off.
	startSpread = 500 * time.Millisecond
)

// trial is how a number of cameras fared together.
type trial struct {
	streams     int
	median, p99 time.Duration
	busy        float64 // share of one core that the server used
}

// capacity searches for the most cameras that one core holds.
func capacity(ctx context.Context, w io.Writer, s settings) error {
	fmt.Fprintf(w, "Live %d×%d, 30 fps streams on one server core; a dropped frame or a wrong pose counts as late\n", width, height)
	fmt.Fprintf(w, "format\tstreams with 99%% inside %v\tmedian age\t99th percentile\tserver core busy\tfewest that failed\n", deadline)
	for _, format := range s.formats {
		f, err := demoFootage(format)
		if err != nil {
			return err
		}
		best, failed, err := searchCapacity(ctx, f, s)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%.0f%%\t", format, best.streams, milliseconds(best.median), milliseconds(best.p99), 100*best.busy)
		if failed.streams > s.maxStreams {
			fmt.Fprintln(w, "none tried")
		} else {
			fmt.Fprintf(w, "%d, with the server %.0f%% busy\n", failed.streams, 100*failed.busy)
		}
	}
	return nil
}

// searchCapacity grows by half until a trial fails, then bisects to within 10%.
func searchCapacity(ctx context.Context, f *footage, s settings) (best, failed trial, err error) {
	r, err := startServer(ctx, 1)
	if err != nil {
		return best, failed, err
	}
	defer r.stop()
	failed.streams = s.maxStreams + 1
	for streams := min(40, s.maxStreams); failed.streams-best.streams > max(1, best.streams/10); {
		t, err := r.try(ctx, f, streams, s.trial)
		if err != nil {
			return best, failed, err
		}
		if t.p99 <= deadline {
			best = t
		} else {
			failed = t
		}
		streams = (best.streams + failed.streams) / 2
		if failed.streams > s.maxStreams {
			streams = min(s.maxStreams, best.streams*3/2+1)
		}
	}
	return best, failed, nil
}

func (r *rig) try(ctx context.Context, f *footage, streams int, length time.Duration) (trial, error) {
	ages := make([][]time.Duration, streams)
	phases := rand.New(rand.NewPCG(1, uint64(streams)))
	begin := time.Now().Add(200 * time.Millisecond) // time to connect
	allOn := begin.Add(startSpread)
	var group errgroup.Group
	for i := range streams {
		start := begin.Add(time.Duration(phases.Int64N(int64(startSpread))))
		warmUp, counted := int(allOn.Sub(start)/frameInterval)+1, max(1, int(length/frameInterval))
		group.Go(func() error {
			all, _, err := r.film(ctx, camera{f, track.DefaultConfig(), start, frameInterval, warmUp + counted, false})
			ages[i] = all[min(warmUp, len(all)):]
			return err
		})
	}
	time.Sleep(time.Until(allOn))
	cpu, err := r.cpuDuring(ctx, group.Wait)
	all := slices.Concat(ages...)
	return trial{streams, percentile(all, 50), percentile(all, 99), float64(cpu) / float64(time.Since(allOn))}, err
}
