package video

import (
	"testing"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/videotest"
)

func TestThrottleFitsFramesToALink(t *testing.T) {
	file := videotest.JPEG(synth.Demo(320, 240, 1).Render(0))
	for _, share := range []float64{1.1, 0.9, 0.6} {
		// The link carries share of a file in each frame's time, and queues four frames.
		var throttle Throttle
		capacity, queued, lateDrops, sent := share*float64(len(file)), 0.0, 0, 0.0
		for i := range 300 {
			size := float64(len(throttle.Fit(file)))
			queued = max(queued-capacity, 0)
			dropped := queued > 3*size
			if !dropped {
				queued += size
			} else if i >= 100 {
				lateDrops++
			}
			throttle.Report(dropped)
			sent += size / 300
		}
		if lateDrops > 0 || sent < 0.7*capacity || (share > 1) != (int(sent+0.5) == len(file)) {
			t.Errorf("at %g of the bit rate: %d late drops, %.0f bytes a frame of %d", share, lateDrops, sent, len(file))
		}
	}
}
