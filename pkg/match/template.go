package match

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// MaxTemplateSide bounds a template's width and height.
const MaxTemplateSide = 2000

// coarsestSide is the side, for a square template, of the stage that surveys angles and scales.
const coarsestSide = 18

// Template finds one picture of a pattern by normalised correlation. It is safe for concurrent use.
type Template struct{ pattern }

// NewTemplate prepares a picture for matching. Where mask, which may be nil, is
// darker than half, the picture is ignored. It keeps neither frame.
func NewTemplate(picture, mask *frame.Frame) (*Template, error) {
	size := picture.Size()
	if max(size.X, size.Y) > MaxTemplateSide {
		return nil, fmt.Errorf("%w: the template is %s, allowed %d a side; reduce it and search at a larger scale",
			ErrLimit, dimensions(size), MaxTemplateSide)
	}
	if mask != nil && mask.Size() != size {
		return nil, fmt.Errorf("%w: the mask is %s and the template %s; they must be the same", ErrSize, dimensions(mask.Size()), dimensions(size))
	}
	mask = binaryMask(mask)
	finest, variance := templateStage(picture, mask, 1)
	if finest == nil {
		return nil, fmt.Errorf("%w: the template is one shade wherever its mask or alpha keeps it, so it correlates with nothing; include an edge or some background", ErrFlat)
	}
	stages := []*detector{finest}
	// A stage is no use if it is a sliver, or if reducing has erased the pattern.
	for step := min(side(size)/coarsestSide, float64(min(size.X, size.Y))/6); step > 1.3; step /= 2 {
		if d, kept := templateStage(picture, mask, step); d != nil && kept > 0.02*variance && d.pixels() >= 60 {
			stages = slices.Insert(stages, len(stages)-1, d)
		}
	}
	return &Template{pattern{
		size: size, isTemplate: true, stages: stages, classes: []string{""}, scales: Range{1, 1},
		threshold: defaultScore, confirm: confirmer(stages),
	}}, nil
}

// Find returns the places in scene where the template is. It stops early if ctx ends.
func (t *Template) Find(ctx context.Context, scene *frame.Frame, s Search) (Result, error) {
	return t.find(ctx, scene, s)
}

// SearchBytes returns about the most memory that Find takes for a scene of this size.
func (t *Template) SearchBytes(scene image.Point, s Search) int { return t.searchBytes(scene, s) }

// AlphaMask returns the opacity of img as a mask, or nil if it is opaque throughout.
// It is nil too if every alpha is 0, as where the fourth byte is only padding.
func AlphaMask(img image.Image) *frame.Frame {
	if o, ok := img.(interface{ Opaque() bool }); ok && o.Opaque() {
		return nil
	}
	mask := image.NewGray(img.Bounds())
	for y := mask.Rect.Min.Y; y < mask.Rect.Max.Y; y++ {
		for x := mask.Rect.Min.X; x < mask.Rect.Max.X; x++ {
			mask.SetGray(x, y, color.Gray{Y: color.AlphaModel.Convert(img.At(x, y)).(color.Alpha).A})
		}
	}
	if !slices.ContainsFunc(mask.Pix, func(alpha uint8) bool { return alpha > 0 }) {
		return nil
	}
	return frame.FromImage(mask)
}

// binaryMask sets each pixel of mask to 0 or 255, and returns nil if all are kept.
// A mask of 0s and 1s, as NumPy makes, is read as it was meant.
func binaryMask(mask *frame.Frame) *frame.Frame {
	if mask == nil {
		return nil
	}
	gray := Resample(mask, geom.Identity(), mask.Size()).Gray()
	least := uint8(128)
	if slices.Max(gray.Pix) == 1 {
		least = 1
	}
	if slices.Min(gray.Pix) >= least {
		return nil
	}
	for i, v := range gray.Pix {
		gray.Pix[i] = 0
		if v >= least {
			gray.Pix[i] = 255
		}
	}
	return frame.FromImage(gray)
}

// templateStage returns the template reduced by step and its variance, or nil if it is flat.
func templateStage(picture, mask *frame.Frame, step float64) (*detector, float32) {
	window := reduced(picture.Size(), step)
	pose := placement{centre: middle(picture.Size()), step: step}.pose(window)
	d := &detector{step: step, correlator: newCorrelator(window, Resample(picture, pose, window).Pix), head: &correlationHead{[]int{0}}, classes: 1}
	if mask != nil {
		d.mask = Resample(mask, pose, window).Pix
		for i, v := range d.mask {
			d.mask[i] = float32(math.Floor(float64(v) / 250)) // no pixel that was ignored may blend in
		}
	}
	variance := centre(d.filters.data, d.mask) / d.pixels()
	if !normalise(d.filters.data, d.mask) {
		return nil, 0
	}
	return d, variance
}

// pixels returns how many of the window's pixels count.
func (c *correlator) pixels() float32 {
	if c.mask == nil {
		return float32(area(c.window))
	}
	return kernel.Total(c.mask)
}
