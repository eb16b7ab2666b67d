package match

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/parallel"
)

// pattern is what a search needs of a template or a model.
type pattern struct {
	size       image.Point
	isTemplate bool
	// stages are its detectors, coarsest first. A model has one.
	stages    []*detector
	classes   []string
	scales    Range
	threshold float64
	// confirm, if set, is a second test of a match under the default threshold,
	// in a search of so many places.
	confirm func(scene *frame.Frame, p placement, trials float64) bool
}

// finder is one search.
type finder struct {
	pattern
	Search
	scene  *frame.Frame
	bounds image.Rectangle
	// angles are in radians, and logScales natural logarithms.
	angles, logScales Range
	link              link
	least             float32 // the threshold, as a response

	mu       sync.Mutex
	scoreMap *ScoreMap
}

func (p pattern) find(ctx context.Context, scene *frame.Frame, s Search) (Result, error) {
	s = s.withDefaults(p.scales)
	if err := s.validate(); err != nil {
		return Result{}, err
	}
	bounds, err := s.bounds(scene.Size())
	if err != nil {
		return Result{}, err
	}
	if s.Threshold != nil {
		p.threshold, p.confirm = *s.Threshold, nil
	}
	f := &finder{
		pattern: p, Search: s, scene: scene, bounds: bounds, link: p.stages[0].head.link(),
		angles:    Range{s.Angles.Min * math.Pi / 180, min(s.Angles.Max, s.Angles.Min+360) * math.Pi / 180},
		logScales: Range{math.Log(s.Scales.Min), math.Log(s.Scales.Max)},
	}
	f.least = f.link.response(p.threshold - 1e-6*math.Abs(p.threshold)) // an exact copy passes a threshold of 1
	search := f.findOverPoses
	if s.onePose() {
		search = f.findAtOnePose
	}
	found, err := search(ctx)
	if err == nil {
		err = f.settle(ctx, found)
	}
	if err != nil {
		return Result{}, err
	}
	return f.result(found), nil
}

// settle takes each match's pose to the precision that it is reported with.
func (f *finder) settle(ctx context.Context, found []candidate) error {
	improve := func(c candidate) candidate { return f.refine(f.stages[0], c, 0.05) }
	if f.isTemplate {
		improve = f.align()
	} else if f.onePose() {
		return nil
	}
	return parallel.For(ctx, f.Workers, len(found), func(i int) { found[i] = improve(found[i]) })
}

func (f *finder) result(found []candidate) Result {
	if f.scoreMap != nil {
		f.scoreMap.finish(f.link)
	}
	bestFirst(found)
	result := Result{Map: f.scoreMap}
	for _, c := range found[:min(len(found), f.MaxMatches)] {
		result.Matches = append(result.Matches, Match{
			Centre: c.centre, Angle: f.Angles.clamp(c.angle * 180 / math.Pi), Scale: f.Scales.clamp(c.step),
			Score: f.link.score(c.response), Class: f.classes[c.class], Corners: outline(f.size).Transform(c.pose(f.size)),
		})
	}
	return result
}

// fits reports whether the pattern, placed so, lies in the searched bounds to
// within a margin in scene pixels.
func (f *finder) fits(p placement, margin float64) bool {
	low, high := outline(f.size).Transform(p.pose(f.size)).Bounds()
	b := f.bounds
	return min(low.X-float64(b.Min.X), low.Y-float64(b.Min.Y), float64(b.Max.X)-high.X, float64(b.Max.Y)-high.Y) >= -margin
}

// checkWork refuses a search in which the pattern never fits, or that is too long.
// It returns the scales at which the pattern fits.
func (f *finder) checkWork(d *detector, angles, scales []float64) ([]float64, error) {
	centre := middle(f.bounds.Min.Add(f.bounds.Max))
	scales = slices.DeleteFunc(scales, func(scale float64) bool {
		return !slices.ContainsFunc(angles, func(angle float64) bool {
			return f.fits(placement{centre, angle, max(f.Scales.Min, 0.9*scale)}, 0.25)
		})
	})
	if len(scales) == 0 {
		return nil, fmt.Errorf("%w: the %s pattern, at scale %g, does not fit in the %s searched; check which picture is the scene, or allow smaller scales",
			ErrSize, dimensions(f.size), f.Scales.Min, dimensions(f.bounds.Size()))
	}
	work := 0.0
	for _, scale := range scales {
		pixels := float64(area(reduced(f.bounds.Size(), d.step*scale)))
		work += pixels * float64(len(angles)*(d.filters.rows+2))
		if pixels > max(maxViewPixels, float64(area(f.bounds.Size()))) {
			return nil, fmt.Errorf("%w: scale %.3g enlarges the scene to %.0f pixels, allowed %d; raise the least scale or give a region",
				ErrLimit, scale, pixels, maxViewPixels)
		}
	}
	if work > maxWork {
		return nil, fmt.Errorf("%w: the search needs %.2g pixel correlations, allowed %.2g; narrow the angles, the scales or the region",
			ErrLimit, work, maxWork)
	}
	return scales, nil
}

// survey returns the peaks of one pose above floor, best first.
func (f *finder) survey(ctx context.Context, d *detector, upright view, pose placement, floor float32, limit, workers int) ([]candidate, error) {
	v := upright.turn(pose.angle)
	if size := d.positions(v.size()); size.X < 1 || size.Y < 1 {
		return nil, nil
	}
	half, margin := middle(d.window), 1.5*d.step*pose.step
	cells := v.toScene.Mul(geom.Translation(half.X, half.Y))
	fits := func(centre geom.Point) bool {
		return pose.angle == 0 || f.fits(placement{centre, pose.angle, pose.step}, margin)
	}
	var whole *Image
	if f.ScoreMap {
		whole = new(Image)
	}
	peaks, err := d.peaks(ctx, v.source, workers, floor, limit, whole)
	if err != nil {
		return nil, err
	}
	var found []candidate
	for _, p := range peaks {
		if f.link == linkCorrelation && p.response > exact {
			p.offset = geom.Point{}
		}
		if centre := cells.Apply(point(p.at).Add(p.offset)); fits(centre) {
			found = append(found, candidate{placement: placement{centre, pose.angle, pose.step}, response: p.response})
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.scoreMap != nil {
		f.scoreMap.raise(whole, cells, fits)
	} else if f.ScoreMap {
		f.scoreMap = &ScoreMap{whole.Width, whole.Height, cells.Apply(geom.Point{}), d.step * pose.step, whole.Pix}
	}
	return found, nil
}

// coverScene starts a score map whose grid is the scene's, for poses that have grids of their own.
func (f *finder) coverScene(step float64) {
	if f.ScoreMap {
		origin := geom.Point{X: float64(f.bounds.Min.X) + step/2, Y: float64(f.bounds.Min.Y) + step/2}
		f.scoreMap = newScoreMap(reduced(f.bounds.Size(), step), origin, step)
	}
}

func (f *finder) confirmed(c candidate) bool {
	// Places are counted as in a 640×480 scene, so that cropping a scene never changes a verdict.
	step := f.stages[0].gridStep()
	return f.confirm == nil || f.confirm(f.scene, c.placement, 640*480*(1+f.angles.span()/step)*(1+f.logScales.span()/step))
}

// stagesAt leaves out the stages that are much finer than the scene at a scale.
func (p pattern) stagesAt(scale float64) []*detector {
	n := len(p.stages)
	for n > 1 && p.stages[n-1].step*scale < 0.7 {
		n--
	}
	return p.stages[:n]
}
