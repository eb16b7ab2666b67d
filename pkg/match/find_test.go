package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

var anyPose = Search{Angles: Range{-180, 180}, Scales: Range{0.5, 2}}

// expectMatches checks that there is one match for each x, y, angle and scale, and no other.
func expectMatches(t *testing.T, matches []Match, pixels float64, poses ...[4]float64) {
	t.Helper()
	for _, p := range poses {
		if !slices.ContainsFunc(matches, func(m Match) bool {
			return m.Centre.Distance(geom.Point{X: p[0], Y: p[1]}) <= pixels &&
				math.Abs(math.Remainder(m.Angle-p[2], 360)) <= 2*pixels && math.Abs(m.Scale-p[3]) <= 0.04*pixels
		}) {
			t.Errorf("no match at %v in %+v", p, matches)
		}
	}
	if len(matches) != len(poses) {
		t.Errorf("%d matches, want %d", len(matches), len(poses))
	}
	if !slices.IsSortedFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) }) {
		t.Error("the matches are not best first")
	}
}

func TestFindsATurnedAndScaledTemplate(t *testing.T) {
	for seed, pose := range [][4]float64{{201.3, 140.6, 37, 1.4}, {90.5, 95.2, -179.6, 0.6}, {150, 120, 0, 2}} {
		pattern, scene := photograph(uint64(seed), 64, 64), photograph(50, 320, 240)
		plant(scene, pattern, pose[0], pose[1], pose[2], pose[3], nil)
		found := must(must(NewTemplate(pattern.frame(), nil)).Find(t.Context(), noisy(scene, 3, seeded(1)).frame(), anyPose))
		expectMatches(t, found.Matches, 0.1, pose)
	}
}

func TestFiveCopiesGiveFiveMatchesAndAnotherPictureNone(t *testing.T) {
	pattern := photograph(1, 64, 64)
	template := must(NewTemplate(pattern.frame(), nil))
	for name, c := range map[string]struct {
		search Search
		poses  [][4]float64
	}{
		"upright":   {Search{}, [][4]float64{{32, 32, 0, 1}, {96, 32, 0, 1}, {200.3, 100.7, 0, 1}, {90.5, 200.5, 0, 1}, {368, 268, 0, 1}}},
		"one turn":  {Search{Angles: Range{30, 30}, Scales: Range{1.2, 1.2}}, [][4]float64{{80, 80, 30, 1.2}, {300.4, 200, 30, 1.2}}},
		"any turns": {anyPose, [][4]float64{{70, 70, 37, 1.4}, {200, 60, 90, 1}, {330, 70, -120, 0.8}, {90, 220, 180, 1.2}, {280, 210, 5, 1.7}}},
	} {
		t.Run(name, func(t *testing.T) {
			scene := photograph(50, 400, 300)
			expectMatches(t, must(template.Find(t.Context(), scene.frame(), c.search)).Matches, 0)
			for _, p := range c.poses {
				plant(scene, pattern, p[0], p[1], p[2], p[3], nil)
			}
			c.search.Workers = 1
			found := must(template.Find(t.Context(), scene.frame(), c.search))
			expectMatches(t, found.Matches, 0.1, c.poses...)
			c.search.Workers = 3
			if again := must(template.Find(t.Context(), scene.frame(), c.search)); !reflect.DeepEqual(found, again) {
				t.Error("three workers give another result")
			}
			c.search.MaxMatches = 1
			if best := must(template.Find(t.Context(), scene.frame(), c.search)).Matches; len(best) != 1 || best[0] != found.Matches[0] {
				t.Errorf("the one best match is %v", best)
			}
		})
	}
}

func TestFindsHundredsOfCopies(t *testing.T) {
	pattern, scene := photograph(1, 20, 20), NewImage(400, 400)
	for k := range scene.Pix {
		scene.Pix[k] = pattern.row(k / 400 % 20)[k%20]
	}
	for _, search := range []Search{{}, {Angles: Range{-20, 20}}} {
		if found := must(must(NewTemplate(pattern.frame(), nil)).Find(t.Context(), scene.frame(), search)); len(found.Matches) != 400 {
			t.Errorf("%d matches over angles %v, want 400", len(found.Matches), search.Angles)
		}
	}
}

