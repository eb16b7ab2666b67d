package track

import (
	"image"
	"sync"
	"testing"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

var (
	clip     = synth.Demo(320, 240, 90)
	pictures = sync.OnceValue(func() (all []*image.RGBA) {
		for i := range clip.Frames {
			all = append(all, clip.Render(i))
		}
		return all
	})
)

func clipFrame(i int) *frame.Frame { return frame.FromImage(pictures()[i]) }

// quickPaper is the paper preset with noise that suits the clip, and so fewer particles.
func quickPaper() Config {
	c := PaperConfig()
	c.Particles, c.Noise = 400, Noise{X: 3, Y: 3, Scale: 0.015, Rotation: 0.03, Aspect: 0.005, Skew: 0.005}
	return c
}

func onBothPresets(t *testing.T, test func(t *testing.T, config Config)) {
	t.Helper()
	for _, config := range []Config{DefaultConfig(), quickPaper()} {
		t.Run(config.Preset.String(), func(t *testing.T) { test(t, config) })
	}
}

func start(t testing.TB, config Config) *Tracker {
	t.Helper()
	tracker, err := New(clipFrame(0), clip.Region(), config)
	if err != nil {
		t.Fatal(err)
	}
	return tracker
}

// play tracks frames from ≤ i < to.
func play(tracker *Tracker, from, to int) (estimates []Estimate) {
	for i := from; i < to; i++ {
		estimates = append(estimates, tracker.Update(clipFrame(i)))
	}
	return estimates
}

func expectOn(t *testing.T, e Estimate, truth geom.Quad, tolerance float64) {
	t.Helper()
	var err float64
	for i, corner := range truth {
		err += corner.Distance(e.Corners[i]) / 4
	}
	if e.State != Tracking || !(err <= tolerance) {
		t.Fatalf("%v with corners %.2f px off, want tracking within %g", e.State, err, tolerance)
	}
}

func emptyScene() *frame.Frame { return frame.FromImage(clip.Background()) }
