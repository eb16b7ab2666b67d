package main

import (
	"runtime"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// source gives frame i in the form in which a program would have it.
type source func(i int) (video.Picture, error)

func (c *clip) raw(i int) (video.Picture, error)  { return video.Picture{Raw: c.pixels[i]}, nil }
func (c *clip) jpeg(i int) (video.Picture, error) { return video.ReadPicture(c.files[i]) }

// follower tracks targets through the library, and times all that a frame
// costs: reading it, colour conversion, the pyramid, search and learning.
type follower struct {
	config   track.Config
	starts   []geom.Region
	trackers []*track.Tracker
	// run has the first target's estimates, and the times for all targets.
	run eval.Run
}

func newFollower(config track.Config, starts []geom.Region) *follower {
	config.Workers = 1
	return &follower{config: config, starts: starts}
}

func (f *follower) step(pictures source, i int) error {
	began := clock()
	picture, err := pictures(i)
	if err != nil {
		return err
	}
	next, err := picture.Frame()
	if err != nil {
		return err
	}
	err = f.update(next)
	next.Release()
	if err != nil {
		return err
	}
	f.run.Add(f.trackers[0].Estimate(), clock()-began)
	return nil
}

func (f *follower) update(next *frame.Frame) error {
	for _, tracker := range f.trackers {
		tracker.Update(next)
	}
	for _, start := range f.starts[len(f.trackers):] {
		tracker, err := track.New(next, start, f.config)
		if err != nil {
			return err
		}
		f.trackers = append(f.trackers, tracker)
	}
	return nil
}

// follow feeds the frames to each follower. Several take turns to go first, so
// that none gains from the cache or from a quiet moment.
func follow(pictures source, frames int, followers ...*follower) error {
	runtime.GC()
	for i := range frames {
		for k := range followers {
			if err := followers[(i+k)%len(followers)].step(pictures, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// perFrame returns the mean milliseconds after the first frame.
func (f *follower) perFrame() float64 { return eval.Truth{}.Score(f.run).Milliseconds }

// throughLibrary follows the clip's targets with the default tracker.
func (c *clip) throughLibrary(pictures source) (*follower, error) {
	f := newFollower(track.DefaultConfig(), c.starts)
	return f, follow(pictures, len(c.pixels), f)
}

// bounce returns step i of a walk back and forth over n frames.
func bounce(i, n int) int {
	i %= 2 * (n - 1)
	return min(i, 2*(n-1)-i)
}
