package match

import (
	"image"
	"math"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// Resample returns a picture of the given size whose position p shows the
// brightness of f at pose.Apply(p), without aliasing. pose must be finite.
func Resample(f *frame.Frame, pose geom.Affine, size image.Point) *Image {
	const block = 256 // side of the parts that are made in turn, to stay in cache
	dst := NewImage(size.X, size.Y)
	scratch := resamplers.Get().(*resampler)
	defer resamplers.Put(scratch)
	for y := 0; y < size.Y; y += block {
		for x := 0; x < size.X; x += block {
			part := scratch.resample(f, pose.Mul(geom.Translation(float64(x), float64(y))), image.Pt(min(block, size.X-x), min(block, size.Y-y)))
			for j := range part.Height {
				copy(dst.row(y + j)[x:], part.row(j))
			}
		}
	}
	return dst
}

// resampler holds the buffers of Resample.
type resampler struct {
	pixels, dense, halved Image
}

var resamplers = sync.Pool{New: func() any { return new(resampler) }}

func (r *resampler) resample(f *frame.Frame, pose geom.Affine, size image.Point) *Image {
	step := math.Sqrt(math.Abs(pose.Det()))
	if step <= 1.05 {
		return r.sampleLevel(f, 0, pose, size)
	}
	// Halve with [a, ½−a, ½−a, a]: the binomial filter, narrowed when step is near 1.
	dense, blur := r.sampleDensely(f, pose, size)
	outer := blur / 8
	taps := [4]float32{outer, 0.5 - outer, 0.5 - outer, outer}
	dst, line := r.halved.resize(size), r.pixels.resize(image.Pt(dense.Width, 1)).Pix
	for y := range size.Y {
		kernel.Combine(line, taps[:], dense.Pix[2*y*dense.Width:][:4*dense.Width], dense.Width)
		for x, row := 0, dst.row(y); x < len(row); x++ {
			four := line[2*x : 2*x+4]
			row[x] = taps[0]*(four[0]+four[3]) + taps[1]*(four[1]+four[2])
		}
	}
	return dst
}

// sampleDensely returns twice the pixels each way and a border of one, from a level
// that is as fine as that, and the share of a full blur that they need.
func (r *resampler) sampleDensely(f *frame.Frame, pose geom.Affine, size image.Point) (*Image, float32) {
	shrink := math.Abs(pose.Det())
	level := min(max(int(math.Log2(shrink)/2)-1, 0), frame.MaxLevel)
	return r.sampleLevel(f, level, pose.Mul(geom.Scaling(0.5, 0.5)).Mul(geom.Translation(-1, -1)), size.Mul(2).Add(image.Pt(2, 2))), float32(1 - 1/shrink)
}

// oversample returns a picture as smooth as Resample's, with twice the pixels each way.
func oversample(f *frame.Frame, pose geom.Affine, size image.Point) *Image {
	r := resamplers.Get().(*resampler)
	defer resamplers.Put(r)
	dense, blur := r.sampleDensely(f, pose, size)
	pix := dense.Pix
	for _, gap := range []int{dense.Width, 1} {
		// [a, 1−2a, a], which also moves the border out of the top-left corner.
		smooth := r.halved.resize(dense.size()).Pix[:len(pix)-2*gap]
		kernel.Rescale(smooth, pix[gap:], 1-blur/2, 0)
		kernel.AddScaled(smooth, pix, blur/4)
		kernel.AddScaled(smooth, pix[2*gap:], blur/4)
		pix = pix[:copy(pix, smooth)]
	}
	return crop(dense, image.Rectangle{Max: size.Mul(2)})
}

// sampleLevel is resample by bilinear interpolation in one level of f's pyramid.
func (r *resampler) sampleLevel(f *frame.Frame, level int, pose geom.Affine, size image.Point) *Image {
	shrink := math.Ldexp(1, -level)
	pose = geom.Scaling(shrink, shrink).Mul(pose)
	low, high := outline(size).Transform(pose).Bounds()
	bounds := f.Bounds(level)
	index := func(v float64, limit int) int { return int(min(max(v, 0), float64(limit-1))) }
	plane := luma(f.Luma(level, image.Rect(index(low.X-1, bounds.Max.X), index(low.Y-1, bounds.Max.Y),
		index(high.X+1, bounds.Max.X)+1, index(high.Y+1, bounds.Max.Y)+1)))
	pose = geom.Translation(-float64(plane.Rect.Min.X), -float64(plane.Rect.Min.Y)).Mul(pose)
	corner := image.Pt(int(pose.TX), int(pose.TY))
	if part := (image.Rectangle{corner, corner.Add(size)}); pose == geom.Translation(float64(corner.X), float64(corner.Y)) && part.Overlaps(image.Rectangle{Max: plane.size()}) {
		return r.dense.load(plane, part)
	}
	r.pixels.load(plane, image.Rectangle{Max: plane.size()}).warp(r.dense.resize(size).Pix, size, pose)
	return &r.dense
}
