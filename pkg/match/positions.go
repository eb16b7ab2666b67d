package match

import (
	"context"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// findAtOnePose tries every position with the finest detector that suits the scale.
// A large template is placed by a reduced copy, and only scored in full.
func (f *finder) findAtOnePose(ctx context.Context) ([]candidate, error) {
	pose := placement{angle: f.angles.Min, step: f.Scales.Min}
	stages := f.stagesAt(pose.step)
	finest := stages[len(stages)-1]
	d, floor := f.surveyor(stages), f.least
	if d != finest {
		floor = f.link.lowered(floor, 1)
	}
	if _, err := f.checkWork(d, []float64{pose.angle}, []float64{pose.step}); err != nil {
		return nil, err
	}
	if pose.angle != 0 {
		f.coverScene(max(1, d.step*pose.step))
	}
	candidates, err := f.survey(ctx, d, f.viewAt(d, d.step*pose.step), pose, floor, 20*MaxMatches, f.Workers)
	var found []candidate
	taken, align := newOccupancy(f.size, pose.step), f.align()
	for _, c := range candidates {
		if err = ctx.Err(); err != nil || len(found) == f.MaxMatches && d == finest {
			break
		}
		if taken.covers(c, nil) {
			continue
		}
		taken.add(c)
		if !f.confirmed(c) {
			continue
		}
		if d != finest {
			c = f.scoreInFull(finest, align(candidate{placement: c.placement}))
		} else if d.classes > 1 {
			c.class = f.surroundings(d, c).judge(c.placement).class
		}
		if c.response >= f.least {
			found = append(found, c)
		}
	}
	return found, err
}

// surveyor returns the stage that tries every position: the finest, unless that is
// large, no map is wanted, and there is one of half maxRefinedSide or less.
func (f *finder) surveyor(stages []*detector) *detector {
	finest := stages[len(stages)-1]
	if !f.ScoreMap && side(finest.window) > maxRefinedSide {
		for _, d := range slices.Backward(stages) {
			if side(d.window) <= maxRefinedSide/2 {
				return d
			}
		}
	}
	return finest
}

// scoreInFull gives c its response under d: at the nearest whole pixel, as a search
// of every position would, if the template lies on the scene's own grid.
func (f *finder) scoreInFull(d *detector, c candidate) candidate {
	at := c.placement
	if at.angle == 0 && at.step*d.step == 1 {
		corner := at.centre.Sub(middle(d.window))
		at.centre = geom.Point{X: math.Round(corner.X), Y: math.Round(corner.Y)}.Add(middle(d.window))
	}
	c.response = d.respondTo(Resample(f.scene, placement{at.centre, at.angle, at.step * d.step}.pose(d.window), d.window).Pix)[0]
	if c.response > exact {
		c.placement = at
	}
	return c
}
