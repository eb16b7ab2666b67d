package main

import (
	"fmt"
	"image"
	"runtime"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// rendered returns the scene as BGR pixels.
func (s scene) rendered() *clip {
	flock := s.clip()
	c := &clip{starts: regions(flock)}
	for i := range flock.Frames {
		c.pixels = append(c.pixels, bgr(flock.Render(i)))
	}
	return c
}

func bgr(img *image.RGBA) frame.Raw {
	data := make([]byte, 0, len(img.Pix)/4*3)
	for pixel := range slices.Chunk(img.Pix, 4) {
		data = append(data, pixel[2], pixel[1], pixel[0])
	}
	return frame.Raw{Format: frame.BGR, Width: img.Rect.Dx(), Height: img.Rect.Dy(), Data: data}
}

func (c *clip) bouncing(i int) (video.Picture, error) { return c.raw(bounce(i, len(c.pixels))) }

func (b *bench) lost() error {
	const heldFrames, awayFrames = 120, 120
	fmt.Printf("The target is held for %d frames, then absent for %d. Snapshots are taken while it is held.\n", heldFrames, awayFrames)
	t := newTable("frame, targets", "start", "held", "absent", "slowest absent", "share lost", "snapshot", "restore", "snapshot KB", "state KB")
	for _, s := range []scene{{320, 240, 64, 1}, {640, 480, 16, 1}, {640, 480, 64, 1}, {1920, 1080, 64, 1}, {1920, 1080, 600, 1}, {3840, 2160, 64, 1}} {
		c := s.rendered()
		f := newFollower(track.DefaultConfig(), c.starts)
		if err := follow(c.bouncing, heldFrames, f); err != nil {
			return err
		}
		start, held := milliseconds(f.run.Times[0]), f.perFrame()
		snapshots, err := measureSnapshots(f.trackers[0])
		if err != nil {
			return err
		}
		empty := video.Picture{Raw: bgr(s.clip().Background())}
		f.run = eval.Run{}
		if err := follow(func(int) (video.Picture, error) { return empty, nil }, awayFrames, f); err != nil {
			return err
		}
		lost := len(slices.DeleteFunc(slices.Clone(f.run.Lost), func(lost bool) bool { return !lost }))
		t.row(s.String(), append([]float64{start, held, f.perFrame(), milliseconds(slices.Max(f.run.Times)), float64(lost) / awayFrames}, snapshots...)...)
	}
	return nil
}

// measureSnapshots returns the milliseconds to save and to restore a tracker,
// and the kilobytes of its snapshot and of the heap that a restored one keeps.
func measureSnapshots(tracker *track.Tracker) ([]float64, error) {
	const repeats = 20
	var snapshot []byte
	var err error
	began := clock()
	for range repeats {
		if snapshot, err = tracker.MarshalBinary(); err != nil {
			return nil, err
		}
	}
	saving := clock() - began
	restored := make([]*track.Tracker, repeats)
	before := liveHeap()
	began = clock()
	for k := range restored {
		if restored[k], err = track.Restore(snapshot, 1); err != nil {
			return nil, err
		}
	}
	restoring := clock() - began
	kept := liveHeap() - before
	runtime.KeepAlive(restored)
	return []float64{milliseconds(saving) / repeats, milliseconds(restoring) / repeats, float64(len(snapshot)) / 1000, kept / repeats / 1000}, nil
}

func liveHeap() float64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func (b *bench) growth() error {
	const frames = 300
	t := newTable("one held target of 100 px", "smaller", "larger", "larger/smaller")
	timeOf := func(c *clip, frames int) (float64, error) {
		f := newFollower(track.DefaultConfig(), c.starts)
		if err := follow(c.bouncing, frames, f); err != nil {
			return 0, err
		}
		if at := slices.Index(f.run.Lost, true); at >= 0 {
			return 0, fmt.Errorf("the target was lost in frame %d", at)
		}
		return f.perFrame(), nil
	}
	small := scene{640, 480, 100, 1}.rendered()
	for _, larger := range []struct {
		label  string
		clip   *clip
		frames int
	}{
		{"640×480, 3840×2160", scene{3840, 2160, 100, 1}.rendered(), frames},
		{fmt.Sprintf("%d frames, %d frames", frames, 10*frames), small, 10 * frames},
	} {
		base, err := timeOf(small, frames)
		if err != nil {
			return err
		}
		grown, err := timeOf(larger.clip, larger.frames)
		if err != nil {
			return err
		}
		t.row(larger.label, base, grown, grown/base)
	}
	return nil
}