func TestMaskAndAlphaIgnoreTheBackground(t *testing.T) {
	ring := func(x, y int) bool { r := math.Hypot(float64(x)-23.5, float64(y)-23.5); return r > 8 && r < 20 }
	pattern, sprite := photograph(1, 48, 48), image.NewNRGBA(image.Rect(0, 0, 48, 48))
	ones := image.NewGray(sprite.Rect)
	for k, v := range pattern.Pix {
		if ring(k%48, k/48) {
			sprite.SetNRGBA(k%48, k/48, color.NRGBA{uint8(v), uint8(v), uint8(v), 255})
			ones.Pix[k] = 1
		}
	}
	for _, pose := range [][4]float64{{100, 80, 0, 1}, {120.4, 90, 50, 1.3}} {
		scene, search := photograph(50, 240, 180), anyPose
		plant(scene, pattern, pose[0], pose[1], pose[2], pose[3], ring)
		if pose[2] == 0 {
			search = Search{}
		}
		for _, mask := range []*frame.Frame{AlphaMask(sprite), frame.FromImage(ones)} {
			expectMatches(t, must(must(NewTemplate(frame.FromImage(sprite), mask)).Find(t.Context(), scene.frame(), search)).Matches, 0.3, pose)
		}
		expectMatches(t, must(must(NewTemplate(frame.FromImage(sprite), nil)).Find(t.Context(), scene.frame(), search)).Matches, 0)
	}
}

func TestRegionAndScoreMap(t *testing.T) {
	pattern, scene := photograph(1, 31, 40), photograph(50, 300, 200)
	plant(scene, pattern, 50.5, 60, 0, 1, nil)
	plant(scene, pattern, 220.5, 130, 0, 1, nil)
	for _, angles := range []Range{{}, {-30, 30}} {
		found := must(must(NewTemplate(pattern.frame(), nil)).Find(t.Context(), scene.frame(),
			Search{Angles: angles, Region: geom.Box(150, 70, 500, 100), ScoreMap: true}))
		expectMatches(t, found.Matches, 0.1, [4]float64{220.5, 130, 0, 1})
		near(t, "the top-left corner's error", found.Matches[0].Corners[0].Distance(geom.Point{X: 205, Y: 110}), 0, 0.1)
		m := found.Map
		k := slices.Index(m.Scores, slices.Max(m.Scores))
		top := m.Origin.Add(geom.Point{X: float64(k % m.Width), Y: float64(k / m.Width)}.Mul(m.Step))
		near(t, "the map's peak from the match", top.Distance(found.Matches[0].Centre), 0, 1.5*(m.Step-1)+1e-9)
	}
}

func TestAnExactCopyPassesAThresholdOfOne(t *testing.T) {
	scene := photograph(50, 200, 150)
	for _, r := range []image.Rectangle{image.Rect(40, 30, 90, 71), image.Rect(0, 0, 200, 150), image.Rect(5, 9, 55, 10)} {
		found := must(must(NewTemplate(crop(scene, r).frame(), nil)).Find(t.Context(), scene.frame(), Search{Threshold: new(1.0)}))
		centre := middle(r.Min.Add(r.Max))
		expectMatches(t, found.Matches, 0, [4]float64{centre.X, centre.Y, 0, 1})
	}
}

func TestALargeTemplateGivesWhatAFullSearchWould(t *testing.T) {
	pattern, scene := noisy(photograph(1, 250, 220), 10, seeded(1)).frame(), photograph(50, 700, 300)
	pixels := Resample(pattern, geom.Identity(), pattern.Size())
	plant(scene, pixels, 125, 173, 0, 1, nil)
	plant(scene, pixels, 500.3, 150.2, 0, 1, nil)
	template := must(NewTemplate(pattern, nil))
	quick, full := must(template.Find(t.Context(), scene.frame(), Search{})), must(template.Find(t.Context(), scene.frame(), Search{ScoreMap: true}))
	expectMatches(t, quick.Matches, 0.1, [4]float64{125, 173, 0, 1}, [4]float64{500.3, 150.2, 0, 1})
	for i, m := range full.Matches {
		near(t, "score", quick.Matches[i].Score, m.Score, 1e-4)
		near(t, "distance", quick.Matches[i].Centre.Distance(m.Centre), 0, 0.05*float64(i))
	}
}

