package annotate

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// ink returns the area painted, in pixels.
func ink(img *image.RGBA) (area float64) {
	for i := 3; i < len(img.Pix); i += 4 {
		area += float64(img.Pix[i]) / 255
	}
	return area
}

func TestShapesCoverTheirArea(t *testing.T) {
	for name, c := range map[string]struct {
		draw func(*image.RGBA)
		area float64
	}{
		"dot": {func(img *image.RGBA) { Dot(img, geom.Point{X: 50.3, Y: 40}, color.White, 10) }, 100 * math.Pi},
		"outline": {func(img *image.RGBA) {
			Outline(img, geom.Region{X: 25, Y: 30, W: 50, H: 40, Degrees: 25}.Corners(), color.White, 2)
		}, 360},
		"clipped": {func(img *image.RGBA) {
			Line(img, geom.Point{X: -1e9, Y: 50}, geom.Point{X: 1e9, Y: 50}, color.White, 2)
		}, 200},
		"not finite": {func(img *image.RGBA) {
			Outline(img, geom.Box(math.NaN(), 0, math.Inf(1), 5).Corners(), color.White, 2)
			Label(img, geom.Point{X: math.NaN()}, "x", color.White)
		}, 0},
	} {
		img := image.NewRGBA(image.Rect(0, 0, 100, 100))
		if c.draw(img); math.Abs(ink(img)-c.area) > 0.02*c.area {
			t.Errorf("%s covers %.1f px, want %.1f", name, ink(img), c.area)
		}
	}
}

func TestLabelStaysOnThePicture(t *testing.T) {
	inside, outside := image.NewRGBA(image.Rect(0, 0, 100, 100)), image.NewRGBA(image.Rect(0, 0, 100, 100))
	Label(inside, geom.Point{X: 10, Y: 50}, "1 lost", Colour(0))
	Label(outside, geom.Point{X: 500, Y: -50}, "1 lost", Colour(0))
	if ink(inside) == 0 || ink(inside) != ink(outside) {
		t.Errorf("the label covers %.0f px inside and %.0f px when moved in", ink(inside), ink(outside))
	}
}

func TestStabiliseUndoesThePose(t *testing.T) {
	region := geom.Region{X: 20, Y: 30, W: 40, H: 20, Degrees: 15}
	pose := geom.Translation(90, 10).Mul(geom.Rotation(0.6)).Mul(geom.Scaling(1.5, 1.5))
	src := image.NewRGBA(image.Rect(0, 0, 200, 200))
	Dot(src, pose.Apply(region.Corners()[1]), color.White, 4)
	crop := Stabilise(src, region, pose, 0.25)
	var centre geom.Point
	var weight float64
	for i := 0; i < len(crop.Pix); i += 4 {
		p := geom.Point{X: float64(i%crop.Stride/4) + 0.5, Y: float64(i/crop.Stride) + 0.5}
		centre, weight = centre.Add(p.Mul(float64(crop.Pix[i]))), weight+float64(crop.Pix[i])
	}
	if centre = centre.Mul(1 / weight); crop.Rect.Max != image.Pt(60, 30) || centre.Distance(geom.Point{X: 50, Y: 5}) > 0.1 {
		t.Errorf("the crop is %v, with the top-right corner at %v", crop.Rect.Max, centre)
	}
}
