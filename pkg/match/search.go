package match

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"runtime"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Limits on a search.
const (
	MaxMatches = 10_000
	MinScale   = 0.05
	MaxScale   = 20.0
	// maxViewPixels bounds a scene once it is enlarged to look for a small pattern.
	maxViewPixels = 1 << 26
	// maxWork bounds pixels × poses × (filters + 2): some minutes of one core.
	maxWork = 2e11
)

// Range is the numbers from Min to Max, both included.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

func (r Range) String() string { return fmt.Sprintf("%g:%g", r.Min, r.Max) }

func (r Range) span() float64 { return r.Max - r.Min }

func (r Range) clamp(v float64) float64 { return min(max(v, r.Min), r.Max) }

// grid returns the middles of the fewest equal parts of r that are no wider than step.
func (r Range) grid(step float64) []float64 {
	values := make([]float64, max(1, int(math.Ceil(r.span()/step))))
	for i := range values {
		values[i] = r.Min + (float64(i)+0.5)*r.span()/float64(len(values))
	}
	return values
}

// Search says how to look for a pattern. The zero value looks for it upright, at
// its own size, over the whole scene.
type Search struct {
	// Angles are the turns to try, in degrees clockwise.
	Angles Range
	// Scales are the sizes to try, as scene over pattern. The zero Range means 1,
	// or the sizes that a model saw in training.
	Scales Range
	// Region is the upright box that matches must lie in; zero for the whole scene.
	Region geom.Region
	// Threshold is the least score of a match. Nil means a model's own threshold
	// or, for a template, a test of both its score and its fine detail.
	Threshold *float64
	// MaxMatches is the most to return; 0 for the limit.
	MaxMatches int
	// ScoreMap asks for Result.Map.
	ScoreMap bool
	// Workers caps the goroutines used; 0 for one a core. It never changes the result.
	Workers int
}

// Match is one occurrence of a pattern.
type Match struct {
	Centre geom.Point
	// Angle is the turn in degrees, clockwise.
	Angle float64
	// Scale is the size in the scene over the pattern's own.
	Scale float64
	// Score is from −1 to 1 for correlation, and from 0 to 1 for other methods.
	Score float64
	// Class is the model's class that scored best.
	Class   string
	Corners geom.Quad
}

// Result is what a search found.
type Result struct {
	// Matches are best first; none if the pattern is absent.
	Matches []Match
	// Map is nil unless it was asked for.
	Map *ScoreMap
}

func (s Search) validate() error {
	if !(s.Angles.Min >= -360 && s.Angles.Max <= 360 && s.Angles.span() >= 0) {
		return field.Invalid("angles", s.Angles, "MIN:MAX with −360 ≤ MIN ≤ MAX ≤ 360")
	}
	if !(s.Scales.Min >= MinScale && s.Scales.Max <= MaxScale && s.Scales.span() >= 0) {
		return field.Invalid("scales", s.Scales, fmt.Sprintf("MIN:MAX with %g ≤ MIN ≤ MAX ≤ %g", MinScale, MaxScale))
	}
	if s.Threshold != nil {
		if err := field.Within("threshold", *s.Threshold, -1, 1); err != nil {
			return err
		}
	}
	return field.Within("max_matches", s.MaxMatches, 0, MaxMatches)
}

func (s Search) onePose() bool { return s.Angles.span() == 0 && s.Scales.span() == 0 }

func (s Search) withDefaults(scales Range) Search {
	s.Scales, s.MaxMatches = cmp.Or(s.Scales, scales), cmp.Or(s.MaxMatches, MaxMatches)
	if s.Workers <= 0 {
		s.Workers = runtime.GOMAXPROCS(0)
	}
	return s
}

// bounds returns the pixels of a scene that the search covers.
func (s Search) bounds(scene image.Point) (image.Rectangle, error) {
	whole, r := image.Rectangle{Max: scene}, s.Region
	if r == (geom.Region{}) {
		return whole, nil
	}
	if r.Degrees != 0 || !(geom.Overlap(r, geom.Box(0, 0, float64(scene.X), float64(scene.Y))) > 0) {
		return whole, field.Invalid("region", r, fmt.Sprintf("an upright box that meets the %s scene", dimensions(scene)))
	}
	return image.Rect(int(max(r.X, 0)), int(max(r.Y, 0)),
		int(math.Ceil(min(r.X+r.W, float64(scene.X)))), int(math.Ceil(min(r.Y+r.H, float64(scene.Y))))), nil
}

func dimensions(size image.Point) string { return fmt.Sprintf("%d×%d", size.X, size.Y) }

// searchBytes estimates a search's memory: a few planes the size of the scene as
// the detector sees it, and for each worker a tile's planes and projections.
func (p pattern) searchBytes(scene image.Point, s Search) int {
	s = s.withDefaults(p.scales)
	if s.validate() != nil {
		return 0
	}
	d, planes := p.stages[0], 3+2*s.Workers
	if s.onePose() {
		stages := p.stagesAt(s.Scales.Min)
		d, planes = stages[len(stages)-1], 4
	}
	view := min(area(reduced(scene, d.step*s.Scales.Min)), max(maxViewPixels, area(scene)))
	tile := min(max(9*area(d.window), 128*128), 4096*4096)
	return 4 * (planes*view + (s.Workers+1)*tile*(8+d.filters.rows+d.classes))
}