func TestFlatScenesScoreZero(t *testing.T) {
	pattern, mask := photograph(1, 32, 32).frame(), photograph(2, 32, 32).frame()
	for _, shade := range []float32{0, 131, 255} {
		for _, mask := range []*frame.Frame{nil, mask} {
			for _, search := range []Search{{}, anyPose} {
				search.ScoreMap = true
				found := must(must(NewTemplate(pattern, mask)).Find(t.Context(), uniform(100, 90, shade).frame(), search))
				if len(found.Matches) > 0 || slices.ContainsFunc(found.Map.Scores, func(v float32) bool { return v != 0 }) {
					t.Errorf("shade %g: %d matches, and scores up to %g", shade, len(found.Matches), slices.Max(found.Map.Scores))
				}
			}
		}
	}
}

func TestSearchRefusals(t *testing.T) {
	pattern, scene := photograph(1, 32, 32).frame(), photograph(50, 100, 80).frame()
	template, nan := must(NewTemplate(pattern, nil)), math.NaN()
	second := func(_ any, err error) error { return err }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for i, c := range []struct{ got, want error }{
		{second(NewTemplate(uniform(9, 9, 200).frame(), nil)), ErrFlat},
		{second(NewTemplate(pattern, uniform(32, 32, 0).frame())), ErrFlat},
		{second(NewTemplate(pattern, scene)), ErrSize},
		{second(NewTemplate(uniform(MaxTemplateSide+1, 2, 0).frame(), nil)), ErrLimit},
		{second(must(NewTemplate(scene, nil)).Find(t.Context(), pattern, Search{})), ErrSize},
		{second(template.Find(t.Context(), scene, Search{Region: geom.Box(0, 0, 31, 80)})), ErrSize},
		{second(template.Find(t.Context(), uniform(2000, 2000, 0).frame(), Search{Scales: Range{0.05, 1}})), ErrLimit},
		{second(template.Find(cancelled, scene, Search{})), context.Canceled},
		{second(template.Find(cancelled, scene, anyPose)), context.Canceled},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: %v, want %v", i, c.got, c.want)
		}
	}
	for field, searches := range map[string][]Search{
		"angles":      {{Angles: Range{10, -10}}, {Angles: Range{nan, 0}}, {Angles: Range{0, 1e9}}},
		"scales":      {{Scales: Range{0, 2}}, {Scales: Range{2, 1}}, {Scales: Range{1, nan}}},
		"region":      {{Region: geom.Box(500, 0, 9, 9)}, {Region: geom.Box(nan, 0, 9, 9)}, {Region: geom.Region{W: 50, H: 50, Degrees: 5}}},
		"threshold":   {{Threshold: new(80.0)}, {Threshold: &nan}},
		"max_matches": {{MaxMatches: -1}},
	} {
		for _, search := range searches {
			_, err := template.Find(t.Context(), scene, search)
			if refusal, ok := errors.AsType[*FieldError](err); !ok || refusal.Field != field {
				t.Errorf("%+v: %v, want a refusal of %s", search, err, field)
			}
		}
	}
}

// Any sizes and ranges give matches or a refusal, never a panic or a score out of range.
func TestOddSizesAndRanges(t *testing.T) {
	random := seeded(4)
	for n := range 150 {
		pattern := noisy(uniform(1+random.IntN(40), 1+random.IntN(40), 128), 40, random)
		scene := noisy(uniform(1+random.IntN(70), 1+random.IntN(70), 128), 40, random)
		angle, scale := float64(random.IntN(3))*100*random.NormFloat64(), math.Exp(float64(random.IntN(2))*random.NormFloat64())
		search := Search{
			Angles: Range{angle, angle + float64(20*random.IntN(2))}, Scales: Range{scale, scale * float64(1+random.IntN(2))},
			ScoreMap: n%2 == 0, Threshold: new(0.3), MaxMatches: 5,
		}
		template, err := NewTemplate(pattern.frame(), nil)
		if err != nil {
			continue
		}
		found, _ := template.Find(t.Context(), scene.frame(), search)
		for _, m := range found.Matches {
			near(t, fmt.Sprint("score of case ", n), m.Score, 0.65, 0.351)
		}
	}
}
