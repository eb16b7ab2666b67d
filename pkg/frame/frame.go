package frame

import (
	"image"
	"time"
)

// MaxLevel is the coarsest level of the pyramid.
const MaxLevel = 12

// The channels of a frame.
const (
	luma = iota
	blue
	red
)

// Frame is one picture of a video. Its methods are safe for concurrent use,
// except Release.
type Frame struct {
	// Time is when the frame was captured, from any fixed origin. It counts
	// only if HasTime is set.
	Time    time.Duration
	HasTime bool

	size     image.Point
	colour   bool
	channels [3]samples // the source, unless it is coded
	coded    *coded
	layers   [MaxLevel + 1][3]layer
}

func newFrame(size image.Point, channels [3]samples) *Frame {
	return &Frame{size: size, colour: channels[blue].pix != nil, channels: channels}
}

// Plane is a read-only rectangle of one channel, valid until its frame is
// released.
type Plane struct {
	Pix    []uint8 // Pix[0] is the pixel at Rect.Min
	Stride int
	Rect   image.Rectangle
}

// At returns the pixel at (x, y), which must lie in Rect.
func (p Plane) At(x, y int) uint8 { return p.Pix[(y-p.Rect.Min.Y)*p.Stride+x-p.Rect.Min.X] }

// Row returns the pixels of row y from Rect.Min.X to Rect.Max.X.
func (p Plane) Row(y int) []uint8 { return p.Pix[(y-p.Rect.Min.Y)*p.Stride:][:p.Rect.Dx()] }

// crop returns the part r of p; r must be non-empty and lie in Rect.
func (p Plane) crop(r image.Rectangle) Plane {
	return Plane{p.Pix[(r.Min.Y-p.Rect.Min.Y)*p.Stride+r.Min.X-p.Rect.Min.X:], p.Stride, r}
}

// Size returns the width and height at level 0.
func (f *Frame) Size() image.Point { return f.size }

// Bounds returns the whole of a level, in that level's coordinates.
func (f *Frame) Bounds(level int) image.Rectangle {
	return image.Rectangle{Max: levelSize(f.size, level)}
}

// Colour reports whether the frame's format carries colour.
func (f *Frame) Colour() bool { return f.colour }

// Luma returns the brightness of r, in the coordinates of a level from 0 to
// MaxLevel, clipped to that level. If nothing is left the plane is empty.
func (f *Frame) Luma(level int, r image.Rectangle) Plane { return f.plane(luma, level, r) }

// Chroma returns the full-range BT.601 colour differences of r, with the same
// geometry as Luma. They are 128 in a grey frame.
func (f *Frame) Chroma(level int, r image.Rectangle) (cb, cr Plane) {
	cb = f.plane(blue, level, r)
	if !f.colour {
		return cb, cb
	}
	return cb, f.plane(red, level, r)
}

// DecodeTime returns the time that Luma and Chroma have so far spent decoding
// JPEG blocks, summed over goroutines.
func (f *Frame) DecodeTime() time.Duration {
	if f.coded == nil {
		return 0
	}
	return time.Duration(f.coded.spent.Load())
}

// Release hands the frame's buffers to later frames. Neither the frame nor its
// planes may be used afterwards. Releasing twice, or never, does no harm.
func (f *Frame) Release() {
	for level := range f.layers {
		for channel := range f.layers[level] {
			f.layers[level][channel].release()
		}
	}
	if f.coded != nil {
		f.coded.release()
	}
	f.channels = [3]samples{}
}

func ceilShift(n, shift int) int { return (n + 1<<shift - 1) >> shift }

func levelSize(size image.Point, level int) image.Point {
	return image.Pt(ceilShift(size.X, level), ceilShift(size.Y, level))
}
