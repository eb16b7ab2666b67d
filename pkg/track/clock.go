package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

// maxElapsed caps a gap, in frames: motion says nothing past that.
const maxElapsed = 8

// clock turns timestamps into a count of frames, to reveal the dropped ones.
type clock struct {
	last     float64 // s
	known    bool    // whether the last frame had a time
	interval float64 // s, the usual one; 0 until seen
}

// tick returns how many frame intervals have passed. It is 1 when times are
// absent, repeated or run backward.
func (c *clock) tick(f *frame.Frame) float64 {
	gap := f.Time.Seconds() - c.last
	usable := c.known && f.HasTime && gap > 0
	c.last, c.known = f.Time.Seconds(), f.HasTime
	if !usable {
		return 1
	}
	if c.interval <= 0 {
		c.interval = gap
	}
	ratio := gap / c.interval
	// One long gap moves the usual interval little; a new frame rate soon becomes it.
	c.interval *= math.Pow(min(ratio, 2), 0.2)
	return min(max(math.Round(ratio), 1), maxElapsed)
}
