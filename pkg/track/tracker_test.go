package track

import (
	"errors"
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	xdraw "golang.org/x/image/draw"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

func TestFollowsKnownMotionOnEveryKernelPath(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		tolerance := map[Preset]float64{PresetDefault: 1.5, PresetPaper: 6}[config.Preset]
		for _, path := range kernel.Available() {
			t.Run(path.String(), func(t *testing.T) {
				defer kernel.Use(path)()
				for i, e := range play(start(t, config), 1, 40) {
					expectOn(t, e, clip.Corners(i+1), tolerance)
					if carried := clip.Region().Corners().Transform(e.Affine); carried[2].Distance(e.Corners[2]) > 1e-9 {
						t.Fatalf("Affine gives %v, but Corners are %v", carried, e.Corners)
					}
				}
			})
		}
	})
}

func TestEveryBankAndPatchSizeTracks(t *testing.T) {
	sobel := filterbank.Kernel{Width: 3, Height: 3, Taps: []complex128{-1 - 1i, -2i, 1 - 1i, -2, 0, 2, -1 + 1i, 2i, 1 + 1i}}
	onBothPresets(t, func(t *testing.T, config Config) {
		for i, bank := range []filterbank.Spec{
			{Kind: filterbank.Intensity}, {Kind: filterbank.Custom, Kernels: []filterbank.Kernel{sobel}},
			{Kind: filterbank.Gabor}, {Kind: filterbank.Gaussian},
		} {
			config.Bank, config.PatchSize = bank, kernel.Sides[i]
			expectOn(t, play(start(t, config), 1, 16)[14], clip.Corners(15), 4)
		}
	})
}

func TestPosesDependOnTheSeedAndNotOnWorkers(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		config.Particles, config.Workers = 4*minShare+1, 1
		want := play(start(t, config), 1, 8)
		config.Workers = 3
		if !slices.Equal(play(start(t, config), 1, 8), want) {
			t.Error("three workers give other poses than one")
		}
		config.Seed++
		if slices.Equal(play(start(t, config), 1, 8), want) {
			t.Error("another seed gives the same poses")
		}
	})
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	n := 4 * minShare
	new(workspace).score(4, make([]geom.Affine, n), make([]float64, n), func(*batch, []geom.Affine, []float64) { panic("boom") })
}

func TestPaperCostIsTheDistanceFromTheSubspace(t *testing.T) {
	for _, kind := range []filterbank.Kind{filterbank.Gabor, filterbank.Gaussian, filterbank.Intensity} {
		config := quickPaper()
		config.Bank = filterbank.Spec{Kind: kind}
		tracker := start(t, config)
		play(tracker, 1, 23)
		bank, err := config.Bank.Bank(32, 32)
		if err != nil {
			t.Fatal(err)
		}
		s, maps := enter(clipFrame(22)), tracker.swarm.maps
		tracker.space.focus(&s.view, s.frame, maps, tracker.pose.side())
		costs := make([]float64, 3)
		tracker.method.(*paper).residuals(&s.batch, &s.view, maps[:3], costs)
		for i, cost := range costs {
			patch, z := make([]float64, 1024), make([]float32, 1024)
			for j, grey := range tracker.space.sample(&s.batch, &s.view, maps[i:i+1]) {
				patch[j] = float64(grey) / 255
			}
			bank.Filter(patch, patch)
			for j, value := range patch {
				z[j] = float32(value)
			}
			if want := tracker.space.model.Residual(z); math.Abs(cost-want) > 1e-3*want {
				t.Errorf("%v: cost %g, want %g", kind, cost, want)
			}
		}
	}
}

func TestCopesWithAChangeOfResolution(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		tracker := start(t, config)
		play(tracker, 1, 10)
		for i := 10; i < 20; i++ {
			large := image.NewRGBA(image.Rect(0, 0, 800, 600))
			xdraw.BiLinear.Scale(large, large.Rect, pictures()[i], pictures()[i].Rect, draw.Src, nil)
			expectOn(t, tracker.Update(frame.FromImage(large)), clip.Corners(i).Transform(geom.Scaling(2.5, 2.5)), 12)
		}
	})
}

func TestClockCountsDroppedFrames(t *testing.T) {
	var c clock
	for i, step := range []struct {
		ms   int // negative for none
		want float64
	}{{0, 1}, {33, 1}, {68, 1}, {167, 3}, {200, 1}, {100, 1}, {100, 1}, {-1, 1}, {9000, 1}, {99000, maxElapsed}} {
		f := clipFrame(0)
		f.Time, f.HasTime = time.Duration(step.ms)*time.Millisecond, step.ms >= 0
		if got := c.tick(f); got != step.want {
			t.Errorf("frame %d at %d ms is %g intervals on, want %g", i, step.ms, got, step.want)
		}
	}
}

