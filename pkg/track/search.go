package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// search looks beyond the usual window: round it, and once the target is lost,
// over the next part of the whole frame. A far sighting must be the stronger.
func (g *guided) search(s scene, expected pose, best sighting) sighting {
	toFrame := g.cellsToFrame(expected)
	var rival sighting
	consider := func(centre geom.Point) {
		if seen := g.look(s, expected.movedTo(centre)); seen.peak > rival.peak {
			rival = seen
		}
	}
	for _, side := range (geom.Affine{A: 2 * ringCells, D: 2 * ringCells}).Mul(geom.Rotation(math.Pi / 4 * float64(g.missing%2))).Quad() {
		consider(toFrame.Apply(side))
	}
	if g.state == Lost {
		size := s.frame.Size()
		pitch := toFrame.Mul(geom.Scaling(scanCells, scanCells)).Quad().Box()
		columns, rows := int(math.Ceil(float64(size.X)/pitch.W)), int(math.Ceil(float64(size.Y)/pitch.H))
		for range min((columns*rows+5)/6, 48) {
			g.scanned = (g.scanned + 1) % (columns * rows)
			x, y := (float64(g.scanned%columns)+0.5)/float64(columns), (float64(g.scanned/columns)+0.5)/float64(rows)
			consider(geom.Point{X: x * float64(size.X), Y: y * float64(size.Y)})
		}
	}
	if rival.peak > 0 {
		if rival = g.settle(s, rival); rival.peak > jumpFactor*best.peak && rival.peak > jumpAbove*g.usual {
			return rival
		}
	}
	return best
}
