package synth_test

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

func TestTargetsStartAtRestAndStayInView(t *testing.T) {
	for _, clip := range []*synth.Clip{synth.Demo(320, 240, 0), synth.Demo(180, 320, 0), synth.Flock(640, 480, 0, 16, 48)} {
		for _, target := range clip.Targets {
			if target.Pose(0) != geom.Identity() {
				t.Fatalf("frame 0 has pose %v", target.Pose(0))
			}
			for i := range synth.Period {
				box := target.Region.Corners().Transform(target.Pose(i)).Box()
				if box.X < 0 || box.Y < 0 || box.X+box.W > float64(clip.Width) || box.Y+box.H > float64(clip.Height) {
					t.Fatalf("%d×%d, frame %d: box %v leaves the view", clip.Width, clip.Height, i, box)
				}
			}
		}
	}
}

func TestDemoLoops(t *testing.T) {
	clip := synth.Demo(160, 120, synth.Period)
	if !bytes.Equal(clip.Render(3).Pix, clip.Render(synth.Period+3).Pix) || bytes.Equal(clip.Render(3).Pix, clip.Render(4).Pix) {
		t.Error("frames should differ, and repeat after one period")
	}
}

func picture(shade func(x, y int) uint8) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, 96, 96))
	for i := range img.Pix {
		img.SetGray(i%96, i/96, color.Gray{Y: shade(i%96, i/96)})
	}
	return img
}

func TestPixelsFollowThePose(t *testing.T) {
	spot := geom.Point{X: 40.5, Y: 55.5}
	blob := picture(func(x, y int) uint8 {
		d := spot.Distance(geom.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5})
		return uint8(128.5 + 120*math.Exp(-d*d/30))
	})
	pose := synth.About(geom.Point{X: 48, Y: 48}, geom.Translation(3.3, -1.7).Mul(geom.Rotation(1)).Mul(geom.Scaling(1.3, 0.8)))
	img := synth.Moving(blob, geom.Region{}, 1, func(int) geom.Affine { return pose }).Render(0)
	var centroid geom.Point
	var mass float64
	for i := range 96 * 96 {
		weight := float64(img.Pix[4*i]) - 128
		centroid = centroid.Add(geom.Point{X: float64(i%96) + 0.5, Y: float64(i/96) + 0.5}.Mul(weight))
		mass += weight
	}
	if d := centroid.Mul(1 / mass).Distance(pose.Apply(spot)); !(d < 0.05) {
		t.Errorf("the spot is %.3f px from where the pose puts it", d)
	}
}

func TestShrinkingDoesNotAlias(t *testing.T) {
	checks := picture(func(x, y int) uint8 { return uint8(255 * ((x + y) % 2)) })
	pose := synth.About(geom.Point{X: 48, Y: 48}, geom.Rotation(0.1).Mul(geom.Scaling(0.45, 0.45)))
	img := synth.Moving(checks, geom.Region{}, 1, func(int) geom.Affine { return pose }).Render(0)
	for i := 0; i < len(img.Pix); i += 4 {
		if math.Abs(float64(img.Pix[i])-128) > 16 {
			t.Fatalf("pixel %d of a shrunken chequerboard is %d, not mid grey", i/4, img.Pix[i])
		}
	}
}

func BenchmarkRender(b *testing.B) {
	clip := synth.Demo(640, 480, synth.Period)
	for i := 0; b.Loop(); i++ {
		clip.Render(i)
	}
}
