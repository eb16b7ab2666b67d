package match

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// candidate is a place where the pattern may be. Its step is the match's scale.
type candidate struct {
	placement
	response float32
	class    int
}

func bestFirst(candidates []candidate) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.response, a.response) })
}

// maxOverlap is the share of a window that two separate matches may have in common.
const maxOverlap = 0.3

// occupancy holds candidates in a grid, to find those that overlap another.
type occupancy struct {
	size  image.Point // of the pattern
	cell  float64
	cells map[image.Point][]candidate
}

func newOccupancy(size image.Point, maxScale float64) occupancy {
	return occupancy{size, maxScale * math.Hypot(float64(size.X), float64(size.Y)), map[image.Point][]candidate{}}
}

func (o occupancy) key(p geom.Point) image.Point { return image.Pt(int(p.X/o.cell), int(p.Y/o.cell)) }

func (o occupancy) add(c candidate) { o.cells[o.key(c.centre)] = append(o.cells[o.key(c.centre)], c) }

// covers reports whether c overlaps a held candidate for which counts, if given, is true.
func (o occupancy) covers(c candidate, counts func(held candidate) bool) bool {
	for i := range 9 {
		for _, held := range o.cells[o.key(c.centre).Add(image.Pt(i%3-1, i/3-1))] {
			if (counts == nil || counts(held)) && o.overlap(held, c) > maxOverlap {
				return true
			}
		}
	}
	return false
}

// overlap returns the share that two windows have in common, as if both had a's
// turn and their mean size.
func (o occupancy) overlap(a, b candidate) float64 {
	gap := geom.Rotation(-a.angle).Apply(b.centre.Sub(a.centre)).Mul(2 / (a.step + b.step))
	return max(0, 1-math.Abs(gap.X)/float64(o.size.X)) * max(0, 1-math.Abs(gap.Y)/float64(o.size.Y))
}
