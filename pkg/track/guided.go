package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// guidedBytes bounds what the default preset keeps beside the core.
const guidedBytes = 400 << 10

// guided is the default preset: a correlation filter proposes the position, and
// Condensation on the eigenspace refines the whole pose.
type guided struct {
	*core
	sdf      sdf
	colours  palette
	zones    colourZones
	extent   geom.Point // the target's size in cells
	given    pose       // as the user last marked it
	anchor   []float32  // its patch
	focus    []float32  // weights that favour a patch's middle
	velocity pose
	usual    float64 // running mean of the filter's peak
	age      int     // frames learned
	missing  int     // frames since the state was last Tracking
	scanned  int     // windows searched while lost
	Debug    [8]float64
}

func newGuided(c *core) *guided {
	g := &guided{core: c, anchor: make([]float32, c.space.dim), focus: make([]float32, c.space.dim)}
	side := c.space.side
	for i := range g.focus {
		x, y := (float64(i%side)+0.5)/float64(side)-0.5, (float64(i/side)+0.5)/float64(side)-0.5
		g.focus[i] = float32(math.Pow(math.Cos(math.Pi*x)*math.Cos(math.Pi*y), focusPower))
	}
	return g
}

// shape derives what depends on the marked region's proportions.
func (g *guided) shape() {
	stretch := math.Exp(min(max(windowAspect*g.given[poseAspect], -0.6), 0.6))
	g.extent = geom.Point{X: targetCells * stretch, Y: targetCells / stretch}
	g.sdf.shape(g.extent)
	g.zones = newColourZones(g.extent)
}

func (g *guided) cellsToFrame(p pose) geom.Affine {
	return p.affine().Mul(geom.Scaling(1/g.extent.X, 1/g.extent.Y))
}

func (g *guided) start(s scene) {
	g.given, g.velocity, g.age, g.missing = g.pose, pose{}, 0, 0
	g.shape()
	s.window.read(s.frame, g.cellsToFrame(g.pose))
	g.colours.learn(&s.window, g.zones, 1)
	s.window.describe(&s.spectra, &g.colours)
	clear(g.sdf.filter[:])
	g.sdf.average = s.spectra
	g.sdf.learn(&s.spectra, firstInertia, int(firstRounds))
	_, peak := g.sdf.locate(&s.spectra)
	g.usual = firstUsual * peak

	g.watch(s, g.pose)
	copy(g.anchor, g.normalised(&s.batch, &s.view, []geom.Affine{g.pose.affine()}))
	g.space.learn(g.anchor)
}

// sighting is the filter's best position in one window.
type sighting struct {
	pose   pose
	peak   float64
	offset float64 // cells from the window's centre
}

func (g *guided) look(s scene, p pose) sighting {
	toFrame := g.cellsToFrame(s.allowed.clamp(p))
	s.window.read(s.frame, toFrame)
	s.window.describe(&s.spectra, &g.colours)
	offset, peak := g.sdf.locate(&s.spectra)
	return sighting{s.allowed.clamp(p.movedTo(toFrame.Apply(offset))), peak, offset.Distance(geom.Point{})}
}

// settle looks again from the peak if that was far out, where the taper dims it.
func (g *guided) settle(s scene, seen sighting) sighting {
	if seen.offset > recentreCells {
		return g.look(s, seen.pose)
	}
	return seen
}

func (g *guided) update(s scene, elapsed float64) {
	expected := s.allowed.clamp(g.pose.plus(elapsed, g.velocity))
	seen := g.settle(s, g.look(s, expected))
	if seen.peak < searchBelow*g.usual || g.state == Lost {
		seen = g.search(s, expected, seen)
	}
	seen = g.fitShape(s, seen)
	found := g.refine(s, g.belief(seen.pose, elapsed))

	strength := seen.peak / g.usual
	state := Tracking
	if strength < lostBelow || g.state == Lost && strength < foundAbove {
		state = Lost
	} else if strength < learnAbove {
		state = Uncertain
	}
	g.confidence = min(max(strength, 0), 1)
	was := g.state
	g.state = state
	if g.missing++; state == Tracking {
		g.missing = 0
	}
	if state == Lost {
		g.velocity = pose{}
		return
	}
	if was != Lost {
		for i, keep := range (pose{momentum, momentum, scaleMomentum, turnMomentum}) {
			g.velocity[i] += velocityRate * (keep*(found[i]-g.pose[i])/elapsed - g.velocity[i])
		}
	}
	g.pose = found
	g.usual += usualRate * (seen.peak - g.usual)
	if state == Tracking {
		g.learn(s)
	}
}

func (g *guided) fitShape(s scene, seen sighting) sighting {
	for _, axis := range []struct {
		i          int
		step, gain float64
	}{{poseScale, scaleStep, scaleGain}, {poseAngle, angleStep, angleGain}, {poseAspect, aspectStep, aspectGain}} {
		if axis.gain == 0 {
			continue
		}
		var d pose
		d[axis.i] = axis.step
		a, b := g.look(s, seen.pose.plus(-1, d)), g.look(s, seen.pose.plus(1, d))
		seen.pose = seen.pose.plus(min(max(axis.gain*(b.peak-a.peak)/(a.peak+b.peak+1e-9), -1), 1), d)
	}
	return seen
}

// belief returns the prior round a proposal. Aspect and skew are drawn back toward the marked ones.
func (g *guided) belief(proposal pose, elapsed float64) prior {
	b := prior{proposal, pose{}.plus(math.Sqrt(elapsed), g.config.Noise.pose())}
	b.sigma[poseX], b.sigma[poseY] = g.config.Noise.X*proposal.side(), g.config.Noise.Y*proposal.side()
	b.mean[poseAspect] += aspectPull * (g.given[poseAspect] - proposal[poseAspect])
	b.mean[poseSkew] -= skewPull * proposal[poseSkew]
	b.mean[poseAngle] += anglePull * math.Sin(g.given[poseAngle]-proposal[poseAngle])
	return b
}

func (g *guided) learn(s scene) {
	g.space.learn(g.normalised(&s.batch, &s.view, []geom.Affine{g.pose.affine()}))
	if g.age++; g.age%int(learnEvery) != 0 {
		return
	}
	s.window.read(s.frame, g.cellsToFrame(g.pose))
	g.colours.learn(&s.window, g.zones, colourRate)
	s.window.describe(&s.spectra, &g.colours)
	rate := float32(max(averageRate, 1/float64(1+g.age)*earlyRate))
	kernel.Blend(g.sdf.average[:], 1-rate, g.sdf.average[:], rate, s.spectra[:], 0, len(s.spectra))
	if averageRounds > 0 {
		g.sdf.learn(&g.sdf.average, averageInertia, int(averageRounds))
	}
	if rounds > 0 {
		g.sdf.learn(&s.spectra, inertia, int(rounds))
	}
}

func (g *guided) rescale(s scene, guesses []pose) {
	g.velocity = pose{}
	best := math.Inf(-1)
	for _, guess := range guesses {
		if seen := g.look(s, guess); seen.peak > best {
			g.pose, best = guess, seen.peak
		}
	}
}

func (g *guided) store(a *archive) {
	a.poses(&g.given)
	a.floats(g.velocity[:])
	a.numbers(&g.usual)
	for _, n := range []*int{&g.age, &g.missing, &g.scanned} {
		a.count(n, math.MaxInt)
	}
	a.planes(g.anchor, g.sdf.filter[:], g.sdf.average[:], g.colours.target[:], g.colours.surround[:])
	if a.reading && a.err == nil {
		g.shape()
		g.colours.derive()
	}
}
