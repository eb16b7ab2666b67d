package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// sighting is the filters' best position in one window.
type sighting struct {
	pose     pose
	cues     cues
	strength float64
	offset   float64 // cells from the window's centre
}

// identifying is the mix that says whether something is the target. It leans on
// the lasting filter, as the recent one soon believes whatever it is shown.
var identifying = cues{1 - seekMix, seekMix, seekBlob}

// following returns the mix that says where the target has moved to.
func (g *guided) following() cues {
	deforming := 1 - g.judge.rigidity()
	lasting := lastingMix + softLasting*deforming
	return cues{1 - lasting, lasting, blobWeight + softBlob*deforming}
}

// observe returns the scene's window, holding the features round a pose.
func (g *guided) observe(s scene, p pose, fade []float32) *window {
	s.window.read(s.frame, g.cellsToFrame(p))
	s.window.describe(&g.colours, fade)
	return &s.window
}

func (g *guided) look(s scene, p pose, mix cues, fade []float32) sighting {
	p = s.allowed.clamp(p)
	w := g.observe(s, p, fade)
	offset, heights := g.sdf.locate(w, mix)
	return sighting{s.allowed.clamp(p.movedTo(w.toFrame.Apply(offset))), heights, g.judge.strength(heights), offset.Distance(geom.Point{})}
}

// settle looks again from a peak that was far out, where the taper dims it.
func (g *guided) settle(s scene, seen sighting) sighting {
	if seen.offset > recentreCells {
		return g.look(s, seen.pose, g.following(), taper)
	}
	return seen
}

func stronger(a, b sighting) sighting {
	if b.strength > a.strength {
		return b
	}
	return a
}

// search looks further the weaker a sighting is. It returns the best one, and
// whether that came from the search of the whole frame.
func (g *guided) search(s scene, expected pose, best sighting) (sighting, bool) {
	j := &g.judge
	if best.strength < searchBelow && j.phase != gone {
		best = g.lookAbout(s, expected, best)
	}
	budget, need := maxScanWindows, 1.1*best.strength
	switch {
	case j.phase == gone:
		need = max(best.strength, j.needed())
	case j.phase == probation:
	case best.strength < patrolBelow || j.score(best.cues) < doubtBelow:
		budget, need = 1, max(farFactor*best.strength, farAbove, j.needed())
	default:
		return best, false
	}
	if rival := g.scan(s, budget, need); rival.strength > need {
		return rival, true
	}
	return best, false
}

// lookAbout allows for a jolt or an occluder: it tries beside the expected pose,
// and where the target was last seen well.
func (g *guided) lookAbout(s scene, expected pose, best sighting) sighting {
	var rival sighting
	for _, corner := range g.cellsToFrame(expected).Mul(geom.Scaling(2*ringCells, 2*ringCells)).Quad() {
		rival = stronger(rival, g.look(s, expected.movedTo(corner), identifying, flatTaper))
	}
	if g.judge.phase != held {
		rival = stronger(rival, g.look(s, g.trusted, identifying, flatTaper))
	}
	if need := max(jumpFactor*best.strength, jumpAbove); rival.strength > promising*need {
		if rival = g.settle(s, g.look(s, rival.pose, g.following(), taper)); rival.strength > need {
			return rival
		}
	}
	return best
}

// guises are the ways in which a lost target may have changed, likeliest first.
var guises = []pose{
	{poseAngle: 0.5}, {poseAngle: -0.5}, {poseScale: 0.35}, {poseScale: -0.35},
	{poseScale: 0.35, poseAngle: 0.5}, {poseScale: 0.35, poseAngle: -0.5},
	{poseScale: -0.35, poseAngle: 0.5}, {poseScale: -0.35, poseAngle: -0.5},
}

// tiling returns the columns and rows of windows that cover the frame at a pose.
func (g *guided) tiling(s scene, p pose) (columns, rows int) {
	size, pitch := s.frame.Size(), g.cellsToFrame(p).Mul(geom.Scaling(scanCells, scanCells)).Quad().Box()
	return int(math.Ceil(float64(size.X) / pitch.W)), int(math.Ceil(float64(size.Y) / pitch.H))
}

// lookInTile looks for the target, posed as p, in one window of the whole frame.
func (g *guided) lookInTile(s scene, p pose, tile int) sighting {
	columns, rows := g.tiling(s, p)
	x, y := (float64(tile%columns)+0.5)/float64(columns), (float64(tile/columns%rows)+0.5)/float64(rows)
	size := s.frame.Size()
	return g.look(s, p.movedTo(geom.Point{X: x * float64(size.X), Y: y * float64(size.Y)}), identifying, flatTaper)
}

// scan searches the next windows of the whole frame, at most budget of them, and
// looks closer at the best if it could reach the strength needed.
func (g *guided) scan(s scene, budget int, need float64) (best sighting) {
	columns, rows := g.tiling(s, g.trusted)
	windows, guessing := (columns*rows-1)/sweepFrames+1, guiseWindows
	if g.judge.caution < -returnTrust/2 {
		// It may just have come back: hurry, so that it is seen before a look-alike is settled on.
		windows, guessing = max(windows, hurriedWindows), hurriedWindows
	}
	for range min(windows, columns*rows, budget) {
		g.scanned++
		best = stronger(best, g.lookInTile(s, g.trusted, g.scanned))
	}
	for i := 0; i < guessing && g.judge.phase == gone; i++ {
		g.guessed++
		best = stronger(best, g.lookInTile(s, s.allowed.clamp(g.trusted.plus(1, guises[g.guessed%len(guises)])), g.guessed/len(guises)))
	}
	if !(best.strength > promising*need) {
		return best
	}
	best = g.look(s, best.pose, identifying, taper)
	// It may have come back nearer, further or turned.
	for _, step := range []pose{{poseScale: 0.18}, {poseAngle: 0.25}} {
		if centre := best.pose; budget > 1 && best.strength > promising*need {
			for _, sign := range []float64{-1, 1} {
				best = stronger(best, g.look(s, centre.plus(sign, step), identifying, taper))
			}
		}
	}
	return best
}
