package main

import (
	"errors"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

const (
	defaultCut = 40
	// The frames for which the target is hidden, and then shown again.
	swapFrames, blackFrames, returnFrames = 30, 300, 30
	// The frames allowed for admitting a loss, and for finding the target.
	lostWithin, foundWithin = 5, 10
)

// recovery has a target's trials, one of each kind for every seed.
type recovery struct {
	name        string
	swap, black []trial
}

// trial is one disappearance. Delays count frames from 1, and are +Inf for never.
type trial struct {
	// held says that the overlap was above 0.5 just before the target went.
	held bool
	// lost is the delay until the state was lost, and found the delay from the
	// return until it was tracking with an overlap above 0.5.
	lost, found float64
	// fooled counts the frames called tracking while the target was away.
	fooled int
}

func (s study) measureRecovery(found *findings, sequence *eval.Sequence, c clip, scenery []*eval.Sequence) error {
	cut := min(s.cut, len(c.frames)/2)
	end := min(cut+1+returnFrames, len(c.frames))
	before, after := c.frames[:cut+1], c.frames[cut+1:end]
	scene, err := s.otherScene(sequence, scenery, c.frames[0])
	if err != nil {
		return err
	}
	shift := elsewhere(c.Boxes[cut], c.frames[0].Size())
	var moved clip
	for i, f := range after {
		box := c.Boxes[cut+1+i]
		box.X, box.Y = box.X+float64(shift.X), box.Y+float64(shift.Y)
		moved.Boxes, moved.frames = append(moved.Boxes, box), append(moved.frames, rolled(f, shift))
	}
	black := slices.Repeat([]*frame.Frame{frame.FromImage(blank(c.frames[0]))}, blackFrames)

	result := recovery{name: sequence.Name}
	if result.swap, err = s.hide(c.Boxes, before, scene, moved); err != nil {
		return err
	}
	result.black, err = s.hide(c.Boxes, before, black, clip{eval.Truth{Boxes: c.Boxes[cut+1 : end]}, after})
	found.recoveries = append(found.recoveries, result)
	return err
}

// hide tracks through before, then away, then back.
func (s study) hide(boxes []geom.Region, before, away []*frame.Frame, back clip) ([]trial, error) {
	seeds, err := s.follow(slices.Concat(before, away, back.frames), boxes[0])
	if err != nil {
		return nil, err
	}
	holds := func(e track.Estimate, truth geom.Region) bool { return geom.Overlap(e.Corners.Box(), truth) > 0.5 }
	trials := make([]trial, len(seeds))
	for k, estimates := range seeds {
		cut := len(before) - 1
		t := trial{held: holds(estimates[cut], boxes[cut]), lost: math.Inf(1), found: math.Inf(1)}
		for i, e := range estimates[len(before):][:len(away)] {
			switch e.State {
			case track.Lost:
				t.lost = min(t.lost, float64(i+1))
			case track.Tracking:
				t.fooled++
			}
		}
		for i, e := range estimates[len(before)+len(away):] {
			if e.State == track.Tracking && holds(e, back.Boxes[i]) {
				t.found = min(t.found, float64(i+1))
			}
		}
		trials[k] = t
	}
	return trials, nil
}

// elsewhere returns a shift of up to 40% of the frame on each axis, toward the
// side with more room, that keeps box a tenth of the frame from that edge.
func elsewhere(box geom.Region, size image.Point) image.Point {
	along := func(low, length, side float64) int {
		room, sign := side-low-length, 1.0
		if low > room {
			room, sign = low, -1
		}
		return int(sign * max(0, min(0.4*side, room-0.1*side)))
	}
	return image.Pt(along(box.X, box.W, float64(size.X)), along(box.Y, box.H, float64(size.Y)))
}

// otherScene returns the opening of the next clip in scenery, in like's size and colours.
func (s study) otherScene(sequence *eval.Sequence, scenery []*eval.Sequence, like *frame.Frame) ([]*frame.Frame, error) {
	at := slices.IndexFunc(scenery, func(other *eval.Sequence) bool { return other.Name == sequence.Name })
	for k := range scenery {
		other := scenery[(at+1+k)%len(scenery)]
		if other.Files[0] == sequence.Files[0] {
			continue
		}
		return parallel(s.jobs, swapFrames, func(i int) (*frame.Frame, error) {
			src, err := other.Image(i % other.Len())
			if err != nil {
				return nil, err
			}
			dst := blank(like)
			draw.ApproxBiLinear.Scale(dst, dst.Bounds(), src, src.Bounds(), draw.Src, nil)
			return frame.FromImage(dst), nil
		})
	}
	return nil, errors.New("a second clip is needed for the other scene")
}

func blank(like *frame.Frame) draw.Image {
	if like.Colour() {
		return image.NewRGBA(like.Bounds(0))
	}
	return image.NewGray(like.Bounds(0))
}

// tally counts, of the trials that began with the target held, those that met
// each deadline.
type tally struct{ trials, lost, found, fooled int }

func count(trials []trial) tally {
	var t tally
	for _, trial := range trials {
		if !trial.held {
			continue
		}
		t.trials++
		t.fooled += trial.fooled
		if trial.lost <= lostWithin {
			t.lost++
		}
		if trial.found <= foundWithin {
			t.found++
		}
	}
	return t
}
