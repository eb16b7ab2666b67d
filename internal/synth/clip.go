// Package synth renders clips whose motion is known exactly, for the demo, the
// web page, tests and benchmarks.
package synth

import (
	"image"
	"image/draw"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Period is the number of frames after which the motion of a Demo or Flock
// clip repeats. Speed does not depend on a clip's length.
const Period = 240

// Clip is a still background with textures moving over it. Its methods are
// safe for concurrent use, and accept frame indices beyond Frames.
type Clip struct {
	Width, Height, Frames int
	// Targets lists what moves, back to front.
	Targets []Target

	background *image.RGBA
}

// Target is one moving part of a clip.
type Target struct {
	// Region is where the target is in frame 0.
	Region geom.Region
	// Pose returns the map from frame 0 to frame i.
	Pose func(i int) geom.Affine

	texture *image.RGBA
	place   geom.Affine // texture to frame 0
}

// Demo returns an owl that flies a figure of eight over foliage while it
// turns, shears and changes size. Its height is 0.3 of the frame's shorter side.
func Demo(width, height, frames int) *Clip {
	w, h := float64(width), float64(height)
	side := math.Round(0.3 * min(w, h))
	region := geom.Box(math.Round((w-0.85*side)/2), math.Round((h-side)/2), math.Round(0.85*side), side)
	target := owlTarget(region, 0, flight(region.Centre(), geom.Point{X: 0.3 * min(w, 1.5*h), Y: 0.2 * min(w, h)}))
	return &Clip{Width: width, Height: height, Frames: frames, Targets: []Target{target}, background: foliage(width, height)}
}

// Flock returns count owls of side×side pixels, each flying in its own cell of
// a grid. Their motion is in proportion to side, so the frame's size does not
// change the job of tracking one.
func Flock(width, height, frames, count, side int) *Clip {
	clip := &Clip{Width: width, Height: height, Frames: frames, background: foliage(width, height)}
	columns := min(count, int(math.Ceil(math.Sqrt(float64(count*width)/float64(height)))))
	rows := (count + columns - 1) / columns
	cellW, cellH, s := float64(width)/float64(columns), float64(height)/float64(rows), float64(side)
	reach := geom.Point{X: max(0, min(s, cellW/2-0.7*s)), Y: max(0, min(s/2, cellH/2-0.7*s))}
	for k := range count {
		x, y := (float64(k%columns)+0.5)*cellW, (float64(k/columns)+0.5)*cellH
		region := geom.Box(math.Round(x-s/2), math.Round(y-s/2), s, s)
		clip.Targets = append(clip.Targets, owlTarget(region, k, flight(region.Centre(), reach)))
	}
	return clip
}

// Moving returns a clip of picture's size in which the whole picture moves by
// pose over mid grey. The target is region.
func Moving(picture image.Image, region geom.Region, frames int, pose func(i int) geom.Affine) *Clip {
	size := picture.Bounds().Size()
	texture := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(texture, texture.Rect, picture, picture.Bounds().Min, draw.Src)
	background := image.NewRGBA(texture.Rect)
	draw.Draw(background, background.Rect, image.NewUniform(rgb(0x808080)), image.Point{}, draw.Src)
	target := Target{Region: region, Pose: pose, texture: texture, place: geom.Identity()}
	return &Clip{Width: size.X, Height: size.Y, Frames: frames, Targets: []Target{target}, background: background}
}

// Region returns where the first target is in frame 0.
func (c *Clip) Region() geom.Region { return c.Targets[0].Region }

// Pose returns the map that carries the first target from frame 0 to frame i.
func (c *Clip) Pose(i int) geom.Affine { return c.Targets[0].Pose(i) }

// Corners returns the first target's corners in frame i.
func (c *Clip) Corners(i int) geom.Quad { return c.Region().Corners().Transform(c.Pose(i)) }

// Background returns a new image of the scene without its targets.
func (c *Clip) Background() *image.RGBA {
	img := image.NewRGBA(c.background.Rect)
	copy(img.Pix, c.background.Pix)
	return img
}

// Render returns a new image of frame i.
func (c *Clip) Render(i int) *image.RGBA {
	img := c.Background()
	for _, target := range c.Targets {
		composite(img, target.texture, target.Pose(i).Mul(target.place))
	}
	return img
}

// About returns the map that applies m with centre as its origin.
func About(centre geom.Point, m geom.Affine) geom.Affine {
	return geom.Translation(centre.X, centre.Y).Mul(m).Mul(geom.Translation(-centre.X, -centre.Y))
}

// flight moves all six affine parameters, each as a sine that is 0 in frame 0.
func flight(centre, reach geom.Point) func(int) geom.Affine {
	return func(i int) geom.Affine {
		wave := func(cycles float64) float64 { return math.Sin(2 * math.Pi * cycles * float64(i%Period) / Period) }
		scale, aspect := math.Exp(0.2*wave(1)), math.Exp(0.03*wave(2))
		shear := geom.Affine{A: 1, B: 0.04 * wave(1), D: 1}
		shape := geom.Rotation(0.4 * wave(2)).Mul(shear).Mul(geom.Scaling(scale*aspect, scale/aspect))
		return geom.Translation(reach.X*wave(1), reach.Y*wave(2)).Mul(About(centre, shape))
	}
}

// owlTarget paints an owl at twice the region's resolution, so that it stays
// sharp when magnified.
func owlTarget(region geom.Region, plumage int, pose func(int) geom.Affine) Target {
	texture := owl(int(2*region.W), int(2*region.H), plumage)
	place := geom.Translation(region.X, region.Y).Mul(geom.Scaling(0.5, 0.5))
	return Target{Region: region, Pose: pose, texture: texture, place: place}
}
