package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// oneStream measures what a frame costs the server, and what checkpoints add.
func oneStream(ctx context.Context, w io.Writer, s settings) error {
	r, err := startServer(ctx, 1)
	if err != nil {
		return err
	}
	defer r.stop()
	fmt.Fprintf(w, "One recorded %d×%d stream, one server core\nformat\tcheckpoints\tframes/s\tserver CPU a frame\n", width, height)
	for _, format := range s.formats {
		f, err := demoFootage(format)
		if err != nil {
			return err
		}
		for _, retries := range []int{0, -1} {
			var frames int
			var took time.Duration
			cpu, err := r.cpuDuring(ctx, func() (err error) {
				frames, took, err = r.flatOut(ctx, f, track.DefaultConfig(), client.TrackOptions{Retries: retries}, s.trial/2)
				return err
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "%s\t%t\t%.0f\t%s\n", format, retries == 0, float64(frames)/took.Seconds(), milliseconds(cpu/time.Duration(frames)))
		}
	}
	return nil
}

// cores compares one server core with two on one stream of 16 targets. The
// generator has a core to itself in the first case, and shares in the second.
func cores(ctx context.Context, w io.Writer, s settings) error {
	const targets, side = 16, 64
	f, err := newFootage(synth.Flock(width, height, footageFrames, targets, side), "i420")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "One recorded %d×%d I420 stream of %d targets\nserver cores\tframes/s\tspeed-up\n", width, height, targets)
	var single float64
	for _, workers := range []int{1, 2} {
		r, err := startServer(ctx, workers)
		if err != nil {
			return err
		}
		frames, took, err := r.flatOut(ctx, f, track.DefaultConfig(), client.TrackOptions{}, s.trial)
		r.stop()
		if err != nil {
			return err
		}
		rate := float64(frames) / took.Seconds()
		if workers == 1 {
			single = rate
		}
		fmt.Fprintf(w, "%d\t%.0f\t%.2f×\n", workers, rate, rate/single)
	}
	return nil
}
