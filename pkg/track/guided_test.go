package track

import (
	"image"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

func TestLosesAndFindsTheTarget(t *testing.T) {
	for name, gap := range map[string]struct {
		picture image.Image
		frames  int
	}{
		"the empty scene": {clip.Background(), 30},
		"black frames":    {image.NewGray(pictures()[0].Rect), 300},
	} {
		t.Run(name, func(t *testing.T) {
			tracker := start(t, DefaultConfig())
			play(tracker, 1, 20)
			learned := slices.Concat(tracker.space.model.Mean, tracker.space.pending)
			for i := range gap.frames {
				before, e := tracker.Estimate(), tracker.Update(frame.FromImage(gap.picture))
				if i >= 4 && (e.State != Lost || e.Confidence > 0.3 || e.Corners != before.Corners) {
					t.Fatalf("%d frames into the gap: %+v", i+1, e)
				}
			}
			if !slices.Equal(slices.Concat(tracker.space.model.Mean, tracker.space.pending), learned) {
				t.Error("it learned from the gap")
			}
			if moved := clip.Corners(75).Centre().Distance(clip.Corners(19).Centre()); moved < clip.Region().W {
				t.Fatalf("the target returns only %.0f px away", moved)
			}
			expectOn(t, play(tracker, 75, 85)[9], clip.Corners(84), 4)
		})
	}
}

func TestFollowsAcrossDroppedFrames(t *testing.T) {
	tracker := start(t, DefaultConfig())
	for i := 1; i < clip.Frames; i++ {
		if i > 10 && i%10 < 4 {
			continue
		}
		f := clipFrame(i)
		f.Time, f.HasTime = time.Duration(i)*time.Second/30, true
		expectOn(t, tracker.Update(f), clip.Corners(i), 3)
	}
}

func TestStateStaysWithinItsBound(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // a pool empties in two collections
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	onBothPresets(t, func(t *testing.T, config Config) {
		start(t, config)
		before, trackers := heap(), make([]*Tracker, 4)
		for i := range trackers {
			trackers[i] = start(t, config)
			play(trackers[i], 1, 31)
		}
		each := (heap() - before) / len(trackers)
		runtime.KeepAlive(trackers)
		t.Logf("%d KB a target", each>>10)
		if bound := config.StateBytes(); each > bound || bound > 2e6 {
			t.Errorf("a target keeps %d bytes, with a stated bound of %d and a limit of 2 MB", each, bound)
		}
	})
}
