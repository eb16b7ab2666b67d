package main

import (
	"image"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// variantNames are the forms of a clip. A gain that shows on only the first is
// likely to be luck.
var variantNames = []string{"plain", "mirrored", "reversed", "late"}

// clip is decoded frames with their labels.
type clip struct {
	eval.Truth
	frames []*frame.Frame
}

func (s study) measureVariant(found *findings, variant string, sequence *eval.Sequence, c clip) error {
	switch variant {
	case "mirrored":
		c = c.mirrored()
		defer release(c.frames)
	case "reversed":
		c = c.reversed().from(0)
	case "late":
		c = c.from(len(c.frames) / 3)
	}
	result, err := s.score(sequence.Name, c, c.Boxes[0])
	found.variants[variant] = append(found.variants[variant], result)
	if err == nil && variant == "plain" && sequence.IsDudek() {
		result, err = s.score(sequence.Name, c, eval.DudekStart())
		found.fromPaperStart = append(found.fromPaperStart, result)
	}
	return err
}

func (s study) score(name string, c clip, start geom.Region) (eval.Result, error) {
	seeds, err := s.follow(c.frames, start)
	runs := make([]eval.Run, len(seeds))
	for k, estimates := range seeds {
		for _, estimate := range estimates {
			runs[k].Add(estimate, 0)
		}
	}
	return (&eval.Sequence{Name: name, Truth: c.Truth}).Result("", runs), err
}

// from drops the frames before the first box at or after frame i, and the points.
func (c clip) from(i int) clip {
	i += max(0, slices.IndexFunc(c.Boxes[i:], eval.Labelled))
	return clip{eval.Truth{Boxes: c.Boxes[i:]}, c.frames[i:]}
}

func (c clip) reversed() clip {
	c = clip{eval.Truth{Boxes: slices.Clone(c.Boxes)}, slices.Clone(c.frames)}
	slices.Reverse(c.Boxes)
	slices.Reverse(c.frames)
	return c
}

func (c clip) mirrored() clip {
	var mirror clip
	for i, f := range c.frames {
		box := c.Boxes[i]
		box.X = float64(f.Size().X) - box.X - box.W
		mirror.Boxes = append(mirror.Boxes, box)
		mirror.frames = append(mirror.frames, rearranged(f, 0, func(dst, src []uint8) {
			copy(dst, src)
			slices.Reverse(dst)
		}))
	}
	return mirror
}

// rolled returns f moved by shift, with what leaves one edge entering at the other.
func rolled(f *frame.Frame, shift image.Point) *frame.Frame {
	shift = shift.Mod(f.Bounds(0))
	return rearranged(f, shift.Y, func(dst, src []uint8) {
		copy(dst, src[copy(dst[shift.X:], src):])
	})
}

// rearranged returns a frame whose row y + down, wrapped, is made from f's row y.
func rearranged(f *frame.Frame, down int, makeRow func(dst, src []uint8)) *frame.Frame {
	bounds := f.Bounds(0)
	w, h := bounds.Dx(), bounds.Dy()
	plane := func(src frame.Plane) []uint8 {
		dst := make([]uint8, w*h)
		for y := range h {
			makeRow(dst[(y+down)%h*w:][:w], src.Pix[y*src.Stride:][:w])
		}
		return dst
	}
	luma := plane(f.Luma(0, bounds))
	if !f.Colour() {
		return frame.FromImage(&image.Gray{Pix: luma, Stride: w, Rect: bounds})
	}
	cb, cr := f.Chroma(0, bounds)
	return frame.FromImage(&image.YCbCr{
		Y: luma, Cb: plane(cb), Cr: plane(cr), YStride: w, CStride: w, SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: bounds,
	})
}