// trueRegion returns the target's region in frame i, without its slight skew.
func trueRegion(i int) geom.Region {
	p := poseOf(clip.Pose(i).Mul(clip.Region().Affine()))
	w, h := math.Exp(p[poseScale]+p[poseAspect]), math.Exp(p[poseScale]-p[poseAspect])
	return geom.Region{X: p[poseX] - w/2, Y: p[poseY] - h/2, W: w, H: h, Degrees: p[poseAngle] * 180 / math.Pi}
}

func TestCorrectKeepsTheFirstFrameAsOrigin(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		tracker := start(t, config)
		region := trueRegion(60)
		if err := tracker.Correct(clipFrame(60), region); err != nil {
			t.Fatal(err)
		}
		if got := tracker.Estimate().Affine.Apply(clip.Region().Centre()); got.Distance(region.Centre()) > 1e-9 {
			t.Errorf("the first centre maps to %v, want %v", got, region.Centre())
		}
		expectOn(t, play(tracker, 61, 70)[8], clip.Corners(69), 8)
	})
}

func TestASmallCorrectionIsNotUndone(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		tracker := start(t, config)
		play(tracker, 1, 40)
		region := trueRegion(39)
		region.X += 3
		if err := tracker.Correct(clipFrame(39), region); err != nil {
			t.Fatal(err)
		}
		want := clip.Pose(54).Mul(clip.Pose(39).Inverse()).Apply(region.Centre())
		if got := play(tracker, 40, 55)[14].Corners.Centre(); got.Distance(want) > 1.5 {
			t.Errorf("the centre is at %v, want %v", got, want)
		}
	})
}

func TestBadInputIsRefusedByField(t *testing.T) {
	expect := func(field string, region geom.Region, config Config) {
		t.Helper()
		_, err := New(clipFrame(0), region, config)
		if got, ok := errors.AsType[*FieldError](err); !ok || got.Field != field {
			t.Errorf("got %v, want an error in %s", err, field)
		}
	}
	for region, field := range map[geom.Region]string{
		geom.Box(math.NaN(), 5, 20, 20): "region.x", geom.Box(5, 900, 20, 20): "region.y",
		geom.Box(5, 5, 0, 20): "region.width", geom.Box(5, 5, 300, 2): "region.height",
		geom.Box(5, 5, 20, math.Inf(1)): "region.height", {W: 9, H: 9, Degrees: math.NaN()}: "region.degrees",
	} {
		expect(field, region, DefaultConfig())
	}
	for field, spoil := range map[string]func(*Config){
		"preset": func(c *Config) { c.Preset = 7 }, "patch_size": func(c *Config) { c.PatchSize = 33 },
		"particles": func(c *Config) { c.Particles = 0 }, "noise.skew": func(c *Config) { c.Noise.Skew = math.NaN() },
		"bank.scales": func(c *Config) { c.Bank.Scales = -1 },
	} {
		config := DefaultConfig()
		spoil(&config)
		expect(field, clip.Region(), config)
	}
}

func expectFinite(t *testing.T, e Estimate) {
	t.Helper()
	sum := e.Confidence + e.Affine.Det() + e.Affine.TX + e.Affine.TY + e.Corners[0].X
	if math.IsNaN(sum) || math.IsInf(sum, 0) || e.Confidence < 0 || e.Confidence > 1 {
		t.Fatalf("estimate is %+v", e)
	}
}

func TestExtremeInputGivesFiniteEstimates(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	picture := func() *frame.Frame {
		grey := image.NewGray(image.Rect(0, 0, int(between(1, 900)), int(between(1, 900))))
		for i, levels := 0, 1+255*rng.UintN(2); i < len(grey.Pix); i++ {
			grey.Pix[i] = uint8(rng.UintN(levels))
		}
		return frame.FromImage(grey)
	}
	for tracked := 0; tracked < 60; {
		config := Preset(tracked % 2).Config()
		config.Particles, config.BasisSize, config.UpdateEvery = 1+rng.IntN(9), rng.IntN(4), 1+rng.IntN(2)
		if tracked%3 == 0 {
			config.Noise = Noise{1, 1, 1, 1, 1, 1}
		}
		first, w, h := picture(), between(2, 3000), between(2, 3000)
		centre := geom.Point{X: rng.Float64() * float64(first.Size().X), Y: rng.Float64() * float64(first.Size().Y)}
		tracker, err := New(first, geom.Region{X: centre.X - w/2, Y: centre.Y - h/2, W: w, H: h, Degrees: 360 * rng.Float64()}, config)
		if err != nil {
			continue
		}
		for _, f := range []*frame.Frame{first, first, picture(), picture()} {
			expectFinite(t, tracker.Update(f))
		}
		tracked++
	}
}
