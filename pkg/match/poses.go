package match

import (
	"context"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/parallel"
)

const (
	// batchSize is how many candidates are refined at a time. The search ends
	// with the first batch that holds no new match.
	batchSize = 256
	// maxCandidates bounds those kept from the coarse pass.
	maxCandidates = 1 << 16
	// maxRefinedSide is the side past which a finer stage adds time but no accuracy.
	maxRefinedSide = 200
)

// findOverPoses surveys a grid of angles and scales with the coarsest detector,
// then follows the best candidates through the finer ones.
func (f *finder) findOverPoses(ctx context.Context) ([]candidate, error) {
	candidates, err := f.surveyGrid(ctx)
	var found []candidate
	taken := newOccupancy(f.size, f.Scales.Max)
	for err == nil && len(candidates) > 0 && len(found) < f.MaxMatches {
		var batch []candidate
		batch, candidates = f.nextBatch(candidates, taken)
		batch, err = f.refineBatch(ctx, batch)
		before := len(found)
		for _, c := range batch {
			if !taken.covers(c, nil) && f.confirmed(c) {
				taken.add(c)
				found = append(found, c)
			}
		}
		if len(found) == before {
			break
		}
	}
	return found, err
}

// radius returns the RMS distance of a window's pixels from its centre: how far
// they move for a radian of turn or a unit of log scale.
func (d *detector) radius() float64 {
	return math.Hypot(float64(d.window.X), float64(d.window.Y)) / math.Sqrt(12)
}

// gridStep is the spacing in radians and log scale that moves d's pixels by 1.2 on average.
func (d *detector) gridStep() float64 { return min(1.2/d.radius(), 0.2) }

func (f *finder) surveyGrid(ctx context.Context) ([]candidate, error) {
	d := f.stages[0]
	angles, scales := f.angles.grid(d.gridStep()), f.logScales.grid(d.gridStep())
	for i, logScale := range scales {
		scales[i] = math.Exp(logScale)
	}
	scales, err := f.checkWork(d, angles, scales)
	if err != nil {
		return nil, err
	}
	f.coverScene(max(1, d.step*scales[0]))
	var candidates []candidate
	floor := f.link.lowered(f.least, 1)
	for _, scale := range scales {
		upright, found := f.viewAt(d, d.step*scale), make([][]candidate, len(angles))
		// survey fails only when ctx ends, which parallel reports.
		err := parallel.For(ctx, f.Workers, len(angles), func(i int) {
			found[i], _ = f.survey(ctx, d, upright, placement{angle: angles[i], step: scale}, floor,
				max(maxCandidates/len(angles), 1024), max(1, f.Workers/len(angles)))
		})
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, slices.Concat(found...)...)
		if len(candidates) > maxCandidates {
			bestFirst(candidates)
			candidates, floor = candidates[:maxCandidates], candidates[maxCandidates].response
		}
	}
	bestFirst(candidates)
	return candidates, nil
}

// lowered returns how low a match at the given response may fall when it is seen
// between the grid's poses (by 1), or well placed but at a coarse stage (by less).
func (l link) lowered(response, by float32) float32 {
	switch l {
	case linkCorrelation:
		return response - 0.25*by
	case linkLogistic:
		return response - 4*by
	case linkDistance, linkGaussian:
	}
	return max(response*(1+by)-0.1*by, noResponse/2)
}

// alike reports whether two candidates are within the given number of the coarse
// grid's steps, so that refining both would find one match twice.
func (f *finder) alike(a, b candidate, steps float64) bool {
	d := f.stages[0]
	return a.centre.Distance(b.centre) < steps*d.step*a.step &&
		math.Abs(math.Remainder(a.angle-b.angle, 2*math.Pi)) < steps*d.gridStep() &&
		math.Abs(math.Log(a.step/b.step)) < steps*d.gridStep()
}

// nextBatch takes the best distinct candidates that lie clear of the matches so far.
func (f *finder) nextBatch(candidates []candidate, taken occupancy) (batch, rest []candidate) {
	chosen := newOccupancy(f.size, f.Scales.Max)
	for i, c := range candidates {
		if len(batch) == batchSize {
			return batch, candidates[i:]
		}
		if !taken.covers(c, nil) && !chosen.covers(c, func(held candidate) bool { return f.alike(held, c, 1.5) }) {
			chosen.add(c)
			batch = append(batch, c)
		}
	}
	return batch, nil
}

// refineBatch returns, best first, the candidates that reach the threshold once refined.
func (f *finder) refineBatch(ctx context.Context, batch []candidate) ([]candidate, error) {
	for stage, d := range f.stages {
		err := parallel.For(ctx, f.Workers, len(batch), func(i int) {
			if stage <= f.lastStage(batch[i]) {
				batch[i] = f.refine(d, batch[i], 0.2)
			}
		})
		if err != nil {
			return nil, err
		}
		batch = f.winnow(batch)
	}
	return slices.DeleteFunc(batch, func(c candidate) bool { return c.response < f.least }), nil
}

// lastStage returns the finest stage worth refining a candidate with.
func (f *finder) lastStage(c candidate) int {
	last := len(f.stagesAt(c.step)) - 1
	for last > 0 && side(f.stages[last].window) > maxRefinedSide {
		last--
	}
	return last
}

// winnow drops the candidates that no finer stage could turn into a new match.
func (f *finder) winnow(batch []candidate) []candidate {
	bestFirst(batch)
	kept := newOccupancy(f.size, f.Scales.Max)
	return slices.DeleteFunc(batch, func(c candidate) bool {
		beaten := func(held candidate) bool {
			return c.response < f.link.lowered(held.response, 0.2) || f.alike(held, c, 0.5)
		}
		if c.response < f.link.lowered(f.least, 0.2) || !f.fits(c.placement, f.stages[0].step*c.step) || kept.covers(c, beaten) {
			return true
		}
		kept.add(c)
		return false
	})
}
