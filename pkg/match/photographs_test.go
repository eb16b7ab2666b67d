package match

import (
	"bytes"
	"flag"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

var trials = flag.Int("trials", 10, "templates that TestDefaultThresholdsOnPhotographs cuts")

// cutFrom returns a random part of a random frame in dir, no larger than size.
func cutFrom(dir string, size image.Point, random *rand.Rand) *Image {
	paths := must(filepath.Glob(filepath.Join(dir, "*.jpg")))
	f := must(frame.Decode(must(os.ReadFile(paths[random.IntN(len(paths))])), 0))
	size = image.Pt(min(size.X, f.Size().X), min(size.Y, f.Size().Y))
	corner := point(image.Pt(random.IntN(f.Size().X-size.X+1), random.IntN(f.Size().Y-size.Y+1)))
	return Resample(f, geom.Translation(corner.X, corner.Y), size)
}

// photographed adds a camera's noise and compression.
func photographed(m *Image, random *rand.Rand) *frame.Frame {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, noisy(m, 3, random).Gray(), &jpeg.Options{Quality: 85}) // a buffer cannot fail
	return must(frame.Decode(file.Bytes(), 0))
}

func TestDefaultThresholdsOnPhotographs(t *testing.T) {
	clips, _ := filepath.Glob(filepath.Join(os.Getenv("EIGENTRACK_DATA"), "tracking", "*", "img"))
	if len(clips) < 2 {
		t.Skip("set EIGENTRACK_DATA to a folder with clips in tracking/")
	}
	random, counts := seeded(11), map[string]int{}
	count := func(name string, happened bool) {
		if happened {
			counts[name]++
		}
	}
	for done := 0; done < *trials; {
		order := random.Perm(len(clips))
		pattern, scene := cutFrom(clips[order[0]], image.Pt(64, 64), random), cutFrom(clips[order[1]], image.Pt(320, 240), random)
		if centre(slices.Clone(pattern.Pix), nil) < 15*15*64*64 || scene.Height < 140 {
			continue
		}
		done++
		template := must(NewTemplate(pattern.frame(), nil))
		for name, c := range map[string]struct {
			search       Search
			angle, scale float64
		}{"upright": {Search{}, 0, 1}, "turned": {anyPose, 37, 1.4}} {
			count(name+", false", len(must(template.Find(t.Context(), scene.frame(), c.search)).Matches) > 0)
			planted, at := crop(scene, image.Rectangle{Max: scene.size()}), middle(scene.size()).Add(geom.Point{X: 0.3, Y: -0.2})
			plant(planted, pattern, at.X, at.Y, c.angle, c.scale, nil)
			found := must(template.Find(t.Context(), photographed(planted, seeded(uint64(done))), c.search)).Matches
			count(name+", missed", len(found) == 0)
			count(name+", misplaced", len(found) > 0 &&
				(found[0].Centre.Distance(at) > 0.5 || math.Abs(found[0].Angle-c.angle) > 1 || math.Abs(found[0].Scale-c.scale) > 0.02))
		}
	}
	t.Logf("of %d templates: %v", *trials, counts)
	for name, n := range counts {
		if n > *trials/10 {
			t.Errorf("%s: %d of %d", name, n, *trials)
		}
	}
}
