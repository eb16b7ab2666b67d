package track

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// maxCropPixels bounds a view's memory and time. Only an extreme pose or a very
// wide swarm reaches it, and is then sampled from a coarser level.
const maxCropPixels = 1 << 20

// view is a part of a frame at one pyramid level, ready to be sampled on affine grids.
type view struct {
	crop    kernel.Crop
	level   int
	toLevel geom.Affine // frame coordinates to the level's pixel indices
	rect    image.Rectangle
}

// aim chooses the coarsest level whose pixels are at most pitch frame pixels
// wide, and the rectangle there that covers area.
func (v *view) aim(area geom.Quad, pitch float64) {
	low, high := area.Bounds()
	fits := math.Ceil(math.Log2((high.X-low.X)*(high.Y-low.Y)/maxCropPixels) / 2)
	v.level = int(min(max(math.Floor(math.Log2(pitch)), fits, 0), frame.MaxLevel))
	shrink := math.Ldexp(1, -v.level)
	v.toLevel = geom.Affine{A: shrink, TX: -0.5, D: shrink, TY: -0.5}
	v.rect = kernel.Footprint(v.toLevel.Apply(low), v.toLevel.Apply(high))
}

// reach returns the pixels to ask the frame for: at least its nearest one.
func (v *view) reach(f *frame.Frame) image.Rectangle {
	r, last := kernel.Reach(v.rect), f.Bounds(v.level).Max
	return image.Rect(min(r.Min.X, last.X-1), min(r.Min.Y, last.Y-1), max(r.Max.X, 1), max(r.Max.Y, 1))
}

// load takes in a plane, blurred to a standard deviation of sigma frame pixels.
func (v *view) load(plane frame.Plane, sigma float64) {
	// A level's box means already blur by a variance of 1/12, and bilinear sampling adds 1/6.
	sigma = math.Ldexp(sigma, -v.level)
	v.crop.Load(v.rect, plane.Pix, plane.Stride, plane.Rect, sigma*sigma-1.0/4)
}

// sample fills width×height values; grid takes their indices to the frame.
func (v *view) sample(dst []float32, stride, width, height int, grid geom.Affine) {
	v.crop.Warp(dst, stride, width, height, v.toLevel.Mul(grid))
}
