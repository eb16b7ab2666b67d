package main

import (
	"image"
	"image/draw"
	"math"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

const (
	// spinFrames is a full circle at 2° a frame.
	spinFrames = 180
	// minSpinSide leaves out targets too small to be called a picture.
	minSpinSide = 48
)

// spin has each seed's mean corner error on one turning picture, in pixels.
type spin struct {
	name   string
	errors []float64
}

// measureSpin turns the first frame about the target, while its scale swings
// twice by ±30%.
func (s study) measureSpin(found *findings, sequence *eval.Sequence, first *frame.Frame) error {
	box := sequence.Start
	if min(box.W, box.H) < minSpinSide {
		return nil
	}
	reach := int(0.9 * math.Hypot(box.W, box.H))
	corner := image.Pt(int(box.Centre().X)-reach, int(box.Centre().Y)-reach)
	picture := image.NewRGBA(image.Rect(0, 0, 2*reach, 2*reach))
	draw.Draw(picture, picture.Rect, first.RGBA(0), corner, draw.Src)
	box.X, box.Y = box.X-float64(corner.X), box.Y-float64(corner.Y)
	turning := synth.Moving(picture, box, spinFrames+1, func(i int) geom.Affine {
		angle := 2 * math.Pi * float64(i) / spinFrames
		scale := 1 + 0.3*math.Sin(2*angle)
		return synth.About(box.Centre(), geom.Rotation(angle).Mul(geom.Scaling(scale, scale)))
	})
	frames, err := parallel(s.jobs, turning.Frames, func(i int) (*frame.Frame, error) { return frame.FromImage(turning.Render(i)), nil })
	if err != nil {
		return err
	}
	defer release(frames)
	seeds, err := s.follow(frames, box)
	result := spin{sequence.Name, make([]float64, len(seeds))}
	for k, estimates := range seeds {
		for i := 1; i < len(estimates); i++ {
			result.errors[k] += eval.CornerError(estimates[i].Corners, turning.Corners(i)) / spinFrames
		}
	}
	found.spins = append(found.spins, result)
	return err
}
