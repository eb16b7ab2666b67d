package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// missed is the age of a frame that got no usable pose.
const missed = time.Duration(math.MaxInt64)

// play sends frames while next allows, which may also pace them, and passes each
// result to take. It fails unless every frame sent is answered or dropped, in order.
func play(stream *client.Stream, f *footage, config track.Config, next func(i int) bool, take func(*client.Result)) (frames int, err error) {
	sent := make(chan int, 1)
	go func() {
		i := 0
		for next(i) && f.send(stream, i, config) == nil { // Recv reports a failure
			i++
		}
		stream.CloseSend()
		sent <- i
	}()
	for ; ; frames++ {
		result, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			if count := <-sent; count != frames {
				return frames, fmt.Errorf("%d frames were sent and %d accounted for", count, frames)
			}
			return frames, nil
		} else if err != nil {
			return frames, err
		}
		if err := errors.Join(append(result.Refused, result.Err)...); err != nil {
			return frames, err
		}
		if result.FrameID != uint64(frames) {
			return frames, fmt.Errorf("result %d is for frame %d", frames, result.FrameID)
		}
		take(result)
	}
}

// flatOut sends recorded video as fast as it is taken, and returns how many frames took how long.
func (r *rig) flatOut(ctx context.Context, f *footage, config track.Config, options client.TrackOptions, length time.Duration) (frames int, took time.Duration, err error) {
	stream, closeAll, err := r.open(ctx, options)
	if err != nil {
		return 0, 0, err
	}
	defer closeAll()
	started := time.Now()
	frames, err = play(stream, f, config, func(i int) bool { return i < 2 || time.Since(started) < length }, func(*client.Result) {})
	return frames, time.Since(started), err
}

// camera is a live source.
type camera struct {
	footage  *footage
	config   track.Config
	start    time.Time
	interval time.Duration
	frames   int
	anyPose  bool // counts, right or wrong
}

// film runs a camera and returns each pose's age: the time from when its frame
// was due, not from when it was sent, so a late generator counts against the server.
func (r *rig) film(ctx context.Context, c camera) (ages []time.Duration, dropped int, err error) {
	stream, closeAll, err := r.open(ctx, client.TrackOptions{Live: true, ReplayBytes: 32 << 20})
	if err != nil {
		return nil, 0, err
	}
	defer closeAll()
	due := func(i int) time.Time { return c.start.Add(time.Duration(i) * c.interval) }
	_, err = play(stream, c.footage, c.config, func(i int) bool {
		time.Sleep(time.Until(due(i)))
		return i < c.frames
	}, func(result *client.Result) {
		age := time.Since(due(int(result.FrameID)))
		if result.Dropped {
			dropped++
		}
		if result.Dropped || !c.anyPose && !c.footage.held(result) {
			age = missed
		}
		ages = append(ages, age)
	})
	return ages, dropped, err
}

// percentile returns the nearest-rank percentile.
func percentile(ages []time.Duration, percent float64) time.Duration {
	if len(ages) == 0 {
		return missed
	}
	return slices.Sorted(slices.Values(ages))[int(math.Ceil(percent/100*float64(len(ages))))-1]
}

func milliseconds(d time.Duration) string {
	if d == missed {
		return "missed"
	}
	return fmt.Sprintf("%.2f ms", float64(d)/float64(time.Millisecond))
}
